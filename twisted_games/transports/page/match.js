/**
 * The match in a room: its view, the story of its latest steps, and the ways to make a move.
 *
 * A move can be made by clicks in the view (see view.js), by a form (see fields.js), by a button,
 * by a key, or by typing it. Each listed move that the view cannot make gets a button.
 *
 * All these ways end in `sendMove`. It sends the move with /AT and the number of the step that the
 * player saw, so the server plays it at most once, however often it is sent again after a drop.
 * Only one move is on its way at a time.
 */

import {
  button,
  classes,
  confirmed,
  discardSecret,
  field,
  form,
  problemLine,
  sendField,
  trueOrAbsent,
  typedIn,
} from "./controls.js";
import { Forms } from "./fields.js";
import { isFilling } from "./forms.js";
import { LayoutMemory } from "./layout.js";
import { isOneCharacter } from "./pieces.js";
import { h } from "./preact.js";
import { isSecretMove } from "./secrets.js";
import { onLogOut } from "./storage.js";
import { drawView } from "./view.js";
import { describeRated, describeRatings, describeScores, describeStep, isBot } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Place} from "./place.js" */
/** @import {Picked, Start, State} from "./types.js" */

/** @typedef {(move: string) => Promise<{code: string} | null>} Send It gives any refusal. */

/**
 * If the buttons have more characters than this in all, they take the space that the view leaves.
 */
const MANY_CHARACTERS = 40;
/** An empty box that is sent this soon after a move is a second Enter, and not a mistake. */
const SECOND_ENTER_MS = 1000;
/** The refusal of a move while another is on its way. */
const BUSY = { code: "busy" };
/** A device with a mouse is taken to have a real keyboard, which covers nothing on the screen. */
const HAS_MOUSE = matchMedia("(pointer: fine)");

/** What the panel remembers from one drawing to the next. */
class Panel {
  match = "";
  step = -1;
  wasMyTurn = false;
  /**
   * The moves that have buttons. They stay, switched off, while it is another's turn.
   *
   * @type {string[]}
   */
  buttonMoves = [];
  forms = new Forms();
  /** Whether the game listed neither moves nor forms on the player's latest turn. */
  mustType = false;
  layoutMemory = new LayoutMemory();
  /** @type {Picked | null} */
  picked = null;
  /**
   * The move that has been neither seen nor refused.
   *
   * @type {{move: string, isDone: () => boolean} | null}
   */
  pending = null;
  lastSentAt = -Infinity;
  /** It makes the legal move that is this key, if there is one. @type {(key: string) => void} */
  playKey = () => {};

  /**
   * Drop what the latest state has made stale, and return whether the player's turn has just begun.
   *
   * @param {Place} place
   * @param {State} state
   */
  update(place, state) {
    if (this.match !== place.match) this.#beginMatch();
    // A pick survives other seats' moves, since several seats may be to move at once.
    const hasJustMoved = this.step !== state.step && place.ownLastStep === state.step;
    if (hasJustMoved || !place.isMyTurn) this.picked = null;
    if (hasJustMoved) this.forms.close();
    if (this.pending?.isDone()) this.pending = null;

    const turnBegins = place.isMyTurn && !this.wasMyTurn;
    this.match = place.match;
    this.step = state.step;
    this.wasMyTurn = place.isMyTurn;
    return turnBegins;
  }

  #beginMatch() {
    this.buttonMoves = [];
    this.forms = new Forms();
    this.mustType = false;
    this.layoutMemory = new LayoutMemory();
    this.picked = null;
    this.wasMyTurn = false;
  }

  /**
   * Take the forms of the player's turn, once its view has been drawn.
   *
   * @param {State} state
   */
  takeForms({ moves, forms = [] }) {
    this.forms.update(forms, moves.length > 0 && this.layoutMemory.isStagePlayed);
    this.mustType = !moves.length && !forms.length;
  }

  /**
   * Give these moves buttons. Moves of one character make a keyboard, whose keys must not shift
   * about. So if they all have buttons already, the old buttons stay.
   *
   * @param {string[]} moves
   */
  setButtonMoves(moves) {
    const hasKey = (/** @type {string} */ move) =>
      isOneCharacter(move) && this.buttonMoves.includes(move);
    const isSameKeyboard = moves.length > 0 && moves.every(hasKey);
    const isUnchanged = JSON.stringify(moves) === JSON.stringify(this.buttonMoves);
    if (isSameKeyboard || isUnchanged) return;
    this.buttonMoves = moves;
    document.getElementById("moves")?.scrollTo(0, 0);
  }
}

let panel = new Panel();
onLogOut(() => {
  panel = new Panel();
});

/**
 * Draw a match that is running or has just ended. Only a player who is still in gets controls.
 *
 * @param {App} app
 * @param {Start} start
 * @param {State} state
 */
