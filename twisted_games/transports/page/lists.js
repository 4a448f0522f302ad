/**
 * What the page has to ask the server for: rooms, past matches, replays, standings and profiles.
 *
 * The server sends none of these unasked. They are fetched when their screen is opened, and the
 * lobby's lists and an account's own rooms are fetched again every few seconds.
 *
 * A guest's own matches are a special case. The server soon forgets a guest, so the browser stores
 * that list. It stores no names, because a browser that is closed never hears that an account was
 * deleted. A match that the server no longer lists for the guest shows "You" and "Player 2".
 */

import { currentAddress, isAt } from "./address.js";
import { eventIn } from "./connection.js";
import { readList, sharedStorage, writeList } from "./storage.js";

/** @import {Session} from "./session.js" */
/** @import {Block, History, ListedRoom, OwnRoom, PastMatch, Profile} from "./types.js" */
/** @import {Event, Queue, Replay, Top} from "./types.js" */

const REFRESH_MS = 3000;
/** Refreshing stops this long after the last touch, so that the server can tell an idle page. */
const IDLE_AFTER_MS = 10 * 60 * 1000;
const MOST_STORED_MATCHES = 500;

/** The answers that were last fetched. Each method that fetches also draws the page. */
export class Lists {
  /** @type {ListedRoom[]} */
  rooms = [];
  /** How many people are connected, or 0 until the server has said. */
  online = 0;
  /** The queues in which somebody waits. @type {Queue[]} */
  queues = [];
  allMatches = new MatchList([]);
  ownMatches = new MatchList(readGuestMatches());
  /** @type {Replay | null} */
  replay = null;
  /** @type {Top | null} */
  top = null;
  /** @type {Profile | null} */
  profile = null;
  /** The name by which `profile` was asked for. The account may spell it differently. */
  profileQuery = "";
  /** Why the server refused the replay, standings or profile that the address names, or "". */
  whyMissing = "";

  /** @type {OwnRoom[]} */
  #ownRooms = [];
  /** The games' opening views. @type {Map<string, Block[]>} */
  #previews = new Map();
  /** The games whose previews have been asked for, on this connection. @type {Set<string>} */
  #previewsAsked = new Set();
  /** The account that `ownMatches` belongs to, or "" for this browser's guests. */
  #owner = "";
  #lastTouched = Date.now();
  #session;
  #draw;

