/**
 * Says who sits where in a room, for seats.js to draw.
 *
 * To what a match's state says of each seat, it adds what only the room knows: which seat is the
 * player's own, a bot's level, who is away, the new ratings and the clock.
 *
 * A match has one clock, and it is drawn once. It stands with the player if they are to move, and
 * otherwise with the first seat that is. If no seat is, as during a game's own pause, it stands
 * beside the status.
 */

import { clock } from "./clock.js";
import { hasFreeSeat, levelOf, teamOf } from "./players.js";
import { seatList, seatsOf } from "./seats.js";
import { formatRating } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Place} from "./place.js" */
/** @import {ShownSeat} from "./seats.js" */
/** @import {Game, Room, Start, State} from "./types.js" */

/**
 * Draw the seats of a match that is running or has just ended.
 *
 * @param {App} app
 * @param {Start} start
 * @param {State} state
 */
export function matchSeats(app, start, state) {
  const { place } = app;
  const seatWithClock = place.isMyTurn ? place.seat : state.to_move[0];
  const seats = seatsOf(start.players, state, place.end).map((shown, seat) => {
    const rating = place.end?.ratings?.[seat];
    const absence = absenceOf(place, shown.name);
    const tags = [
      rating && formatRating(rating),
      absence,
      seat === place.seat && "you",
      ...shown.tags,
      levelOf(app, start, shown.name),
      teamOf(start, seat),
    ];
    return {
      ...shown,
      tags: withoutBlanks(tags),
      isAbsent: shown.isAbsent || absence !== "",
      clock: seat === seatWithClock && clock(place),
    };
  });
  return seatList(seats, start.game);
}

/**
 * While the match runs, its state says who is out. Afterwards only the room says who has left.
 *
 * @param {Place} place
 * @param {string} name
 */
function absenceOf(place, name) {
  if (place.away.has(name)) return "away";
  return !place.isRunning && !place.hasSeat(name) ? "left" : "";
}

/**
 * Draw the clock, if it is running for no seat.
 *
 * @param {Place} place
 */
export function unseatedClock(place) {
  return place.state?.to_move.length === 0 && clock(place);
}

/**
 * Draw who is in a waiting room, and the seats that are still to be filled.
 *
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
export function waitingSeats(app, room, game) {
  /** @type {ShownSeat[]} */
  const seats = room.players.map((name, seat) => {
    const isAway = app.place.away.has(name);
    const tags = [
      isAway && "away",
      name === app.session.name && "you",
      name === room.host && "host",
      levelOf(app, room, name),
      teamOf(room, seat),
    ];
    return { name, tags: withoutBlanks(tags), isAbsent: isAway };
  });
  const empty = Array.from({ length: countEmptySeats(room, game) }, () => ({ name: "", tags: [] }));
  return seatList([...seats, ...empty], room.game);
}

/**
 * Count the seats that a match still needs. If it needs none but has room for more, show one.
 *
 * @param {Room} room
 * @param {Game | undefined} game
 */
function countEmptySeats(room, game) {
  if (!hasFreeSeat(room, game)) return 0;
  const taken = room.players.length;
  const nextSize = game?.players.find((size) => size >= taken) ?? taken;
  return Math.max(nextSize - taken, 1);
}

/** @param {(string | false | undefined)[]} tags */
function withoutBlanks(tags) {
  return tags.flatMap((tag) => tag || []);
}
