/** One player on the server: who and where they are, and commands that outlive a drop. */

import { endLogin } from "./farewell.js";
import * as key from "./login.js";
import { Link } from "./connection.js";
import { Place } from "./place.js";
import * as seats from "./tokens.js";
import { INSECURE, isSecretCommand } from "./secrets.js";
import { tab } from "./storage.js";

/** @import {Answer, Event, Game, Refusal} from "./types.js" */

/**
 * @typedef {object} Listener
 * @property {(event: Event) => void} heard
 * @property {(earlier: Place, lost?: seats.Seat, other?: seats.Seat) => void} settled The
 *   server has said where the player is. `lost` is a seat that it no longer keeps, and `other`
 *   one that this tab has left for a match that is no longer set aside.
 * @property {() => void} changed
 * @property {(why: Refusal) => void} ended The server has ended the login.
 *
 * @typedef {{line: string, isDone: () => boolean, where: string,
 *   resolve: (refusal: Refusal | null) => void}} Wish
 */

const NOT_SENT = { code: "dropped", message: "The connection was lost, and this was not sent:" };
export const LOGGED_OUT = { code: "logged_out", message: "You are logged out." };

export class Session {
  name = "";
  /** Whether the player is logged in. */
  account = false;
  place = new Place();
  /** @type {Game[]} */
  games = [];
  online = false;
  /** Why it has stopped, until the player asks to go on. */
  stopped = "";
  banned = false;
  /** Why a match of the player's cannot go on. */
  setAside = "";
  /** Whether the server has said that others could read the connection. */
  insecure = false;
  #token = "";
  /** The key of this session's login, or for a guest the browser's. */
  #login = key.login();
  #closed = new AbortController();
  /** What a new connection is being told, before it takes the place of `place`. */
  #arriving = new Place();
  /** @type {Wish[]} */
  #wishes = [];
  /** Called when a new connection has been greeted. */
  #greeted = () => {};
  #listener;
  #link = new Link({
    opened: () => void this.#greet(),
    heard: (event) => this.#heard(event),
    changed: () => this.#listener.changed(),
    lost: () => this.#goOffline(""),
    matters: () => !document.hidden && Boolean(this.place.code || this.place.queue),
  });

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    seats.answerRollCalls(() => (this.stopped ? "" : this.#token), this.signal);
    key.watch(() => this.catchUp(), this.signal);
  }

  /** It aborts when the session is closed. */
  get signal() {
    return this.#closed.signal;
  }

  /** Stop for good, and see that the server ends the login. A seat is kept as after a drop. */
  close() {
    this.#closed.abort();
    endLogin(this.#link, this.#login, this.online && this.account);
    this.online = false;
    this.#login = "";
  }

  /** Do not connect, until the player asks to try again.
   * @param {string} why */
  stayBanned(why) {
    this.banned = true;
    this.#stop(why);
  }

  /** The commands that have had no answer. */
  get unanswered() {
    return this.#wishes.map(({ line }) => line);
  }

  get inTrouble() {
    return !this.online || this.#link.late;
  }

  /** @param {string} token Whom to be, or "" for a new guest. */
  connect(token = this.#token) {
    if (this.signal.aborted) return;
    this.#token = token;
    this.#goOffline("");
    this.#link.connect();
  }

  /** Be in no room, as after a drop, and log in again. A slow game keeps its seat. */
  renew() {
    seats.forget(this.#token);
    this.connect("");
    return new Promise((resolve) => (this.#greeted = () => resolve(null)));
  }

  /** Log in, if this browser has a key and the player is a guest with no place. */
  async catchUp() {
    if (this.online) await this.#useKey(this.place);
  }

  /** Only `bad_login` ends the key. It outlives any other refusal.
   * @param {Place} place
   * @returns {Promise<Refusal | null>} */
  async #useKey(place) {
    const login = key.login();
    if (!login || this.account) return null;
    this.#login = login;
    if (place.code || place.queue) return null;
    if (this.insecure) {
      this.#listener.heard({ event: "notice", ...INSECURE });
      return INSECURE;
    }
    const { refusal } = await this.#link.ask(`/LOGIN ${login}`);
    if (refusal?.code === "bad_login") this.#keyWasRefused(login);
    return refusal;
  }

  /** The login is over, unless another tab gets a new key for it.
   * @param {string} refused */
  async #keyWasRefused(refused) {
    await key.settled();
    if (this.signal.aborted) return;
    if (key.login() === refused) this.#end(LOGGED_OUT);
    else this.catchUp();
  }

  /** Whether the server's notice ends the browser's login, and not only a key that was replaced.
   * @param {Refusal} notice */
  #endsLogin({ code }) {
    if (code === "banned") return this.account;
    const isReplaced = key.isChanging() || ![this.#login, ""].includes(key.login());
    return code === "logged_out" && !isReplaced;
  }

  /** @param {Refusal} why */
  #end(why) {
    this.#login = "";
    this.account = false;
    this.#listener.ended(why);
  }

  /** A question, which is asked again by whoever still wants to know after a drop.
   * @param {string} line
   * @returns {Promise<Answer>} */
  ask(line) {
    return this.online ? this.#link.ask(line) : new Promise(() => {});
  }

  /**
   * Carry out a command once. After a drop it is sent again, unless it `isDone`.
   *
   * @param {string} line
   * @param {() => boolean} isDone
   * @returns {Promise<Refusal | null>}
   */
  do(line, isDone) {
    const isChat = /^(SAY|\/ASIDE) /.test(line);
    if (!isChat && this.#wishes.some((wish) => wish.line === line)) {
      return new Promise(() => {}); // The same again, from one who is tired of waiting.
    }
    return new Promise((resolve) => {
      const wish = { line, isDone, resolve, where: this.#where(line) };
      this.#wishes.push(wish);
      if (this.online) this.#send(wish);
    });
  }

  giveUpTheSeatSetAside() {
    seats.forget(tab.aside ?? "");
    delete tab.aside;
    this.setAside = "";
  }

  /** Chat to all is for a room, and all else for the match that was on show.
   * @param {string} line */
  #where(line) {
    return line.startsWith("SAY ") ? this.place.code : this.place.code + this.place.match;
  }

  /** @param {Wish} wish */
  async #send(wish) {
    // Checked here, because a command may have waited through a drop.
    const isUnsafe = this.insecure && isSecretCommand(wish.line);
    const { refusal } = isUnsafe ? { refusal: INSECURE } : await this.#link.ask(wish.line);
    this.#wishes = this.#wishes.filter((other) => other !== wish);
    wish.resolve(refusal);
  }

  async #greet() {
    const link = this.#link;
    const own = this.#token;
    const tokens = [tab.aside, own];
    let lost, other;
    this.#arriving = new Place();
    let hello = (await link.ask("JSON")).events.find(({ event }) => event === "hello");
    if (!hello) return link.tryAgain();
    for (const token of new Set(tokens)) {
      if (!token) continue;
      const { refusal, events } = await link.ask(`RESUME ${token}`);
      if (refusal?.code === "set_aside") {
        [tab.aside, this.setAside] = [token, refusal.message];
        continue;
      }
      if (refusal && refusal.code !== "unknown_token") return link.tryAgain();
      // An account's seat may only have gone to another device.
      if (refusal && seats.seatOf(token)?.room && !key.login()) lost = seats.seatOf(token);
      if (!refusal && token !== own && seats.seatOf(own)?.room) other = seats.seatOf(own);
      if (token === tab.aside) this.giveUpTheSeatSetAside();
      if (!refusal) {
        hello = events.find(({ event }) => event === "hello");
        break;
      }
      seats.noteLapse(token);
    }
    const keyRefusal = await this.#useKey(this.#arriving);
    if (this.signal.aborted) return;
    if (["too_fast", "not_saved"].includes(keyRefusal?.code ?? "")) return link.tryAgain();
    link.ask("/PACE");
    await link.ask("GAMES");
    if (hello?.event !== "hello") return link.tryAgain();
    const earlier = this.place;
    this.#arriving.inherit(earlier, this.name);
    [this.place, this.#token, this.online] = [this.#arriving, hello.token, true];
    link.settle();
    this.#remember();
    this.#sendWhatHasWaited();
    this.#listener.settled(earlier, lost, other);
    this.#greeted();
  }

  #sendWhatHasWaited() {
    const waited = this.#wishes;
    this.#wishes = [];
    for (const wish of waited) {
      if (wish.isDone()) {
        wish.resolve(null);
      } else if (wish.where && wish.where !== this.#where(wish.line)) {
        wish.resolve(NOT_SENT);
      } else {
        this.#wishes.push(wish);
        this.#send(wish);
      }
    }
  }

  /** @param {Event} event */
  #heard(event) {
    if (event.event === "left" && event.reason === "replaced") {
      this.#stop(`You are playing in another tab${this.account ? ", or on another device" : ""}.`);
      return void seats.whenClosed(this.#token, () => this.stopped !== "", () => this.connect());
    }
    if (event.event === "notice" && this.#endsLogin(event)) {
      // The server's words may hold the name, which must not stay on the screen.
      return this.#end(event.code === "logged_out" && event.message.includes(this.name) ? LOGGED_OUT : event);
    }
    this.banned = event.event === "notice" && event.code === "banned";
    if (event.event === "notice" && ["idle", "banned"].includes(event.code)) return this.#stop(event.message);
    if (event.event === "hello" || event.event === "named" || event.event === "account") this.#become(event);
    if (event.event === "left" && event.reason === "kicked") {
      seats.noteKick(seats.seatOf(this.#token)?.room ?? "");
    }
    if (event.event === "games") this.games = event.games;
    (this.online ? this.place : this.#arriving).hear(event, this.name);
    if (this.online) this.#remember();
    this.#listener.heard(event);
  }

  /** @param {Extract<Event, {event: "hello" | "named" | "account"}>} event */
  #become(event) {
    this.name = event.name;
    if (event.event === "account") {
      this.account = true;
      key.keep(event.name, event.key);
      this.#login = key.login();
    } else if (event.event === "hello") {
      this.account = Boolean(event.account);
      this.insecure = Boolean(event.insecure);
      if (!this.online) return;
      // The login has ended, and its token with it.
      seats.forget(this.#token);
      this.#token = event.token;
      this.catchUp();
    }
  }

  #remember() {
    const { code, match, playing, queue } = this.place;
    const busy = this.place.seats(this.name) ? 2 : Number(Boolean(code || queue));
    const seat = { token: this.#token, name: this.name, room: code, match: playing ? match : "", busy };
    const same = JSON.stringify(seat) === JSON.stringify(seats.seatOf(seat.token));
    if (!same || tab.token !== seat.token) seats.remember(seat);
  }

  /** @param {string} why */
  #stop(why) {
    this.#link.close();
    this.#goOffline(why);
  }

  /** @param {string} stopped */
  #goOffline(stopped) {
    [this.online, this.stopped] = [false, stopped];
    this.#listener.changed();
  }
}
