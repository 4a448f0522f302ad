/**
 * The screen for stepping through a finished match.
 *
 * The address holds the step, so that a position can be shared. But browsers refuse to change the
 * address as often as a slider moves. So the step that is shown lives here, and the address follows
 * it once the slider has come to rest.
 *
 * The arrow keys step through the match wherever the focus is. The one exception is the view, if
 * the player has tabbed into it: there they move among a board's cells, as they do in a room.
 */

import { hashOf, LOBBY, setAddress } from "./address.js";
import { backToLobby, card, NARROW_CARD } from "./controls.js";
import { listLeadingTo } from "./history.js";
import { icon } from "./icons.js";
import { LayoutMemory } from "./layout.js";
import { MoveList, revealShownMove } from "./move_list.js";
import { h } from "./preact.js";
import { seatList, seatsOf } from "./seats.js";
import { shareButton } from "./share.js";
import { stepControls } from "./step_controls.js";
import { onLogOut } from "./storage.js";
import { originOf } from "./takebacks.js";
import { drawView, onlyLooking } from "./view.js";
import { describeResult } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Replay} from "./types.js" */

const REST_MS = 200;

/** How many steps each key goes. @type {Record<string, number>} */
const KEY_STEPS = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
  Home: -Infinity,
  End: Infinity,
};

/** One replay, and the step at which it stands. */
class Playback {
  step = 0;
  /** One memory serves all the steps, so that the view's parts keep their places. */
  layoutMemory = new LayoutMemory();
  /** `step` holds for as long as this is the address. */
  #hash = "";
  #timer = 0;
  #app;

  /**
   * @param {App} app
   * @param {Replay} replay
   */
  constructor(app, replay) {
    this.#app = app;
    this.replay = replay;
    // The last state of a match that was stopped only repeats the step before it.
    const endsInRepeat = replay.states.at(-1)?.step === replay.states.at(-2)?.step;
    this.states = endsInRepeat ? replay.states.slice(0, -1) : replay.states;
    this.lastStep = this.states.length - 1;
    this.moves = new MoveList(replay, this.states, (step) => this.show(step));
  }

  /** The address of the position that is shown. */
  get link() {
    return hashOf("replay", this.replay.match, this.step);
  }

  /** The view before the last move that stands, by which a board shows what that move changed. */
  get previousView() {
    return this.states[originOf(this.states, this.step) - 1]?.view ?? [];
  }

  /**
   * Go to the address's step, if the screen has just opened or the address has been changed.
   *
   * @param {number} stepInAddress
   */
  followAddress(stepInAddress) {
    if (this.#hash === location.hash && isOpen()) return;
    this.#hash = location.hash;
    this.#setStep(stepInAddress);
  }

  /** @param {number} step */
  show(step) {
    this.#setStep(step);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#updateAddress(), REST_MS);
    this.#app.draw();
  }

  /** @param {number} step */
  #setStep(step) {
    this.step = Math.min(Math.max(step, 0), this.lastStep);
    // The page has been drawn when this runs.
    queueMicrotask(revealShownMove);
  }

