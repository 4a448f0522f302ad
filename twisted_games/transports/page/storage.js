/**
 * What the page keeps in the browser, and how logging out removes it.
 *
 * Logging out must leave nothing for the next person at the computer, yet another tab may be
 * closed, frozen or busy at that moment. So the browser counts its log-outs, and the time between
 * two of them is an epoch. Whatever is kept belongs to one epoch:
 *
 * - An item that the tabs share has the epoch in its key. A tab that has not yet heard of a
 *   log-out can therefore neither read nor overwrite the next person's items.
 * - A tab's own storage, and each entry of its history (see address.js), is marked with it.
 *
 * A tab that finds itself in an old epoch deletes that epoch's items, and calls each listener of
 * `onLogOut`. It checks when it loads, when it is shown, and when the shared storage changes.
 *
 * The tabs share these items, whose keys come from `keyOf`:
 *
 *     login       the account's name and key                         login.js
 *     changing    when a tab began to change the password            login.js
 *     seats       the players that this browser has been             tokens.js
 *     lapsed      expired tokens that had a place in a room          tokens.js
 *     kicks       the rooms that the player was kicked from          tokens.js
 *     mine        a guest's matches                                  guest_matches.js
 *
 * They also share `name`, the name that a guest chose. Its key has no epoch, and the tab that
 * logs out deletes it. `sound`, the switch in sound.js, has no epoch either, and is never deleted
 * by a log-out. Each tab has these items of its own:
 *
 *     token       the token of the player that this tab is           tokens.js
 *     aside       a token whose match the server has set aside       session.js
 *     chat        the chat of the room that the tab is in            chat_log.js
 *     unanswered  commands that were pending when the page closed    app.js
 *
 * If the browser forbids storage, plain objects stand in for it until the page closes.
 */

/** @typedef {"login" | "changing" | "seats" | "lapsed" | "kicks" | "mine"} SharedItem */

/** @type {SharedItem[]} */
const SHARED_ITEMS = ["login", "changing", "seats", "lapsed", "kicks", "mine"];
const TAB_ITEMS = ["token", "aside", "chat", "unanswered"];
const EPOCH_KEY = `epoch ${location.pathname}`;

/** The storage that all tabs share. */
export const sharedStorage = openStorage("localStorage");

/** This tab's own storage. It survives a reload. */
export const tabStorage = openStorage("sessionStorage");

/** The epoch that this tab is in. */
export let epoch = Number(tabStorage[EPOCH_KEY]) || 0;

/** @type {(() => void)[]} */
const logOutListeners = [];

/**
 * @param {"localStorage" | "sessionStorage"} name
 * @returns {Record<string, string | undefined>}
 */
function openStorage(name) {
  try {
    return window[name] ?? {};
  } catch {
    return {};
  }
}

/**
 * Give an item's key in `sharedStorage`, for this epoch. The key includes the page's path, because
 * one host may have several servers under different paths.
 *
 * @param {SharedItem} item
 */
export function keyOf(item) {
  const key = `${item} ${location.pathname}`;
  return epoch ? `${key} ${epoch}` : key;
}

/**
 * Read a shared item that is a list. One that is missing or damaged reads as empty.
 *
 * @param {SharedItem} item
 * @returns {unknown[]}
 */
export function readList(item) {
  try {
    const list = JSON.parse(sharedStorage[keyOf(item)] ?? "[]");
    return Array.isArray(list) ? list : [];
  } catch {
    return [];
  }
}

/**
 * Store a list as a shared item, in JSON.
 *
 * @param {SharedItem} item
 * @param {unknown[]} list
 */
export function writeList(item, list) {
  sharedStorage[keyOf(item)] = JSON.stringify(list);
}

/**
 * Call `listener` after each log-out, in whichever tab that happened. It must drop all that its
 * module holds about the person who has gone.
 *
 * @param {() => void} listener
 */
export function onLogOut(listener) {
  logOutListeners.push(listener);
}

/** Log out in every tab. Tabs that do so at the same moment agree on the next epoch. */
export function logOut() {
  if (latestEpoch() === epoch) {
    delete sharedStorage.name;
    sharedStorage[EPOCH_KEY] = String(epoch + 1);
  }
  enterLatestEpoch();
}

function latestEpoch() {
  return Number(sharedStorage[EPOCH_KEY]) || 0;
}

function enterLatestEpoch() {
  if (latestEpoch() === epoch) return;
  for (const item of SHARED_ITEMS) delete sharedStorage[keyOf(item)];
  for (const item of TAB_ITEMS) delete tabStorage[item];
  epoch = latestEpoch();
  tabStorage[EPOCH_KEY] = String(epoch);
  for (const listener of logOutListeners) listener();
}

// Version 0.1 stored the end of a refused key here, and a browser may still have it.
delete sharedStorage[`refused ${location.pathname}`];

enterLatestEpoch();
addEventListener("storage", enterLatestEpoch);
addEventListener("pageshow", enterLatestEpoch);
document.addEventListener("visibilitychange", enterLatestEpoch);
