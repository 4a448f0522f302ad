/** The players that this browser has been, so that a new tab finds its seat. */

import { readList, tab, writeList } from "./storage.js";

/** @typedef {{token: string, name: string, room: string, match: string, busy?: number}} Seat
 * `match` is empty unless the player is still in one that runs. `busy` is 2 with a seat,
 * and 1 for a spectator or in a queue. */

const KEPT = 10;
/** How long the other tabs have to say that they are open. */
const ROLL_CALL = 150;
/** Longer than a reload takes. */
const BETWEEN_CALLS = 1500;

const channel = new BroadcastChannel(`seats ${location.pathname}`);

/** @returns {Seat[]} The latest first. */
function all() {
  return readList("seats");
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
  writeList("seats", [seat, ...others].slice(0, KEPT));
}

/** @param {string} token */
export function forget(token) {
  writeList("seats", all().filter((seat) => seat.token !== token));
}

/** @param {() => string} token Whom this tab is playing, if anyone.
 * @param {AbortSignal} signal */
export function answerRollCalls(token, signal) {
  channel.addEventListener("message", ({ data }) => data === "" && token() && channel.postMessage(token()), { signal });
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

/** Call `gone` once the tab that has this token has closed, unless `matters` no longer.
 * @param {string} token
 * @param {() => boolean} matters
 * @param {() => void} gone */
export async function whenClosed(token, matters, gone) {
  let [seen, misses] = [false, 0];
  while (matters()) {
    const there = (await rollCall()).has(token);
    [seen, misses] = [seen || there, there ? 0 : misses + 1];
    // One that was never seen is another device, and is not fought with.
    if (misses > 1) return void (seen && matters() && gone());
    await new Promise((resolve) => setTimeout(resolve, BETWEEN_CALLS));
  }
}

/** A seat comes before a spectator's place, and then one that no other tab has.
 * @param {Seat[]} seats
 * @param {Set<string>} open */
function best(seats, open) {
  /** @param {Seat} seat */
  const worth = (seat) => 2 * (seat.busy ?? 0) - Number(open.has(seat.token));
  const [seat] = [...seats].sort((a, b) => worth(b) - worth(a));
  return seat && { seat, taken: open.has(seat.token) };
}

/** This browser's place in a room, and whether another tab has it.
 * @param {string} room
 * @param {(string | undefined)[]} besides Tokens that do not count.
 * @returns {Promise<{seat?: Seat, taken?: boolean}>} */
export async function inRoom(room, besides) {
  const seats = all().filter((seat) => seat.room === room && !besides.includes(seat.token));
  return seats.length ? best(seats, await rollCall()) : {};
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
  const there = seats.filter((seat) => seat.room !== "" && (room === "" || room === seat.room));
  // An invitation is for the person, even if the tab that has their name is open, idle.
  const idle = (room ? seats : free).find((seat) => !seat.busy);
  return best(there, open) ?? { seat: idle };
}

/**
 * The server no longer knows this token. If it had a place in a room, keep it for a return
 * there: the host may have kicked its player meanwhile, and a spectator wants no seat.
 *
 * @param {string} token
 */
export function noteLapse(token) {
  const seat = seatOf(token);
  forget(token);
  if (!seat?.room) return;
  const lapsed = { token, room: seat.room, watching: seat.busy === 1 };
  forgetLapse(seat.room);
  writeList("lapsed", [lapsed, ...readList("lapsed")].slice(0, KEPT));
}

/** @param {string} room
 * @returns {{token: string, watching: boolean} | undefined} */
export function lapseIn(room) {
  return readList("lapsed").find((lapsed) => lapsed.room === room);
}

/** @param {string} room */
export function forgetLapse(room) {
  writeList("lapsed", readList("lapsed").filter((lapsed) => lapsed.room !== room));
}

/** The server forgets a guest who is in no room, and with them a kick.
 * @param {string} room */
export function noteKick(room) {
  writeList("kicks", [room, ...readList("kicks")].slice(0, KEPT));
}

/** @param {string} room */
export function wasKicked(room) {
  return readList("kicks").includes(room);
}
