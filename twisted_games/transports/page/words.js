/**
 * Puts names, results, settings and figures into English.
 *
 * These are pure functions of the server's events. Those named `describe…` give whole sentences or
 * lines, and those named `format…` give a figure to put in one.
 */

/** @import {Rating, Result} from "./types.js" */

/**
 * The ways in which a match ends without being played out. `manner` completes "It ended…". `deed`
 * is what the player did who went out that way. `verdict` is said in place of who won.
 *
 * @type {Record<string, {manner?: string, deed?: string, verdict?: string}>}
 */
const ENDINGS = {
  resigned: { manner: "by resignation", deed: "resigned" },
  left: { manner: "by forfeit", deed: "left" },
  timeout: { manner: "on time", deed: "ran out of time" },
  agreed: { verdict: "Drawn by agreement." },
  error: { verdict: "The match ended because of a fault in the game." },
};

/** @type {Record<string, string>} */
const WHY_NOT_RATED = {
  by_choice: "the host chose so",
  clock: "it needs a clock of 5 seconds or more",
  bot: "a bot plays",
  guest: "a guest plays",
  alone: "playing alone is practice",
  unplayed: "it ended before everyone had moved",
  unfinished: "it has no result",
};

const SECOND = { seconds: 1, one: "a second", several: "seconds" };
/** The units above a second, largest first. */
const TIME_UNITS = [
  { seconds: 604800, one: "a week", several: "weeks" },
  { seconds: 86400, one: "a day", several: "days" },
  { seconds: 3600, one: "an hour", several: "hours" },
  { seconds: 60, one: "a minute", several: "minutes" },
];

// Names.

/**
 * Tell whether a name is that of one of the server's bots.
 *
 * @param {string} name
 */
export function isBot(name) {
  return /^bot-\d+$/.test(name);
}

/**
 * Name whoever plays a seat: "Ann", or "Ann's bot".
 *
 * @param {string[]} players
 * @param {number} seat
 * @param {number[]} stoodIn The seats that a bot has taken over.
 */
export function seatName(players, seat, stoodIn = []) {
  return stoodIn.includes(seat) ? `${players[seat]}'s bot` : players[seat];
}

/**
 * Join names as in "Ann, Bob and Cat".
 *
 * @param {string[]} names
 */
export function joinNames(names) {
  if (names.length < 2) return names.join("");
  return `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
}

// Results.

/**
 * Say what a player did who went out of a match: "resigned", "left" or "ran out of time".
 *
 * @param {string} departure
 */
export function describeDeparture(departure) {
  return ENDINGS[departure]?.deed ?? "left";
}

/**
 * Say how a match was decided, as in "by resignation". Give "" if who won says it all.
 *
 * @param {{reason: string}} result
 */
export function describeEnding({ reason }) {
  return ENDINGS[reason]?.manner ?? "";
}

/**
 * Say who won. A player whose seat a bot took over has not won, even if that seat has.
 *
 * @param {Result} result
 * @param {string[]} players
 * @param {number | null} ownSeat This seat is called "You".
 */
export function describeWinners({ winners, reason, tie, stood_in = [] }, players, ownSeat) {
  const verdict = ENDINGS[reason]?.verdict;
  if (verdict) return verdict;
  if (!winners.length) return tie ? "It is a tie." : "Nobody won.";

  const others = winners.filter((seat) => seat !== ownSeat || stood_in.includes(seat));
  if (!others.length) return "You won!";
  const names = others.map((seat) => seatName(players, seat, stood_in));
  if (others.length < winners.length) names.unshift("You");
  return `${joinNames(names)} won.`;
}

/**
 * Say who won and how, to somebody who was not there: "Ann won by resignation."
 *
 * @param {Result} result
 * @param {string[]} players
 */
export function describeResult(result, players) {
  const winners = describeWinners(result, players, null);
  const ending = describeEnding(result);
  if (!ending) return winners;
  if (!result.winners.length) return `${winners} It ended ${ending}.`;
  return `${winners.slice(0, -1)} ${ending}.`;
}

/**
 * Say how a match went for one seat. Give "" if the game failed, or if the match was abandoned.
 *
 * @param {Result} result
 * @param {number} seat
 */
export function outcomeFor({ winners, reason, tie, stood_in = [] }, seat) {
  if (reason === "error") return "";
  if (stood_in.includes(seat)) return "Lost";
  if (winners.includes(seat)) return "Won";
  if (tie || reason === "agreed") return "Tied";
  return reason === "left" && !winners.length ? "" : "Lost";
}

/**
 * List the scores, or give "" if the game has none.
 *
 * @param {Result} result
 * @param {string[]} players
 */
export function describeScores({ scores = [] }, players) {
  if (scores.length === 0) return "";
  if (scores.length === 1) return `Score: ${formatScore(scores[0])}.`;
  const entries = scores.map((score, seat) => `${players[seat]} ${formatScore(score)}`);
  return `Scores: ${entries.join(", ")}.`;
}

// Rooms.

/**
 * Say whether a match is rated and, if not, why.
 *
 * @param {{unrated?: string}} subject A room, a match's start or its result.
 */
export function describeRated({ unrated }) {
  return unrated ? `Not rated: ${WHY_NOT_RATED[unrated]}.` : "Rated match.";
}

/**
 * Name a clock in the largest unit that measures it exactly: "90 seconds a move", "a day a move".
 *
 * @param {number} seconds The time allowed for a move, or 0 for no limit.
 */
export function nameOfClock(seconds) {
  if (!seconds) return "no clock";
  const whole = Math.ceil(seconds);
  const unit = TIME_UNITS.find((each) => whole % each.seconds === 0) ?? SECOND;
  const count = whole / unit.seconds;
  return count === 1 ? `${unit.one} a move` : `${count} ${unit.several} a move`;
}

// Figures.

/**
 * Write a score without the noise of floating point: 0.1 + 0.2 is "0.3".
 *
 * @param {number} score
 */
export function formatScore(score) {
  return String(Number(score.toPrecision(10)));
}

/**
 * Write a rating with its change, as in "1138 (+138)".
 *
 * @param {Rating} rating
 */
export function formatRating({ rating, change }) {
  const sign = change < 0 ? "−" : "+";
  return `${rating} (${sign}${Math.abs(change)})`;
}

/**
 * Say how many can play: "2 players", "2 to 6 players" or "2, 4 or 6 players".
 *
 * @param {number[]} sizes The allowed numbers, in rising order.
 */
export function formatPlayerCount(sizes) {
  const fewest = sizes[0];
  const most = sizes[sizes.length - 1];
  if (fewest === most) return most === 1 ? "1 player" : `${most} players`;
  const hasGaps = sizes.length < most - fewest + 1;
  if (hasGaps) return `${sizes.slice(0, -1).join(", ")} or ${most} players`;
  return `${fewest} to ${most} players`;
}

/**
 * Write a time as "1:30", "2 h 5 min" or "3 days".
 *
 * @param {number} seconds
 */
export function formatDuration(seconds) {
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor(seconds / 60) % 60;
  if (hours >= 48) return `${Math.round(hours / 24)} days`;
  if (hours) return minutes ? `${hours} h ${minutes} min` : `${hours} h`;
  const oddSeconds = String(Math.floor(seconds % 60)).padStart(2, "0");
  return `${minutes}:${oddSeconds}`;
}
