/** Steps, results and settings, in words. */

/** @import {About, Result, Step} from "./types.js" */

/** @type {Record<string, string>} */
const DEPARTURES = { resigned: "resigned", left: "left", timeout: "ran out of time" };
/** @type {Record<string, string>} */
const ENDINGS = { resigned: "by resignation", left: "by leaving", timeout: "on time" };
/** @type {Record<string, string>} */
const NOT_RATED = {
  by_choice: "the host chose so",
  clock: "it needs a clock of 5 seconds or more",
  bot: "a bot plays",
  guest: "a guest plays",
  alone: "playing alone is practice",
  unplayed: "it ended before everyone had moved",
  unfinished: "it has no result",
};

/** What happened at a step.
 * @param {Step} step
 * @param {string[]} players
 * @param {number | null} seat */
export function tell({ step, last, departure, together = [], notes = [], to_move }, players, seat) {
  // A match that is stopped has a last state with no move. Its result says why.
  const isLast = to_move?.length === 0;
  if (!last) return step && !notes.length && !isLast ? ["Time ran out."] : notes;
  const seats = [last.seat, ...together].sort((a, b) => Number(b === seat) - Number(a === seat));
  const who = last.by_bot ? seatName(players, last.seat, seats) : series(seats.map((s) => (s === seat ? "You" : players[s])));
  if (departure) return [`${who} ${DEPARTURES[departure] ?? "left"}.`, ...notes];
  if (last.move === null) return notes.length ? notes : [`${who} moved.`];
  const [name, word] = [players[last.seat], last.move.split(" ").at(-1) ?? ""];
  const isTold = notes.some((note) => note.startsWith(`${name} `) && note.slice(name.length).split(/[\s.,:;!?]+/).includes(word));
  return isTold ? notes : [`${who} played ${last.move}.`, ...notes];
}

/** @param {string[]} players
 * @param {number} seat
 * @param {number[]} stoodIn */
export function seatName(players, seat, stoodIn = []) {
  return stoodIn.includes(seat) ? `${players[seat]}'s bot` : players[seat];
}

/** @param {string} name */
export function isBot(name) {
  return /^bot-\d+$/.test(name);
}

/** @param {string[]} names */
export function series(names) {
  return [names.slice(0, -1).join(", "), ...names.slice(-1)].filter(Boolean).join(" and ");
}

/** @param {Result} result
 * @param {string[]} players
 * @param {number | null} seat */
export function outcome({ winners, reason, tie, stood_in = [] }, players, seat = null) {
  if (reason === "error") return "The match ended because of a fault in the game.";
  if (reason === "agreed") return "Drawn by agreement.";
  if (!winners.length) return tie ? "It is a tie." : "Nobody won.";
  const mine = winners.filter((winner) => winner === seat && !stood_in.includes(seat));
  if (mine.length === winners.length) return "You won!";
  const others = winners.filter((winner) => !mine.includes(winner)).map((winner) => seatName(players, winner, stood_in));
  return `${series([...mine.map(() => "You"), ...others])} won.`;
}

/** @param {Result} result
 * @param {string[]} players */
export function scoresOf({ scores = [] }, players) {
  if (scores.length < 2) return scores.length ? `Score: ${figure(scores[0])}.` : "";
  return `Scores: ${scores.map((score, seat) => `${players[seat]} ${figure(score)}`).join(", ")}.`;
}

/** @param {{rating: number, change: number}} rated */
export function ratingOf({ rating, change }) {
  return `${rating} (${change < 0 ? "−" : "+"}${Math.abs(change)})`;
}

/** @param {Result} result
 * @param {string[]} players */
export function ratingsOf({ ratings = [] }, players) {
  return ratings.length ? `Ratings: ${ratings.map((one, seat) => `${players[seat]} ${ratingOf(one)}`).join(", ")}.` : "";
}

/** Whether a match is rated, and why not.
 * @param {{unrated?: string}} about A room, a match's start or its result. */
export function ratedOrNot({ unrated }) {
  return unrated ? `Not rated: ${NOT_RATED[unrated]}.` : "Rated match.";
}

/** @param {number} score */
export function figure(score) {
  return String(Number(score.toPrecision(10)));
}

/** @param {Result} result
 * @param {string[]} players */
export function fullOutcome(result, players) {
  const ending = ENDINGS[result.reason];
  return [outcome(result, players), ending && `It ended ${ending}.`, scoresOf(result, players)].filter(Boolean).join(" ");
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
  if (hours >= 48) return `${Math.round(hours / 24)} days`;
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
