/** What the player can do, and which screen follows. The screens only draw this. */

import { go, here, to } from "./address.js";
import { Lists } from "./lists.js";
import { forgetLapse, inRoom, lapseIn, noteKick, wasKicked, whenClosed } from "./tokens.js";
import { isSecretCommand } from "./secrets.js";
import { LOGGED_OUT, Session } from "./session.js";
import { browser, tab } from "./storage.js";
import { holdOff } from "./taps.js";

/** @import {Place} from "./place.js"
 * @import {Seat} from "./tokens.js"
 * @import {Event, Refusal} from "./types.js" */

/** @type {Record<string, string>} */
const LEFT = { kicked: "The host sent you out of the room.", closed: "The room was closed." };

/** The notices that stay until dismissed, and what comes before each. @type {Record<string, string>} */
const NOTICES = {
  announcement: "From the server's host: ",
  behind: "",
  insecure: "",
  lapsed: "",
  muted: "",
};

/** A command as it may be shown and stored: with no password, and no other player's name.
 * @param {string} line */
function inWords(line) {
  if (isSecretCommand(line)) return "your password";
  if (/^(KICK|\/HOST|\/SEAT) /.test(line)) return "your change to the players";
  if (line.startsWith("RESUME ")) return "your return to the room";
  return line.replace(/^(SAY|\/ASIDE \S+|\/AT \d+) /, "");
}

export class App {
  /** The name that the player has typed, which they may not have yet. */
  wantedName = browser.name ?? "";
  /** One message, beside the control that caused it, until the screen changes. */
  problem = { at: "", text: "" };
  /** A seat that ran out while the player was away. @type {Seat | undefined} */
  lost;
  /** A seat that another tab has, until the player says what to do. @type {Seat | undefined} */
  taken;
  /** News that stays over any screen until it is dismissed, perhaps with a room to open.
   * @type {{lines: string[], room: string}} */
  note = { lines: [], room: "" };
  /** Whether the game has been updated since the player last saw a step. */
  updated = false;
  /** The room that the player asked for a seat in, and could only watch. */
  turnedAway = "";
  /** Whether the account's password has just been changed. */
  passwordChanged = false;
  /** Lines of chat that have not been answered. @type {Set<{text: string}>} */
  unsent = new Set();
  /** Whether to go to the player's room, as a tab that has just taken over a seat does. */
  #adopting = false;
  /** The address that is being followed. @type {string | null} */
  #following = null;
  /** The code that was last seen, or null before the first connection. @type {string | null} */
  #latestRoom = null;
  /** The seats that the player has left to another tab. @type {string[]} */
  #declined = [];

  /** One app serves one person, until they log out.
   * @param {() => void} draw
   * @param {(why: Refusal) => void} ended The server has ended the login. */
  constructor(draw, ended) {
    this.draw = draw;
    this.session = new Session({
      heard: (event) => this.#heard(event),
      settled: (earlier, lost, other) => void this.#settled(earlier, lost, other),
      changed: draw,
      ended,
    });
    this.lists = new Lists(this.session, draw);
    if (tab.unanswered) this.addNote(`This may not have been sent: ${tab.unanswered}`);
    addEventListener("pagehide", () => this.#keepUnanswered(), { signal: this.session.signal });
  }

  #keepUnanswered() {
    tab.unanswered = this.session.inTrouble ? this.session.unanswered.map(inWords).join(", ") : "";
  }

  get place() {
    return this.session.place;
  }

