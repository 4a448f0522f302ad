/**
 * The browser's notifications, of which the page shows at most one for each room.
 *
 * They are all closed when the tab comes forward or is closed, and at a log-out.
 *
 * They need HTTPS or localhost, and the person's permission. Chrome on Android has the class
 * `Notification`, but its constructor throws. The page then behaves as if there were no such class.
 */

import { onLogOut } from "./storage.js";

/** The notifications that are open, by the code of their room. @type {Map<string, Notification>} */
const shown = new Map();

let isSupported = isSecureContext && "Notification" in window;

/** Give the person's answer, which is "default" until they have been asked. */
export function permission() {
  return isSupported ? Notification.permission : "unsupported";
}

/** Ask the person to allow notifications. Call it only in answer to their tap. */
export async function askPermission() {
  await Notification.requestPermission();
}

/**
 * Show a notification about a room, in place of any earlier one, if that is allowed.
 *
 * @param {string} room
 * @param {{title: string, body: string}} words
 * @param {() => void} onClick It is called once the tab has been brought forward.
 */
export function notify(room, { title, body }, onClick) {
  if (permission() !== "granted") return;
  closeNotification(room);
  // By the tag, the browser shows only one if several tabs report the same room.
  const notification = create(title, { body, icon: "icon.svg", tag: location.pathname + room });
  if (!notification) return;
  notification.onclick = () => {
    window.focus();
    closeNotification(room);
    onClick();
  };
  shown.set(room, notification);
}

/**
 * Close the notification about a room, if there is one.
 *
 * @param {string} room
 */
export function closeNotification(room) {
  shown.get(room)?.close();
  shown.delete(room);
}

/** Close every notification that this tab has shown. */
export function closeAllNotifications() {
  for (const room of shown.keys()) closeNotification(room);
}

/**
 * @param {string} title
 * @param {NotificationOptions} options
 */
function create(title, options) {
  try {
    return new Notification(title, options);
  } catch {
    isSupported = false;
    return null;
  }
}

// Without permission this shows nothing. It finds out whether the permission would be of any use.
if (permission() === "default") create("", {});

onLogOut(closeAllNotifications);
addEventListener("pagehide", closeAllNotifications);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) closeAllNotifications();
});
