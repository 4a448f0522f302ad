/** Steps and results, in words. */

/** @import {Result, State} from "./types.js" */

/** @type {Record<string, string>} */
const DEPARTURES = { resigned: "resigned", left: "left", timeout: "ran out of time" };

/** What happened at a step.
 * @param {State} state
 * @param {string[]} players
 * @param {number | null} seat */
export function tell({ last, departure, notes }, players, seat) {
  if (!last) return notes;
  const who = last.seat === seat ? "You" : players[last.seat];
  if (departure) return [`${who} ${DEPARTURES[departure] ?? "left"}.`, ...notes];
  if (last.move !== null) return [`${who} played ${last.move}.`, ...notes];
  return notes.length ? notes : [`${who} moved.`];
}

/** @param {Result} result
 * @param {string[]} players
 * @param {number | null} seat */
export function outcome({ winners, reason }, players, seat = null) {
  if (reason === "error") return "The match ended because of a fault in the game.";
  if (!winners.length) return "Nobody won.";
  if (winners.length === 1 && winners[0] === seat) return "You won!";
  return `${winners.map((winner) => players[winner]).join(" and ")} won.`;
}

/** @param {number[]} sizes */
export function playerCount(sizes) {
  const most = sizes[sizes.length - 1];
  if (sizes.length > 1) return `${sizes[0]} to ${most} players`;
  return most === 1 ? "1 player" : `${most} players`;
}
