/**
 * What the player can do, and which screen follows from it.
 *
 * An App stands between the screens and the session. The screens read its fields and call its
 * methods, and it calls `draw` after each change. It also keeps the address bar and the player's
 * place in step, in both directions:
 *
 * - When the address changes, `followAddress` sends the commands that bring the player there.
 * - When the server moves the player, as at the start of a match, the address is changed to fit.
 *
 * Going to another screen leaves a queue, but never a room. So Back cannot lose a match.
 *
 * There are two kinds of message. A problem is one refusal, shown beside the control that caused
 * it until the next action or screen. A note is shown in the banner until it is dismissed.
 */

import { currentAddress, hashOf, isAt, LOBBY, setAddress } from "./address.js";
import { Lists } from "./lists.js";
import { isSecretCommand } from "./secrets.js";
import { DROPPED, LOGGED_OUT, Session } from "./session.js";
import { sharedStorage, tabStorage } from "./storage.js";
import { ignoreSecondTap } from "./taps.js";
import { findPlayerInRoom, forgetLapse, lapseIn, recordKick, wasKickedFrom } from "./tokens.js";

/** @import {Place} from "./place.js" */
/** @import {Resumption} from "./session.js" */
/** @import {SavedPlayer} from "./tokens.js" */
/** @import {Event, Refusal, RoomEvent, Start} from "./types.js" */

/**
 * @typedef {object} Problem
 * @property {string} at Where it is shown: a word that some screen gives to `problemLine`. The
 *   word "left" marks the reason why the player is no longer in a room.
 * @property {string} text
 */

/** @type {Record<string, string>} */
const REASONS_FOR_LEAVING = {
  kicked: "The host sent you out of the room.",
  closed: "The room was closed.",
};

const ANNOUNCEMENT_PREFIX = "From the server's host: ";
/** The notices, besides announcements, that become notes. */
const NOTED_NOTICES = ["behind", "insecure", "lapsed", "muted"];

/** The page's state for one person, until they log out. */
export class App {
  /** The name that the player has typed, which they may not have been given yet. */
  wantedName = sharedStorage.name ?? "";
  /** Each change makes a new object, by which main.js sees that it is new. @type {Problem} */
  problem = { at: "", text: "" };
  /** @type {string[]} */
  notes = [];
  /** The code of a room that the banner offers to open beside the notes, or "". */
  notedRoom = "";
  /** A seat in a match that ran out while the player was away. @type {SavedPlayer | null} */
  lostSeat = null;
  /** A place that another tab has, while the page asks what to do. @type {SavedPlayer | null} */
  offeredPlayer = null;
  /** The room in which the player asked for a seat and could only watch, or "". */
  fullRoom = "";
  /** Whether the game's code has been updated since the player last saw a step. */
  wasGameUpdated = false;
  wasPasswordChanged = false;
  /** The lines of chat that the server has not answered yet. @type {Set<{text: string}>} */
  unsentChat = new Set();

  /** Whether the next handshake should end in the player's room, whatever the address says. */
  #shouldGoToRoom = false;
  /** Whether PLAY, CREATE or BOT is under way. Until it is answered, no other of them is sent. */
  #isEntering = false;
  /** The address that `followAddress` is working on. @type {string | null} */
  #hashBeingFollowed = null;
  /**
   * The room's code at the last event, or null before the first handshake.
   *
   * @type {string | null}
   */
  #lastRoomCode = null;
  /**
   * The rooms in which the person has chosen to be somebody else than in the other tabs.
   *
   * @type {string[]}
   */
  #declinedRooms = [];

