/**
 * A room's card of players and spectators, with the host's controls beside each.
 *
 * It lists those who have a seat now, and also those who began the match and have left.
 */

import { button, card, confirmed, problemLine } from "./controls.js";
import { h } from "./preact.js";
import { hasLevels } from "./settings.js";
import { describeRated, formatScore, isBot, nameOfClock } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Place} from "./place.js" */
/** @import {Child} from "./preact.js" */
/** @import {Game, Room} from "./types.js" */

const HIGHLIGHTED_TAGS = ["to move", "won"];

/**
 * Tell whether a match can start with the players who are in the room.
 *
 * @param {Room} room
 * @param {Game | undefined} game If the game is not known, the server is left to decide.
 */
export function hasEnoughPlayers(room, game) {
  return game?.players.includes(room.players.length) ?? true;
}

/**
 * Tell whether the game allows more players than the room has.
 *
 * @param {{players: string[]}} room
 * @param {Game | undefined} game
 */
export function hasFreeSeat(room, game) {
  return game?.players.some((size) => size > room.players.length) ?? false;
}

/**
 * Give a bot's level. It is "" for a person, and in a game whose bots all play alike.
 *
 * @param {App} app
 * @param {Room} room
 * @param {string} name
 */
export function levelOf({ session }, { game, players, levels = [] }, name) {
  const level = levels[players.indexOf(name)] ?? "";
  return hasLevels(session.gameNamed(game)) ? level : "";
}

/**
 * Give a seat's team, or "" if the game has none. The seats go to the teams in turn.
 *
 * @param {Room} room
 * @param {number} seat
 */
export function teamOf({ teams = [] }, seat) {
  return teams[seat % teams.length] ?? "";
}

/**
 * List a room's options and its clock, which is the server's own unless the host chose one.
 *
 * @param {App} app
 * @param {Room} room
 */
export function settingsInWords({ session }, { options = {}, clock = session.moveTime }) {
  const parts = Object.entries(options).map(([name, value]) => `${name}: ${value}`);
  return [...parts, nameOfClock(clock)].join(" · ");
}

/**
 * Draw the card. Once there is a match, it also shows the settings, as the waiting room did.
 *
 * @param {App} app
 * @param {Room} room
 */
export function playersCard(app, room) {
  const { start, watchers } = app.place;
  const title = watchers.count > 1 ? `Players, and ${watchers.count} watching` : "Players";
  const unnamed = watchers.count - watchers.names.length;
  return card(
    "players",
    title,
    { id: "people" },
    h(
      "ul",
      { id: "players", class: "entries", tabindex: 0 },
      playerNames(app.place, room).map((name) => playerEntry(app, room, name)),
      watchers.names.map((name) => spectatorEntry(app, room, name)),
      unnamed > 0 && h("li", { class: "quiet" }, `and ${unnamed} more watching`),
    ),
    problemLine(app, "players"),
    start && h("p", { class: "quiet" }, settingsInWords(app, room)),
    app.place.end && h("p", { class: "quiet" }, describeNextMatch(room)),
  );
}

/** @param {Room} room */
function describeNextMatch(room) {
  if (!room.unrated) return "The next match is rated.";
  return `The next match is ${describeRated(room).toLowerCase()}`;
}

/**
 * List them in the order of the running match's seats, or else of the next match's.
 *
 * @param {Place} place
 * @param {Room} room
 */