  /** @param {string} token
   * @param {boolean} adopting */
  begin(token, adopting) {
    [this.taken, this.#adopting] = [undefined, adopting];
    this.session.connect(token);
  }

  /** The notes that were for everyone, and so outlast a log-out. */
  get announcements() {
    return this.note.lines.filter((line) => line.startsWith(NOTICES.announcement));
  }

  /** @param {string} text */
  addNote(text, room = "") {
    this.note = { lines: [...new Set(this.note.lines).add(text)], room };
  }

  /** Ask whether to take a seat from another tab. If that one closes, there is no need.
   * @param {Seat} seat */
  offer(seat) {
    this.taken = seat;
    whenClosed(seat.token, () => this.taken === seat, () => this.begin(seat.token, true));
  }

  /** Leave the seat to the tab that has it. */
  decline() {
    this.#declined.push(this.taken?.token ?? "");
    this.taken = undefined;
    if (this.session.online) this.follow();
    else this.begin("", false);
  }

  /** Become whoever this browser was in that room, if anyone, or offer to.
   * @param {string} code */
  async findSeat(code) {
    const { seat, taken } = this.place.playing ? {} : await inRoom(code, [tab.token, tab.aside, ...this.#declined]);
    if (this.session.signal.aborted) return true;
    if (!seat) return false;
    go(to(code));
    if (taken) this.offer(seat);
    else this.begin(seat.token, true);
    this.draw();
    return true;
  }

  /**
   * Carry out a command of the player's, and show any refusal `at` its control.
   *
   * @param {string} at
   * @param {string} line
   * @param {() => boolean} isDone Whether it needs no sending again after a drop.
   */
  async act(at, line, isDone) {
    holdOff();
    this.complain("", "");
    const refusal = await this.session.do(line, isDone);
    if (refusal?.code === "dropped") this.addNote(`${refusal.message} ${inWords(line)}`);
    if (refusal && refusal.code !== "dropped") this.complain(at, refusal.message);
    else this.draw();
    return refusal;
  }

  /** @param {string} at
   * @param {string} text */
  complain(at, text) {
    this.problem = { at, text };
    this.draw();
  }

  /** @returns {Promise<Refusal | null>} */
  async takeName() {
    const name = this.wantedName.trim();
    if (!name || name === this.session.name || this.session.account) return null;
    const refusal = await this.act("name", `/RENAME ${name}`, () => this.session.name === name);
    if (!refusal) {
      browser.name = this.session.name;
      if (this.wantedName.trim() === name) this.wantedName = this.session.name;
    }
    return refusal;
  }

  /** Ask for a new room or a match, under the name that was typed.
   * @param {string} at
   * @param {string} line */
  async enter(at, line) {
    const { code } = this.place;
    holdOff();
    this.lost = undefined;
    const isDone = () => this.place.code !== code || this.place.queue !== "";
    return (await this.takeName()) ?? this.act(at, line, isDone);
  }

  /** Take a seat in a room or, if it has none, watch.
   * @param {string} at
   * @param {string} code
   * @param {boolean} [wantsToWatch] If it is left out, one who was watching there watches again. */
  async join(at, code, wantsToWatch) {
    const isIn = () => this.place.code === code;
    if (isIn()) return this.show(to(code));
    if (await this.findSeat(code)) return;
    if (wasKicked(code)) return this.#turnBack(at, "The host of that room sent you out.");
    this.lost = undefined;
    const lapsed = lapseIn(code);
    // The token is refused, but by it the server knows a player whom the host has kicked.
    if (lapsed) await this.session.do(`RESUME ${lapsed.token}`, () => false);
    const watching = wantsToWatch ?? lapsed?.watching;
    const refusal = await this.session.do(`${watching ? "WATCH" : "JOIN"} ${code}`, isIn);
    if (refusal?.code === "room_full") this.turnedAway = code;
    const last = refusal?.code === "room_full" ? await this.session.do(`WATCH ${code}`, isIn) : refusal;
    if (last?.code === "kicked") noteKick(code);
    if (last) this.#turnBack(at, last.message);
    else if (lapsed) forgetLapse(code);
  }

  /** @param {string} at */
  leave(at) {
    return this.act(at, "LEAVE", () => !this.place.code && !this.place.queue);
  }

  /** @param {string} hash */
  show(hash) {
    go(hash);
    return this.follow();
  }

  /** Bring the player to where the address says. */
  async follow() {
    const [address, hash, { place, session }] = [here(), location.hash, this];
    this.complain("", "");
    if (!session.online || this.#following === hash) return;
    this.#following = hash;
    if (place.queue && address.screen !== "queue") await this.leave("lobby");
    if (address.screen === "room" && address.code !== place.code) {
      await this.join("lobby", address.code);
    } else if (address.screen === "queue" && !place.queue) {
      const refusal = await this.enter("lobby", `PLAY ${address.words.join(" ")}`);
      if (refusal) this.#turnBack(this.problem.at, refusal.message);
    } else {
      this.lists.refresh();
    }
    this.#following = null;
  }

  /** @param {string} at
   * @param {string} why */
  #turnBack(at, why) {
    if (here().screen !== "lobby") go("#", true);
    this.complain(at, why);
    this.lists.refresh();
  }

  /** @param {Place} earlier
   * @param {Seat} [lost]
   * @param {Seat} [other] */
  async #settled(earlier, lost, other) {
    const { place, session } = this;
    // An account may have been deleted while this tab could not hear of it.
    this.lists.clear();
    if (other) this.addNote("Your match that was set aside is back. You are in another room too.", other.room);
    const newMatch = place.playing && place.match !== earlier.match && this.#latestRoom !== null;
    if (place.code && (this.#adopting || newMatch || other || here().screen === "queue")) this.#goToRoom();
    [this.#adopting, this.#latestRoom] = [false, place.code];
    if (place.queue && !earlier.queue && here().screen !== "queue") go(to("play", place.queue));
    if (lost?.match) {
      this.lost = lost;
      go("#", true);
    }
    const { problem } = this;
    if (!place.code && !session.account && browser.name && browser.name !== session.name) {
      const name = browser.name;
      // If it is taken, as by another tab, the player goes on as a guest.
      const refusal = await session.do(`NAME ${name}`, () => session.name === name);
      if (refusal && this.wantedName === name) this.wantedName = "";
    }
    const following = this.follow();
    if (problem.at === "left") this.complain(problem.at, problem.text);
    await following;
  }

  /** An account was deleted. The server does not say which, so all is asked for again. */
  async #forgetNames() {
    if (this.problem.at !== "left") this.problem = { at: "", text: "" };
    this.lists.clear();
    await this.lists.refresh();
    // A profile's address holds the name too.
    if (here().screen === "profile" && this.lists.missing) this.#turnBack("lobby", "That account was deleted.");
  }

  #goToRoom() {
    go(to(this.place.code), ["queue", "room"].includes(here().screen));
  }

  /** @param {Event} event */
  #heard(event) {
    const { place, session } = this;
    if (event.event === "left" && !place.queue) {
      if (["room", "queue"].includes(here().screen)) go("#", true);
      this.problem = { at: "left", text: LEFT[event.reason] ?? "" };
      this.lists.refresh();
      if (here().screen === "lobby") session.catchUp();
    } else if (event.event === "notice" && event.code === "updated") {
      this.updated = true;
    } else if (event.event === "notice" && event.code === "recovered") {
      // Another server may lead now: with new clocks, or with the rules of a seat that was set aside.
      if (this.problem.at !== "left") this.problem = { at: "", text: "" };
      if (session.setAside) session.connect();
      else if (place.playing) session.ask("LOOK");
    } else if (event.event === "notice" && event.code in NOTICES) {
      this.addNote(NOTICES[event.code] + event.message);
    } else if (event.event === "account") {
      this.note.lines = this.note.lines.filter((line) => line !== LOGGED_OUT.message);
      this.wantedName = "";
      delete browser.name;
      this.lists.refresh();
    } else if (event.event === "forgotten") {
      this.#forgetNames();
    }
    if (!session.online) return;
    if (event.event === "start" || event.event === "room") {
      const isNew = place.code !== this.#latestRoom;
      if (isNew || (event.event === "start" && event.seat !== null)) this.#goToRoom();
      if (isNew || event.event === "start") this.complain("", "");
    } else if (event.event === "state") {
      this.updated = false;
    } else if (event.event === "end" && place.seat !== null) {
      this.lists.noteMine();
    }
    this.#latestRoom = place.code;
    this.draw();
  }
}
