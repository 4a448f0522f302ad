/**
 * Where the player is: all that the server has said about a queue, a room, its match and its chat.
 *
 * A Place is built from events alone. It sends nothing and draws nothing. Its fields tell these
 * situations apart:
 *
 *     in the lobby          neither `queuedGame` nor `room`
 *     in a queue            `queuedGame`
 *     in a waiting room     `room`, and no `start`
 *     during a match        `room`, `start` and `state`, and no `end`
 *     after a match         `room`, `start`, `state` and `end`
 */

import { ChatLog } from "./chat_log.js";
import { lastStandingMove, originOf } from "./takebacks.js";

/** @import {Block, Event, Presence, Result, Room, RoomEvent} from "./types.js" */
/** @import {Start, State, Step, Story} from "./types.js" */

const STEPS_SHOWN = 20;
/** A game is slow if its clock allows this many seconds a move, or more. */
const SLOW_CLOCK = 3600;

/** One player's view of their queue or room. It begins as the lobby. */
export class Place {
  /** The game that the player is in the queue for, or "". */
  queuedGame = "";

  /** @type {Room | null} */
  room = null;
  hasHadMatch = false;
  /** The host who is away while another person hosts in their place, or "". */
  absentHost = "";
  /**
   * Each player who is away, with the time at which they lose their seat, if that is being counted
   * down.
   *
   * @type {Map<string, number | null>}
   */
  away = new Map();
  /** @type {{count: number, names: string[]}} */
  watchers = { count: 0, names: [] };
  /** The players who have asked for the next match. @type {string[]} */
  rematchRequests = [];
  /** There is a new log for each visit to a room. A reconnection keeps the same one. */
  chat = new ChatLog();

  /** @type {Start | null} */
  start = null;
  /** @type {State | null} */
  state = null;
  /** @type {Result | null} */
  end = null;
  /**
   * The view before the last move that stands, by which a board shows what that move changed.
   *
   * @type {Block[]}
   */
  previousView = [];
  /** When the clock runs out. Times here are by `performance.now`. @type {number | null} */
  deadline = null;
  /** The latest steps, oldest first. @type {Step[]} */
  steps = [];
  /**
   * The views that the player has seen at the latest steps, oldest first. The story takes its words
   * from them. The server repeats only the present one.
   *
   * @type {Map<number, Block[]>}
   */
  views = new Map();
  /** The step of the player's own last move that has not been taken back, or 0. */
  ownLastStep = 0;
  /** The players whose offers of a draw stand. @type {string[]} */
  drawOffers = [];
  /** The players who have asked to take a move back, or agreed to. @type {string[]} */
  undoRequests = [];
  /** Whether the game has changed who hears the player, since the match began. */
  hearersHaveChanged = false;

  #lastEventWasForgotten = false;

  /** The room's code, or "". */
  get code() {
    return this.room?.room ?? "";
  }

  /** The id of the match that is shown, or "". */
  get match() {
    return this.start?.match ?? "";
  }

  /** The player's seat in that match, or null for a spectator. */
  get seat() {
    return this.start?.seat ?? null;
  }

  /** The names of the room's players, and of the spectators that the server has named. */
  get members() {
    return [...(this.room?.players ?? []), ...this.watchers.names];
  }

  get isInLobby() {
    return !this.code && !this.queuedGame;
  }

  get isRunning() {
    return this.start !== null && !this.end;
  }

  /** Whether the player is still in a match that is running. */
  get isPlaying() {
    return this.isRunning && this.seat !== null && !this.isOut;
  }

  get isOut() {
    return this.#includesOwnSeat(this.state?.out);
  }

  get isPlayedByBot() {
    return this.#includesOwnSeat(this.state?.stood_in);
  }

  get isMyTurn() {
    return this.#includesOwnSeat(this.state?.to_move);
  }

  /** Whether this is a slow game, where an account keeps its seat while it goes elsewhere. */
  get isSlow() {
    return (this.room?.clock ?? 0) >= SLOW_CLOCK;
  }

  /** The seats that would hear the player's chat, or null for the whole room. */
  get hearers() {
    if (!this.isRunning) return null;
    return this.state?.hearers ?? null;
  }