function playerNames(place, room) {
  const inMatch = place.start?.players ?? [];
  const names = place.isRunning ? [...inMatch, ...room.players] : [...room.players, ...inMatch];
  return [...new Set(names)];
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {string} name
 */
function playerEntry(app, room, name) {
  const { place, session } = app;
  const tags = [
    teamTag(place, room, name),
    levelOf(app, room, name),
    name === session.name && "you",
    name === room.host && place.hasSeat(name) && "host",
    ...statusTags(place, name),
    ...tallyTags(place, name),
  ];
  return entry(`player ${name}`, name, tags, hostControls(app, room, name));
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {string} name
 */
function spectatorEntry(app, room, name) {
  const tags = [name === app.session.name && "you", "watching"];
  const controls = mayKick(app, room, name) && kickButton(app, name);
  return entry(`spectator ${name}`, name, tags, controls);
}

/**
 * @param {string} key
 * @param {string} name
 * @param {(string | false)[]} tags Those that are false or empty are left out.
 * @param {Child} controls
 */
function entry(key, name, tags, controls) {
  const shownTags = tags
    .flatMap((tag) => tag || [])
    .map((tag) => {
      const className = HIGHLIGHTED_TAGS.includes(tag) ? "tag lit" : "tag";
      return [" ", h("span", { class: className }, tag)];
    });
  const who = h("span", { class: "grow who" }, h("bdi", null, name), shownTags);
  return h("li", { key }, who, controls);
}

/**
 * @param {Place} place
 * @param {Room} room
 * @param {string} name
 */
function teamTag(place, room, name) {
  const seat = place.isRunning ? place.seatInMatch(name) : room.players.indexOf(name);
  const team = teamOf(room, seat);
  return team && `team ${team}`;
}

/**
 * @param {Place} place
 * @param {string} name
 */
function statusTags(place, name) {
  const { state, end } = place;
  const seat = place.seatInMatch(name);
  const isAmong = (/** @type {number[]} */ seats = []) => seats.includes(seat);
  const isHere = place.hasSeat(name);
  const isPlayedByBot = isAmong(state?.stood_in);
  const applies = {
    "to move": isAmong(state?.to_move),
    won: isAmong(end?.winners) && !isPlayedByBot,
    "wants a rematch": place.rematchRequests.includes(name),
    "offers a draw": place.drawOffers.includes(name),
    away: place.away.has(name),
    out: isHere && !isPlayedByBot && isAmong(state?.out),
    left: !isHere,
    "a bot plays on": isPlayedByBot && place.isRunning,
  };
  return Object.entries(applies).flatMap(([tag, isTrue]) => (isTrue ? [tag] : []));
}

/**
 * @param {Place} place
 * @param {string} name
 */
function tallyTags(place, name) {
  const tally = place.tallyOf(name);
  if (!tally) return [];
  const tags = [];
  if (tally.wins > 0) tags.push(tally.wins === 1 ? "1 win" : `${tally.wins} wins`);
  if (tally.best !== undefined) tags.push(`best ${formatScore(tally.best)}`);
  return tags;
}

/**
 * The host can rearrange the players only between matches. room.css keeps Kick at the far side of
 * the entry from "Make host".
 *
 * @param {App} app
 * @param {Room} room
 * @param {string} name
 */
function hostControls(app, room, name) {
  if (room.host !== app.session.name || app.place.isRunning) return null;
  const seat = room.players.indexOf(name);
  const isKickable = seat >= 0 && mayKick(app, room, name);
  return [
    seat > 0 && moveUpButton(app, name, seat - 1),
    isKickable && !isBot(name) && makeHostButton(app, name),
    isKickable && kickButton(app, name),
  ];
}

/**
 * Somebody who only stands in for an absent host cannot kick that host.
 *
 * @param {App} app
 * @param {Room} room
 * @param {string} name
 */
function mayKick(app, room, name) {
  return room.host === app.session.name && name !== room.host && name !== app.place.absentHost;
}

/**
 * @param {App} app
 * @param {string} name
 * @param {number} newSeat
 */
function moveUpButton(app, name, newSeat) {
  const isDone = () => app.place.room?.players[newSeat] === name;
  const moveUp = () => app.act("players", `/SEAT ${newSeat} ${name}`, isDone);
  const label = `Move up a seat: ${name}`;
  return button("↑", moveUp, { class: "move-up", "aria-label": label, title: "Move up a seat" });
}

/**
 * @param {App} app
 * @param {string} name
 */
function makeHostButton(app, name) {
  const makeHost = () => app.act("players", `/HOST ${name}`, () => app.place.room?.host === name);
  return button("Make host", makeHost, { class: "make-host", "aria-label": `Make host: ${name}` });
}

/**
 * @param {App} app
 * @param {string} name
 */
function kickButton(app, name) {
  const isGone = () => !app.place.hasSeat(name) && !app.place.watchers.names.includes(name);
  const kick = () => app.act("players", `KICK ${name}`, isGone);
  const action = confirmed(`Send ${name} out of the room?`, kick);
  return button("Kick", action, { class: "kick", "aria-label": `Kick ${name}` });
}
