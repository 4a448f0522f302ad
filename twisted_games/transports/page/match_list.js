/**
 * A list of finished matches, newest first, as far back as the player has paged.
 *
 * The server sends such a list in pages. The newest page is fetched again at each visit. While it
 * still reaches back to a match that is in the list, the older pages are kept. Otherwise there
 * could be a gap, and the list begins again.
 */

/** @import {PastMatch} from "./types.js" */

/** @typedef {PastMatch & {seat?: number}} ListedMatch `seat` is the player's own, if known. */
/** @typedef {{matches: ListedMatch[], more?: boolean}} Page */

/** The matches that fit one filter. */
export class MatchList {
  /** @type {ListedMatch[]} */
  matches = [];
  /** Whether the server has answered. */
  isLoaded = false;
  /** Whether the server has matches that are older than those fetched. */
  hasMore = false;
  /** The id of the match after which the next page begins. */
  oldestFetched = "";
  /** Why the server refused the list, or "". */
  whyMissing = "";

  /**
   * Add the newest page.
   *
   * @param {Page} page
   */
  addNewest(page) {
    const last = page.matches.at(-1);
    const reachesList = this.matches.some((past) => past.match === last?.match);
    if (!reachesList) this.#endWith(page);
    this.matches = withoutRepeats([...page.matches, ...(reachesList ? this.matches : [])]);
    this.isLoaded = true;
  }

  /**
   * Add the page that follows `oldestFetched`.
   *
   * @param {Page} page
   */
  addOlder(page) {
    this.#endWith(page);
    this.matches = withoutRepeats([...this.matches, ...page.matches]);
  }

  /** @param {Page} page */
  #endWith(page) {
    this.oldestFetched = page.matches.at(-1)?.match ?? "";
    this.hasMore = Boolean(page.more);
  }
}

/**
 * Keep the first copy of each match.
 *
 * @param {ListedMatch[]} matches
 */
export function withoutRepeats(matches) {
  /** @type {Map<string, ListedMatch>} */
  const byId = new Map();
  for (const past of matches) {
    if (!byId.has(past.match)) byId.set(past.match, past);
  }
  return [...byId.values()];
}

/**
 * Compare two matches, for sorting.
 *
 * @param {{ended: string}} a
 * @param {{ended: string}} b
 */
export function newestFirst(a, b) {
  return b.ended.localeCompare(a.ended);
}
