/**
 * The chat of one visit to a room.
 *
 * The server repeats its latest lines to a player who comes back, but it loses them all in a
 * restart. The page should neither show a line twice nor lose one that was on the screen. Lines
 * have no ids, so the log keeps a copy of what it believes the server to have. Of the lines that
 * are repeated, the new ones are those after the overlap with that copy.
 *
 * The tab also stores the log, so that a reload after a restart loses nothing. It is stored with
 * the player's token and room, because it may hold lines that were for that player alone.
 *
 * A deleted account's lines must go, but the server never says which account it was, and a tab that
 * is away hears nothing. So after a deletion or a return, the log keeps a line that the server does
 * not repeat only if the line's speaker is still in the room.
 */

import { tabStorage } from "./storage.js";

/** @import {ChatLine} from "./types.js" */

const CHAT_LINES_SHOWN = 200;
/** The server keeps this many lines of chat, and repeats them to a player who comes back. */
const CHAT_LINES_ON_SERVER = 50;

/** The lines that `store` last wrote, so that it writes only changes. @type {ChatLine[] | null} */
let storedLines = null;

/** The lines of chat that are shown, and those that the server is believed to have. */
export class ChatLog {
  /** The lines to show, oldest first. @type {ChatLine[]} */
  lines = [];
  /** How many lines have ever been added. */
  count = 0;
  /** How many of those were the player's own. */
  ownCount = 0;
  /** @type {ChatLine[]} */
  #serverLines = [];

  /**
   * @param {ChatLine} line
   * @param {string} ownName
   */
  add(line, ownName) {
    this.lines = [...this.lines, line].slice(-CHAT_LINES_SHOWN);
    this.#serverLines = [...this.#serverLines, line].slice(-CHAT_LINES_ON_SERVER);
    this.count += 1;
    if (line.from === ownName) this.ownCount += 1;
  }

  /**
   * Add those of the server's lines that the log does not have yet.
   *
   * @param {ChatLine[]} repeated
   * @param {string} ownName
   */
  merge(repeated, ownName) {
    const known = overlap(this.#serverLines, repeated);
    for (const line of repeated.slice(known)) this.add(line, ownName);
    this.#serverLines = repeated;
  }

  /**
   * Bring the log up to date after a reconnection.
   *
   * @param {ChatLog} fresh The log that the new socket's events have filled.
   * @param {string[]} present The names of those who are in the room now.
   * @param {string} ownName
   */
  catchUpWith(fresh, present, ownName) {
    this.reconcile(fresh.#serverLines, present, ownName);
  }

  /**
   * Drop the lines that may be a deleted account's, and add the new ones.
   *
   * @param {ChatLine[]} repeated All that the server has.
   * @param {string[]} present
   * @param {string} ownName
   */
  reconcile(repeated, present, ownName) {
    const repeatedKeys = new Set(repeated.map(keyOfLine));
    const speakers = new Set([...present, ownName]);
    /** @param {ChatLine} line */
    const stays = (line) => repeatedKeys.has(keyOfLine(line)) || speakers.has(line.from);
    this.lines = this.lines.filter(stays);
    this.#serverLines = this.#serverLines.filter(stays);
    this.merge(repeated, ownName);
  }

  /**
   * Keep the log in the tab's storage, in place of any other.
   *
   * @param {string} visit It identifies the player and the room.
   */
  store(visit) {
    const { lines } = this;
    if (lines === storedLines) return;
    storedLines = lines;
    if (lines.length) tabStorage.chat = JSON.stringify({ visit, lines, known: this.#serverLines });
    else delete tabStorage.chat;
  }

  /**
   * Give the log that was stored for a visit. It is empty if there is none.
   *
   * @param {string} visit
   */
  static restore(visit) {
    const log = new ChatLog();
    const stored = JSON.parse(tabStorage.chat ?? "{}");
    if (stored.visit === visit) {
      log.lines = stored.lines;
      log.#serverLines = stored.known;
    }
    return log;
  }
}

/**
 * Count the most lines that both end `earlier` and begin `later`.
 *
 * @param {ChatLine[]} earlier
 * @param {ChatLine[]} later
 */
function overlap(earlier, later) {
  for (let size = Math.min(earlier.length, later.length); size > 0; size--) {
    const tail = earlier.slice(-size);
    if (tail.every((line, index) => keyOfLine(line) === keyOfLine(later[index]))) return size;
  }
  return 0;
}

/** @param {ChatLine} line */
function keyOfLine(line) {
  return JSON.stringify([line.from, line.text]);
}
