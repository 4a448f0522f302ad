/**
 * The address bar and the tab's history.
 *
 * The part of the address after the # says which screen is shown:
 *
 *     (nothing)                the lobby
 *     game/GAME                the ways to play one game
 *     KXQTB                    the room with that code
 *     play/GAME/OPTION=VALUE   the queue for a quick match, with any number of options
 *     history, history/NAME    everyone's finished matches, and those of one player
 *     mine                     the player's own finished matches
 *     replay/MATCH/STEP        a replay
 *     top/GAME                 a game's standings
 *     player/NAME              an account's results
 *     account, account/new     logging in or one's own account, and signing up
 *
 * After a log-out, a room's code in the tab's history would let the next person in by Back. Two
 * things prevent that, and both use the state that is stored with each history entry:
 *
 * - The state holds the entry's epoch (see storage.js). An entry of another epoch is rewritten to
 *   the lobby before it is shown.
 * - The state holds the entry's depth, which is how many of this page's entries come directly
 *   before it. A page cannot delete entries, but adding one drops all that lie ahead. So
 *   `clearHistory` goes back to the first entry, and adds one there.
 */

import { epoch } from "./storage.js";

/**
 * @typedef {{screen: "lobby"}
 *   | {screen: "game", game: string}
 *   | {screen: "history", mine: boolean, player: string}
 *   | {screen: "room", code: string}
 *   | {screen: "queue", words: string[]}
 *   | {screen: "replay", match: string, step: number}
 *   | {screen: "top", game: string}
 *   | {screen: "profile", name: string}
 *   | {screen: "account", isNew: boolean}} Address
 */

const PAGE_URL = location.pathname + location.search;

/** The lobby's address. */
export const LOBBY = "#";

/** Whether the page was opened by a link, and not reloaded, restored or gone back to. */
export const wasOpenedByLink = history.state === null;

/** The depth of the entry that is shown. */
let depth = -1;
/** Whether `clearHistory` is on its way back to the first entry. */
let isClearing = false;

/**
 * Read the address bar. An address that means nothing stands for the lobby.
 *
 * @returns {Address}
 */
export function currentAddress() {
  const [first, ...rest] = location.hash.slice(1).split("/").map(decode);
  if (first === "account") return { screen: "account", isNew: rest[0] === "new" };
  if (first === "history") return { screen: "history", mine: false, player: rest[0] ?? "" };
  if (first === "mine") return { screen: "history", mine: true, player: "" };
  const address = rest[0] ? addressWithSubject(first, rest) : null;
  if (address) return address;
  if (/^[A-Z]{5}$/i.test(first)) return { screen: "room", code: first.toUpperCase() };
  return { screen: "lobby" };
}

/**
 * Read an address that names a match, a game or a player after its first word.
 *
 * @param {string} first
 * @param {string[]} rest
 * @returns {Address | null}
 */
function addressWithSubject(first, rest) {
  switch (first) {
    case "game":
      return { screen: "game", game: rest[0] };
    case "replay":
      return { screen: "replay", match: rest[0], step: parseInt(rest[1]) || 0 };
    case "play":
      return { screen: "queue", words: rest };
    case "top":
      return { screen: "top", game: rest[0] };
    case "player":
      return { screen: "profile", name: rest[0] };
    default:
      return null;
  }
}

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/**
 * Tell whether the address bar names one of these screens.
 *
 * @param {...Address["screen"]} screens
 */
export function isAt(...screens) {
  return screens.includes(currentAddress().screen);
}

/**
 * Build an address: `hashOf("top", "nim")` is "#top/nim".
 *
 * @param {...(string | number)} parts
 */
export function hashOf(...parts) {
  const encoded = parts.map((part) => encodeURIComponent(part).replaceAll("%3D", "="));
  return `#${encoded.join("/")}`;
}

/**
 * Find the room's code in what was typed or pasted, which may be a whole link.
 *
 * @param {string} text
 */
export function roomCodeIn(text) {
  const codeInLink = /#([A-Z]{5})\b/i.exec(text)?.[1];
  return (codeInLink ?? text).trim().toUpperCase();
}

/**
 * Change the address bar. This draws nothing and sends nothing: `App.navigate` does that too.
 *
 * @param {string} hash
 * @param {{replace?: boolean}} options With `replace`, Back skips the screen that is being left.
 */
export function setAddress(hash, { replace = false } = {}) {
  if (hash === (location.hash || LOBBY)) return;
  if (replace) replaceEntry(hash);
  else pushEntry(hash);
}

/** Move the entry that is shown into the present epoch, so that it survives a log-out. */
export function keepCurrentEntry() {
  replaceEntry(location.hash);
}

/** Show the lobby's address, and take the entries before and after it out of the history. */
export function clearHistory() {
  replaceEntry(LOBBY);
  if (history.length === 1) return;
  // This drops the later entries, after which the length tells how far back the browser can go.
  pushEntry(LOBBY);
  isClearing = true;
  history.go(-Math.min(depth, history.length - 1));
}

/** @param {string} hash */
function pushEntry(hash) {
  depth += 1;
  history.pushState({ epoch, depth }, "", urlOf(hash));
}

/** @param {string} hash */
function replaceEntry(hash) {
  history.replaceState({ epoch, depth }, "", urlOf(hash));
}

/** @param {string} hash */
function urlOf(hash) {
  return hash === LOBBY ? PAGE_URL : PAGE_URL + hash;
}

function isEntryStale() {
  return history.state !== null && history.state.epoch !== epoch;
}

/** Take note of the entry that the browser has come to, and finish any `clearHistory`. */
function onArrival() {
  if (history.state === null) {
    // The browser made this entry, for a link or a typed address.
    depth += 1;
    replaceEntry(location.hash);
  } else {
    depth = history.state.depth ?? depth + 1;
    if (isEntryStale()) replaceEntry(LOBBY);
    if (isClearing) pushEntry(LOBBY);
  }
  isClearing = false;
}

const missedALogOut = isEntryStale();
onArrival();
if (missedALogOut) clearHistory();
addEventListener("popstate", onArrival);
