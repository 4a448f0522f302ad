/**
 * Tells the player that it is their move, or that their match has begun.
 *
 * An alert is a chime (sound.js) and, while the tab is in the background, a notification
 * (notifications.js). The server repeats a position after a reconnection and after LOOK, so alerts
 * do not follow events. `Alerts` remembers how each of the player's rooms stood, and only a change
 * is news. How things stand when the page opens is no news.
 *
 * The player's own room is known from the Place. An account's other rooms are known only from the
 * answers to /MINE. A tab in the background goes on asking for those, if it may notify.
 */

import { hashOf } from "./address.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";
import {
  askPermission,
  closeAllNotifications,
  closeNotification,
  notify,
  permission,
} from "./notifications.js";
import { chime, isSoundOn, setSound } from "./sound.js";
import { findPlayerInRoom } from "./tokens.js";

/** @import {App} from "./app.js" */
/** @import {Place} from "./place.js" */
/** @import {OwnRoom} from "./types.js" */

/**
 * How a room stands for the player.
 *
 * @typedef {object} RoomStatus
 * @property {string} room
 * @property {string} game
 * @property {boolean} isPlaying
 * @property {boolean} isMyTurn
 * @property {{match: string, step: number, ownLastStep: number}} [progress] /MINE does not give it.
 */

const BACKGROUND_POLL_MS = 30000;

const NOTIFY_TEXTS = {
  default: "Notify me of my move",
  granted: "Notifications are on",
  denied: "Notifications are blocked",
};

/** Watches one person's rooms, until they log out. */
export class Alerts {
  /** How each room stood when it was last seen, by its code. @type {Map<string, RoomStatus>} */
  #known = new Map();
  /** The answer to /MINE that was last read. @type {OwnRoom[]} */
  #ownRooms = [];
  /** Where the player was at the last update. @type {{code: string, isQueued: boolean} | null} */
  #lastPlace = null;
  #app;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    const timer = setInterval(() => this.#pollInBackground(), BACKGROUND_POLL_MS);
    app.session.signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** Look for news. Call it after every change. */
  update() {
    const { session } = this.#app;
    if (session.stopReason) closeAllNotifications();
    if (!session.isOnline) return;
    this.#checkPlace();
    this.#checkOtherRooms();
  }

  #checkPlace() {
    const { place } = this.#app;
    const last = this.#lastPlace;
    this.#lastPlace = { code: place.code, isQueued: place.queuedGame !== "" };
    if (last && last.code !== place.code) closeNotification(last.code);
    if (!place.code) return;

    const status = statusOfPlace(place);
    // A match from a queue, or against bots, comes with no waiting room to compare it with.
    const isNewMatch = last !== null && (last.isQueued || place.state?.step === 0);
    if (isNewMatch && !this.#known.has(place.code)) {
      this.#known.set(place.code, { ...status, isPlaying: false });
    }
    if (this.#record(status)) this.#alert(status);
  }

  #checkOtherRooms() {
    const { lists, place } = this.#app;
    // An answer that was read before may be older than the player's last move.
    if (lists.ownRooms === this.#ownRooms) return;
    this.#ownRooms = lists.ownRooms;
    const others = lists.ownRooms.filter((own) => own.room !== place.code);
    for (const status of others.map(statusOfOwnRoom)) {
      if (this.#record(status)) this.#alertUnlessInAnotherTab(status);
    }
  }

  /**
   * Remember how a room stands, close a notification that this outdates, and say if it is news.
   *
   * @param {RoomStatus} now
   */
  #record(now) {
    const before = this.#known.get(now.room) ?? now;
    this.#known.set(now.room, now);
    const hasTurnEnded = before.isMyTurn && !now.isMyTurn;
    if (hasTurnEnded || !now.isPlaying) closeNotification(now.room);
    return now.isPlaying && (hasMatchBegun(before, now) || hasTurnBegun(before, now));
  }

  /** @param {RoomStatus} status */
  async #alertUnlessInAnotherTab(status) {
    const candidate = await findPlayerInRoom(status.room, []);
    if (!candidate?.isInUse && !this.#app.session.signal.aborted) this.#alert(status);
  }

  /** @param {RoomStatus} status */
  #alert({ room, game, isMyTurn }) {
    chime();
    if (!document.hidden) return;
    const title = isMyTurn ? "Your move" : "Your match has begun";
    const body = `${this.#app.session.titleOf(game)}, in room ${room}`;
    notify(room, { title, body }, () => this.#open(room));
  }

  /** @param {string} room */
  #open(room) {
    const { place } = this.#app;
    const mustStay = place.isPlaying && !place.isSlow;
    this.#app.navigate(hashOf(mustStay ? place.code : room));
  }

  /** With no other room, the tab stays silent, so that the server can tell that it is idle. */
  #pollInBackground() {
    const { lists, place, session } = this.#app;
    if (!document.hidden || permission() !== "granted" || session.isUnresponsive) return;
    if (lists.ownRooms.some((own) => own.room !== place.code)) lists.fetchOwnRooms();
  }
}

/**
 * @param {Place} place
 * @returns {RoomStatus}
 */
function statusOfPlace({ code, room, isPlaying, isMyTurn, match, state, ownLastStep }) {
  const progress = { match, step: state?.step ?? 0, ownLastStep };
  return { room: code, game: room?.game ?? "", isPlaying, isMyTurn, progress };
}

/**
 * @param {OwnRoom} own
 * @returns {RoomStatus}
 */
function statusOfOwnRoom({ room, game, playing, your_move }) {
  return { room, game, isPlaying: playing, isMyTurn: your_move };
}

/**
 * @param {RoomStatus} before
 * @param {RoomStatus} now
 */
function hasMatchBegun(before, now) {
  if (!before.isPlaying) return true;
  if (!before.progress || !now.progress) return false;
  return before.progress.match !== now.progress.match;
}

/**
 * @param {RoomStatus} before
 * @param {RoomStatus} now
 */
function hasTurnBegun(before, now) {
  if (!now.isMyTurn) return false;
  if (!before.isMyTurn) return true;
  if (!before.progress || !now.progress) return false;
  // The player's move and the reply to it may both have come while the connection was down.
  const { ownLastStep, step } = now.progress;
  return before.progress.step < ownLastStep && ownLastStep < step;
}

// The controls.

/**
 * Draw the switch for the sound and, where the browser has notifications, a button that asks for
 * them. The caller gives them a row or a menu to stand in.
 *
 * @param {App} app
 */
export function alertControls(app) {
  return [soundSwitch(app), notifyButton(app)];
}

/** @param {App} app */
function soundSwitch(app) {
  const isOn = isSoundOn();
  function toggle() {
    setSound(!isOn);
    app.draw();
  }
  const content = [icon(isOn ? "sound" : "muted"), isOn ? "Sound is on" : "Sound is off"];
  return button(content, toggle, { id: "sound" });
}

/** @param {App} app */
function notifyButton(app) {
  async function ask() {
    await askPermission();
    app.draw();
  }
  const answer = permission();
  if (answer === "unsupported") return null;
  const text = NOTIFY_TEXTS[answer];
  return button([icon("bell"), text], ask, { id: "notify", off: answer !== "default" });
}
