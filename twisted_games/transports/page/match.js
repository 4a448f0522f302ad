/**
 * The match in a room: its view, the story of its latest steps, and the ways to make a move.
 *
 * A move can be made by clicks in the view (see view.js), by a form (see fields.js), by a button,
 * by a key (see keys.js), or by typing it (see typing.js). Each listed move that the view cannot
 * make gets a button (see move_buttons.js).
 *
 * All these ways end in `sendMove`. It sends the move with /AT and the number of the step that the
 * player saw, so the server plays it at most once, however often it is sent again after a drop.
 * Only one move is on its way at a time.
 */

import { classes, field, problemLine } from "./controls.js";
import { Forms } from "./fields.js";
import { isTyping, onOtherKeys } from "./keys.js";
import { LayoutMemory } from "./layout.js";
import { moveButtons } from "./move_buttons.js";
import { isOneCharacter } from "./pieces.js";
import { h } from "./preact.js";
import { openRequest, takeBackButton } from "./requests.js";
import { onLogOut } from "./storage.js";
import { storyLines } from "./story.js";
import { moveBox } from "./typing.js";
import { drawView } from "./view.js";
import { describeRated, describeScores } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Place} from "./place.js" */
/** @import {Picked, Start, State} from "./types.js" */

/** @typedef {(move: string) => Promise<{code: string} | null>} Send It gives any refusal. */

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
  forms = new Forms("form");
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

  /**
   * Drop what the latest state has made stale, and return whether the player's turn has just begun.
   *
   * @param {Place} place
   * @param {State} state
   */
  update(place, state) {
    if (this.match !== place.match) this.#beginMatch();
    // A pick survives other seats' moves, since several seats may be to move at once.
    const isOwnMove = place.ownLastStep === state.step;
    const isTakeback = state.back_to !== undefined;
    const beginsAfresh = this.step !== state.step && (isOwnMove || isTakeback);
    if (beginsAfresh || !place.isMyTurn) this.picked = null;
    if (beginsAfresh) this.forms.close();
    if (this.pending?.isDone()) this.pending = null;

    const turnBegins = place.isMyTurn && !this.wasMyTurn;
    this.match = place.match;
    this.step = state.step;
    this.wasMyTurn = place.isMyTurn;
    return turnBegins;
  }

  #beginMatch() {
    this.buttonMoves = [];
    this.forms = new Forms("form");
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
  const explainEmpty = (/** @type {string} */ text) => explainEmptyBox(app, text);
  onOtherKeys((key) => {
    if (place.isMyTurn && isOneCharacter(key) && state.moves.includes(key)) send(key);
  });

  const play = {
    game: start.game,
    names: start.players,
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

  const buttonMoves = { shown: panel.buttonMoves, legal: view.otherMoves };
  const viewProps = {
    id: "view",
    class: "view",
    role: "group",
    "aria-label": "Game",
    "data-step": state.step,
  };
  return [
    h("div", viewProps, view.elements),
    storyRow(app, start),
    place.isPlaying && [
      moveButtons("moves", play, buttonMoves, panel.forms.drawOpeners(app)),
      panel.forms.drawOpenForm(app, send, explainEmpty),
      moveBox(app, panel.mustType, send, explainEmpty),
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
 * Draw the story, with "Take back" beside it. Another player's request covers both.
 *
 * @param {App} app
 * @param {Start} start
 */
function storyRow(app, start) {
  const request = openRequest(app);
  return h(
    "div",
    { class: "telling" },
    h("div", { class: "told" }, story(app, start), problemLine(app, "move", "room", "name")),
    request ?? takeBackButton(app),
  );
}

/**
 * @param {App} app
 * @param {Start} start
 */
function story(app, start) {
  const { place } = app;
  const stepLines = storyLines(place).map(({ key, text, isOld, isUndone }) =>
    h("li", { key, class: classes(isOld && "old", isUndone && "undone") }, text),
  );
  const lastLines = linesAfterSteps(app, start).map((line) => line && h("li", null, line));
  const saysIfRated = isBeforeFirstMove(place) && !(start.unrated && isAlone(start));
  return h(
    "div",
    { class: "latest-last", role: "group", "aria-label": "Latest moves", tabindex: 0 },
    h("ol", { id: "story", class: "story", "aria-live": "polite" }, stepLines, lastLines),
    saysIfRated && h("p", { id: "rated", class: "quiet" }, describeRated(start)),
  );
}

/**
 * Somebody who plays alone need not be told that the match is not rated.
 *
 * @param {Start} start
 */
function isAlone({ players }) {
  return players.length === 1;
}

/**
 * For a player it is their own first move that counts, since a bot may make its move at once.
 *
 * @param {Place} place
 */
function isBeforeFirstMove({ isRunning, isPlaying, ownLastStep, state }) {
  if (isPlaying) return ownLastStep === 0;
  return isRunning && state?.step === 0;
}

/**
 * Give the scores, and a move that is waiting to be sent. Some of the lines may be empty.
 *
 * @param {App} app
 * @param {Start} start
 */
function linesAfterSteps({ place, session }, start) {
  const lines = [];
  if (place.end) lines.push(describeScores(place.end, start.players));
  if (place.end?.unrated && !isAlone(start)) lines.push(describeRated(place.end));
  if (panel.pending && session.isUnresponsive) {
    lines.push(`Your move, ${panel.pending.move}, is not sent yet.`);
  }
  return lines;
}

// Typed moves.

/**
 * With nothing to click, the move has to be typed. But do not interrupt typing elsewhere.
 *
 * @param {App} app
 */
function focusMoveBox(app) {
  const canClick = document.querySelector("#view .open") !== null;
  if (canClick || isTyping()) return;
  if (panel.mustType) field("move")?.focus({ preventScroll: true });
  else if (HAS_MOUSE.matches) panel.forms.focus(app);
}

/**
 * @param {App} app
 * @param {string} text
 */
function explainEmptyBox(app, text) {
  if (performance.now() - panel.lastSentAt > SECOND_ENTER_MS) app.showProblem("move", text);
}
