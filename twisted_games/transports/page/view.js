/** Draws any view. */

import { drawBoard } from "./board.js";
import { h } from "./preact.js";
import { drawRow, drawTable } from "./rows.js";

/** @import {Block, Play, Scalar} from "./types.js" */

/** @type {Play} */
const LOOKING = { myTurn: false, moves: [], held: null, hold() {}, send() {} };

/**
 * The elements for a view, and the legal moves that none of its parts can make.
 *
 * @param {Block[]} blocks
 * @param {Block[]} before The view a step earlier, to show what changed.
 * @param {Play} play
 */
export function drawView(blocks, before = [], play = LOOKING) {
  const rest = new Set(play.moves);
  const earlier = before.filter((block) => "grid" in block);
  /** @type {Record<string, number>} */
  const counts = {};
  /** A part keeps its id while parts of other kinds come and go.
   * @param {string} kind */
  const idOf = (kind) => `${kind} ${(counts[kind] = (counts[kind] ?? 0) + 1)}`;

  /** @param {Block} block */
  function playable(block) {
    if ("grid" in block) return drawBoard(block, earlier[counts.board ?? 0], play, idOf("board"));
    if ("row" in block) return drawRow(block, play, idOf(`row ${block.label}`));
    return "table" in block ? drawTable(block, play, idOf("table")) : null;
  }

  const elements = blocks.map((block, index) => {
    const drawn = playable(block);
    for (const move of drawn?.moves ?? []) rest.delete(move);
    if (drawn || "prompt" in block) return drawn?.element;
    if ("text" in block) return text(block.text);
    // Facts that follow each other share their lines.
    if (!("facts" in block) || (index && "facts" in blocks[index - 1])) return null;
    const end = blocks.findIndex((other, at) => at > index && !("facts" in other));
    const run = blocks.slice(index, end < 0 ? undefined : end);
    return facts(run.flatMap((other) => ("facts" in other ? Object.entries(other.facts) : [])));
  });
  return { elements: elements.flat(), rest: [...rest] };
}

/** @param {string} content */
function text(content) {
  if (!content.trim().includes("\n")) return h("p", { class: "text", dir: "auto" }, content);
  // With no word in it, it is a picture, which would be read out sign by sign.
  const wordless = !/\p{L}{2}|\d/u.test(content);
  return h("pre", wordless ? { role: "img", "aria-label": "Drawing" } : {}, content);
}

/** @param {[string, Scalar | Scalar[]][]} all */
function facts(all) {
  const shown = all
    .filter(([, value]) => String(value) !== "")
    .map(([name, value]) => {
      const parts = Array.isArray(value)
        ? value.flatMap((item) => [" ", h("span", { class: "item" }, String(item))]).slice(1)
        : String(value);
      return h("div", null, h("dt", null, name), h("dd", { dir: "auto" }, parts));
    });
  return shown.length > 0 && h("dl", { class: "facts" }, shown);
}