  /**
   * @param {Session} session The lists are refreshed until it is closed.
   * @param {() => void} draw
   */
  constructor(session, draw) {
    this.#session = session;
    this.#draw = draw;

    const { signal } = session;
    const onTouch = () => {
      this.#lastTouched = Date.now();
    };
    for (const type of ["pointerdown", "keydown", "focus"]) {
      addEventListener(type, onTouch, { signal });
    }
    const timer = setInterval(() => this.#poll(), REFRESH_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** The rooms in which the account has a seat. A guest has no such list. */
  get ownRooms() {
    return this.#session.isLoggedIn ? this.#ownRooms : [];
  }

  /**
   * Give a game's opening view, or null if it has none or it is still being fetched.
   *
   * @param {string} game
   */
  previewOf(game) {
    const view = this.#previews.get(game);
    if (!view && !this.#previewsAsked.has(game)) this.#fetchPreview(game);
    return view?.length ? view : null;
  }

  /** Drop all that was fetched and may hold a player's name. */
  clear() {
    this.rooms = [];
    this.#previewsAsked.clear();
    this.allMatches = new MatchList([]);
    this.#resetOwnMatches();
    this.replay = null;
    this.top = null;
    this.profile = null;
    this.profileQuery = "";
    this.whyMissing = "";
    this.#ownRooms = [];
  }

  #resetOwnMatches() {
    this.ownMatches = new MatchList(this.#owner ? [] : readGuestMatches());
  }

  #poll() {
    const isWatched = !document.hidden && Date.now() - this.#lastTouched < IDLE_AFTER_MS;
    if (!isWatched || this.#session.isUnresponsive) return;
    if (isAt("lobby", "game", "queue")) this.refresh();
    else if (this.#session.isLoggedIn) this.#fetchOwnRooms();
  }

  /** Fetch what the screen at the present address shows. */
  async refresh() {
    const address = currentAddress();
    const { isLoggedIn, name } = this.#session;
    if (isLoggedIn) this.#fetchOwnRooms();
    switch (address.screen) {
      case "lobby":
      case "game":
      case "queue":
        await this.#fetchRooms();
        break;
      case "history":
        await this.#fetchMatches(address.mine);
        break;
      case "replay":
        await this.#fetchReplay(address.match);
        break;
      case "top":
        this.top = eventIn(await this.#lookUp(`/TOP ${address.game}`), "top") ?? null;
        break;
      case "profile":
        await this.#fetchProfile(address.name);
        break;
      case "account":
        if (isLoggedIn) await this.#fetchProfile(name);
        break;
    }
    this.#draw();
  }

  /**
   * Take note of the player's own matches as they happen.
   *
   * @param {Event} event
   */
  onEvent(event) {
    if (event.event === "end" && this.#session.place.seat !== null) this.fetchOwnMatches();
  }

  /** Fetch the player's latest matches. After each match, this stores it for a guest. */
  fetchOwnMatches() {
    this.#fetchMatches(true);
  }

  /**
   * Add the next page to `ownMatches` or to `allMatches`.
   *
   * @param {boolean} mine
   */
  fetchOlderMatches(mine) {
    const list = mine ? this.ownMatches : this.allMatches;
    this.#fetchMatches(mine, list.oldestFetched);
  }

  /**
   * Ask for something that may not exist, and record the refusal.
   *
   * @param {string} command
   */
  async #lookUp(command) {
    this.whyMissing = "";
    const answer = await this.#session.query(command);
    this.whyMissing = answer.refusal?.message ?? "";
    return answer;
  }

  async #fetchRooms() {
    const event = eventIn(await this.#session.query("ROOMS"), "rooms");
    if (!event) return;
    this.rooms = event.rooms;
    this.online = event.online ?? 0;
    this.queues = event.queues ?? [];
  }

  /** @param {string} game */
  async #fetchPreview(game) {
    this.#previewsAsked.add(game);
    const event = eventIn(await this.#session.query(`/PREVIEW ${game}`), "preview");
    if (!event) return;
    this.#previews.set(game, event.view);
    this.#draw();
  }

  async #fetchOwnRooms() {
    const event = eventIn(await this.#session.query("/MINE"), "mine");
    if (event) this.#ownRooms = event.rooms;
    this.#draw();
  }

  /** @param {string} match */
  async #fetchReplay(match) {
    if (this.replay?.match === match) return;
    const replay = eventIn(await this.#lookUp(`REPLAY ${match}`), "replay");
    if (replay) this.replay = markDeletedPlayers(replay);
  }

  /** @param {string} name */
  async #fetchProfile(name) {
    this.profile = eventIn(await this.#lookUp(`/PROFILE ${name}`), "profile") ?? null;
    this.profileQuery = name;
  }

  /**
   * @param {boolean} mine
   * @param {string} before The match after which the page begins, or "" for the newest page.
   */
  async #fetchMatches(mine, before = "") {
    const words = ["HISTORY"];
    if (mine) words.push("mine");
    if (before) words.push(`before=${before}`);
    const history = eventIn(await this.#session.query(words.join(" ")), "history");
    if (!history) return;

    const page = { ...history, matches: history.matches.map(markDeletedPlayers) };
    this.#followOwner();
    if (mine && !this.#owner) {
      this.ownMatches.addGuestPage(page, Boolean(before));
      storeGuestMatches(page.matches, this.#session.name);
    } else {
      const list = mine ? this.ownMatches : this.allMatches;
      list.addPage(page, Boolean(before));
    }
    this.#draw();
  }

  /** Begin `ownMatches` again if the player has logged in or out since it was fetched. */
  #followOwner() {
    const owner = this.#session.isLoggedIn ? this.#session.name : "";
    if (owner === this.#owner) return;
    this.#owner = owner;
    this.#resetOwnMatches();
  }
}

/**
 * Finished matches, newest first, as far back as the player has paged.
 *
 * The newest page is fetched again and again. While it still reaches back to a match that is in
 * the list, the older pages are kept. Otherwise there could be a gap, and the list begins again.
 */
class MatchList {
  /** Whether the server has matches that are older than those fetched. */
  hasMore = false;
  /** The id of the match after which the next page begins. */
  oldestFetched = "";

  /** @param {PastMatch[]} matches */
  constructor(matches) {
    this.matches = matches;
  }

  /**
   * @param {History} page
   * @param {boolean} isOlder Whether it is the next older page, and not the newest.
   */
  addPage(page, isOlder) {
    const kept = isOlder || this.#reachesList(page) ? this.matches : [];
    this.#moveOldest(page, isOlder);
    this.matches = mergeMatches(kept, page, isOlder);
  }

  /**
   * Add a page of a guest's matches. Nothing is dropped, since the server has only some of them.
   *
   * @param {History} page
   * @param {boolean} isOlder
   */
  addGuestPage(page, isOlder) {
    this.#moveOldest(page, isOlder);
    // Another tab may have stored more.
    const kept = [...readGuestMatches(), ...this.matches];
    this.matches = mergeMatches(kept, page, isOlder).sort(newestFirst);
  }

  /** @param {History} page */
  #reachesList(page) {
    const last = page.matches.at(-1);
    return this.matches.some((past) => past.match === last?.match);
  }

  /**
   * @param {History} page
   * @param {boolean} isOlder
   */
  #moveOldest(page, isOlder) {
    const keepsOlderPages = !isOlder && this.oldestFetched && this.#reachesList(page);
    if (keepsOlderPages) return;
    this.oldestFetched = page.matches.at(-1)?.match ?? "";
    this.hasMore = Boolean(page.more);
  }
}

/**
 * Put a page before or after the kept matches. Of a match that is in both, the page's copy stays.
 *
 * @param {PastMatch[]} kept
 * @param {History} page
 * @param {boolean} isOlder
 */
function mergeMatches(kept, page, isOlder) {
  const inOrder = isOlder ? [...kept, ...page.matches] : [...page.matches, ...kept];
  // A Map keeps a key where it was first set, with the value that it was last given.
  const byId = new Map(inOrder.map((past) => [past.match, past]));
  for (const past of page.matches) byId.set(past.match, past);
  return [...byId.values()];
}

/**
 * @param {{ended: string}} a
 * @param {{ended: string}} b
 */
function newestFirst(a, b) {
  return b.ended.localeCompare(a.ended);
}

/**
 * The server gives a deleted account an empty name.
 *
 * @template {{players: string[]}} Match
 * @param {Match} match
 */
function markDeletedPlayers(match) {
  return { ...match, players: match.players.map((name) => name || "(deleted)") };
}

// A guest's matches, in the browser's storage.

/**
 * `size` is the number of seats, and `seat` is the guest's own, or -1 if that is not known.
 *
 * @typedef {Omit<PastMatch, "players"> & {size: number, seat: number}} StoredMatch
 */

function storedMatches() {
  return /** @type {StoredMatch[]} */ (readList("mine"));
}

/** @returns {PastMatch[]} */
function readGuestMatches() {
  return storedMatches().map((stored) => {
    const players = Array.from({ length: stored.size }, (_, seat) =>
      seat === stored.seat ? "You" : `Player ${seat + 1}`,
    );
    return { ...stored, players };
  });
}

/**
 * @param {PastMatch[]} matches
 * @param {string} ownName
 */
function storeGuestMatches(matches, ownName) {
  const stored = storedMatches();
  const storedIds = new Set(stored.map((past) => past.match));
  const fresh = matches.filter((past) => !storedIds.has(past.match));
  if (!fresh.length) return;
  const all = [...fresh.map((past) => withoutNames(past, ownName)), ...stored];
  writeList("mine", all.sort(newestFirst).slice(0, MOST_STORED_MATCHES));
}

/**
 * The keys are copied one by one, so that none that holds a name can slip in.
 *
 * @param {PastMatch} past
 * @param {string} ownName
 * @returns {StoredMatch}
 */
function withoutNames(past, ownName) {
  const { match, game, ended, winners, reason, tie, scores, stood_in } = past;
  const size = past.players.length;
  const seat = past.players.indexOf(ownName);
  return { match, game, ended, winners, reason, tie, scores, stood_in, size, seat };
}

/** Version 0.1 stored each match with its players' names, and a browser may still have them. */
function removeStoredNames() {
  const stored = /** @type {(PastMatch | StoredMatch)[]} */ (readList("mine"));
  if (!stored.some((past) => "players" in past)) return;
  const ownName = sharedStorage.name ?? "";
  const cleaned = stored.map((past) => ("players" in past ? withoutNames(past, ownName) : past));
  writeList("mine", cleaned);
}

removeStoredNames();
