/** Draws any view. */

import { Board } from "./board.js";
import { make } from "./dom.js";

/** @import {Block, Scalar} from "./types.js" */

/**
 * The elements for a view, and the legal moves that none of its boards can make.
 *
 * @param {Block[]} blocks
 * @param {Block[]} before The view a step earlier, to show what changed.
 * @param {string[]} moves
 * @param {(moves: string[]) => void} offer
 */
export function drawView(blocks, before = [], moves = [], offer = () => {}) {
  const rest = new Set(moves);
  const elements = blocks.flatMap((block, index) => {
    if ("text" in block) return [text(block.text)];
    if ("facts" in block) return facts(block.facts);
    if (!("grid" in block)) return [];
    const earlier = before[index] && "grid" in before[index] ? before[index] : undefined;
    const board = new Board(block, earlier, moves, offer, `board ${index}`);
    for (const move of board.moves) rest.delete(move);
    return [board.element];
  });
  return { elements, rest: [...rest] };
}

/** @param {string} content
 * @returns {HTMLElement} */
function text(content) {
  if (!content.trim().includes("\n")) return make("p", { class: "text" }, content);
  // With no word in it, it is a picture, which would be read out sign by sign.
  const wordless = !/\p{L}{2}|\d/u.test(content);
  return make("pre", wordless ? { role: "img", "aria-label": "Drawing" } : {}, content);
}

/** @param {Record<string, Scalar | Scalar[]>} all */
function facts(all) {
  const shown = Object.entries(all)
    .filter(([, value]) => String(value) !== "")
    .map(([name, value]) => {
      const parts = Array.isArray(value)
        ? value.flatMap((item) => [" ", make("span", { class: "item" }, String(item))]).slice(1)
        : [String(value)];
      return make("div", {}, make("dt", {}, name), make("dd", {}, ...parts));
    });
  return shown.length ? [make("dl", { class: "facts" }, ...shown)] : [];
}
