/**
 * The two lines at the top of a room.
 *
 * The first line, the status, says how things stand: "Your move.", "Ann won." The second line has
 * space for one piece of news, so the functions that choose it try the most pressing first. Screen
 * readers read both lines out when they change. Anything that counts down is therefore kept in an
 * element of its own, which they do not read out.
 */

import { isTimeShort, secondsUntil } from "./clock.js";
import { classes } from "./controls.js";
import { hasEnoughPlayers, hasFreeSeat } from "./players.js";
import { h } from "./preact.js";
import { requestNews } from "./requests.js";
import { promptIn } from "./view.js";
import { describeWinners, formatDuration, formatScore, seatName } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Place} from "./place.js" */
/** @import {Child} from "./preact.js" */
/** @import {Game, Room} from "./types.js" */

/** A result of more characters than this does not fit a phone in large letters. */
const LONG_STATUS = 24;

/**
 * Draw the status and the news.
 *
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 * @param {Child} outcome What stands between the two once a match has ended.
 */
export function statusLines(app, room, game, outcome) {
  const { place } = app;
  const status = matchStatus(place) || waitingStatus(app, room, game);
  const className = classes(promptOf(place) && "asking", status.length > LONG_STATUS && "long");
  const absence = absenceNews(app);
  return [
    h("p", { id: "status", role: "status", class: className }, status),
    outcome,
    h(
      "p",
      { id: "news" },
      h("span", { role: "status" }, absence ? absence.text : news(app, room, game)),
      absence?.countdown,
    ),
  ];
}

// The status.

/**
 * Give what the game asks of the player now, or "" if it does not say.
 *
 * @param {Place} place
 */
function promptOf({ isMyTurn, state }) {
  return isMyTurn && state ? promptIn(state.view) : "";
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
function absenceNews(app) {
  const { place, session, wasGameUpdated } = app;
  const absent = [...place.away.keys()].filter((name) => !isOutOfRunningMatch(place, name));
  if (wasGameUpdated || !absent.length) return null;

  for (const name of absent) {
    const deadline = place.away.get(name);
    if (deadline) {
      const countdown = ` Seat kept for ${formatDuration(secondsUntil(deadline))}.`;
      return { text: `${name} is away.`, countdown };
    }
  }
  // An absence with no countdown may last for days. It must not hide a request, nor a
  // spectator's news.
  if (requestNews(app) || !place.hasSeat(session.name)) return null;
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
  if (requestNews(app)) return requestNews(app);
  if (!place.hasSeat(session.name)) return whyWatching(app, room, game);
  return newsForPlayer(app, room, game);
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function newsForPlayer(app, room, game) {
  return (
    rematchNews(app) ||
    hostNews(app, room, game) ||
    newcomerNews(app, room) ||
    afterMatchNews(app, room, game) ||
    runningMatchNews(app) ||
    bestScoreNews(app)
  );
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

/**
 * While seats must still be filled, the status does not say who will start the match.
 *
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function hostNews({ place, session }, room, game) {
  if (place.hasHadMatch || room.host === session.name || hasEnoughPlayers(room, game)) return "";
  return `${room.host} will start the match.`;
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
function afterMatchNews({ place }, room, game) {
  return place.end && !hasEnoughPlayers(room, game) ? "A rematch needs another player." : "";
}

/** @param {App} app */
function runningMatchNews({ place, session, wantedName }) {
  if (!place.isRunning) return "";
  if (place.isPlayedByBot) return "A bot plays on in your place.";
  if (place.isOut) return "You are out, and can watch to the end.";
  if (place.ownLastStep > 0) return "";
  const name = wantedName.trim();
  return name && name !== session.name ? `You will be ${name} in the next match.` : "";
}

/**
 * Only somebody who plays alone is told this. Against others a score says little without theirs,
 * and it may be a loser's.
 *
 * @param {App} app
 */
function bestScoreNews({ place, session }) {
  const isAlone = place.start?.players.length === 1;
  const best = place.tallyOf(session.name)?.best;
  return isAlone && best !== undefined ? `Your best score: ${formatScore(best)}.` : "";
}
