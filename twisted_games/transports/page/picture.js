/** A picture: a board that is no grid, drawn as SVG. */

import { h } from "./preact.js";

/** @import {Drawn, Play} from "./types.js" */
/** @typedef {{picture: {width: number, height: number}, text: string}} Picture */

/**
 * Draw a picture, and say which moves can be made on it.
 *
 * @param {Picture} block
 * @param {Picture | undefined} previousBlock The same picture a step earlier.
 * @param {Play} play
 * @param {string} id It tells this picture from the other parts of the view.
 * @returns {Drawn}
 */
export function drawPicture(block, previousBlock, play, id) {
  return { element: h("pre", { key: id, class: "picture" }, block.text), moves: [] };
}
