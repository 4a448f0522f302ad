/**
 * A replay's list of moves, in which a tap goes to that step.
 *
 * A match may have thousands of steps, and the list is drawn again at each one that is shown. So
 * each entry is described once, and Preact skips the descriptions that it has seen before. The list
 * is one stop for the Tab key: only the entry of the step that is shown can be tabbed to.
 */

import { classes } from "./controls.js";
import { h } from "./preact.js";
import { describeStep } from "./story.js";
import { undoneSteps } from "./takebacks.js";

/** @import {Replay, State} from "./types.js" */

/** The shown entry stays in view when the list changes its size, as when a phone is turned. */
const sizeObserver = new ResizeObserver(revealShownMove);

/** The moves of one replay. */
export class MoveList {
  /** The lines that tell each step. */
  lines;
  #states;
  #undone;
  #entries;
  #show;

  /**
   * @param {Replay} replay
   * @param {State[]} states The states that can be shown.
   * @param {(step: number) => void} show
   */
  constructor({ players }, states, show) {
    const views = new Map(states.map((state) => [state.step, state.view]));
    this.lines = states.map((state) => describeStep(state, { players, ownSeat: null, views }));
    this.#states = states;
    this.#undone = undoneSteps(states);
    this.#show = show;
    this.#entries = states.map((_, step) => this.#entry(step, false));
  }

  /** @param {number} shownStep */
  draw(shownStep) {
    const entries = [...this.#entries];
    entries[shownStep] = this.#entry(shownStep, true);
    return h("ol", { id: "move-list", "aria-label": "Moves", ref: watchSize }, entries);
  }

  /**
   * @param {number} step
   * @param {boolean} isShown
   */
  #entry(step, isShown) {
    const state = this.#states[step];
    const isUndone = this.#undone.has(state.step);
    const told = this.lines[step].join(" ") || (state.step ? "The end." : "The start.");
    const props = {
      type: "button",
      class: classes(state.back_to !== undefined && "takeback"),
      tabindex: isShown ? 0 : -1,
      "aria-current": isShown ? "step" : undefined,
      onClick: () => this.#show(step),
    };
    const control = h(
      "button",
      props,
      h("span", { class: "number" }, state.step),
      " ",
      h("span", null, isUndone ? [h("s", null, told), " (taken back)"] : told),
    );
    return h("li", { key: step }, control);
  }
}

/** @param {Element | null} list It is null when the list leaves the page. */
function watchSize(list) {
  sizeObserver.disconnect();
  if (list) sizeObserver.observe(list);
}

/** Bring the shown move into view. */
export function revealShownMove() {
  revealShownEntry(document.getElementById("move-list"));
}

/**
 * Scroll a list, and not the page, to its current entry. A focus in the list follows.
 *
 * @param {Element | null} list
 */
export function revealShownEntry(list) {
  const entry = list?.querySelector("[aria-current]");
  if (!list || !(entry instanceof HTMLElement)) return;
  if (list.contains(document.activeElement)) entry.focus({ preventScroll: true });

  const outer = list.getBoundingClientRect();
  const inner = entry.getBoundingClientRect();
  if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  const spare = Math.max(0, outer.height - inner.height);
  list.scrollBy(0, inner.top - outer.top - spare / 2);
}
