/**
 * Fetches the finished matches that the history shows.
 *
 * Each filter has a list of its own, so a player who comes back to one finds it as they left it.
 * A guest's own list is joined from three sources: what the server lists for the present guest,
 * the matches that were asked for by their ids, and what guest_matches.js has stored.
 */

import { eventIn } from "./connection.js";
import { begunMatches, finishedMatches, storeBegun, storeFinished } from "./guest_matches.js";
import { MatchList, newestFirst, withoutRepeats } from "./match_list.js";

/** @import {ListedMatch} from "./match_list.js" */
/** @import {Session} from "./session.js" */

/** @typedef {{mine: boolean, player: string, game: string}} Filter "" stands for any. */

const DELETED = "(deleted)";
const MOST_LISTS = 8;

/** The history, as far as it has been fetched. Each method that fetches also draws the page. */
export class PastMatches {
  /** The only game whose matches are shown, or "". The address holds the rest of the filter. */
  game = "";
  /** The name of every player in the matches that have been fetched. @type {Set<string>} */
  namesSeen = new Set();

  /** The lists by `#keyOf` their filters, with the latest last. @type {Map<string, MatchList>} */
  #lists = new Map();
  /** The guest's matches that were asked for by their ids. @type {ListedMatch[]} */
  #askedFor = [];
  #session;
  #draw;

  /**
   * @param {Session} session
   * @param {() => void} draw
   */
  constructor(session, draw) {
    this.#session = session;
    this.#draw = draw;
  }

  /** Drop all that was fetched, and with it every player's name. */
  clear() {
    this.namesSeen = new Set();
    this.#lists = new Map();
    this.#askedFor = [];
  }

  /**
   * Give what the server has listed for a filter.
   *
   * @param {Filter} filter
   */
  listOf(filter) {
    const key = this.#keyOf(filter);
    const list = this.#lists.get(key) ?? new MatchList();
    this.#lists.delete(key);
    this.#lists = new Map([...this.#lists.set(key, list)].slice(-MOST_LISTS));
    return list;
  }

  /**
   * Give the matches to show for a filter, newest first.
   *
   * @param {Filter} filter
   */
  matchesOf(filter) {
    const { matches } = this.listOf(filter);
    if (!this.#isForGuest(filter)) return matches;
    const all = withoutRepeats([...matches, ...this.#askedFor, ...finishedMatches()]);
    return all.filter((past) => !filter.game || past.game === filter.game).sort(newestFirst);
  }

  /**
   * Fetch the newest page.
   *
   * @param {Filter} filter
   */
  async fetch(filter) {
    const list = this.listOf(filter);
    if (this.#isForGuest(filter)) await this.fetchMissedResults();
    const page = await this.#fetchPage(filter, list, "");
    if (page) list.addNewest(page);
    this.#draw();
  }

  /**
   * Fetch the page after those that are shown.
   *
   * @param {Filter} filter
   */
  async fetchOlder(filter) {
    const list = this.listOf(filter);
    const before = list.oldestFetched;
    const page = await this.#fetchPage(filter, list, before);
    if (page && list.oldestFetched === before) list.addOlder(page);
    this.#draw();
  }

  /** If a guest has a seat in a match, remember that, so that its result can be asked for. */
  rememberOwnMatch() {
    const { isLoggedIn, place, signal } = this.#session;
    if (place.seat !== null && !isLoggedIn && !signal.aborted) storeBegun(place.match, place.seat);
  }

  /** Ask for each match that this browser's guests began, and store those that have finished. */
  async fetchMissedResults() {
    for (const { match, seat } of begunMatches()) {
      const { page } = await this.#ask(`HISTORY match=${match}`);
      const found = page?.matches.map((past) => ({ ...past, seat })) ?? [];
      this.#askedFor.push(...found);
      storeFinished(found);
    }
  }

  /**
   * Logging in or out changes whose matches "mine" are.
   *
   * @param {Filter} filter
   */
  #keyOf({ mine, player, game }) {
    const { isLoggedIn, name } = this.#session;
    return JSON.stringify([mine, mine && isLoggedIn ? name : player, game]);
  }

  /** @param {Filter} filter */
  #isForGuest({ mine }) {
    return mine && !this.#session.isLoggedIn;
  }

  /**
   * @param {Filter} filter
   * @param {MatchList} list It is told of a refusal.
   * @param {string} before The match after which the page begins, or "" for the newest page.
   */
  async #fetchPage(filter, list, before) {
    const { page, refusal } = await this.#ask(commandFor(filter, before));
    list.whyMissing = refusal?.message ?? "";
    if (!page || !filter.mine) return page;
    const matches = this.#withOwnSeats(page.matches);
    if (this.#isForGuest(filter)) storeFinished(matches);
    return { ...page, matches };
  }

  /**
   * A guest may have had another name in a match, and then only the browser knows their seat.
   *
   * @param {ListedMatch[]} matches
   */
  #withOwnSeats(matches) {
    const storedSeats = new Map(finishedMatches().map((past) => [past.match, past.seat]));
    return matches.map((past) => {
      const seat = past.players.indexOf(this.#session.name);
      return { ...past, seat: seat < 0 ? storedSeats.get(past.match) : seat };
    });
  }

  /** @param {string} command */
  async #ask(command) {
    const answer = await this.#session.query(command);
    const history = eventIn(answer, "history");
    // After a log-out, the storage is the next person's.
    if (!history || this.#session.signal.aborted) return { refusal: answer.refusal };
    const names = history.matches.flatMap((past) => past.players);
    for (const name of names.filter(Boolean)) this.namesSeen.add(name);
    return { page: { ...history, matches: history.matches.map(markDeletedPlayers) } };
  }
}

/**
 * @param {Filter} filter
 * @param {string} before
 */
function commandFor({ mine, player, game }, before) {
  const words = ["HISTORY"];
  if (mine) words.push("mine");
  if (game) words.push(game);
  if (before) words.push(`before=${before}`);
  // The name comes from the address, where anything may stand, and a command is one line.
  if (player) words.push(`player=${player.replace(/\s+/g, " ")}`);
  return words.join(" ");
}

/**
 * The server gives a deleted account an empty name.
 *
 * @template {{players: string[]}} Match
 * @param {Match} match
 */
export function markDeletedPlayers(match) {
  return { ...match, players: match.players.map((name) => name || DELETED) };
}
