/**
 * The three ways to play a game, each of which is one large button:
 *
 *     with a friend    CREATE makes a private room, whose screen has the link to share
 *     the computer     BOT starts a match at once
 *     whoever comes    PLAY waits in a queue, or starts at once if one player is enough
 *
 * A way that a game does not allow is not drawn. A refusal is shown at the place "play".
 */

import { button, classes } from "./controls.js";
import { icon } from "./icons.js";
import { queueFor } from "./open.js";
import { h } from "./preact.js";
import {
  gameArguments,
  hasLevels,
  isForOne,
  levelSelect,
  roomClock,
  settings,
} from "./settings.js";
import { nameOfClock } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Child} from "./preact.js" */
/** @import {Options} from "./settings.js" */
/** @import {Game} from "./types.js" */

/**
 * @typedef {object} Way
 * @property {string} id
 * @property {Child} picture
 * @property {string} title
 * @property {string} hint A few words on what will happen.
 * @property {boolean} [isPrimary]
 */

/**
 * Draw the button that makes a room.
 *
 * @param {App} app
 * @param {Game} game
 * @param {Options} options
 */
export function friendWay(app, game, options) {
  if (isForOne(game)) return null;
  const { clock, isListed, isUnrated } = settings;
  const words = gameArguments(game.game, options);
  if (clock !== null) words.push(`clock=${clock}`);
  if (!isListed) words.push("private");
  if (isUnrated) words.push("unrated");

  const hints = [isListed ? "Anyone may join" : "Send a link", nameOfClock(roomClock(app))];
  if (isUnrated) hints.push("unrated");
  const way = {
    id: "friend",
    picture: icon("friend"),
    title: "Play with a friend",
    hint: hints.join(" · "),
    isPrimary: !app.place.queuedGame,
  };
  return wayButton(way, () => app.openRoom("play", `CREATE ${words.join(" ")}`));
}

/**
 * Draw the button that starts a match against bots, and beside it their level.
 *
 * @param {App} app
 * @param {Game} game
 * @param {Options} options
 */
export function computerWay(app, game, options) {
  if (isForOne(game) || game.bots === false) return null;
  const words = [...gameArguments(game.game, options), hasLevels(game) ? settings.level : "easy"];
  const way = {
    id: "computer",
    picture: icon("computer"),
    title: "Play the computer",
    hint: "Starts at once",
  };
  return h(
    "div",
    { class: "way-with-level" },
    wayButton(way, () => app.openRoom("play", `BOT ${words.join(" ")}`)),
    hasLevels(game) && levelSelect(app),
  );
}

/**
 * Draw the button that asks for a quick match.
 *
 * @param {App} app
 * @param {Game} game
 * @param {Options} options
 */
export function quickWay(app, game, options) {
  const way = game.players[0] === 1 ? aloneWay(game) : queueWay(app, game, options);
  return wayButton(way, () => app.joinQueue("play", gameArguments(game.game, options)));
}

/**
 * @param {Game} game
 * @returns {Way}
 */
function aloneWay(game) {
  return {
    id: "alone",
    picture: icon("forward"),
    title: isForOne(game) ? "Play" : "Play on your own",
    hint: "Starts at once",
    isPrimary: isForOne(game),
  };
}

/**
 * @param {App} app
 * @param {Game} game
 * @param {Options} options
 * @returns {Way}
 */
function queueWay(app, game, options) {
  const waiting = queueFor(app, game, options)?.waiting ?? 0;
  const others = game.players[0] - 1;
  let hint = others === 1 ? "Wait for 1 more person" : `Wait for ${others} more people`;
  if (waiting) hint = waiting === 1 ? "1 person is waiting" : `${waiting} people are waiting`;
  return { id: "queue", picture: icon("people"), title: "Play whoever comes", hint };
}

/**
 * The hint stands outside the button, so that the button's name is just its title. lobby.css
 * stretches the button over both.
 *
 * @param {Way} way
 * @param {() => unknown} action
 */
function wayButton({ id, picture, title, hint, isPrimary }, action) {
  const hintId = `${id}-hint`;
  const text = h(
    "div",
    null,
    button(title, action, { "aria-describedby": hintId }),
    h("small", { id: hintId }, hint),
  );
  return h("div", { class: classes("way", isPrimary && "foremost") }, picture, text);
}
