/** The match in a room: its view, its story and its moves. */

import { button, dropSecret, field, form, problem, sendField } from "./controls.js";
import { drawButton } from "./draws.js";
import { h } from "./preact.js";
import { isSecretMove } from "./secrets.js";
import { onLogOut } from "./storage.js";
import { drawView } from "./view.js";
import { ratedOrNot, ratingsOf, scoresOf, tell } from "./words.js";

/** @import {App} from "./app.js"
 * @import {Held, Start, State} from "./types.js" */

/** Buttons with more characters than this take the space that the view leaves. */
const MANY = 40;

/** What the player has in hand. `buttons` stay while it is another's turn. */
const emptyHand = () => ({
  match: "",
  step: -1,
  buttons: /** @type {string[]} */ ([]),
  held: /** @type {Held} */ (null),
  myTurn: false,
  /** A move that has been neither seen nor refused. */
  sent: /** @type {{text: string, isDone: () => boolean} | null} */ (null),
  sentAt: -Infinity,
  /** Makes the listed move that is this key, if there is one. */
  press: /** @type {(key: string) => unknown} */ (() => {}),
});
let hand = emptyHand();
onLogOut(() => (hand = emptyHand()));

/** @param {App} app
 * @param {Start} start
 * @param {State} state */
export function matchPanel(app, start, state) {
  const { place } = app;
  if (hand.match !== start.match) hand.buttons = [];
  if (hand.match !== start.match || !place.myTurn || (hand.step !== state.step && place.moved === state.step)) {
    hand.held = null;
  }
  if (hand.sent?.isDone()) hand.sent = null;
  const turnBegins = place.myTurn && (!hand.myTurn || hand.match !== start.match);
  [hand.match, hand.step, hand.myTurn] = [start.match, state.step, place.myTurn];

  /** @param {string} text */
  async function move(text) {
    if (hand.sent) return { code: "busy" };
    const { moved } = app.place;
    const isDone = () => app.place.match === start.match && app.place.moved > moved;
    [hand.sent, hand.sentAt, hand.held] = [{ text, isDone }, performance.now(), null];
    const refusal = await app.act("move", `/AT ${state.step} ${text}`, isDone);
    if (hand.sent?.isDone === isDone) hand.sent = null;
    app.draw();
    return refusal;
  }

  hand.press = (key) => place.myTurn && [...key].length === 1 && state.moves.includes(key) && move(key);

  const { elements, rest } = drawView(state.view, place.before, {
    myTurn: place.myTurn,
    moves: state.moves,
    held: hand.held,
    send: move,
    hold(held) {
      hand.held = held;
      app.draw();
      if (held?.choices) field("moves")?.querySelector("button")?.focus();
    },
  });
  // Moves of one character make a keyboard, whose keys must not shift about.
  const sameKeys = rest.length > 0 && rest.every((key) => [...key].length === 1 && hand.buttons.includes(key));
  if (place.myTurn && !sameKeys && String(hand.buttons) !== String(rest)) {
    hand.buttons = rest;
    field("moves")?.scrollTo(0, 0);
  }
  const choices = hand.held?.choices?.filter((choice) => state.moves.includes(choice.move)) ?? [];
  const buttons = choices.length
    ? choices.map((choice) => button(choice.rest || choice.move, () => move(choice.move), { key: choice.move }))
    : hand.buttons.map((text) =>
        button(text, () => move(text), { key: text, off: !rest.includes(text), "data-key": [...text].length === 1 ? text : undefined }),
      );
  if (turnBegins && !state.moves.length) setTimeout(offerTheBox);

  const story = place.steps.flatMap((step) =>
    tell(step, start.players, start.seat).map((line, index) =>
      h("li", { key: `${step.step} ${index}`, class: step.step < place.moved ? "old" : "" }, line),
    ),
  );
  const waiting = hand.sent && app.session.inTrouble && `Your move, ${hand.sent.text}, is not sent yet.`;
  const { end } = place;
  const results = end ? [scoresOf(end, start.players), ratingsOf(end, start.players), end.unrated && ratedOrNot(end)] : [];
  const after = [...results, waiting];
  return [
    h("div", { id: "view", class: "view", role: "group", "aria-label": "Game", tabindex: 0, "data-step": state.step }, elements),
    h(
      "div",
      { class: "telling" },
      h(
        "div",
        { class: "latest-last", role: "group", "aria-label": "Latest moves", tabindex: 0 },
        h("ol", { id: "story", class: "story", "aria-live": "polite" }, story, after.map((line) => line && h("li", null, line))),
      ),
      problem(app, "move", "room", "name"),
    ),
    place.playing && [
      h(
        "div",
        { id: "moves", class: hand.buttons.join("").length > MANY ? "moves many" : "moves", role: "group", "aria-label": "Moves" },
        buttons,
      ),
      moveForm(app, move),
    ],
  ];
}

/** With nothing to click, the move has to be typed. */
function offerTheBox() {
  if (!document.querySelector("#view .open") && !(document.activeElement instanceof HTMLInputElement)) {
    field("move")?.focus({ preventScroll: true });
  }
}

// A move of one character is made by its key.
addEventListener("keydown", ({ key, target, repeat, ctrlKey, metaKey, altKey }) => {
  const typing = target instanceof HTMLInputElement || document.querySelector(":popover-open");
  if (typing || repeat || ctrlKey || metaKey || altKey) return;
  const keys = [...document.querySelectorAll("#game [data-key]")].filter((element) => element instanceof HTMLElement);
  const alike = keys.filter(({ dataset }) => dataset.key?.toLowerCase() === key.toLowerCase());
  if (alike.length) (alike.find(({ dataset }) => dataset.key === key) ?? alike[0])?.click();
  else if (field("moves")) hand.press(key); // Such as a board's column.
});

/** @param {App} app
 * @param {(text: string) => Promise<{code: string} | null>} move */
function moveForm(app, move) {
  function submit() {
    if (dropSecret(app, "move", "move", (text) => isSecretMove(text, app.place.state?.moves ?? []))) return;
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
  const send = h("button", { "aria-disabled": !app.place.myTurn || undefined }, "Move");
  return form(submit, {}, input, send, drawButton(app));
}
