/**
 * An account's own games, in two lists: those in which the player must act, and the others.
 *
 * While a match runs, a room waits for somebody's move. Otherwise the server's `awaits` says what
 * the next match needs, and its `result` says how the last one went for the player.
 */

import { hashOf } from "./address.js";
import { card, linkButton } from "./controls.js";
import { entry, entryList } from "./entries.js";
import { h } from "./preact.js";
import { ignoreSecondTap } from "./taps.js";
import { formatDuration, joinNames } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {OwnRoom} from "./types.js" */

const AWAITED = {
  players: "waiting for more players",
  your_start: "ready for you to start",
  start: "waiting for the host to start",
  your_rematch: "you are asked for a rematch",
  rematch: "you asked for a rematch",
};
const RESULTS = { won: "you won", lost: "you lost", tie: "it was a tie" };

/**
 * Draw the games that are waiting for the player, if there are any.
 *
 * @param {App} app
 */
export function ownGamesToActIn(app) {
  return ownCard(app, "own", "Waiting for you", app.lists.ownRooms.filter(mustAct));
}

/**
 * Draw the rest of the player's games, if there are any.
 *
 * @param {App} app
 */
export function otherOwnGames(app) {
  const rooms = app.lists.ownRooms.filter((own) => !mustAct(own));
  return ownCard(app, "own-other", "Your games", rooms);
}

/** @param {OwnRoom} own */
function mustAct({ your_move, awaits }) {
  return your_move || awaits === "your_start" || awaits === "your_rematch";
}

/**
 * @param {App} app
 * @param {string} id
 * @param {string} title
 * @param {OwnRoom[]} rooms
 */
function ownCard(app, id, title, rooms) {
  const entries = rooms.map((own) => ownEntry(app, own));
  return entries.length > 0 && card(id, title, {}, entryList(id, entries));
}

/**
 * @param {App} app
 * @param {OwnRoom} own
 */
function ownEntry(app, own) {
  const { room, result, seconds_left } = own;
  const state = describeState(own);
  const detail = [
    own.players.join(", "),
    result && !own.playing && ` · ${RESULTS[result]}`,
    state && [" · ", mustAct(own) ? h("b", null, state) : state],
    seconds_left !== undefined && ` · ${formatDuration(seconds_left)} left`,
  ];
  const props = { "aria-label": `Open ${room}`, onClick: ignoreSecondTap };
  const link = linkButton("Open", hashOf(room), props);
  return entry(room, `${app.session.titleOf(own.game)} · ${room}`, detail, link);
}

/**
 * Say what a room is waiting for. After a match, that may be nothing.
 *
 * @param {OwnRoom} own
 */
function describeState({ your_move, playing, to_move, awaits }) {
  if (your_move) return "your move";
  if (playing) return to_move.length ? `waiting for ${joinNames(to_move)}` : "being played";
  return awaits ? AWAITED[awaits] : "";
}
