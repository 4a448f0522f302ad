/** Steps, results and settings, in words. */

/** @import {About, Result, Step} from "./types.js" */

/** @type {Record<string, string>} */
const DEPARTURES = { resigned: "resigned", left: "left", timeout: "ran out of time" };
/** @type {Record<string, string>} */
const ENDINGS = { resigned: "by resignation", left: "by leaving", timeout: "on time" };

/** What happened at a step.
 * @param {Step} step
 * @param {string[]} players
 * @param {number | null} seat */
export function tell({ last, departure, together = [], notes = [] }, players, seat) {
  if (!last) return notes;
  const seats = [last.seat, ...together].sort((a, b) => Number(b === seat) - Number(a === seat));
  const who = seats.map((s) => (s === seat ? "You" : players[s])).join(" and ");
  if (departure) return [`${who} ${DEPARTURES[departure] ?? "left"}.`, ...notes];
  if (last.move !== null) return [`${who} played ${last.move}.`, ...notes];
  return notes.length ? notes : [`${who} moved.`];
}

/** @param {Result} result
 * @param {string[]} players
 * @param {number | null} seat */
export function outcome({ winners, reason, tie }, players, seat = null) {
  if (reason === "error") return "The match ended because of a fault in the game.";
  if (!winners.length) return tie ? "It is a tie." : "Nobody won.";
  if (winners.length === 1 && winners[0] === seat) return "You won!";
  return `${winners.map((winner) => players[winner]).join(" and ")} won.`;
}

/** @param {Result} result
 * @param {string[]} players */
export function fullOutcome(result, players) {
  const ending = ENDINGS[result.reason];
  return outcome(result, players) + (ending ? ` It ended ${ending}.` : "");
}

/** @param {number[]} sizes */
export function playerCount(sizes) {
  const most = sizes[sizes.length - 1];
  if (sizes.length > 1) return `${sizes[0]} to ${most} players`;
  return most === 1 ? "1 player" : `${most} players`;
}

/** @param {number} seconds */
export function duration(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours) return minutes ? `${hours} h ${minutes} min` : `${hours} h`;
  return `${minutes}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** @param {number} deadline By `performance.now`. */
export function secondsUntil(deadline) {
  return Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
}

/** @param {About} room */
export function settings({ options = {}, clock, private: secret }) {
  return [
    ...Object.entries(options).map(([name, value]) => `${name}: ${value}`),
    clock !== undefined && (clock ? `${duration(Math.ceil(clock))} a move` : "no clock"),
    secret && "private",
  ]
    .filter(Boolean)
    .join(" · ");
}
