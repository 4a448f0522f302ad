/** Two lines over a room: how things stand, and the most pressing news. */

import { h } from "./preact.js";
import { duration, figure, outcome, ratedOrNot, ratingOf, seatName, secondsUntil, series } from "./words.js";

/** @import {App} from "./app.js"
 * @import {About, Game} from "./types.js" */

const SHORT_OF_TIME = 10;

/** @param {App} app
 * @param {About} room
 * @param {Game | undefined} game */
export function statusLine(app, room, game) {
  const { place } = app;
  const enough = game?.players.includes(room.players.length) ?? true;
  const left = place.running && place.deadline !== null ? secondsUntil(place.deadline) : null;
  const short = left !== null && left <= SHORT_OF_TIME;
  const away = app.updated ? null : absence(app);
  return h(
    "div",
    { class: place.myTurn || place.end ? "status-line lit" : "status-line" },
    h("p", { id: "status", role: "status", class: prompt(app) && "asking" }, standing(app, room, enough)),
    left !== null &&
      h("span", { role: "timer", "aria-label": "Time left", class: short ? "short" : "" }, duration(left)),
    h(
      "p",
      { id: "news" },
      h("span", { role: "status" }, away?.[0] ?? (short && place.myTurn ? "Time is short." : news(app, room, game))),
      away?.[1],
    ),
  );
}

/** What the game asks of the player now, if it says.
 * @param {App} app */
function prompt({ place }) {
  const blocks = place.myTurn ? (place.state?.view ?? []) : [];
  return blocks.flatMap((block) => ("prompt" in block ? [block.prompt] : [])).join(" ");
}

/** @param {App} app
 * @param {About} room
 * @param {boolean} enough */
function standing(app, room, enough) {
  const { place, session } = app;
  const { start, state, end } = place;
  if (start && end) return outcome(end, start.players, start.seat);
  if (start && state) {
    const movers = state.to_move.map((seat) => seatName(start.players, seat, state.stood_in));
    if (place.myTurn) return prompt(app) || "Your move.";
    return `Waiting for ${movers.join(", ") || "your bot"}.`;
  }
  if (!enough) return "Waiting for more players.";
  if (place.started) return "It starts when all are ready.";
  if (place.absentHost && room.host === session.name) return "You host for now, and can start.";
  return room.host === session.name ? "Start when everyone is here." : `Waiting for ${room.host} to start.`;
}

/** Who is away, and apart from it the countdown, which is not to be read out.
 * @param {App} app */
function absence({ place, session }) {
  const out = place.state?.out?.map((seat) => place.start?.players[seat]) ?? [];
  const away = [...place.away].filter(([name]) => !place.running || !out.includes(name));
  const [name, until] = away.find(([, until]) => until !== null) ?? away[0] ?? [];
  if (name === undefined) return null;
  // An absence with no countdown may last for days, and must not hide these.
  if (!until && (place.drawOffers.length || !place.seats(session.name))) return null;
  return [`${name} is away.`, until ? ` Seat kept for ${duration(secondsUntil(until))}.` : ""];
}

/** @param {App} app
 * @param {About} room
 * @param {Game | undefined} game */
function news(app, room, game) {
  const { place, session, updated, turnedAway, wantedName } = app;
  const others = place.asked.filter((name) => name !== session.name);
  const free = room.players.length < Math.max(...(game?.players ?? []));
  if (updated) return "The game has been updated.";
  if (place.drawOffers.length) return drawNews(place.drawOffers, session.name);
  if (!place.seats(session.name)) {
    if (free && !place.running) return "You are watching. A seat is free.";
    if (turnedAway !== room.room) return "You are watching.";
    const why = place.running ? "The match has begun" : "The room is full";
    const hint = place.isSlow && !session.account ? " If a seat here is yours, log in." : "";
    return `${why}, so you are watching.${hint}`;
  }
  if (others.length) return `${others.join(", ")} ${others.length > 1 ? "want" : "wants"} a rematch.`;
  if (place.asked.length) return place.start ? "You have asked for a rematch." : "You are ready.";
  const newcomer = room.players.find((name) => place.start && !place.start.players.includes(name));
  if (newcomer && newcomer !== session.name) return `${newcomer} has taken a seat.`;
  const rated = place.rating(session.name);
  if (rated) return `Your rating: ${ratingOf(rated)}.`;
  if (place.end && !game?.players.includes(room.players.length)) return "A rematch needs another player.";
  if (place.running && place.state?.stood_in?.includes(place.seat ?? -1)) return "A bot plays on in your place.";
  if (place.running && place.isOut) return "You are out, and can watch to the end.";
  const name = wantedName.trim();
  if (place.running && name && name !== session.name) return `You will be ${name} in the next match.`;
  if (prompt(app)) return ""; // It may need both lines.
  const you = `You are ${session.name}.`;
  // Against others a score says little without theirs, and may be a loser's.
  const best = place.start?.players.length === 1 ? place.standing(session.name)?.best : undefined;
  if (best !== undefined) return `${you} Your best score: ${figure(best)}.`;
  return place.start && place.running ? `${ratedOrNot(place.start)} ${you}` : you;
}

/** @param {string[]} offers
 * @param {string} me */
function drawNews(offers, me) {
  if (offers.includes(me)) return "You have offered a draw.";
  return `${series(offers)} ${offers.length > 1 ? "offer" : "offers"} a draw.`;
}
