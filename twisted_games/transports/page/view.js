/** Draws any view. */

import { drawBoard } from "./board.js";
import { h } from "./preact.js";

/** @import {Play} from "./board.js"
 * @import {Block, Scalar} from "./types.js" */

/**
 * The elements for a view, and the legal moves that none of its boards can make.
 *
 * @param {Block[]} blocks
 * @param {Block[]} before The view a step earlier, to show what changed.
 * @param {Play} play
 */
export function drawView(blocks, before = [], play = { moves: [], picked: null, click() {} }) {
  const rest = new Set(play.moves);
  const earlier = before.filter((block) => "grid" in block);
  let boards = 0;
  const elements = blocks.map((block, index) => {
    if ("text" in block) return text(block.text);
    if ("facts" in block) {
      // Facts that follow each other share their lines.
      if (index && "facts" in blocks[index - 1]) return null;
      const end = blocks.findIndex((other, at) => at > index && !("facts" in other));
      const run = blocks.slice(index, end < 0 ? undefined : end);
      return facts(run.flatMap((other) => ("facts" in other ? Object.entries(other.facts) : [])));
    }
    if (!("grid" in block)) return null;
    const { element, moves } = drawBoard(block, earlier[boards], play, boards);
    for (const move of moves) rest.delete(move);
    return h("div", { key: `board ${boards++}` }, element);
  });
  return { elements, rest: [...rest] };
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