  /**
   * @param {() => void} draw It draws the whole page again.
   * @param {(why: Refusal) => void} onLoginEnded The server has ended the browser's login.
   */
  constructor(draw, onLoginEnded) {
    this.draw = draw;
    this.session = new Session({
      onEvent: (event) => this.#onEvent(event),
      onOnline: (earlier, resumption) => this.#onOnline(earlier, resumption),
      onChange: draw,
      onLoginEnded,
    });
    this.lists = new Lists(this.session, draw);

    const { unanswered } = tabStorage;
    if (unanswered) this.addNote(`This may not have been sent: ${unanswered}`);
    addEventListener("pagehide", () => this.#saveUnanswered(), { signal: this.session.signal });
  }

  /** Each handshake replaces the place. So a callback must read this again, and keep no copy. */
  get place() {
    return this.session.place;
  }

  /** Pending commands are lost with the page. Store them in words, for a note after a reload. */
  #saveUnanswered() {
    const commands = this.session.isUnresponsive ? this.session.pendingCommands : [];
    tabStorage.unanswered = commands.map(describeCommand).join(", ");
  }

  // Problems and notes.

  /**
   * @param {string} at
   * @param {string} text
   */
  showProblem(at, text) {
    this.problem = { at, text };
    this.draw();
  }

  clearProblem() {
    this.showProblem("", "");
  }

