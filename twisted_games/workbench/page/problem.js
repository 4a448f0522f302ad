/**
 * Shows why the match cannot go on: what went wrong, the author's own line, and what to do next.
 *
 * The panel stands above the seats, which keep the last good position.
 */

import { h } from "../../transports/page/preact.js";
import { nameOfFile } from "./workbench.js";

/** @import {Frame, Problem, Snapshot} from "./messages.js" */

/** @type {Record<Problem["kind"], {title: string, advice: string}>} */
const WORDS = {
  load: {
    title: "The file does not load",
    advice: "Mend it and save. Nothing is lost.",
  },
  error: {
    title: "The rules raised an exception",
    advice: "Mend them and save, and the match goes on from here.",
  },
  loop: {
    title: "The rules ran too long, and were stopped",
    advice: "Look for an endless loop. Mend it and save, and the match goes on from here.",
  },
  refused: {
    title: "The rules now refuse a step",
    advice: "Play on from here, or change the rules again. Until you play, no step is lost.",
  },
};

/**
 * Draw the problem. The outer element is always there, or screen readers would miss it.
 *
 * @param {Snapshot} snapshot
 */
export function problemPanel({ problem }) {
  return h("div", { id: "problem", role: "alert" }, problem && explanation(problem));
}

/** @param {Problem} problem */
function explanation({ kind, message, doing, step, place, traceback }) {
  const { title, advice } = WORDS[kind];
  const when = [step !== null && `Step ${step}`, doing].filter(Boolean).join(": ");
  return h(
    "div",
    { role: "group", "aria-label": "Problem", tabindex: 0 },
    h("div", { class: "summary" }, h("h2", null, title), when && h("p", null, when)),
    h("p", { class: "message" }, message),
    place && ownLine(place),
    h("p", null, advice),
    traceback && h("details", null, h("summary", null, "Traceback"), h("pre", null, traceback)),
  );
}

/** @param {Frame} frame */
function ownLine({ file, line, function: name, source }) {
  const place = `${nameOfFile(file)}, line ${line}`;
  const where = [h("strong", { title: file }, place), name && `, in ${name}`];
  return h("figure", null, h("figcaption", null, where), source && h("pre", null, source));
}
