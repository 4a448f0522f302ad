/** What the lobby lists, and the replay or the standings on show, as last fetched. */

import { here } from "./address.js";
import * as guests from "./mine.js";

/** @import {Session} from "./session.js"
 * @import {Listing, OwnRoom, Past, Profile, Replay, Top} from "./types.js" */

const REFRESH = 3000;
/** The lists stop refreshing after this, so that the server can tell an idle page. */
const ATTENTION = 10 * 60 * 1000;

/** The name of an account that was deleted is blank.
 * @template {{players: string[]}} T
 * @param {T} match */
function withNames(match) {
  return { ...match, players: match.players.map((name) => name || "(deleted)") };
}

export class Lists {
  /** @type {Listing[]} */
  rooms = [];
  everyone = { matches: /** @type {Past[]} */ ([]), more: false };
  mine = { matches: guests.read(), more: false };
  /** @type {Replay | null} */
  replay = null;
  /** @type {Top | null} */
  top = null;
  /** @type {Profile | null} */
  profile = null;
  /** The name by which it was asked for. */
  profileOf = "";
  /** Why what is at this address cannot be shown. */
  missing = "";
  /** @type {OwnRoom[]} */
  #ownRooms = [];
  /** The account that `mine` is of, or nothing for the browser's guests. */
  #owner = "";
  /** The last match that the server has listed: of everyone's, and of the player's. */
  #oldest = ["", ""];
  #lastTouched = Date.now();
  #session;
  #draw;

  /** @param {Session} session
   * @param {() => void} draw */
  constructor(session, draw) {
    this.#session = session;
    this.#draw = draw;
    const { signal } = session;
    for (const kind of ["pointerdown", "keydown", "focus"]) {
      addEventListener(kind, () => (this.#lastTouched = Date.now()), { signal });
    }
    const timer = setInterval(() => {
      const watched = !document.hidden && Date.now() - this.#lastTouched < ATTENTION;
      if (!watched || session.inTrouble) return;
      if (here().screen === "lobby") this.refresh();
      else if (session.account) this.#fetchOwnRooms();
    }, REFRESH);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** Drop all that was fetched, and with it every player's name. */
  clear() {
    this.rooms = [];
    this.everyone = { matches: [], more: false };
    this.mine = { matches: this.#owner ? [] : guests.read(), more: false };
    this.replay = null;
    this.top = null;
    this.profile = null;
    this.profileOf = "";
    this.missing = "";
    this.#ownRooms = [];
    this.#oldest = ["", ""];
  }

  /** Where the account has a seat. */
  get ownRooms() {
    return this.#session.account ? this.#ownRooms : [];
  }

  async #fetchOwnRooms() {
    const { events } = await this.#session.ask("/MINE");
    for (const event of events) if (event.event === "mine") this.#ownRooms = event.rooms;
    this.#draw();
  }

  /** @param {string} line */
  async #fetch(line) {
    this.missing = "";
    const { events, refusal } = await this.#session.ask(line);
    this.missing = refusal?.message ?? "";
    return events;
  }

  /** Fetch what the screen at this address shows. */
  async refresh() {
    const [address, { account, name }] = [here(), this.#session];
    if (account) this.#fetchOwnRooms();
    if (address.screen === "lobby") {
      this.#history(address.mine);
      const { events } = await this.#session.ask("ROOMS");
      for (const event of events) if (event.event === "rooms") this.rooms = event.rooms;
    } else if (address.screen === "replay" && this.replay?.match !== address.match) {
      const replay = (await this.#fetch(`REPLAY ${address.match}`)).find((e) => e.event === "replay");
      if (replay) this.replay = withNames(replay);
    } else if (address.screen === "top") {
      this.top = (await this.#fetch(`/TOP ${address.game}`)).find((e) => e.event === "top") ?? null;
    } else if (address.screen === "profile" || (address.screen === "account" && account)) {
      const wanted = address.screen === "profile" ? address.name : name;
      this.profile = (await this.#fetch(`/PROFILE ${wanted}`)).find((e) => e.event === "profile") ?? null;
      this.profileOf = wanted;
    }
    this.#draw();
  }

  noteMine() {
    this.#history(true);
  }

  /** @param {boolean} mine */
  older(mine) {
    this.#history(mine, this.#oldest[Number(mine)]);
  }

  /** @param {boolean} mine
   * @param {string} before */
  async #history(mine, before = "") {
    const line = ["HISTORY", mine && "mine", before && `before=${before}`].filter(Boolean);
    const page = (await this.#session.ask(line.join(" "))).events.find((e) => e.event === "history");
    if (!page) return;
    const owner = this.#session.account ? this.#session.name : "";
    if (owner !== this.#owner) [this.#owner, this.#oldest[1], this.mine.matches] = [owner, "", owner ? [] : guests.read()];
    const [matches, local] = [page.matches.map(withNames), mine && !owner];
    const list = mine ? this.mine : this.everyone;
    const last = page.matches.at(-1)?.match ?? "";
    const joinsOn = list.matches.some(({ match }) => match === last);
    if (before || !joinsOn || !this.#oldest[Number(mine)]) {
      [this.#oldest[Number(mine)], list.more] = [last, Boolean(page.more)];
    }
    const kept = local ? [...guests.read(), ...list.matches] : before || joinsOn ? list.matches : [];
    const inOrder = before ? [...kept, ...matches] : [...matches, ...kept];
    // A match has the place of its first mention and the value of its last, which is the server's.
    list.matches = [...new Map([...inOrder, ...matches].map((past) => [past.match, past])).values()];
    if (local) {
      list.matches.sort((a, b) => b.ended.localeCompare(a.ended));
      guests.add(matches, this.#session.name);
    }
    this.#draw();
  }
}
