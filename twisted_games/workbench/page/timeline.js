/**
 * The time line: every step of the match, with controls that go back and forth among them.
 *
 * Steps after the one that is shown are dimmed. If the rules cannot take a step, it is marked, and
 * those after it are struck out, since nothing can reach them until the rules change.
 *
 * The left and right arrow keys step wherever the focus is, except in a control that uses them, or
 * in a view that the author has tabbed into. The list is one stop for the Tab key.
 */

import { button, classes } from "../../transports/page/controls.js";
import { revealShownEntry } from "../../transports/page/move_list.js";
import { h } from "../../transports/page/preact.js";
import { stepControls } from "../../transports/page/step_controls.js";
import { describeDeparture } from "../../transports/page/words.js";
import { namesOf } from "./workbench.js";

/** @import {Moment, Snapshot} from "./messages.js" */
/** @import {Workbench} from "./workbench.js" */

/** How many steps each key goes. @type {Record<string, number>} */
const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
/** In the list, these keys step too. @type {Record<string, number>} */
const LIST_KEY_STEPS = { ...KEY_STEPS, ArrowUp: -1, ArrowDown: 1 };
/** @type {Record<string, string>} */
const PROBLEM_TAGS = { error: "exception", loop: "endless", refused: "refused" };

/**
 * Draw the time line.
 *
 * @param {Workbench} workbench
 * @param {Snapshot} snapshot
 */
export function timelinePanel(workbench, snapshot) {
  const { timeline, at, problem } = snapshot;
  const lastStep = timeline.length - 1;
  const isInThePast = at >= 0 && at < lastStep && !problem;
  const position = at >= 0 && `Step ${at} of ${lastStep}`;
  const entries = timeline.map((_, step) => entry(workbench, snapshot, step));
  return h(
    "section",
    { id: "timeline", class: "panel", "aria-labelledby": "timeline-title" },
    h(
      "div",
      { class: "heading" },
      h("h2", { id: "timeline-title" }, "Time line"),
      h("p", { id: "step", class: "quiet", role: "status" }, position),
    ),
    at >= 0 && stepControls(workbench.step, lastStep, (step) => workbench.goTo(step)),
    h("ol", { id: "steps", "aria-label": "Steps" }, entries),
    isInThePast && h("p", { class: "hint quiet" }, "A move from here replaces the later steps."),
  );
}

/**
 * @param {Workbench} workbench
 * @param {Snapshot} snapshot
 * @param {number} step
 */
function entry(workbench, snapshot, step) {
  const { timeline, at, problem } = snapshot;
  const failedStep = problem?.step ?? Infinity;
  const tag = problem && step === failedStep && PROBLEM_TAGS[problem.kind];
  const content = [
    h("span", { class: "number" }, step),
    " ",
    h(step > failedStep ? "s" : "span", { class: "grow" }, describe(timeline[step], snapshot)),
    tag && [" ", h("span", { class: "tag" }, tag)],
  ];
  const props = {
    class: classes(step > at && "later"),
    tabindex: step === Math.max(at, 0) ? 0 : -1,
    "aria-current": step === at ? "step" : undefined,
  };
  return h("li", { key: step }, button(content, () => workbench.goTo(step), props));
}

/**
 * @param {Moment} moment
 * @param {Snapshot} snapshot
 */
function describe({ seat, kind, move }, snapshot) {
  if (seat === null) return kind === "setup" ? "Setup" : "The timer ran out";
  const name = namesOf(snapshot)[seat] ?? `Seat ${seat}`;
  if (kind === "move") return [name, ": ", h("code", null, move)];
  return `${name} ${describeDeparture(kind)}`;
}

/** Scroll the list to the step that is shown, and to the next if that one has failed. */
export function revealShownStep() {
  const list = document.getElementById("steps");
  revealShownEntry(list);
  list?.querySelector("li:has([aria-current]) + li .tag")?.scrollIntoView({ block: "nearest" });
}

/**
 * Let the arrow keys, Home and End move along the time line.
 *
 * @param {Workbench} workbench
 */
export function stepByKeys(workbench) {
  /** Whether the focus was last moved by the Tab key, and not by a click. */
  let isTabbing = false;

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key === "Tab") isTabbing = true;
    const steps = stepsFor(event, isTabbing);
    if (!steps || workbench.hasStopped) return;
    event.preventDefault();
    event.stopPropagation();
    workbench.goTo(workbench.step + steps);
  }

  function onPointerDown() {
    isTabbing = false;
  }

  addEventListener("keydown", onKeyDown, { capture: true });
  addEventListener("pointerdown", onPointerDown, { capture: true });
}

/**
 * Give the number of steps that a key goes, which is 0 if it is meant for something else.
 *
 * @param {KeyboardEvent} event
 * @param {boolean} isTabbing
 */
function stepsFor({ key, target, ctrlKey, metaKey, altKey }, isTabbing) {
  const isShortcut = ctrlKey || metaKey || altKey;
  if (isShortcut || !(target instanceof Element)) return 0;
  if (target.closest("input, select, dialog")) return 0;
  if (isTabbing && target.closest(".seat-card")) return 0;
  return (target.closest("#steps") ? LIST_KEY_STEPS : KEY_STEPS)[key] ?? 0;
}
