/**
 * Draws any game's view. The page knows no game: it knows only the parts in docs/views.rst.
 *
 * This module draws text, facts and tables. Grids are in board.js, pictures in picture.js, and rows
 * in rows.js. layout.js decides where each part stands.
 *
 * Boards, rows and tables can be played. Each gets a `Play`, which has the legal moves and a way to
 * send one, and each reports the moves that it can make. Some moves take several clicks, such as a
 * piece and then its target, or three cards to pass. The clicks so far are `play.picked`. The whole
 * view has only one such pick, which names the part that owns it, so a click in another part begins
 * a new one. The parts themselves keep no state.
 */

import { drawBoard } from "./board.js";
import { arrange } from "./layout.js";
import { drawPicture } from "./picture.js";
import { loosePiece, pieceKey, pressToMove } from "./pieces.js";
import { h } from "./preact.js";
import { drawRow } from "./rows.js";

/** @import {LayoutMemory} from "./layout.js" */
/** @import {Child} from "./preact.js" */
/** @import {Block, Drawn, Facts, Grid, Piece, Play, Scalar, Table} from "./types.js" */

/** A name of this many characters is never shortened. */
const SHORT_NAME = 4;

/**
 * Make the `Play` of somebody who can make no move, as in a replay.
 *
 * @param {string} game
 * @param {string[]} names The players' names.
 * @returns {Play}
 */
export function onlyLooking(game, names = []) {
  const noMoves = { isMyTurn: false, moves: [], forms: [], picked: null };
  return { game, names, ...noMoves, pick() {}, send() {} };
}

/**
 * Draw a grid or a picture by itself, only to be looked at. Any other block gives nothing.
 *
 * @param {Block} block
 * @param {string} game
 * @param {string} id It tells this board from any others on the page.
 */
export function drawStillBoard(block, game, id) {
  const play = onlyLooking(game);
  if ("grid" in block) return drawBoard(block, undefined, play, id).element;
  return "picture" in block ? drawPicture(block, play, id).element : null;
}

/**
 * Draw a view. `otherMoves` are the legal moves that none of its parts can make.
 *
 * @param {Block[]} blocks
 * @param {Block[]} previousBlocks The view a step earlier, so that boards can show what changed.
 * @param {Play} play
 * @param {LayoutMemory} layoutMemory
 * @returns {{elements: Child[], otherMoves: string[]}}
 */
export function drawView(blocks, previousBlocks, play, layoutMemory) {
  const previousGrids = previousBlocks.filter((block) => "grid" in block);
  const newId = idMaker();

  /**
   * @param {Block} block
   * @param {number} index
   * @param {string} id
   * @returns {Drawn}
   */
  function drawBlock(block, index, id) {
    if ("grid" in block) return drawBoard(block, previousGrids.shift(), play, id);
    if ("picture" in block) return drawPicture(block, play, id);
    if ("row" in block) return drawRow(block, play, id);
    if ("table" in block) return drawTable(block, play, id);
    return { element: drawPlainBlock(blocks, index), moves: [] };
  }

  const parts = blocks.map((block, index) => {
    const id = newId(kindOf(block));
    return { ...drawBlock(block, index, id), block, id };
  });
  const movesInView = new Set(parts.flatMap((part) => part.moves));
  return {
    elements: arrange(parts, layoutMemory),
    otherMoves: [...new Set(play.moves)].filter((move) => !movesInView.has(move)),
  };
}

/**
 * Give what a view asks of a player who is to move, or "" if it does not say.
 *
 * @param {Block[]} blocks
 */
export function promptIn(blocks) {
  const prompts = blocks.filter((block) => "prompt" in block);
  return prompts.map((block) => block.prompt).join(" ");
}

/** @param {Block} block */
function kindOf(block) {
  if ("grid" in block) return "board";
  if ("picture" in block) return "picture";
  if ("row" in block) return `row ${block.label}`;
  return "table" in block ? "table" : "text";
}

/**
 * Make ids such as "board 1" and "board 2". Each kind is counted apart, so that a part keeps its
 * id, and with it the focus, while parts of other kinds come and go.
 */
function idMaker() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return (/** @type {string} */ kind) => {
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    return `${kind} ${count}`;
  };
}

/**
 * Draw a block that cannot be played.
 *
 * @param {Block[]} blocks
 * @param {number} index
 */
