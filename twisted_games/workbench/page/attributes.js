/**
 * The state of the match: the rules' attributes, and each seat's `Data`.
 *
 * Those that the latest step changed come first, with the change marked in the value. A long value
 * is folded. While it is folded, it shows its changes with a little of what stands around them, or
 * else its beginning.
 */

import { classes } from "../../transports/page/controls.js";
import { h } from "../../transports/page/preact.js";
import { difference } from "./difference.js";

/** @import {Run} from "./difference.js" */
/** @import {Attribute, Snapshot} from "./messages.js" */

/** A value of more characters than this is folded. */
const LONG_VALUE = 80;
/** So many characters are kept on each side of a change in a folded value. */
const CONTEXT = 14;

/** The page is drawn at every click, and each change is worked out once. */
const knownRuns = /** @type {WeakMap<Attribute, Run[]>} */ (new WeakMap());

/**
 * Draw the state.
 *
 * @param {Snapshot} snapshot
 */
export function attributesPanel(snapshot) {
  const { attributes, at } = snapshot;
  const changed = attributes.filter((attribute) => attribute.changed);
  const unchanged = attributes.filter((attribute) => !attribute.changed);
  const data = dataOfSeats(snapshot);
  return h(
    "section",
    { id: "state", class: "panel", "aria-labelledby": "state-title" },
    h(
      "div",
      { class: "heading" },
      h("h2", { id: "state-title" }, "State"),
      at > 0 && h("p", { class: "quiet" }, `${changed.length || "None"} changed by step ${at}`),
    ),
    h(
      "div",
      { class: "values", role: "group", "aria-label": "Attributes", tabindex: 0 },
      h("dl", { id: "attributes" }, [...changed, ...unchanged].map(row)),
      data.length > 0 && [h("h3", null, "Data for programs"), h("dl", null, data.map(row))],
    ),
  );
}

/**
 * @param {Snapshot} snapshot
 * @returns {Attribute[]}
 */
function dataOfSeats({ seats, spectator }) {
  const viewers = [...seats, { name: "Spectator", state: spectator }];
  return viewers
    .map(({ name, state }) => ({ name, value: JSON.stringify(state?.data ?? {}) }))
    .filter(({ value }) => value !== "{}")
    .map((entry) => ({ ...entry, changed: false, before: "" }));
}

/** @param {Attribute} attribute */
function row(attribute) {
  const { name, changed } = attribute;
  const props = { key: name, class: classes(changed && "changed") };
  return h("div", props, h("dt", null, name), h("dd", null, drawValue(attribute)));
}

/** @param {Attribute} attribute */
function drawValue(attribute) {
  const runs = runsOf(attribute);
  const length = runs.reduce((sum, run) => sum + run.text.length, 0);
  if (length <= LONG_VALUE) return runs.map(drawRun);
  const brief = runs.map((run, index) => shorten(run, index === 0, index === runs.length - 1));
  return h(
    "details",
    null,
    h("summary", null, h("span", null, brief.map(drawRun))),
    h("pre", null, runs.map(drawRun)),
  );
}

/**
 * @param {Attribute} attribute
 * @returns {Run[]}
 */
function runsOf(attribute) {
  const { value, before, changed } = attribute;
  if (!changed) return [{ kind: "same", text: value }];
  const runs = knownRuns.get(attribute) ?? difference(before, value);
  knownRuns.set(attribute, runs);
  return runs;
}

/**
 * Cut unchanged text down to what stands beside a change.
 *
 * @param {Run} run
 * @param {boolean} isFirst
 * @param {boolean} isLast
 * @returns {Run}
 */
function shorten(run, isFirst, isLast) {
  const text = run.text.replace(/\s+/g, " ");
  const isWholeValue = isFirst && isLast;
  if (run.kind !== "same" || isWholeValue || text.length <= 2 * CONTEXT) return { ...run, text };
  const start = isFirst ? "" : text.slice(0, CONTEXT);
  const end = isLast ? "" : text.slice(-CONTEXT);
  return { ...run, text: `${start}…${end}` };
}

/** @param {Run} run */
function drawRun({ kind, text }) {
  if (kind === "same") return text;
  return h(kind === "added" ? "ins" : "del", null, text);
}
