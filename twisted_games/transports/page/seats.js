/** The players that this browser has been, so that a new tab finds its seat. */

import { browser, readList, tab } from "./storage.js";

/** @typedef {{token: string, name: string, room: string, match: string}} Seat
 * `match` is empty unless the player is still in one that runs. */

const KEPT = 10;
/** How long the other tabs have to say that they are open. */
const ROLL_CALL = 150;

const KEY = `seats ${location.pathname}`;
const channel = new BroadcastChannel(KEY);

/** @returns {Seat[]} The latest first. */
function all() {
  return readList(KEY);
}

/** @param {string | undefined} token */
export function seatOf(token) {
  return all().find((seat) => seat.token === token);
}

/** @param {Seat} seat */
export function remember(seat) {
  tab.token = seat.token;
  const others = all().filter(({ token }) => token !== seat.token);
  // Those with a place in a room are the last to be forgotten.
  others.sort((a, b) => Number(!a.room) - Number(!b.room));
  browser[KEY] = JSON.stringify([seat, ...others].slice(0, KEPT));
}

/** @param {string} token */
export function forget(token) {
  browser[KEY] = JSON.stringify(all().filter((seat) => seat.token !== token));
}

/** @param {() => string} token Whom this tab is playing, if anyone. */
export function answerRollCalls(token) {
  channel.addEventListener("message", ({ data }) => data === "" && token() && channel.postMessage(token()));
}

/** The tokens that other tabs are playing. */
async function rollCall() {
  const open = new Set();
  /** @param {MessageEvent} event */
  const note = ({ data }) => open.add(data);
  channel.addEventListener("message", note);
  channel.postMessage("");
  await new Promise((resolve) => setTimeout(resolve, ROLL_CALL));
  channel.removeEventListener("message", note);
  return open;
}

/** This browser's place in a room, and whether another tab has it.
 * @param {string} room
 * @param {(string | undefined)[]} besides Tokens that do not count. */
export async function inRoom(room, besides) {
  const seats = all().filter((seat) => seat.room === room && !besides.includes(seat.token));
  if (!seats.length) return {};
  const open = await rollCall();
  const seat = seats.find(({ token }) => !open.has(token)) ?? seats[0];
  return { seat, taken: open.has(seat.token) };
}

/**
 * Whom a page that has just opened should be, and whether another tab is that player.
 *
 * @param {string | null} room Where it is going: a room, "" for any, or null for none.
 * @returns {Promise<{seat?: Seat, taken?: boolean}>}
 */
export async function choose(room) {
  const own = seatOf(tab.token) ?? (tab.token && { token: tab.token, name: "", room: "", match: "" });
  const seats = own ? [own] : all();
  if (!seats.length) return {};
  const open = await rollCall();
  const free = seats.filter(({ token }) => !open.has(token));
  if (own && free.length) return { seat: own };
  /** @param {Seat} seat */
  const isThere = (seat) => seat.room !== "" && (room === "" || room === seat.room);
  const seat = free.find(isThere) ?? seats.find(isThere) ?? free.find((other) => !other.room);
  return { seat, taken: open.has(seat?.token) };
}
