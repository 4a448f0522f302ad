/**
 * Each screen's address, after the #: nothing or `mine` for the lobby, a room's code,
 * `play/GAME/OPTION=VALUE…` for the queue, `replay/MATCH/STEP`, `top/GAME`,
 * `player/NAME`, and `account` or `account/new`.
 *
 * A room's code in the tab's history would let the next person in by Back. So each entry's state
 * holds its epoch (see storage.js), and an entry of another epoch becomes the lobby before it is
 * shown. The state also holds the entry's depth: how many of ours come directly before it. A page
 * cannot delete entries, but `clearHistory` can go back to the first, and add one in place of the rest.
 */

import { epoch } from "./storage.js";

const PAGE = location.pathname + location.search;

/** Whether the page was opened by a link, and not reloaded, restored or gone back to. */
export const openedByLink = history.state === null;

/** The depth of the entry that is shown. */
let depth = -1;
/** Whether `clearHistory` is on its way back to the first entry. */
let clearing = false;

/** @typedef {{screen: "lobby", mine: boolean} | {screen: "room", code: string}
 *   | {screen: "queue", words: string[]} | {screen: "replay", match: string, step: number}
 *   | {screen: "top", game: string} | {screen: "profile", name: string}
 *   | {screen: "account", isNew: boolean}} Address */

/** @returns {Address} */
export function here() {
  const [first, ...rest] = location.hash.slice(1).split("/").map(decode);
  if (first === "replay" && rest[0]) {
    return { screen: "replay", match: rest[0], step: parseInt(rest[1]) || 0 };
  }
  if (first === "play" && rest[0]) return { screen: "queue", words: rest };
  if (first === "top" && rest[0]) return { screen: "top", game: rest[0] };
  if (first === "player" && rest[0]) return { screen: "profile", name: rest[0] };
  if (first === "account") return { screen: "account", isNew: rest[0] === "new" };
  if (/^[A-Z]{5}$/i.test(first)) return { screen: "room", code: first.toUpperCase() };
  return { screen: "lobby", mine: first === "mine" };
}

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** @param {...(string | number)} parts */
export function to(...parts) {
  return `#${parts.map((part) => encodeURIComponent(part).replaceAll("%3D", "=")).join("/")}`;
}

/** @param {string} hash
 * @param {boolean} replace Whether Back should skip the screen that is being left. */
export function go(hash, replace = false) {
  if (hash === (location.hash || "#")) return;
  write(hash, replace);
}

/** @param {string} hash
 * @param {boolean} replace */
function write(hash, replace) {
  const url = hash === "#" ? PAGE : PAGE + hash;
  if (replace) history.replaceState({ epoch, depth }, "", url);
  else history.pushState({ epoch, depth: ++depth }, "", url);
}

/** Carry the entry that is shown over into the present epoch. */
export function keepEntry() {
  write(location.hash, true);
}

/** Show the lobby, and take the screens before and after it out of the tab's history. */
export function clearHistory() {
  write("#", true);
  if (history.length === 1) return;
  // This drops the later entries, and so the length tells how many the browser has kept.
  write("#", false);
  clearing = true;
  history.go(-Math.min(depth, history.length - 1));
}

/** The browser has come to an entry, which may be a new one. */
function arrive() {
  const { state } = history;
  const isStale = state !== null && state.epoch !== epoch;
  depth = state?.depth ?? depth + 1;
  if (state === null) write(location.hash, true);
  if (isStale) write("#", true);
  if (clearing && state !== null) write("#", false);
  clearing = false;
  return isStale;
}

if (arrive()) clearHistory();
addEventListener("popstate", arrive);

/** The code in what was typed or pasted, which may be a whole link.
 * @param {string} text */
export function codeIn(text) {
  return (/#([A-Z]{5})\b/i.exec(text)?.[1] ?? text).trim().toUpperCase();
}