function drawPlainBlock(blocks, index) {
  const block = blocks[index];
  if ("prompt" in block) return null; // The status line shows it.
  if ("seats" in block) return null; // They stand beside the players' names.
  if ("text" in block) return drawText(block.text);
  // Blocks of facts that follow each other share one list, which is drawn in place of the first.
  const followsFacts = index > 0 && "facts" in blocks[index - 1];
  return followsFacts ? null : drawFacts(leadingFacts(blocks.slice(index)));
}

/** @param {string} text */
function drawText(text) {
  if (!text.trim().includes("\n")) return h("p", { class: "text", dir: "auto" }, text);
  // Lines with no word or number in them are a picture, which would be read out sign by sign.
  const isPicture = !/\p{L}{2}|\d/u.test(text);
  return h("pre", isPicture ? { role: "img", "aria-label": "Drawing" } : {}, text);
}

// Facts.

/**
 * Take the blocks of facts from the start of a list, up to the first block of another kind.
 *
 * @param {Block[]} blocks
 */
function leadingFacts(blocks) {
  const leading = [];
  for (const block of blocks) {
    if (!("facts" in block)) break;
    leading.push(block);
  }
  return leading;
}

/** @param {Facts[]} blocks */
function drawFacts(blocks) {
  const facts = blocks
    .flatMap((block) => Object.entries(block.facts))
    .filter(([, value]) => String(value) !== "")
    .map(([name, value]) => drawFact(name, value));
  return facts.length > 0 && h("dl", { class: "facts" }, facts);
}

/**
 * @param {string} name
 * @param {Scalar | Scalar[]} value
 */
function drawFact(name, value) {
  const content = Array.isArray(value) ? value.map(drawListItem) : String(value);
  return h("div", null, h("dt", null, name), h("dd", { dir: "auto" }, content));
}

/**
 * @param {Scalar} item
 * @param {number} index
 */
function drawListItem(item, index) {
  return [index > 0 && " ", h("span", { class: "item" }, String(item))];
}

// Tables.

/**
 * @param {Table} block
 * @param {Play} play
 * @param {string} id
 * @returns {Drawn}
 */
function drawTable({ table, header }, play, id) {
  const rows = table.map((values) => {
    const cells = values.map((value) => h("td", null, drawValue(value, play)));
    return h("tr", null, cells);
  });
  const element = h(
    "table",
    { key: id, class: "table" },
    header && drawHeader(header, play),
    h("tbody", null, rows),
  );

  const values = [...(header ?? []), ...table.flat()];
  const pieces = values.filter((value) => typeof value === "object");
  return { element, moves: pieces.flatMap((piece) => piece.move ?? []) };
}

/**
 * If the header ends in empty headings, the last one that is not empty spans their columns too.
 *
 * @param {(Scalar | Piece)[]} header
 * @param {Play} play
 */
function drawHeader(header, play) {
  const lastFilled = header.map((value) => value !== "").lastIndexOf(true);
  const headings = lastFilled < 0 ? header : header.slice(0, lastFilled + 1);
  const cells = headings.map((value, column) => {
    if (value === "") return h("td");
    const colspan = column === lastFilled ? header.length - column : 1;
    return h("th", { scope: "col", colspan }, drawValue(value, play));
  });
  return h("thead", null, h("tr", null, cells));
}

/**
 * @param {Scalar | Piece} value
 * @param {Play} play
 */
function drawValue(value, play) {
  if (typeof value !== "object") return drawCellText(String(value), play.names ?? []);
  return loosePiece(value, pressToMove(value, play), { key: pieceKey(value) }, play.game);
}

/**
 * Where a table is short of room, players' names give way, and other words stay whole.
 *
 * @param {string} text
 * @param {string[]} names
 */
function drawCellText(text, names) {
  const isLongName = text.length > SHORT_NAME && names.some((name) => isMostly(text, name));
  if (!isLongName) return h("bdi", null, text);
  return h("span", { class: "long-name", title: text }, h("bdi", null, text));
}

/**
 * A game may add a little to a name, as in "Alexandra (out)".
 *
 * @param {string} text
 * @param {string} name
 */
function isMostly(text, name) {
  return text.includes(name) && name.length * 2 > text.length;
}