export function matchPanel(app, start, state) {
  const { place } = app;
  const turnBegins = panel.update(place, state);
  // The box can be focused only once it is in the page.
  if (turnBegins && !state.moves.length) setTimeout(() => focusMoveBox(app));

  /** @type {Send} */
  const send = (move) => sendMove(app, start.match, state.step, move);
  panel.playKey = (key) => {
    if (place.isMyTurn && isOneCharacter(key) && state.moves.includes(key)) send(key);
  };

  const play = {
    game: start.game,
    isMyTurn: place.isMyTurn,
    moves: state.moves,
    forms: state.forms ?? [],
    picked: panel.picked,
    pick: (/** @type {Picked | null} */ picked) => setPicked(app, picked),
    send,
  };
  const view = drawView(state.view, place.previousView, play, panel.layoutMemory);
  if (place.isMyTurn) {
    panel.setButtonMoves(view.otherMoves);
    panel.takeForms(state);
  }

  const viewProps = {
    id: "view",
    class: "view",
    role: "group",
    "aria-label": "Game",
    "data-step": state.step,
  };
  return [
    h("div", viewProps, view.elements),
    h(
      "div",
      { class: classes("telling", panel.mustType && "typed") },
      h("div", { class: "told" }, story(app, start), problemLine(app, "move", "room", "name")),
      place.isPlaying && typingRow(app, send),
    ),
    place.isPlaying && [
      moveButtons(app, state, view.otherMoves, send),
      panel.forms.drawOpenForm(app, send, (text) => explainEmptyBox(app, text)),
    ],
  ];
}

/**
 * @param {App} app
 * @param {string} match
 * @param {number} step The step that the player was looking at.
 * @param {string} move
 */
async function sendMove(app, match, step, move) {
  if (panel.pending) return BUSY;
  const stepBefore = app.place.ownLastStep;
  const isDone = () => app.place.match === match && app.place.ownLastStep > stepBefore;
  const pending = { move, isDone };
  panel.pending = pending;
  panel.lastSentAt = performance.now();
  panel.picked = null;

  const refusal = await app.act("move", `/AT ${step} ${move}`, isDone);
  // The move may have been seen before its answer ended, and another be on its way by now.
  if (panel.pending === pending) panel.pending = null;
  app.draw();
  return refusal;
}

/**
 * @param {App} app
 * @param {Picked | null} picked
 */
function setPicked(app, picked) {
  panel.picked = picked;
  app.draw();
  const firstButton = document.querySelector("#moves button");
  if (picked?.choices && firstButton instanceof HTMLElement) firstButton.focus();
}

// The story.

/**
 * Steps from before the player's own last move are dimmed.
 *
 * @param {App} app
 * @param {Start} start
 */
function story(app, start) {
  const { steps, ownLastStep } = app.place;
  const stepLines = steps.flatMap((step) => {
    const className = step.step < ownLastStep ? "old" : "";
    const lines = describeStep(step, start.players, start.seat);
    return lines.map((line, index) =>
      h("li", { key: `${step.step} ${index}`, class: className }, line),
    );
  });
  const lastLines = linesAfterSteps(app, start).map((line) => line && h("li", null, line));
  return h(
    "div",
    { class: "latest-last", role: "group", "aria-label": "Latest moves", tabindex: 0 },
    h("ol", { id: "story", class: "story", "aria-live": "polite" }, stepLines, lastLines),
  );
}

/**
 * Give the results, and a move that is waiting to be sent. Some of the lines may be empty.
 *
 * @param {App} app
 * @param {Start} start
 */
function linesAfterSteps({ place, session }, { players }) {
  const lines = [];
  if (place.end) {
    lines.push(describeScores(place.end, players), describeRatings(place.end, players));
    if (place.end.unrated) lines.push(describeRated(place.end));
  }
  if (panel.pending && session.isUnresponsive) {
    lines.push(`Your move, ${panel.pending.move}, is not sent yet.`);
  }
  return lines;
}

// Moves by buttons and keys.

/**
 * @param {App} app
 * @param {State} state
 * @param {string[]} legalMoves Those of the buttons' moves that can be made now.
 * @param {Send} send
 */
function moveButtons(app, state, legalMoves, send) {
  const hasMany = panel.buttonMoves.join("").length > MANY_CHARACTERS;
  const props = {
    id: "moves",
    class: classes("moves", hasMany && "many"),
    role: "group",
    "aria-label": "Moves",
  };
  const choices = choiceButtons(state, send);
  if (choices.length) return h("div", props, choices);

  const buttons = panel.buttonMoves.map((move) =>
    button(move, () => send(move), {
      key: move,
      off: !legalMoves.includes(move),
      "data-key": isOneCharacter(move) ? move : undefined,
    }),
  );
  return h("div", props, buttons, panel.forms.drawOpeners(app));
}

