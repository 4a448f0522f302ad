/**
 * A game's cover: the picture that stands for it on the shelf.
 *
 * An author does nothing for it. The server sends the opening view of a sample match, and the cover
 * shows the first of these that the view has:
 *
 * 1. a full hand of cards, which says more than the table at which they are played
 * 2. its largest board. An empty grid says little, so a few of the players' pieces are put on it.
 * 3. a few pieces from its longest row
 * 4. nothing but text, and then the cover has the title's initials
 *
 * The background's hue comes from the game's place on the shelf. A cover is only decoration: it is
 * inert, and hidden from screen readers.
 */

import { face } from "./pieces.js";
import { h } from "./preact.js";
import { drawStillBoard } from "./view.js";

/** @import {App} from "./app.js" */
/** @import {Child} from "./preact.js" */
/** @import {Block, Game, Grid, Piece} from "./types.js" */

const MOST_PIECES_IN_HAND = 5;

/** Where pieces are put on an empty grid, in turn, as rows and columns away from the first. */
const SAMPLE_CELLS = [
  { down: 0, right: 0 },
  { down: 0, right: 1 },
  { down: -1, right: 1 },
  { down: 0, right: -1 },
  { down: -1, right: 0 },
];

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
  const rows = view.flatMap((block) => ("row" in block ? [block.row] : []));
  const [longestRow = []] = rows.sort((a, b) => b.length - a.length);
  const cards = longestRow.filter((piece) => piece.shape === "card");
  const [board] = view.filter(sizeOfBoard).sort((a, b) => sizeOfBoard(b) - sizeOfBoard(a));
  if (!board || cards.length >= MOST_PIECES_IN_HAND) return drawHand(longestRow, game);

  const shown = "grid" in board ? withSamplePieces(board, seatPieces(view)) : board;
  return h("div", { class: "cover-board" }, drawStillBoard(shown, game, `cover of ${game}`));
}

// Boards.

/**
 * Count a grid's cells or a picture's items. Other blocks have none.
 *
 * @param {Block} block
 */
function sizeOfBoard(block) {
  if ("picture" in block) return block.picture.items.length;
  return "grid" in block ? block.grid.flat().length : 0;
}

/** @param {Block[]} view */
function seatPieces(view) {
  const seats = view.flatMap((block) => ("seats" in block ? block.seats : []));
  return seats.flatMap((seat) => seat.piece ?? []);
}

/**
 * Put a few pieces on a grid whose cells are all alike. Any other grid stays as it is.
 *
 * @param {Grid} board
 * @param {Piece[]} piecesBySeat
 * @returns {Grid}
 */
function withSamplePieces(board, piecesBySeat) {
  const { grid } = board;
  const isEmpty = new Set(grid.flat()).size === 1;
  if (!isEmpty || !piecesBySeat.length) return board;

  // Where rows have no names, a move names only a column, and its piece falls to the bottom.
  const firstRow = board.rows?.length ? Math.floor(grid.length / 2) : grid.length - 1;
  const firstColumn = Math.floor(grid[0].length / 2);
  /**
   * @param {number} row
   * @param {number} column
   */
  function pieceAt(row, column) {
    const turn = SAMPLE_CELLS.findIndex(
      ({ down, right }) => firstRow + down === row && firstColumn + right === column,
    );
    if (turn >= 0) return piecesBySeat[turn % piecesBySeat.length];
    return board.pieces?.[row][column] ?? null;
  }
  const pieces = grid.map((cells, row) => cells.map((_, column) => pieceAt(row, column)));
  return { ...board, pieces };
}

// Hands and initials.

/**
 * Draw a few of a row's pieces. Each has `--offset`, its distance in places from the middle.
 *
 * @param {Piece[]} row
 * @param {string} game
 */
function drawHand(row, game) {
  const pieces = sample(row, MOST_PIECES_IN_HAND);
  const middle = (pieces.length - 1) / 2;
  const faces = pieces.map((piece, index) =>
    h("span", { style: { "--offset": index - middle } }, face(piece, game)),
  );
  return faces.length ? h("div", { class: "cover-hand" }, faces) : null;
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

/** @param {string} title */
function initials(title) {
  const words = title.split(/\s+/);
  const firstAndLast = words.length > 1 ? [words[0], words[words.length - 1]] : words;
  const letters = firstAndLast.map((word) => [...word][0]);
  return h("span", { class: "cover-initials" }, letters.join("").toUpperCase());
}
