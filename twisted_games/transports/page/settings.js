/**
 * What a player may set before a match, and the controls for it.
 *
 * A game's own options apply to every way of playing it. The clock, the listing and the rating
 * apply only to a room that is made for friends, because only CREATE takes them. The settings
 * outlast a visit to a room, so the buttons of ways.js and the closed fold both say what is set.
 */

import { h } from "./preact.js";
import { onLogOut } from "./storage.js";
import { nameOfClock } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Game} from "./types.js" */

/** @typedef {Record<string, string>} Options The value of each of a game's options. */

/** The clocks that are offered besides the server's own, in seconds a move. */
const CLOCKS = [0, 30, 60, 300, 3600, 86400, 259200, 604800];
const LEVELS = ["easy", "hard"];

/** What the player has set. */
export let settings = defaultSettings();
onLogOut(() => {
  settings = defaultSettings();
});

function defaultSettings() {
  return {
    /** By the game's name. @type {Map<string, Options>} */
    options: new Map(),
    level: LEVELS[0],
    /** Null stands for the server's own clock. @type {number | null} */
    clock: null,
    isListed: false,
    isUnrated: false,
  };
}

// What is set.

/**
 * Give the value of each of a game's options. One that was never chosen has its default.
 *
 * @param {Game} game
 * @returns {Options}
 */
export function chosenOptions(game) {
  const chosen = settings.options.get(game.game) ?? {};
  const options = Object.entries(game.choices).map(([name, values]) => {
    const value = values.includes(chosen[name]) ? chosen[name] : values[0];
    return [name, value];
  });
  return Object.fromEntries(options);
}

/**
 * Give a game and its options as a command takes them, such as ["go", "size=9"].
 *
 * @param {string} game
 * @param {Options} options
 */
export function gameArguments(game, options) {
  return [game, ...Object.entries(options).map(([name, value]) => `${name}=${value}`)];
}

/**
 * Put in words each option that offers a choice, such as "size: 9".
 *
 * @param {Game} game
 * @param {Options} options
 */
export function describeOptions(game, options) {
  return realChoices(game).map(([name, values]) => `${name}: ${options[name] ?? values[0]}`);
}

/** @param {Game} game */
function realChoices(game) {
  return Object.entries(game.choices).filter(([, values]) => values.length > 1);
}

/**
 * Give the seconds a move of a room that is made now, or 0 for no clock.
 *
 * @param {App} app
 */
export function roomClock(app) {
  return settings.clock ?? app.session.moveTime;
}

/**
 * Tell whether a game has no room for a second player.
 *
 * @param {Game} game
 */
export function isForOne(game) {
  return game.players.every((size) => size === 1);
}

/**
 * Tell whether a game's bots play differently at each level.
 *
 * @param {Game | undefined} game
 */
export function hasLevels(game) {
  return game?.levels?.includes("hard") ?? false;
}

// The controls.

/**
 * Draw the choice of the computer's level.
 *
 * @param {App} app
 */
export function levelSelect(app) {
  return select(app, "Bot level", LEVELS, settings.level, (level) => {
    settings.level = level;
  });
}

/**
 * Draw the settings that most players leave alone, folded away. A game that has none gets no fold.
 *
 * @param {App} app
 * @param {Game} game
 */
export function settingsFold(app, game) {
  const selects = realChoices(game).map(([name]) => optionSelect(app, game, name));
  if (isForOne(game) && !selects.length) return null;
  const described = describeOptions(game, chosenOptions(game)).join(", ");
  return h(
    "details",
    { id: "settings", key: game.game },
    h(
      "summary",
      null,
      isForOne(game) ? "Options" : "Clock and options",
      described && h("span", { class: "quiet" }, ` · ${described}`),
    ),
    selects.length > 0 && h("div", { class: "row" }, selects),
    !isForOne(game) && roomSettings(app),
  );
}

/**
 * @param {App} app
 * @param {Game} game
 * @param {string} name
 */
function optionSelect(app, game, name) {
  return select(app, name, game.choices[name], chosenOptions(game)[name], (value) => {
    settings.options.set(game.game, { ...chosenOptions(game), [name]: value });
  });
}

/** @param {App} app */
function roomSettings(app) {
  const usualClock = nameOfClock(app.session.moveTime);
  return h(
    "fieldset",
    null,
    h("legend", null, "When you play with a friend"),
    h(
      "div",
      { class: "row" },
      clockSelect(app),
      checkbox(app, "Listed publicly", "isListed"),
      checkbox(app, "Unrated", "isUnrated"),
    ),
    h("p", { class: "quiet" }, `The other ways to play always have ${usualClock}.`),
  );
}

/** @param {App} app */
function clockSelect(app) {
  const serverClock = app.session.moveTime;
  const clocks = [...new Set([...CLOCKS, serverClock])].sort((a, b) => a - b);
  const names = clocks.map((seconds) => nameOfClock(seconds));
  return select(app, "Clock", names, nameOfClock(roomClock(app)), (name) => {
    const seconds = clocks[names.indexOf(name)];
    settings.clock = seconds === serverClock ? null : seconds;
  });
}

/**
 * @param {App} app
 * @param {string} label
 * @param {string[]} values
 * @param {string} value
 * @param {(value: string) => void} choose
 */
function select(app, label, values, value, choose) {
  const options = values.map((each) => h("option", { key: each, value: each }, each));
  const element = h(
    "select",
    {
      value,
      onInput({ currentTarget }) {
        choose(currentTarget.value);
        app.draw();
      },
    },
    options,
  );
  return h("label", { key: label }, label, element);
}

/**
 * @param {App} app
 * @param {string} label
 * @param {"isListed" | "isUnrated"} setting
 */
function checkbox(app, label, setting) {
  const input = h("input", {
    type: "checkbox",
    checked: settings[setting],
    onInput({ currentTarget }) {
      settings[setting] = currentTarget.checked;
      app.draw();
    },
  });
  return h("label", { class: "tick" }, input, label);
}