/**
 * When the clicked cells fit several moves, as when a pawn is promoted, the buttons offer those.
 *
 * @param {State} state
 * @param {Send} send
 */
function choiceButtons(state, send) {
  const choices = panel.picked?.choices ?? [];
  return choices
    .filter(({ move }) => state.moves.includes(move) || isFilling(state.forms ?? [], move))
    .map(({ move, suffix }) => button(suffix || move, () => send(move), { key: move }));
}

/**
 * A move of one character is made by its key. The key clicks the button or the tile that has it as
 * `data-key`, preferring one in the same case. A move with neither, such as a board's column, is
 * sent directly.
 *
 * @param {KeyboardEvent} event
 */
function onKeyDown(event) {
  if (!isMeantForGame(event)) return;
  const { key } = event;
  const controls = [...document.querySelectorAll("#game [data-key]")];
  const keyOf = (/** @type {Element} */ control) => control.getAttribute("data-key") ?? "";
  const exact = controls.find((control) => keyOf(control) === key);
  const inAnyCase = controls.find((control) => keyOf(control).toLowerCase() === key.toLowerCase());
  const target = exact ?? inAnyCase;
  if (target instanceof HTMLElement) target.click();
  else if (document.getElementById("moves")) panel.playKey(key);
}

/** @param {KeyboardEvent} event */
function isMeantForGame(event) {
  const isTyping = event.target instanceof Element && event.target.matches("input, select");
  const areRulesOpen = document.querySelector(":popover-open") !== null;
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  return !isTyping && !areRulesOpen && !isShortcut && !event.repeat;
}

addEventListener("keydown", onKeyDown);

// Typed moves.

/**
 * With nothing to click, the move has to be typed. But do not interrupt typing elsewhere.
 *
 * @param {App} app
 */
function focusMoveBox(app) {
  const canClick = document.querySelector("#view .open") !== null;
  const isTyping = document.activeElement instanceof HTMLInputElement;
  if (canClick || isTyping) return;
  if (panel.mustType) field("move")?.focus({ preventScroll: true });
  else if (HAS_MOUSE.matches) panel.forms.focus(app);
}

/**
 * Draw the box in which any move can be typed. layout.css keeps it small unless it is needed.
 *
 * @param {App} app
 * @param {Send} send
 */
function typingRow(app, send) {
  const input = h("input", {
    id: "move",
    class: "grow",
    "aria-label": "Type a move",
    placeholder: panel.mustType ? "Type a move" : "Type…",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
  });
  const moveButton = h("button", { "aria-disabled": trueOrAbsent(!app.place.isMyTurn) }, "Move");
  const props = { class: "row typing" };
  return form(() => sendTypedMove(app, send), props, input, moveButton, drawOfferButton(app));
}

/**
 * @param {App} app
 * @param {Send} send
 */
function sendTypedMove(app, send) {
  const text = typedIn("move");
  if (isSecretMove(text, app.place.state?.moves ?? [])) {
    discardSecret(app, "move", "move");
  } else if (text) {
    sendField(app, "move", send);
  } else {
    explainEmptyBox(app, "Type a move first.");
  }
}

/**
 * @param {App} app
 * @param {string} text
 */
function explainEmptyBox(app, text) {
  if (performance.now() - panel.lastSentAt > SECOND_ENTER_MS) app.showProblem("move", text);
}

// Agreeing to a draw.

/**
 * The same command offers a draw and accepts one.
 *
 * @param {App} app
 */
function drawOfferButton(app) {
  if (!canAgreeToDraw(app.place)) return null;
  const step = app.place.state?.step;
  const hasOffered = () => app.place.drawOffers.includes(app.session.name);
  // After a drop, the offer is sent again only in the position for which it was meant.
  const isPositionGone = () => !app.place.isRunning || app.place.state?.step !== step;
  const offer = () => app.act("room", "/DRAW", () => hasOffered() || isPositionGone());

  if (hasOffered()) return button("Draw offered", offer, { id: "draw", off: true });
  if (app.place.drawOffers.length) {
    const accept = confirmed("Agree to a draw?", offer);
    return button("Accept draw", accept, { id: "draw", class: "primary" });
  }
  return button("Offer draw", confirmed("Offer a draw?", offer), { id: "draw" });
}

/**
 * A draw is agreed among two or more people, and never while a bot plays.
 *
 * @param {Place} place
 */
function canAgreeToDraw({ start, state }) {
  if (!start || !state || state.stood_in?.length) return false;
  const stillIn = start.players.filter((_, seat) => !state.out?.includes(seat));
  return stillIn.length > 1 && !stillIn.some(isBot);
}