  /** @param {number[]} seats */
  #includesOwnSeat(seats = []) {
    return this.seat !== null && seats.includes(this.seat);
  }

  /**
   * Tell whether a player has a seat in the room now.
   *
   * @param {string} name
   */
  hasSeat(name) {
    return this.room?.players.includes(name) ?? false;
  }

  /**
   * Give a player's seat in the match that is shown, or -1 if they have none in it.
   *
   * @param {string} name
   */
  seatInMatch(name) {
    return this.start?.players.indexOf(name) ?? -1;
  }

  /**
   * Tell whether others would lose their room if this player left.
   *
   * @param {string} name
   */
  wouldCloseWithout(name) {
    if (this.hasHadMatch || this.absentHost) return false;
    return this.room?.host === name && this.room.players.length > 1;
  }

  /**
   * Give a player's new rating, if a rated match has just ended.
   *
   * @param {string} name
   */
  ratingOf(name) {
    return this.end?.ratings?.[this.seatInMatch(name)];
  }

  /**
   * Give a player's wins and best score over this room's matches, if the server has told them.
   *
   * @param {string} name
   */
  tallyOf(name) {
    const latest = this.end ?? this.start;
    return latest?.tally?.find((tally) => tally.player === name);
  }

  /**
   * After a reconnection to the same room, take over what the server does not repeat.
   *
   * @param {Place} earlier The place that was shown before the drop.
   * @param {string} ownName
   */
  inherit(earlier, ownName) {
    if (earlier.code !== this.code) return;
    earlier.chat.catchUpWith(this.chat, this.members, ownName);
    this.chat = earlier.chat;
    if (this.away.has(earlier.absentHost)) this.absentHost = earlier.absentHost;

    if (earlier.match !== this.match || !earlier.state || !this.state) return;
    this.hearersHaveChanged =
      earlier.hearersHaveChanged || !areSameSeats(earlier.hearers, this.hearers);
    this.views = latestViews([...earlier.views, ...this.views]);
    const isSameStep = earlier.state.step === this.state.step;
    this.previousView = isSameStep ? earlier.previousView : this.#viewBefore(earlier.state.view);
  }

  /**
   * Update the place with an event. Events that are not about a place change nothing.
   *
   * @param {Event} event
   * @param {string} ownName
   */
  apply(event, ownName) {
    this.#applyToRoom(event, ownName);
    this.#applyToMatch(event);
    this.#applyToChat(event, ownName);
    this.#lastEventWasForgotten = event.event === "forgotten";
  }

  /**
   * @param {Event} event
   * @param {string} ownName
   */
  #applyToRoom(event, ownName) {
    switch (event.event) {
      case "left":
        this.#reset();
        break;
      case "waiting":
        this.#reset();
        this.queuedGame = event.game;
        break;
      case "room":
      case "start":
        this.#onRoom(event, ownName);
        break;
      case "rematch":
        this.rematchRequests = event.asked;
        break;
      case "presence":
        this.#onPresence(event);
        break;
      case "watchers":
        this.watchers = event;
        break;
    }
  }

  /** @param {Event} event */
  #applyToMatch(event) {
    switch (event.event) {
      case "state":
        this.#onState(event);
        break;
      case "end":
        this.end = event;
        this.#cancelOffersAndCountdowns();
        break;
      case "draw":
        this.drawOffers = event.asked;
        break;
      case "undo":
        this.undoRequests = event.asked;
        break;
    }
  }

  /**
   * @param {Event} event
   * @param {string} ownName
   */
  #applyToChat(event, ownName) {
    switch (event.event) {
      case "chat":
        this.chat.add(event, ownName);
        break;
      case "story":
        this.#onStory(event, ownName);
        break;
    }
  }

  #reset() {
    Object.assign(this, new Place());
  }

  #clearMatch() {
    this.start = null;
    this.state = null;
    this.end = null;
    this.previousView = [];
    this.deadline = null;
    this.steps = [];
    this.views = new Map();
    this.ownLastStep = 0;
  }

  /** No offer, request or seat's countdown outlasts the start or end of a match. */
  #cancelOffersAndCountdowns() {
    this.drawOffers = [];
    this.undoRequests = [];
    for (const name of this.away.keys()) this.away.set(name, null);
  }

  /**
   * @param {RoomEvent | Start} event
   * @param {string} ownName
   */
  #onRoom(event, ownName) {
    if (event.room !== this.code) this.#reset();
    if (event.event === "start") {
      this.#clearMatch();
      this.#cancelOffersAndCountdowns();
      this.start = event;
      this.hasHadMatch = true;
      this.rematchRequests = [];
      this.hearersHaveChanged = false;
    } else {
      // A spectator who takes a seat sees the waiting room, and no longer the last match.
      const hasSatDown = this.seat === null && event.players.includes(ownName);
      if (hasSatDown) this.#clearMatch();
      this.hasHadMatch = Boolean(event.started);
    }
    this.#setRoom(event);
  }

  /** @param {Room} room */
  #setRoom(room) {
    const formerHost = this.room?.host ?? "";
    this.room = room;

    // No event says that a host is only standing in. It shows when the host changes while away.
    if (!this.hasHadMatch && this.away.has(formerHost)) this.absentHost ||= formerHost;
    if (this.absentHost === room.host || !this.hasSeat(this.absentHost)) this.absentHost = "";

    for (const name of this.away.keys()) {
      if (!this.hasSeat(name)) this.away.delete(name);
    }
  }

  /** @param {Presence} presence */
  #onPresence(presence) {
    if (presence.connected) this.away.delete(presence.player);
    else this.away.set(presence.player, deadlineIn(presence.seconds_left));
  }

  /** @param {State} state */
  #onState(state) {
    if (!this.room || !this.start) return;
    // The same step comes again in answer to LOOK, and when a match is stopped from outside.
    if (state.step !== this.state?.step) {
      this.#recordStep(state);
      this.#removeLeavers(state, this.room, this.start);
    }
    if (this.state && !areSameSeats(this.state.hearers, state.hearers)) {
      this.hearersHaveChanged = true;
    }
    this.state = state;
    this.deadline = deadlineIn(state.seconds_left);
  }

  /** @param {State} state */
  #recordStep(state) {
    this.steps = [...this.steps, state].slice(-STEPS_SHOWN);
    this.views = latestViews([...this.views, [state.step, state.view]]);
    this.previousView = this.#viewBefore(this.state?.view ?? []);
    this.ownLastStep = lastStandingMove(this.steps, this.seat, this.ownLastStep);
  }

  /**
   * Find the view before the last move that stands.
   *
   * @param {Block[]} lastSeen The view that was shown until now. It serves if steps were missed.
   */
  #viewBefore(lastSeen) {
    const latest = this.steps.at(-1);
    if (latest?.back_to === undefined) return lastSeen;
    return this.views.get(originOf(this.steps, latest.step) - 1) ?? [];
  }

  /**
   * When a player leaves a running match, the server sends the step and no `room` event.
   *
   * @param {State} state
   * @param {Room} room
   * @param {Start} start
   */
  #removeLeavers({ last, departure, together = [] }, room, start) {
    if (!last || departure !== "left") return;
    const leavers = [last.seat, ...together].map((seat) => start.players[seat]);
    const players = room.players.filter((name) => !leavers.includes(name));
    this.#setRoom({ ...room, players });
  }

  /**
   * A story repeats recent steps and chat. Straight after `forgotten`, which says that an account
   * was deleted, it holds only the chat that is left.
   *
   * @param {Story} story
   * @param {string} ownName
   */
  #onStory({ chat = [], steps = [], moved = 0 }, ownName) {
    if (this.#lastEventWasForgotten) {
      this.chat.reconcile(chat, this.members, ownName);
      return;
    }
    this.steps = steps;
    this.ownLastStep = lastStandingMove(steps, this.seat, moved);
    this.chat.merge(chat, ownName);
  }
}

/**
 * Keep the view after each step that is shown, and the one before the first of them.
 *
 * @param {[number, Block[]][]} entries
 */
function latestViews(entries) {
  return new Map([...new Map(entries)].slice(-(STEPS_SHOWN + 1)));
}

/**
 * @param {number[] | null | undefined} seats
 * @param {number[] | null | undefined} others
 */
function areSameSeats(seats, others) {
  return seats?.join() === others?.join();
}

/** @param {number | undefined} seconds */
function deadlineIn(seconds) {
  return seconds === undefined ? null : performance.now() + 1000 * seconds;
}
