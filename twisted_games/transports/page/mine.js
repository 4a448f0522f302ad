/**
 * A guest's own matches. The server forgets a guest soon, so the browser keeps the list.
 *
 * It keeps no names, because a browser that is closed never hears that an account was deleted.
 * A match that the server no longer lists for the guest is shown by its seats.
 */

import { browser, readList, writeList } from "./storage.js";

/** @import {Past} from "./types.js" */

/** @typedef {Omit<Past, "players"> & {size: number, seat: number}} Kept
 * `size` is the number of seats, and `seat` the guest's own, or -1 if that is not known. */

const KEPT = 500;

/** @param {Past} past
 * @param {string | undefined} me
 * @returns {Kept} */
function withoutNames({ match, game, ended, players, winners, reason, tie, scores, stood_in }, me) {
  const seat = players.indexOf(me ?? "");
  return { match, game, ended, winners, reason, tie, scores, stood_in, size: players.length, seat };
}

/** @returns {Past[]} */
export function read() {
  return readList("mine").map((/** @type {Kept} */ kept) => {
    const players = Array.from({ length: kept.size }, (_, seat) => (seat === kept.seat ? "You" : `Player ${seat + 1}`));
    return { ...kept, players };
  });
}

/** @param {Past[]} matches
 * @param {string} me */
export function add(matches, me) {
  /** @type {Kept[]} */
  const kept = readList("mine");
  const known = new Set(kept.map(({ match }) => match));
  const added = matches.filter(({ match }) => !known.has(match)).map((past) => withoutNames(past, me));
  if (!added.length) return;
  const all = [...added, ...kept].sort((a, b) => b.ended.localeCompare(a.ended));
  writeList("mine", all.slice(0, KEPT));
}

/** Version 0.1 kept each match with its players' names. */
function removeOldNames() {
  const kept = readList("mine");
  if (!kept.some((past) => past.players)) return;
  writeList("mine", kept.map((past) => (past.players ? withoutNames(past, browser.name) : past)));
}

removeOldNames();
