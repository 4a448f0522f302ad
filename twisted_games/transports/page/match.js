/** The match in a room: its view, its story and its moves. */

import { button, field, form, problem, sendField } from "./controls.js";
import { h } from "./preact.js";
import { drawView } from "./view.js";
import { tell } from "./words.js";

/** @import {App} from "./app.js"
 * @import {Start, State} from "./types.js" */

/** Buttons with more characters than this take the space that the view leaves. */
const MANY = 40;

/** What the player has in hand. `buttons` stay while it is another's turn. */
const hand = {
  match: "",
  step: -1,
  buttons: /** @type {string[]} */ ([]),
  /** Moves that the cells clicked so far could be, as when a pawn is promoted. */
  choices: /** @type {string[]} */ ([]),
  /** The first of two clicks. @type {import("./board.js").Pick} */
  picked: null,
  /** A move that has not been answered. */
  sent: "",
  sentAt: -Infinity,
};

/** @param {App} app
 * @param {Start} start
 * @param {State} state */
export function matchPanel(app, start, state) {
  const { place } = app;
  if (hand.match !== start.match) hand.buttons = [];
  if (hand.match !== start.match || !place.myTurn || (hand.step !== state.step && place.moved === state.step)) {
    [hand.choices, hand.picked] = [[], null];
  }
  [hand.match, hand.step] = [start.match, state.step];

  /** @param {string} text */
  async function move(text) {
    if (hand.sent) return { code: "busy" };
    const { moved } = app.place;
    [hand.sent, hand.sentAt, hand.choices] = [text, performance.now(), []];
    const isDone = () => app.place.match === start.match && app.place.moved > moved;
    const refusal = await app.act("move", `/AT ${state.step} ${text}`, isDone);
    hand.sent = "";
    app.draw();
    return refusal;
  }

  const { elements, rest } = drawView(state.view, place.before, {
    moves: state.moves,
    picked: hand.picked,
    click(picked, spelled) {
      [hand.picked, hand.choices] = [picked, spelled.length > 1 ? spelled : []];
      if (spelled.length === 1) move(spelled[0]);
      app.draw();
      if (spelled.length > 1) field("moves")?.querySelector("button")?.focus();
    },
  });
  const choices = hand.choices.filter((choice) => state.moves.includes(choice));
  const open = choices.length ? choices : rest;
  // Moves of one character make a keyboard, whose keys must not shift about.
  const sameKeys = open.every((key) => [...key].length === 1 && hand.buttons.includes(key));
  if (place.myTurn && !(open.length && sameKeys)) hand.buttons = open;

  const story = place.steps.flatMap((step) =>
    tell(step, start.players, start.seat).map((line, index) =>
      h("li", { key: `${step.step} ${index}`, class: step.step < place.moved ? "old" : "" }, line),
    ),
  );
  const waiting = hand.sent && app.session.inTrouble && `Your move, ${hand.sent}, is not sent yet.`;
  return [
    h("div", { id: "view", class: "view", role: "group", "aria-label": "Game", tabindex: 0 }, elements),
    h(
      "div",
      { class: "telling" },
      h(
        "div",
        { class: "latest-last", role: "group", "aria-label": "Latest moves", tabindex: 0 },
        h("ol", { id: "story", class: "story", "aria-live": "polite" }, story, waiting && h("li", null, waiting)),
      ),
      problem(app, "move", "room", "name"),
    ),
    place.playing && [
      h(
        "div",
        { id: "moves", class: hand.buttons.join("").length > MANY ? "moves many" : "moves", role: "group", "aria-label": "Moves" },
        hand.buttons.map((text) => button(text, () => move(text), { key: text, off: !open.includes(text) })),
      ),
      moveForm(app, move),
    ],
  ];
}

/** @param {App} app
 * @param {(text: string) => Promise<{code: string} | null>} move */
function moveForm(app, move) {
  function submit() {
    if (field("move")?.value.trim()) sendField(app, "move", move);
    else if (performance.now() - hand.sentAt > 1000) app.complain("move", "Type a move first.");
  }
  const input = h("input", {
    id: "move",
    class: "grow",
    "aria-label": "Type a move",
    placeholder: "Type a move",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
  });
  return form(submit, {}, input, h("button", { "aria-disabled": !app.place.myTurn || undefined }, "Move"));
}
