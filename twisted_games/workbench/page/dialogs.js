/**
 * The two dialogs: one starts a new match, and the other shows the match as a test.
 *
 * Both are the browser's own modal dialogs, which keep the focus inside and close on Escape.
 */

import { button, form } from "../../transports/page/controls.js";
import { h } from "../../transports/page/preact.js";

/** @import {Child} from "../../transports/page/preact.js" */
/** @import {Game} from "../../transports/page/types.js" */
/** @import {Snapshot} from "./messages.js" */
/** @import {Workbench} from "./workbench.js" */

/**
 * @typedef {object} Settings
 * @property {Game} game
 * @property {number} players
 * @property {Record<string, string>} options
 * @property {string} seed It is "" for a new one.
 * @property {string} refusal
 */

/** What is chosen in the dialog for a new match. @type {Settings | null} */
let settings = null;
/** The test that was copied. Bots may play on meanwhile. @type {Snapshot | null} */
let copied = null;
let newsOfCopy = "";

/**
 * @param {string} id
 * @param {string} title
 * @param {Child} content
 */
function dialog(id, title, content) {
  const heading = h("h2", { id: `${id}-title` }, title);
  return h("dialog", { id, "aria-labelledby": `${id}-title` }, heading, content);
}

/** @param {string} id */
function dialogWith(id) {
  return /** @type {HTMLDialogElement} */ (document.getElementById(id));
}

// A new match.

/**
 * Open the dialog for a new match, with the present match's settings.
 *
 * @param {Workbench} workbench
 * @param {Snapshot} snapshot
 */
export function openNewMatch(workbench, snapshot) {
  settings = settingsFor(snapshot.game, snapshot);
  workbench.draw();
  dialogWith("new-match").showModal();
}

/**
 * Keep those of the present match's settings that a game allows.
 *
 * @param {string} name
 * @param {Snapshot} snapshot
 * @returns {Settings}
 */
function settingsFor(name, { games, players, options }) {
  const game = games.find((entry) => entry.game === name) ?? games[0];
  const chosen = Object.entries(game.choices).map(([option, values]) => [
    option,
    values.includes(options[option]) ? options[option] : values[0],
  ]);
  return {
    game,
    players: game.players.includes(players) ? players : game.players[0],
    options: Object.fromEntries(chosen),
    seed: "",
    refusal: "",
  };
}

/**
 * Draw the dialog for a new match.
 *
 * @param {Workbench} workbench
 * @param {Snapshot} snapshot
 */
export function newMatchDialog(workbench, snapshot) {
  return dialog("new-match", "New match", settings && settingsForm(workbench, snapshot, settings));
}

/**
 * @param {Workbench} workbench
 * @param {Snapshot} snapshot
 * @param {Settings} chosen
 */
function settingsForm(workbench, snapshot, chosen) {
  const { game, players, options, seed, refusal } = chosen;
  /** @param {Partial<Settings>} changes */
  function change(changes) {
    settings = { ...chosen, ...changes };
    workbench.draw();
  }

  async function start() {
    const action = { game: game.game, players, options, seed: seed ? Number(seed) : undefined };
    const refused = await workbench.act({ type: "new", ...action });
    if (refused) change({ refusal: refused });
    else dialogWith("new-match").close();
  }

  const gameNames = snapshot.games.map((entry) => entry.game);
  const sizes = game.players.map(String);
  const seedBox = h("input", {
    value: seed,
    inputmode: "numeric",
    pattern: "-?[0-9]{1,15}",
    title: "A whole number of up to 15 digits",
    placeholder: `A new one (now ${snapshot.seed})`,
    onInput: ({ currentTarget }) => change({ seed: currentTarget.value }),
  });
  return form(
    start,
    { class: "fields" },
    picker("Game", gameNames, game.game, (name) => change(settingsFor(name, snapshot))),
    picker("Players", sizes, String(players), (size) => change({ players: Number(size) })),
    Object.entries(game.choices).map(([name, values]) =>
      picker(name, values, options[name], (to) => change({ options: { ...options, [name]: to } })),
    ),
    h("label", null, "Seed", seedBox),
    refusal && h("p", { class: "problem", role: "alert" }, refusal),
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, "Start"),
      button("Cancel", () => dialogWith("new-match").close()),
    ),
  );
}

/**
 * Draw a choice among values, unless there is only one.
 *
 * @param {string} label
 * @param {string[]} values
 * @param {string} value
 * @param {(value: string) => void} choose
 */
function picker(label, values, value, choose) {
  if (values.length < 2) return null;
  const select = h(
    "select",
    { value, onInput: ({ currentTarget }) => choose(currentTarget.value) },
    values.map((each) => h("option", { key: each, value: each }, each)),
  );
  return h("label", { key: label }, label, select);
}

// The match as a test.

/**
 * Put the test on the clipboard, and show it.
 *
 * @param {Workbench} workbench
 * @param {Snapshot} snapshot
 */
export async function copyAsTest(workbench, snapshot) {
  copied = snapshot;
  try {
    await navigator.clipboard.writeText(snapshot.test);
    newsOfCopy = "Copied.";
  } catch {
    newsOfCopy = "The browser would not copy it, so select it below and copy it yourself.";
  }
  workbench.draw();
  dialogWith("test").showModal();
}

/** Draw the dialog that shows the test. */
export function testDialog() {
  const content = copied && [
    h(
      "p",
      null,
      h("strong", null, newsOfCopy),
      " Save it as ",
      h("code", null, copied.test_file),
      " beside the game's file, and run ",
      h("code", null, "pytest"),
      ".",
    ),
    h("pre", { role: "group", "aria-label": "The test's code", tabindex: 0 }, copied.test),
    button("Close", () => dialogWith("test").close(), { autofocus: true }),
  ];
  return dialog("test", "This match as a test", content);
}
