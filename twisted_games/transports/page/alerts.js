/**
 * Tells the player that it is their move, or that their match has begun.
 *
 * An alert is a chime (sound.js) and, while the tab is in the background, a notification
 * (notifications.js).
 */

import { button } from "./controls.js";
import { icon } from "./icons.js";
import { askPermission, permission } from "./notifications.js";
import { isSoundOn, setSound } from "./sound.js";

/** @import {App} from "./app.js" */

const NOTIFY_TEXTS = {
  default: "Notify me of my move",
  granted: "Notifications are on",
  denied: "Notifications are blocked",
};

/**
 * Draw the switch for the sound and, where the browser has notifications, a button that asks for
 * them. The caller gives them a row or a menu to stand in.
 *
 * @param {App} app
 */
export function alertControls(app) {
  return [soundSwitch(app), notifyButton(app)];
}

/** @param {App} app */
function soundSwitch(app) {
  const isOn = isSoundOn();
  function toggle() {
    setSound(!isOn);
    app.draw();
  }
  const content = [icon(isOn ? "sound" : "muted"), isOn ? "Sound is on" : "Sound is off"];
  return button(content, toggle, { id: "sound" });
}

/** @param {App} app */
function notifyButton(app) {
  async function ask() {
    await askPermission();
    app.draw();
  }
  const answer = permission();
  if (answer === "unsupported") return null;
  const text = NOTIFY_TEXTS[answer];
  return button([icon("bell"), text], ask, { id: "notify", off: answer !== "default" });
}