  #updateAddress() {
    // The player may have gone to another screen meanwhile.
    if (location.hash !== this.#hash) return;
    this.#hash = this.link;
    setAddress(this.#hash, { replace: true });
  }
}

/** @type {Playback | null} */
let playback = null;
onLogOut(() => {
  playback = null;
});

function isOpen() {
  return document.getElementById("replay") !== null;
}

/**
 * Draw a replay, or say that it is loading or missing.
 *
 * @param {App} app
 * @param {string} match
 * @param {number} stepInAddress
 */
export function replayScreen(app, match, stepInAddress) {
  const { replay, whyMissing } = app.lists;
  if (replay?.match !== match) {
    const status = h("p", { role: "status" }, whyMissing || "Loading…");
    return card("screen", "Replay", NARROW_CARD, status, backToLobby());
  }
  if (playback?.replay !== replay) playback = new Playback(app, replay);
  playback.followAddress(stepInAddress);
  return replayCard(app, playback);
}

/**
 * @param {App} app
 * @param {Playback} shown
 */
function replayCard(app, shown) {
  const { replay, step, moves } = shown;
  const state = shown.states[step];
  const play = onlyLooking(replay.game, replay.players);
  const view = drawView(state.view, shown.previousView, play, shown.layoutMemory);
  const seats = seatsOf(replay.players, state, step === shown.lastStep ? replay : null);
  const layout = h(
    "div",
    { class: "layout" },
    heading(app, shown),
    statusLine(shown),
    seatList(seats, replay.game),
    h("div", { class: "view", role: "group", "aria-label": "Game" }, view.elements),
    h("div", { class: "replay-moves" }, moves.draw(step)),
    !replay.why && stepControls(shown.step, shown.lastStep, (to) => shown.show(to)),
  );
  const props = { id: "replay", class: "card match-card", "aria-labelledby": "screen-title" };
  return h("section", props, layout);
}

/**
 * @param {App} app
 * @param {Playback} shown
 */
function heading(app, { replay, link }) {
  const game = app.session.titleOf(replay.game);
  const title = `${game} · ${replay.players.join(", ")}`;
  const { href, text } = wayBack(app, replay.match);
  return h(
    "div",
    { class: "replay-heading" },
    h("a", { class: "button plain", href, title: text, "aria-label": text }, icon("back")),
    h("h2", { id: "screen-title", tabindex: -1, "aria-label": `Replay of ${title}` }, game),
    shareButton(app, "Share", { title, url: link }),
  );
}

/**
 * @param {App} app
 * @param {string} match
 */
function wayBack({ place }, match) {
  const list = listLeadingTo(match);
  if (list) return { href: list, text: "Back to the list" };
  if (place.match === match) return { href: hashOf(place.code), text: "Back to the room" };
  return { href: LOBBY, text: "Back to the lobby" };
}

/**
 * If today's rules cannot play the match again, the server says why and sends only its end.
 *
 * @param {Playback} shown
 */
function statusLine({ replay, step, lastStep, moves }) {
  const position = replay.why ? "Only the end can be shown." : `Step ${step} of ${lastStep}.`;
  const result = describeResult(replay, replay.players);
  return h(
    "div",
    { class: "replay-status" },
    h("p", null, h("span", { title: replay.why }, position), " ", h("strong", null, result)),
    h("p", { class: "spoken", role: "status" }, moves.lines[step].join(" ")),
  );
}

// Keys.

/** Whether the focus was last moved by the Tab key, and not by a click. */
let isTabbing = false;

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const { key, target } = event;
  if (key === "Tab") isTabbing = true;
  if (!playback || !isMeantForSteps(event)) return;
  event.preventDefault();
  event.stopPropagation();
  playback.show(playback.step + stepsFor(key, target));
}

/** @param {KeyboardEvent} event */
function isMeantForSteps({ key, target, ctrlKey, metaKey, altKey }) {
  const isShortcut = ctrlKey || metaKey || altKey;
  const isExploringView = isTabbing && target instanceof Element && target.closest(".view");
  return isOpen() && Object.hasOwn(KEY_STEPS, key) && !isShortcut && !isExploringView;
}

/**
 * On a slider, up means more. In the list of moves it means earlier.
 *
 * @param {string} key
 * @param {EventTarget | null} target
 */
function stepsFor(key, target) {
  const isVertical = key === "ArrowUp" || key === "ArrowDown";
  return isVertical && target instanceof HTMLInputElement ? -KEY_STEPS[key] : KEY_STEPS[key];
}

function onPointerDown() {
  isTabbing = false;
}

addEventListener("keydown", onKeyDown, { capture: true });
addEventListener("pointerdown", onPointerDown, { capture: true });
