/**
 * A guest's own matches, in the browser's storage.
 *
 * The server soon forgets a guest, so the browser keeps this list. A guest may also miss the end of
 * a match, by leaving it or by staying away. So a match is stored twice: when it begins, with only
 * its id and the guest's seat, and again when its result has been learnt.
 *
 * No names are stored, because a browser that is closed never hears that an account was deleted. A
 * match that is read from here shows "You" and "Player 2". Logging out removes the whole list.
 */

import { newestFirst } from "./match_list.js";
import { readList, sharedStorage, writeList } from "./storage.js";

/** @import {ListedMatch} from "./match_list.js" */
/** @import {PastMatch} from "./types.js" */

/** @typedef {{match: string, seat: number}} BegunMatch */
/**
 * `size` is the number of seats, and `seat` is the guest's own, or -1 if that is not known.
 *
 * @typedef {Omit<PastMatch, "players"> & {size: number, seat: number}} FinishedMatch
 */

const MOST_FINISHED = 500;
/** Each of these costs a question to the server, which may have lost the match for good. */
const MOST_BEGUN = 20;

/** List the matches whose results are not known yet, newest first. */
export function begunMatches() {
  return readStored().begun;
}

/**
 * List the matches whose results are known, newest first.
 *
 * @returns {ListedMatch[]}
 */
export function finishedMatches() {
  return readStored().finished.map((stored) => {
    const players = Array.from({ length: stored.size }, (_, seat) =>
      seat === stored.seat ? "You" : `Player ${seat + 1}`,
    );
    return { ...stored, players };
  });
}

/**
 * Remember that the guest has a seat in a match, unless that is stored already.
 *
 * @param {string} match
 * @param {number} seat
 */
export function storeBegun(match, seat) {
  const { begun, finished } = readStored();
  if ([...begun, ...finished].some((stored) => stored.match === match)) return;
  writeStored([{ match, seat }, ...begun], finished);
}

/**
 * Store the results of those of these matches that have none stored yet.
 *
 * @param {ListedMatch[]} matches
 */
export function storeFinished(matches) {
  const { begun, finished } = readStored();
  const fresh = matches.filter((past) => !finished.some((stored) => stored.match === past.match));
  if (!fresh.length) return;
  const stillBegun = begun.filter((stored) => !fresh.some((past) => past.match === stored.match));
  writeStored(stillBegun, [...fresh.map(withoutNames), ...finished].sort(newestFirst));
}

function readStored() {
  const stored = /** @type {(BegunMatch | FinishedMatch)[]} */ (readList("mine"));
  return {
    begun: /** @type {BegunMatch[]} */ (stored.filter((entry) => !("ended" in entry))),
    finished: stored.filter((entry) => "ended" in entry),
  };
}

/**
 * @param {BegunMatch[]} begun
 * @param {FinishedMatch[]} finished
 */
function writeStored(begun, finished) {
  writeList("mine", [...begun.slice(0, MOST_BEGUN), ...finished.slice(0, MOST_FINISHED)]);
}

/**
 * The keys are copied one by one, so that none that holds a name can slip in.
 *
 * @param {ListedMatch} past
 * @returns {FinishedMatch}
 */
function withoutNames(past) {
  const { match, game, ended, winners, reason, tie, scores, stood_in, seat = -1 } = past;
  const size = past.players.length;
  return { match, game, ended, winners, reason, tie, scores, stood_in, size, seat };
}

/** Version 0.1 stored each match with its players' names, and a browser may still have them. */
function removeStoredNames() {
  const stored = /** @type {(PastMatch | BegunMatch)[]} */ (readList("mine"));
  if (!stored.some((entry) => "players" in entry)) return;
  const ownName = sharedStorage.name ?? "";
  const cleaned = stored.map((entry) => {
    if (!("players" in entry)) return entry;
    return withoutNames({ ...entry, seat: entry.players.indexOf(ownName) });
  });
  writeList("mine", cleaned);
}

removeStoredNames();
