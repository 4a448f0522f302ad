/**
 * The screen for stepping through a finished match.
 *
 * The address holds the step, so that a position can be shared. But browsers refuse to change the
 * address as often as a slider moves. So the step that is shown lives here, and the address follows
 * it once the slider has come to rest.
 */

import { hashOf, LOBBY, setAddress } from "./address.js";
import { backToLobby, button, card, linkButton, NARROW_CARD } from "./controls.js";
import { LayoutMemory } from "./layout.js";
import { h } from "./preact.js";
import { drawView, onlyLooking } from "./view.js";
import { describeResult, describeStep } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Replay} from "./types.js" */

const REST_MS = 200;

/** `step` is the step that is shown, for as long as the address is `hash`. */
const slider = { hash: "", step: 0, timer: 0 };
/** One memory serves all the steps of a match, so that its parts keep their places. */
let shown = { match: "", layoutMemory: new LayoutMemory() };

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
  if (slider.hash !== location.hash) {
    slider.hash = location.hash;
    slider.step = stepInAddress;
  }
  if (shown.match !== match) shown = { match, layoutMemory: new LayoutMemory() };
  const step = Math.min(Math.max(slider.step, 0), lastStepOf(replay));
  return replayCard(app, replay, step);
}

/**
 * The last state of a match that was stopped only repeats the step before it, and is not shown.
 *
 * @param {Replay} replay
 */
function lastStepOf({ states }) {
  const endsInRepeat = states.at(-1)?.step === states.at(-2)?.step;
  return states.length - (endsInRepeat ? 2 : 1);
}

/**
 * @param {App} app
 * @param {Replay} replay
 * @param {number} step
 */
function replayCard(app, replay, step) {
  const { states, players } = replay;
  const title = `${app.session.titleOf(replay.game)} · ${players.join(", ")}`;
  // If today's rules cannot play the match again, the server says why and sends only its end.
  const hasSteps = !replay.why;

  const status = [];
  if (hasSteps) status.push(`Step ${step} of ${lastStepOf(replay)}.`);
  if (step === lastStepOf(replay)) status.push(describeResult(replay, players));

  const previousView = states[step - 1]?.view ?? [];
  const play = onlyLooking(replay.game);
  const view = drawView(states[step].view, previousView, play, shown.layoutMemory);
  const layout = h(
    "div",
    { class: "layout" },
    heading(title),
    h("div", { class: "status-line" }, h("p", { role: "status" }, status.join(" "))),
    h("div", { class: "view", role: "group", "aria-label": "Game" }, view.elements),
    story(describeStep(states[step], players, null)),
    hasSteps && stepControls(app, replay, step),
  );
  const props = { id: "replay", class: "card match-card", "aria-labelledby": "screen-title" };
  return h("section", props, layout);
}

/** @param {string} title */
function heading(title) {
  return h(
    "div",
    { class: "heading" },
    h("h2", { id: "screen-title", class: "grow", tabindex: -1 }, title),
    linkButton("Back to the lobby", LOBBY),
  );
}

/** @param {string[]} lines */
function story(lines) {
  const items = lines.map((line) => h("li", null, line));
  const box = h(
    "div",
    { class: "latest-last", role: "group", "aria-label": "This step", tabindex: 0 },
    h("ol", { class: "story", "aria-live": "polite" }, items),
  );
  return h("div", { class: "telling" }, h("div", { class: "told" }, box));
}

/**
 * @param {App} app
 * @param {Replay} replay
 * @param {number} step
 */
function stepControls(app, replay, step) {
  const lastStep = lastStepOf(replay);
  const show = (/** @type {number} */ wanted) => showStep(app, replay.match, wanted);
  return h(
    "div",
    { class: "row" },
    button("Previous", () => show(step - 1), { off: step === 0 }),
    h("input", {
      class: "grow",
      type: "range",
      min: 0,
      max: lastStep,
      value: step,
      "aria-label": "Step",
      onInput: ({ currentTarget }) => show(currentTarget.valueAsNumber),
    }),
    button("Next", () => show(step + 1), { off: step === lastStep }),
  );
}

/**
 * @param {App} app
 * @param {string} match
 * @param {number} step
 */
function showStep(app, match, step) {
  const hashBefore = location.hash;
  slider.step = step;
  clearTimeout(slider.timer);
  slider.timer = setTimeout(() => {
    // The player may have gone to another screen meanwhile.
    if (location.hash !== hashBefore) return;
    slider.hash = hashOf("replay", match, step);
    setAddress(slider.hash, { replace: true });
  }, REST_MS);
  app.draw();
}
