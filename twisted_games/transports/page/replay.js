/** The screen for stepping through a finished match. */

import { go, to } from "./address.js";
import { button, card } from "./controls.js";
import { h } from "./preact.js";
import { titleOf } from "./sheet.js";
import { drawView } from "./view.js";
import { fullOutcome, tell } from "./words.js";

/** @import {App} from "./app.js" */

/** Browsers refuse to change the address as often as a slider moves. */
const SETTLE = 200;

const slider = { hash: "", step: 0, timer: 0 };

/** @param {App} app
 * @param {string} match
 * @param {number} asked The step in the address. */
export function replayScreen(app, match, asked) {
  const { replay, missing } = app.lists;
  const narrow = { class: "card narrow" };
  const back = h("div", { class: "row" }, h("a", { class: "button", href: "#" }, "Back to the lobby"));
  if (replay?.match !== match) {
    return card("screen", "Replay", narrow, h("p", { role: "status" }, missing || "Loading…"), back);
  }
  // The last state of a match that was stopped only repeats the step before it.
  const repeats = replay.states.at(-1)?.step === replay.states.at(-2)?.step;
  const last = replay.states.length - (repeats ? 2 : 1);
  if (slider.hash !== location.hash) [slider.hash, slider.step] = [location.hash, asked];
  const step = Math.min(Math.max(slider.step, 0), last);
  const state = replay.states[step];

  /** @param {number} wanted */
  function show(wanted) {
    const { hash } = location;
    slider.step = wanted;
    clearTimeout(slider.timer);
    slider.timer = setTimeout(() => {
      if (location.hash === hash) go((slider.hash = to("replay", match, wanted)), true);
    }, SETTLE);
    app.draw();
  }

  const progress = replay.why ? "" : `Step ${step} of ${last}. `;
  const status = progress + (step === last ? fullOutcome(replay, replay.players) : "");
  return card(
    "screen",
    `${titleOf(app, replay.game)} · ${replay.players.join(", ")}`,
    narrow,
    h("div", { class: "status-line" }, h("p", { role: "status" }, status.trim())),
    !replay.why &&
      h(
        "div",
        { class: "row" },
        button("Previous", () => show(step - 1), { off: step === 0 }),
        h("input", {
          class: "grow",
          type: "range",
          min: 0,
          max: last,
          value: step,
          "aria-label": "Step",
          onInput: ({ currentTarget }) => show(currentTarget.valueAsNumber),
        }),
        button("Next", () => show(step + 1), { off: step === last }),
      ),
    h(
      "div",
      { class: "view", role: "group", "aria-label": "Game", tabindex: 0 },
      drawView(state.view, replay.states[step - 1]?.view).elements,
    ),
    h(
      "ol",
      { class: "story", "aria-live": "polite" },
      tell(state, replay.players, null).map((line) => h("li", null, line)),
    ),
    back,
  );
}
