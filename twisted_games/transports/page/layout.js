/**
 * Arranges the parts of a view. A game only lists its parts, and the page sorts them into three
 * areas, which layout.css fits to the screen:
 *
 *     stage    the largest board, which gets the room
 *     hand     the seat's own pieces and controls, which are always in view
 *     details  everything else, which may scroll
 *
 * No game says which row is a hand. A part counts as one if it can be played, or if it is the
 * view's last row. Some games give their pieces moves only on the seat's turn. So a part that could
 * be played once stays in the hand for the rest of the match, and nothing jumps between turns.
 *
 * The largest board is the one with the most cells or items. A picture's units say nothing, since
 * the game chooses them freely. Items come and go, so each board is counted once, at first sight.
 */

import { classes } from "./controls.js";
import { h } from "./preact.js";

/** @import {Child} from "./preact.js" */
/** @import {Block, Drawn} from "./types.js" */

/** @typedef {Drawn & {block: Block, id: string}} Part A block, and what was drawn for it. */

const LONGEST_NOTE = 50;

/** What the layout remembers from one view of a match to the next. */
export class LayoutMemory {
  /** The ids of the parts that have had moves. @type {Set<string>} */
  played = new Set();
  /** How many cells or items each part had at first, by its id. @type {Map<string, number>} */
  counts = new Map();
  /** Whether the board on the stage is one that has had moves. */
  isStagePlayed = false;

  /** @param {Part} part */
  see({ id, moves, block }) {
    if (moves.length || hasPieceWithMove(block)) this.played.add(id);
    if (!this.counts.has(id)) this.counts.set(id, countOf(block));
  }
}

/**
 * Sort a view's parts into the areas, and draw those that are not empty.
 *
 * @param {Part[]} parts
 * @param {LayoutMemory} memory This adds to it.
 * @returns {Child[]}
 */
export function arrange(parts, memory) {
  const { played } = memory;
  for (const part of parts) memory.see(part);
  const board = largestBoard(parts, memory);
  memory.isStagePlayed = board !== undefined && played.has(board.id);
  const others = parts.filter((part) => part !== board && part.element);
  const lastRows = lastRowsOf(parts);

  /** @param {Part} part */
  function isInHand(part) {
    // Where there is no board, a table is the main thing, and needs the room of the details.
    if ("table" in part.block && !board) return false;
    return played.has(part.id) || lastRows.includes(part);
  }
  const hand = others.filter(isInHand);
  if (hand.length && hand.at(-1) === others.at(-2)) hand.push(...others.slice(-1).filter(isNote));
  const details = others.filter((part) => !hand.includes(part));
  const isHandPlayed = hand.some((part) => played.has(part.id));
  const handClass = classes("hand area", !isHandPlayed && "only-shown");
  return [
    board && boardBox(board, "stage"),
    details.length > 0 && drawDetails(details),
    hand.length > 0 && h("div", { key: "hand", class: handClass }, hand.map(drawPart)),
  ];
}

/**
 * A short line that ends the view, just after the hand, is a note about it and stays with it.
 *
 * @param {Part} part
 */
function isNote({ block }) {
  if (!("text" in block) || "picture" in block) return false;
  return block.text.length <= LONGEST_NOTE && !block.text.includes("\n");
}

/** @param {Block} block */
function hasPieceWithMove(block) {
  if ("row" in block) return block.row.some((piece) => piece.move !== undefined);
  if (!("table" in block)) return false;
  return block.table.flat().some((value) => typeof value === "object" && value.move !== undefined);
}

/**
 * Give the last row, and the last that has a label. They differ where a row of buttons follows the
 * seat's cards or dice.
 *
 * @param {Part[]} parts
 */
function lastRowsOf(parts) {
  const rows = parts.filter(({ block }) => "row" in block);
  const labelled = rows.filter(({ block }) => "label" in block && block.label);
  return [rows.at(-1), labelled.at(-1)];
}

// Boards.

/**
 * Give a board's width and height, in cells or in the picture's units. Other parts have none.
 *
 * @param {Block} block
 */
function sizeOf(block) {
  if ("picture" in block) return { width: block.picture.width, height: block.picture.height };
  if (!("grid" in block)) return null;
  return { width: block.grid[0].length, height: block.grid.length };
}

/**
 * Count a grid's cells or a picture's items.
 *
 * @param {Block} block
 */
function countOf(block) {
  if ("picture" in block) return block.picture.items.length;
  return "grid" in block ? block.grid.flat().length : 0;
}

/**
 * Of boards that are equally large, the first that can be played wins.
 *
 * @param {Part[]} parts
 * @param {LayoutMemory} memory
 * @returns {Part | undefined}
 */
function largestBoard(parts, { played, counts }) {
  const boards = parts.filter(({ block }) => sizeOf(block));
  const highestCount = Math.max(...boards.map((board) => counts.get(board.id) ?? 0));
  const largest = boards.filter((board) => counts.get(board.id) === highestCount);
  return largest.find((board) => played.has(board.id)) ?? largest[0];
}

/**
 * Put a board in a box of definite size, which the board then fits.
 *
 * @param {Part} part
 * @param {string} className
 */
function boardBox({ block, element, id }, className = "") {
  const { width = 1, height = 1 } = sizeOf(block) ?? {};
  const props = {
    key: id,
    class: classes("board-box", "grid" in block && "of-cells", className),
    style: { "--box-across": width, "--box-down": height },
  };
  return h("div", props, element);
}

// The other areas.

/** @param {Part} part */
function drawPart(part) {
  return sizeOf(part.block) ? boardBox(part) : part.element;
}

/**
 * The inner element can take the focus, so that the arrow keys can scroll it.
 *
 * @param {Part[]} parts
 */
function drawDetails(parts) {
  const props = { class: "area", role: "group", "aria-label": "Details", tabindex: 0 };
  return h("div", { key: "details", class: "details" }, h("div", props, parts.map(drawPart)));
}
