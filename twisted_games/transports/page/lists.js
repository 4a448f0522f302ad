/** What the lobby lists, and the replay on show, as last fetched. */

import { here } from "./address.js";
import { browser, readList } from "./storage.js";

/** @import {Session} from "./session.js"
 * @import {Listing, Past, Replay} from "./types.js" */

const REFRESH = 3000;
/** The lists stop refreshing after this, so that the server can tell an idle page. */
const ATTENTION = 10 * 60 * 1000;
/** The server forgets a guest soon, so the browser keeps a list of its own matches. */
const MINE = `mine ${location.pathname}`;
const MINE_KEPT = 500;

export class Lists {
  /** @type {Listing[]} */
  rooms = [];
  everyone = { matches: /** @type {Past[]} */ ([]), more: false };
  mine = { matches: /** @type {Past[]} */ (readList(MINE)), more: false };
  /** @type {Replay | null} */
  replay = null;
  /** Why the replay at this address cannot be shown. */
  noReplay = "";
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
    for (const kind of ["pointerdown", "keydown", "focus"]) {
      addEventListener(kind, () => (this.#lastTouched = Date.now()));
    }
    setInterval(() => {
      const watched = !document.hidden && Date.now() - this.#lastTouched < ATTENTION;
      if (watched && !session.inTrouble && here().screen === "lobby") this.refresh();
    }, REFRESH);
  }

  /** Fetch what the screen at this address shows. */
  async refresh() {
    const address = here();
    if (address.screen === "lobby") {
      this.#history(address.mine);
      const { events } = await this.#session.ask("ROOMS");
      for (const event of events) if (event.event === "rooms") this.rooms = event.rooms;
    } else if (address.screen === "replay" && this.replay?.match !== address.match) {
      this.noReplay = "";
      const { events, refusal } = await this.#session.ask(`REPLAY ${address.match}`);
      for (const event of events) if (event.event === "replay") this.replay = event;
      this.noReplay = refusal?.message ?? "";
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
    const list = mine ? this.mine : this.everyone;
    const last = page.matches.at(-1)?.match ?? "";
    const joinsOn = list.matches.some(({ match }) => match === last);
    if (before || !joinsOn || !this.#oldest[Number(mine)]) {
      [this.#oldest[Number(mine)], list.more] = [last, Boolean(page.more)];
    }
    const kept = mine ? [...list.matches, ...readList(MINE)] : before || joinsOn ? list.matches : [];
    const all = before ? [...kept, ...page.matches] : [...page.matches, ...kept];
    list.matches = [...new Map(all.map((past) => [past.match, past])).values()];
    if (mine) {
      list.matches.sort((a, b) => b.ended.localeCompare(a.ended));
      browser[MINE] = JSON.stringify(list.matches.slice(0, MINE_KEPT));
    }
    this.#draw();
  }
}
