/**
 * The two lines at the top of a room, and the clock beside them.
 *
 * The first line, the status, says how things stand: "Your move.", "Ann won." The second line has
 * space for one piece of news, so the functions that choose it try the most pressing first. Screen
 * readers read both lines out when they change. Anything that counts down is therefore kept in an
 * element of its own, which they do not read out.
 */

import { hasEnoughPlayers, hasFreeSeat } from "./players.js";
import { h } from "./preact.js";
import {
  describeRated,
  describeWinners,
  formatDuration,
  formatRating,
  formatScore,
  joinNames,
  seatName,
} from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Place} from "./place.js" */
/** @import {Game, Room} from "./types.js" */

/** Time counts as short from this many seconds. */
const SHORT_OF_TIME = 10;

/**
 * Draw the status, the clock and the news.
 *
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
export function statusLine(app, room, game) {
  const { place } = app;
  const isLit = place.isMyTurn || place.end;
  const statusProps = { id: "status", role: "status", class: promptOf(place) ? "asking" : "" };
  const absence = absenceNews(app);
  return h(
    "div",
    { class: isLit ? "status-line lit" : "status-line" },
    h("p", statusProps, matchStatus(place) || waitingStatus(app, room, game)),
    clock(place),
    h(
      "p",
      { id: "news" },
      h("span", { role: "status" }, absence ? absence.text : news(app, room, game)),
      absence?.countdown,
    ),
  );
}

// The clock.

/** @param {number} deadline A time by `performance.now`. */
function secondsUntil(deadline) {
  return Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
}

/** @param {Place} place */
function secondsLeft({ isRunning, deadline }) {
  return isRunning && deadline !== null ? secondsUntil(deadline) : null;
}

/** @param {Place} place */
function isTimeShort(place) {
  const seconds = secondsLeft(place);
  return seconds !== null && seconds <= SHORT_OF_TIME;
}

/** @param {Place} place */
function clock(place) {
  const seconds = secondsLeft(place);
  if (seconds === null) return null;
  const props = {
    role: "timer",
    "aria-label": "Time left",
    class: isTimeShort(place) ? "short" : "",
  };
  return h("span", props, formatDuration(seconds));
}

// The status.

/**
 * Give what the game asks of the player now, or "" if it does not say.
 *
 * @param {Place} place
 */
function promptOf({ isMyTurn, state }) {
  if (!isMyTurn || !state) return "";
  const prompts = state.view.filter((block) => "prompt" in block);
  return prompts.map((block) => block.prompt).join(" ");
}

/**
 * Give the status during a match or after it, or "" in a waiting room.
 *
 * @param {Place} place
 */
