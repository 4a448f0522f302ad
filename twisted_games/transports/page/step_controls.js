/** The buttons and the slider that go through a match's steps. */

import { button } from "./controls.js";
import { icon } from "./icons.js";
import { h } from "./preact.js";

/**
 * Draw First, Previous, a slider, Next and Last.
 *
 * @param {number} step The step that is shown.
 * @param {number} lastStep
 * @param {(step: number) => void} show
 */
export function stepControls(step, lastStep, show) {
  /**
   * @param {string} label
   * @param {Parameters<typeof icon>[0]} iconName
   * @param {number} target
   */
  function stepButton(label, iconName, target) {
    const off = target === step || target < 0 || target > lastStep;
    const props = { off, title: label, "aria-label": label };
    return button(icon(iconName), () => show(target), props);
  }
  return h(
    "div",
    { class: "step-controls" },
    stepButton("First", "first", 0),
    stepButton("Previous", "back", step - 1),
    h("input", {
      type: "range",
      min: 0,
      max: lastStep,
      value: step,
      "aria-label": "Step",
      onInput: ({ currentTarget }) => show(currentTarget.valueAsNumber),
    }),
    stepButton("Next", "forward", step + 1),
    stepButton("Last", "last", lastStep),
  );
}