  /** Drop a problem that may be out of date, unless it says why the player left a room. */
  #dropStaleProblem() {
    if (this.problem.at !== "left") this.problem = { at: "", text: "" };
  }

  /**
   * Add a line to the banner, unless it is there already. The caller draws the page.
   *
   * @param {string} text
   */
  addNote(text) {
    if (!this.notes.includes(text)) this.notes.push(text);
  }

  dismissNotes() {
    ignoreSecondTap();
    this.notes = [];
    this.notedRoom = "";
    this.draw();
  }

  /** The notes that were meant for everyone, and so outlast a log-out. */
  get announcements() {
    return this.notes.filter((note) => note.startsWith(ANNOUNCEMENT_PREFIX));
  }

  // Choosing who to be. See tokens.js.

  /**
   * Connect, and then go where the address says.
   *
   * @param {string} token "" asks for a new guest.
   */
  connectAs(token) {
    this.#connect(token, false);
  }

  /**
   * Connect as a player that another tab has been, and go to their room if they have one.
   *
   * @param {string} token
   */
  takeOver(token) {
    ignoreSecondTap();
    this.#connect(token, true);
  }

  /**
   * @param {string} token
   * @param {boolean} shouldGoToRoom
   */
  #connect(token, shouldGoToRoom) {
    this.offeredPlayer = null;
    this.#shouldGoToRoom = shouldGoToRoom;
    this.session.connect(token);
  }

  /**
   * Ask whether to take a player over from another tab.
   *
   * @param {SavedPlayer} player
   */
  offerToTakeOver(player) {
    this.offeredPlayer = player;
  }

  /** Leave the offered player to the other tab, and go on as somebody else. */
  declineOffer() {
    ignoreSecondTap();
    if (this.offeredPlayer) this.#declinedRooms.push(this.offeredPlayer.room);
    this.offeredPlayer = null;
    if (this.session.isOnline) this.followAddress();
    else this.connectAs("");
  }

  /**
   * Become whoever this browser has been in a room, or offer to.
   *
   * @param {string} code
   * @returns {Promise<boolean>} False means that the caller should join the room in the usual way.
   */
  async #returnAsSavedPlayer(code) {
    // A reconnection follows the address again, but must not answer the open question.
    if (this.offeredPlayer) return true;
    if (this.place.isPlaying || this.#declinedRooms.includes(code)) return false;
    const ignoredTokens = [tabStorage.token, tabStorage.aside];
    const candidate = await findPlayerInRoom(code, ignoredTokens);
    // If the person logged out during the roll call, nothing more must happen.
    if (this.session.signal.aborted) return true;
    if (!candidate) return false;

    setAddress(hashOf(code));
    if (candidate.isInUse) this.offerToTakeOver(candidate.player);
    else this.takeOver(candidate.player.token);
    this.draw();
    return true;
  }

  // The player's actions.

  /**
   * Carry out a command that the player has asked for, and show its refusal if it has one.
   *
   * @param {string} at Where a refusal is shown.
   * @param {string} command
   * @param {() => boolean} isDone Whether the command has had its effect. See session.js.
   */
  async act(at, command, isDone) {
    ignoreSecondTap();
    this.clearProblem();
    const refusal = await this.session.perform(command, isDone);
    if (refusal === DROPPED) {
      // The control has gone with its room or match, so this goes in the banner.
      this.addNote(`${refusal.message} ${describeCommand(command)}`);
    } else if (refusal) {
      this.problem = { at, text: refusal.message };
    }
    this.draw();
    return refusal;
  }

  /**
   * Ask for the name that a guest has typed, unless they have it already.
   *
   * @returns {Promise<Refusal | null>}
   */
  async claimName() {
    const { session } = this;
    const name = this.wantedName.trim();
    if (!name || name === session.name || session.isLoggedIn) return null;
    const command = `/RENAME ${name}`;
    // The server works in order, so whatever is sent next will have the name that is on its way.
    if (session.pendingCommands.includes(command)) return null;
    const refusal = await this.act("name", command, () => session.name === name);
    if (refusal) return refusal;

    sharedStorage.name = session.name;
    // The server may have tidied the name. Show that, unless the player has typed on meanwhile.
    // A space at its end stays, since the next word may be on its way.
    if (this.wantedName.trim() === name) {
      this.wantedName = this.wantedName.replace(name, () => session.name);
    }
    return null;
  }

  /** Claim the name that was typed. If it is refused, say so, and go on under the present one. */
  async claimNameOrGoWithout() {
    const refusal = await this.claimName();
    if (!refusal) return;
    this.wantedName = "";
    this.addNote(`${refusal.message} For now, you are ${this.session.name}.`);
    this.clearProblem();
  }

  /**
   * Ask for a new room or a match with bots. Either takes the place of a queue.
   *
   * @param {string} at
   * @param {string} command CREATE or BOT, with its arguments.
   */
  async openRoom(at, command) {
    const codeBefore = this.place.code;
    await this.#enter(at, command, () => this.place.code !== codeBefore);
  }

  /**
   * Ask for a quick match, and show the queue if that means waiting.
   *
   * @param {string} at
   * @param {string[]} words The game and its options.
   */
  async joinQueue(at, words) {
    const codeBefore = this.place.code;
    const isDone = () => this.place.code !== codeBefore || this.place.queuedGame !== "";
    await this.#enter(at, `PLAY ${words.join(" ")}`, isDone);
    if (!this.place.queuedGame) return;
    setAddress(hashOf("play", ...words), { replace: isAt("queue") });
    this.draw();
    this.lists.refresh();
  }

  /**
   * Claim the name that was typed, and then ask for a new place.
   *
   * @param {string} at
   * @param {string} command
   * @param {() => boolean} isDone It must also hold if a queue's match has begun meanwhile.
   */
  async #enter(at, command, isDone) {
    ignoreSecondTap();
    if (this.#isEntering) return;
    this.#isEntering = true;
    this.lostSeat = null;
    await this.claimNameOrGoWithout();
    const refusal = isDone() ? null : await this.act(at, command, isDone);
    this.#isEntering = false;
    const hasNoScreen = isAt("queue") && !this.place.queuedGame;
    if (refusal && hasNoScreen) this.#returnToLobby("lobby", refusal.message);
  }

  /**
   * Go into a room. If that is refused, go back to the lobby and say why.
   *
   * @param {string} at
   * @param {string} code
   * @param {boolean} [wantsToWatch] If it is left out, one who was watching there watches again.
   */
  async join(at, code, wantsToWatch) {
    if (this.place.code === code) {
      await this.navigate(hashOf(code));
      return;
    }
    if (await this.#returnAsSavedPlayer(code)) return;
    if (wasKickedFrom(code)) {
      this.#returnToLobby(at, "The host of that room sent you out.");
      return;
    }

    this.lostSeat = null;
    const lapse = lapseIn(code);
    // The server refuses this token, but by it recognises a player whom the host has kicked.
    if (lapse) await this.session.perform(`RESUME ${lapse.token}`, () => false);
    const refusal = await this.#joinOrWatch(code, wantsToWatch ?? lapse?.watching);
    if (refusal) {
      if (refusal.code === "kicked") recordKick(code);
      this.#returnToLobby(at, refusal.message);
    } else if (lapse) {
      forgetLapse(code);
    }
  }

  /**
   * Take a seat or, if none is free or wanted, watch.
   *
   * @param {string} code
   */
  async #joinOrWatch(code, wantsToWatch = false) {
    const isInRoom = () => this.place.code === code;
    if (!wantsToWatch) {
      const refusal = await this.session.perform(`JOIN ${code}`, isInRoom);
      if (refusal?.code !== "room_full") return refusal;
      this.fullRoom = code;
    }
    return this.session.perform(`WATCH ${code}`, isInRoom);
  }

  /**
   * Leave the room.
   *
   * @param {string} at
   */
  leave(at) {
    return this.act(at, "LEAVE", () => this.place.isInLobby);
  }

  /** If the match begins first, this command does nothing, whereas LEAVE would forfeit it. */
  #leaveQueue() {
    return this.act("lobby", "/LEAVEQUEUE", () => this.place.queuedGame === "");
  }

  // From the address to the place.

  /**
   * Go to an address, as a click on a link does.
   *
   * @param {string} hash
   */
  navigate(hash) {
    setAddress(hash);
    return this.followAddress();
  }

  /** Bring the player to where the address says, and fetch what its screen shows. */
  async followAddress() {
    const address = currentAddress();
    const { place } = this;
    this.clearProblem();
    // An offline session gets here again through `#onOnline`.
    if (!this.session.isOnline || this.#hashBeingFollowed === location.hash) return;

    this.#hashBeingFollowed = location.hash;
    if (place.queuedGame && address.screen !== "queue") await this.#leaveQueue();
    if (address.screen === "room" && address.code !== place.code) {
      await this.join("lobby", address.code);
    } else if (address.screen === "queue" && !place.queuedGame) {
      await this.joinQueue("lobby", address.words);
    } else {
      this.lists.refresh();
    }
    this.#hashBeingFollowed = null;
  }

  /**
   * @param {string} at
   * @param {string} why
   */
  #returnToLobby(at, why) {
    if (!isAt("lobby", "game")) setAddress(LOBBY, { replace: true });
    this.showProblem(at, why);
    this.lists.refresh();
  }

  // From the place to the address.

  /** Back should skip a queue or another room, since going there would join it again. */
  #showRoomAddress() {
    setAddress(hashOf(this.place.code), { replace: isAt("queue", "room") });
  }

  /**
   * @param {Place} earlier
   * @param {Resumption} resumption
   */
  async #onOnline(earlier, { lost, leftBehind }) {
    // An account may have been deleted while this tab could not hear of it.
    this.lists.clear();
    if (leftBehind) {
      this.addNote("Your match that was set aside is back. You are in another room too.");
      this.notedRoom = leftBehind.room;
      this.#shouldGoToRoom = true;
    }
    this.#fitAddressToPlace(earlier);
    if (lost?.match) {
      this.lostSeat = lost;
      setAddress(LOBBY, { replace: true });
      await this.lists.history.fetchMissedResults();
    }

    const { problem } = this;
    const savedName = this.#nameToRestore();
    if (savedName) await this.#restoreName(savedName);
    this.followAddress();
    // That cleared the problem, but a player who was sent out while away must still see why.
    if (problem.at === "left") this.showProblem(problem.at, problem.text);
  }

  /**
   * After a handshake, show the room or the queue if the player has come to it meanwhile.
   *
   * @param {Place} earlier
   */
  #fitAddressToPlace(earlier) {
    const { place } = this;
    const isReconnection = this.#lastRoomCode !== null;
    const matchHasBegun = isReconnection && place.isPlaying && place.match !== earlier.match;
    const roomComesFirst = this.#shouldGoToRoom || matchHasBegun || isAt("queue");
    const hasJoinedQueue = place.queuedGame && !earlier.queuedGame;
    if (place.code && roomComesFirst) {
      this.#showRoomAddress();
    } else if (hasJoinedQueue && !isAt("queue")) {
      setAddress(hashOf("play", place.queuedGame));
    }
    this.#shouldGoToRoom = false;
    this.#lastRoomCode = place.code;
  }

  /** Give the name that this browser's guest chose earlier, if the session should now take it. */
  #nameToRestore() {
    const { name } = sharedStorage;
    const mayRename = !this.place.code && !this.session.isLoggedIn;
    return mayRename && name !== this.session.name ? name : undefined;
  }

  /** @param {string} name */
  async #restoreName(name) {
    const refusal = await this.session.perform(`NAME ${name}`, () => this.session.name === name);
    // If the name is taken, perhaps by another tab, the player goes on under a guest's name.
    if (refusal && this.wantedName === name) this.wantedName = "";
  }

  // Events.

  /** @param {Event} event */
  #onEvent(event) {
    switch (event.event) {
      case "left":
        this.#onLeft(event.reason);
        break;
      case "notice":
        this.#onNotice(event);
        break;
      case "account":
        this.#onLoggedIn();
        break;
      case "forgotten":
        this.#onAccountDeleted();
        break;
    }
    // During a handshake the events are about a place that is not shown yet.
    if (this.session.isOnline) this.#onEventWhileOnline(event);
  }

  /** @param {Event} event */
  #onEventWhileOnline(event) {
    this.lists.onEvent(event);
    if (event.event === "start" || event.event === "room") {
      this.#onRoom(event);
    } else if (event.event === "state") {
      this.wasGameUpdated = false;
    }
    this.#lastRoomCode = this.place.code;
    this.draw();
  }

  /** @param {RoomEvent | Start} event */
  #onRoom(event) {
    const isNewRoom = this.place.code !== this.#lastRoomCode;
    const isOwnMatch = event.event === "start" && event.seat !== null;
    if (isNewRoom || isOwnMatch) this.#showRoomAddress();
    if (isNewRoom || event.event === "start") this.clearProblem();
  }

  /** @param {string} reason */
  #onLeft(reason) {
    // During a handshake the old place is still shown. A queue in it is joined again afterwards.
    if (this.place.queuedGame) return;
    if (isAt("room", "queue")) setAddress(LOBBY, { replace: true });
    this.problem = { at: "left", text: REASONS_FOR_LEAVING[reason] ?? "" };
    this.lists.refresh();
    // Another tab may have logged in while this one was in the room as a guest.
    if (isAt("lobby", "game")) this.session.logInIfPossible();
  }

  /** @param {Refusal} notice */
  #onNotice({ code, message }) {
    if (code === "updated") {
      this.wasGameUpdated = true;
    } else if (code === "recovered") {
      this.#onNewLeader();
    } else if (code === "announcement") {
      this.addNote(ANNOUNCEMENT_PREFIX + message);
    } else if (NOTED_NOTICES.includes(code)) {
      this.addNote(message);
    }
  }

  /** A cluster's new leader has restarted the clocks, and may have a set-aside match's rules. */
  #onNewLeader() {
    this.#dropStaleProblem();
    if (this.session.setAsideReason) this.session.connect();
    else if (this.place.isPlaying) this.session.query("LOOK");
  }

  #onLoggedIn() {
    this.notes = this.notes.filter((note) => note !== LOGGED_OUT.message);
    this.wantedName = "";
    delete sharedStorage.name;
    this.lists.refresh();
  }

  /** The server does not say which account it was, so all that may hold a name is fetched again. */
  async #onAccountDeleted() {
    this.#dropStaleProblem();
    this.lists.clear();
    await this.lists.refresh();
    // A profile's address holds the name too.
    if (isAt("profile") && this.lists.whyMissing) {
      this.#returnToLobby("lobby", "That account was deleted.");
    }
  }
}

/**
 * Put a command in words that may be shown and stored: with no secret, and no other player's name.
 *
 * @param {string} command
 */
function describeCommand(command) {
  if (isSecretCommand(command)) return "your password";
  if (/^(KICK|\/HOST|\/SEAT) /.test(command)) return "your change to the players";
  if (command.startsWith("RESUME ")) return "your return to the room";
  return command.replace(/^(SAY|\/ASIDE \S+|\/AT \d+) /, "");
}
