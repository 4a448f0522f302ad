/**
 * A game's cover: the picture that stands for it on the shelf.
 *
 * An author does nothing for it. The server sends the opening view of a sample match, and the cover
 * shows the first of these that the view has:
 *
 * 1. its largest board, with the players' pieces laid over it if it begins empty
 * 2. a few pieces from its longest row, spread like a hand of cards
 * 3. nothing but text, and then the cover has the title's initials
 *
 * The background's hue comes from the game's place on the shelf. A cover is only decoration: it is
 * inert, and hidden from screen readers.
 */

import { face } from "./pieces.js";
import { h } from "./preact.js";
import { drawStillBoard } from "./view.js";

/** @import {App} from "./app.js" */
/** @import {Child} from "./preact.js" */
/** @import {Block, Game, Piece} from "./types.js" */

const MOST_PIECES_IN_HAND = 5;
const MOST_SEAT_PIECES = 2;

const FIRST_HUE = 200;
/** Steps of this many degrees keep the hues of neighbours far apart, and never repeat one. */
const HUE_STEP = 137.5;

/**
 * What was drawn for each view. Preact skips an element that it has seen before, so a shelf of
 * large boards costs nothing when the page is drawn again.
 *
 * @type {WeakMap<Block[], Child>}
 */
const drawings = new WeakMap();

/**
 * Draw a game's cover.
 *
 * @param {App} app
 * @param {Game} game
 */
export function cover(app, game) {
  const view = app.lists.previewOf(game.game);
  if (view && !drawings.has(view)) drawings.set(view, drawOpening(view, game.game));
  const drawing = view && drawings.get(view);
  const style = { "--hue": FIRST_HUE + app.session.games.indexOf(game) * HUE_STEP };
  return h(
    "div",
    { class: "cover", style, inert: true, "aria-hidden": true },
    drawing || initials(game.title ?? game.game),
  );
}

/**
 * @param {Block[]} view
 * @param {string} game
 * @returns {Child} It is null if the view has neither a board nor pieces.
 */
function drawOpening(view, game) {
  const [largest] = view.filter(sizeOfBoard).sort((a, b) => sizeOfBoard(b) - sizeOfBoard(a));
  if (largest) {
    const pieces = isEmptyGrid(largest) ? seatPieces(view) : [];
    const board = drawStillBoard(largest, game, `cover of ${game}`);
    return [h("div", { class: "cover-board" }, board), spread("cover-seats", pieces, game)];
  }
  const rows = view.flatMap((block) => ("row" in block ? [block.row] : []));
  const [longest = []] = rows.sort((a, b) => b.length - a.length);
  return spread("cover-hand", sample(longest, MOST_PIECES_IN_HAND), game);
}

/**
 * A grid counts as empty if all its cells are alike.
 *
 * @param {Block} block
 */
function isEmptyGrid(block) {
  return "grid" in block && new Set(block.grid.flat()).size === 1;
}

/** @param {Block[]} view */
function seatPieces(view) {
  const seats = view.flatMap((block) => ("seats" in block ? block.seats : []));
  return seats.flatMap((seat) => seat.piece ?? []).slice(0, MOST_SEAT_PIECES);
}

/**
 * Count a grid's cells or a picture's items. Other blocks have none.
 *
 * @param {Block} block
 */
function sizeOfBoard(block) {
  if ("picture" in block) return block.picture.items.length;
  return "grid" in block ? block.grid.flat().length : 0;
}

/**
 * Take pieces at even distances along a row, so that a sorted hand shows all its kinds.
 *
 * @param {Piece[]} row
 * @param {number} most
 */
function sample(row, most) {
  const length = Math.min(row.length, most);
  return Array.from({ length }, (_, index) => row[Math.floor((index * row.length) / length)]);
}

/**
 * Draw pieces side by side. Each has `--offset`, its distance in places from the middle.
 *
 * @param {string} className
 * @param {Piece[]} pieces
 * @param {string} game
 */
function spread(className, pieces, game) {
  if (!pieces.length) return null;
  const middle = (pieces.length - 1) / 2;
  const faces = pieces.map((piece, index) =>
    h("span", { style: { "--offset": index - middle } }, face(piece, game)),
  );
  return h("div", { class: className }, faces);
}

/** @param {string} title */
function initials(title) {
  const words = title.split(/\s+/);
  const firstAndLast = words.length > 1 ? [words[0], words[words.length - 1]] : words;
  const letters = firstAndLast.map((word) => [...word][0]);
  return h("span", { class: "cover-initials" }, letters.join("").toUpperCase());
}