function matchStatus(place) {
  const { start, state, end } = place;
  if (start && end) return describeWinners(end, start.players, start.seat);
  if (!start || !state) return "";
  if (place.isMyTurn) return promptOf(place) || "Your move.";
  const movers = state.to_move.map((seat) => seatName(start.players, seat, state.stood_in));
  // The server never tells a player that the seat which a bot has taken from them is to move.
  return `Waiting for ${movers.join(", ") || "your bot"}.`;
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function waitingStatus({ place, session }, room, game) {
  if (!hasEnoughPlayers(room, game)) return "Waiting for more players.";
  if (place.hasHadMatch) return "It starts when all are ready.";
  if (room.host !== session.name) return `Waiting for ${room.host} to start.`;
  return place.absentHost ? "You host for now, and can start." : "Start when everyone is here.";
}

// The news. Each function that ends in "News" gives nothing if it has nothing to say.

/**
 * Say who is away. This comes before all other news, except that the game has been updated.
 *
 * @param {App} app
 * @returns {{text: string, countdown: string} | null}
 */
function absenceNews({ place, session, wasGameUpdated }) {
  const absent = [...place.away.keys()].filter((name) => !isOutOfRunningMatch(place, name));
  if (wasGameUpdated || !absent.length) return null;

  for (const name of absent) {
    const deadline = place.away.get(name);
    if (deadline) {
      const countdown = ` Seat kept for ${formatDuration(secondsUntil(deadline))}.`;
      return { text: `${name} is away.`, countdown };
    }
  }
  // An absence with no countdown may last for days. It must not hide an offer of a draw, nor a
  // spectator's news.
  if (place.drawOffers.length || !place.hasSeat(session.name)) return null;
  return { text: `${absent[0]} is away.`, countdown: "" };
}

/**
 * @param {Place} place
 * @param {string} name
 */
function isOutOfRunningMatch(place, name) {
  return place.isRunning && place.state?.out?.includes(place.seatInMatch(name));
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function news(app, room, game) {
  const { place, session } = app;
  if (place.isMyTurn && isTimeShort(place)) return "Time is short.";
  if (app.wasGameUpdated) return "The game has been updated.";
  if (place.drawOffers.length) return describeDrawOffers(place.drawOffers, session.name);
  if (!place.hasSeat(session.name)) return whyWatching(app, room, game);
  return (
    rematchNews(app) ||
    newcomerNews(app, room) ||
    afterMatchNews(app, room, game) ||
    runningMatchNews(app) ||
    whoYouAre(app)
  );
}

/**
 * @param {string[]} offers
 * @param {string} ownName
 */
function describeDrawOffers(offers, ownName) {
  if (offers.includes(ownName)) return "You have offered a draw.";
  return `${joinNames(offers)} ${offers.length > 1 ? "offer" : "offers"} a draw.`;
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function whyWatching({ place, session, fullRoom }, room, game) {
  if (hasFreeSeat(room, game) && !place.isRunning) return "You are watching. A seat is free.";
  if (fullRoom !== room.room) return "You are watching.";
  const why = place.isRunning ? "The match has begun" : "The room is full";
  const hint = place.isSlow && !session.isLoggedIn ? " If a seat here is yours, log in." : "";
  return `${why}, so you are watching.${hint}`;
}

/** @param {App} app */
function rematchNews({ place, session }) {
  if (!place.rematchRequests.length) return "";
  const others = place.rematchRequests.filter((name) => name !== session.name);
  if (!others.length) return place.start ? "You have asked for a rematch." : "You are ready.";
  return `${others.join(", ")} ${others.length > 1 ? "want" : "wants"} a rematch.`;
}

/**
 * @param {App} app
 * @param {Room} room
 */
function newcomerNews({ place, session }, room) {
  if (!place.start) return "";
  const newcomer = room.players.find((name) => place.seatInMatch(name) < 0);
  return newcomer && newcomer !== session.name ? `${newcomer} has taken a seat.` : "";
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function afterMatchNews({ place, session }, room, game) {
  if (!place.end) return "";
  const rating = place.ratingOf(session.name);
  if (rating) return `Your rating: ${formatRating(rating)}.`;
  return hasEnoughPlayers(room, game) ? "" : "A rematch needs another player.";
}

/** @param {App} app */
function runningMatchNews({ place, session, wantedName }) {
  if (!place.isRunning) return "";
  if (place.isPlayedByBot) return "A bot plays on in your place.";
  if (place.isOut) return "You are out, and can watch to the end.";
  const name = wantedName.trim();
  return name && name !== session.name ? `You will be ${name} in the next match.` : "";
}

/**
 * This fills the line when there is no news, unless a prompt may need both lines.
 *
 * @param {App} app
 */
function whoYouAre({ place, session }) {
  if (promptOf(place)) return "";
  const you = `You are ${session.name}.`;
  if (!place.start) return you;
  // Against others a score says little without theirs, and it may be a loser's.
  const isAlone = place.start.players.length === 1;
  const best = place.tallyOf(session.name)?.best;
  if (isAlone && best !== undefined) return `${you} Your best score: ${formatScore(best)}.`;
  return place.isRunning ? `${describeRated(place.start)} ${you}` : you;
}
