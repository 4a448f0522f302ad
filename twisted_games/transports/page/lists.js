/**
 * What the page has to ask the server for: rooms, past matches, replays, standings and profiles.
 *
 * The server sends none of these unasked. They are fetched when their screen is opened, and the
 * lobby's lists and an account's own rooms are fetched again every few seconds.
 * past_matches.js fetches the history.
 */

import { currentAddress, isAt } from "./address.js";
import { eventIn } from "./connection.js";
import { markDeletedPlayers, PastMatches } from "./past_matches.js";

/** @import {Address} from "./address.js" */
/** @import {Session} from "./session.js" */
/** @import {Block, Event, ListedRoom, OwnRoom, Profile, Queue, Replay, Top} from "./types.js" */

/** The screens that show who is here and who is waiting. @type {Address["screen"][]} */
const SCREENS_WITH_ROOMS = ["lobby", "game", "queue"];
const REFRESH_MS = 3000;
/** Refreshing stops this long after the last touch, so that the server can tell an idle page. */
const IDLE_AFTER_MS = 10 * 60 * 1000;

/** The answers that were last fetched. Each method that fetches also draws the page. */
export class Lists {
  /** @type {ListedRoom[]} */
  rooms = [];
  /** How many people are connected, or 0 until the server has said. */
  online = 0;
  /** The queues in which somebody waits. @type {Queue[]} */
  queues = [];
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
    this.history = new PastMatches(session, draw);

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
    this.history.clear();
    this.replay = null;
    this.top = null;
    this.profile = null;
    this.profileQuery = "";
    this.whyMissing = "";
    this.#ownRooms = [];
  }

  #poll() {
    const isWatched = !document.hidden && Date.now() - this.#lastTouched < IDLE_AFTER_MS;
    if (!isWatched || this.#session.isUnresponsive) return;
    if (isAt(...SCREENS_WITH_ROOMS)) this.refresh();
    else if (this.#session.isLoggedIn) this.fetchOwnRooms();
  }

  /** Fetch what the screen at the present address shows. */
  async refresh() {
    const address = currentAddress();
    // The history's choice of a game outlasts a visit to a replay, and no other screen.
    if (!isAt("history", "replay")) this.history.game = "";
    // A match may have begun while the connection was down, and then no event has told of it.
    this.history.rememberOwnMatch();
    if (this.#session.isLoggedIn) this.fetchOwnRooms();
    if (isAt(...SCREENS_WITH_ROOMS)) await this.#fetchRooms();
    else await this.#fetchScreen(address);
    this.#draw();
  }

  /** @param {Address} address */
  async #fetchScreen(address) {
    switch (address.screen) {
      case "history":
        await this.history.fetch({ ...address, game: this.history.game });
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
        if (this.#session.isLoggedIn) await this.#fetchProfile(this.#session.name);
        break;
    }
  }

  /**
   * Take note of the player's own matches as they happen.
   *
   * @param {Event} event
   */
  onEvent(event) {
    if (event.event === "start") this.history.rememberOwnMatch();
    if (event.event === "end") this.history.fetchMissedResults();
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

  /** Fetch `ownRooms`. */
  async fetchOwnRooms() {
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
}
