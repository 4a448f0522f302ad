/**
 * A grid as a board, played by clicks, by dragging, or by the arrow keys and Enter.
 *
 * Cells are numbered row by row from 0. They are the places that gestures.js speaks of, and that
 * module turns clicks on them into moves. A move gets a gesture in one of three ways:
 *
 * - It spells the names of cells, which are made of their rows' and columns' labels. Games spell
 *   these differently ("e4", "4e", "4,5"), so each spelling is tried, and the one that explains
 *   the most moves is used.
 * - It is the move of a piece that lies in a cell.
 * - It is a column's label, and then any cell in that column makes it.
 *
 * A form's fillings cannot be listed, so each cell's name and column's label is tried against the
 * forms. That finds only the moves of one click.
 */

import { classes, trueOrAbsent } from "./controls.js";
import { attachDragging, elementAt } from "./dragging.js";
import { isFilling } from "./forms.js";
import { Clicks, LABEL_SEPARATORS, spelledGestures } from "./gestures.js";
import { face, isAllowed, longestWord, moveTabStop, pieceFromText, spokenName } from "./pieces.js";
import { h } from "./preact.js";

/** @import {Surface} from "./dragging.js" */
/** @import {Point} from "./geometry.js" */
/** @import {Element, Props} from "./preact.js" */
/** @import {Drawn, Gesture, Grid, Piece, Play} from "./types.js" */

/** board.css has this many colours for the marks on a board. */
const INK_COUNT = 5;
/** If a cell has a longer word than this, the cells are made wider than they are high. */
const LONGEST_SHORT_WORD = 3;
/** If more than this fraction of the empty cells are legal, their marks are faint. */
const NEARLY_ALL = 0.75;

/** @type {Record<string, {down: number, right: number}>} */
const ARROWS = {
  ArrowLeft: { down: 0, right: -1 },
  ArrowRight: { down: 0, right: 1 },
  ArrowUp: { down: -1, right: 0 },
  ArrowDown: { down: 1, right: 0 },
};

/**
 * Draw a grid, and say which moves can be made on it.
 *
 * @param {Grid} grid
 * @param {Grid | undefined} previousGrid The same board a step earlier.
 * @param {Play} play
 * @param {string} id It tells this board from the others in the view.
 * @returns {Drawn}
 */
export function drawBoard(grid, previousGrid, play, id) {
  const board = new Board(grid, previousGrid, play, id);
  return { element: board.draw(), moves: board.clicks.moves };
}

/** One grid, with what has been worked out about it. Each drawing of the page makes a new one. */
class Board {
  /**
   * @param {Grid} grid
   * @param {Grid | undefined} previousGrid
   * @param {Play} play
   * @param {string} id
   */
  constructor(grid, previousGrid, play, id) {
    this.grid = grid;
    this.play = play;
    this.id = id;
    this.rowLabels = grid.rows ?? [];
    this.columnLabels = grid.columns ?? [];
    this.width = grid.grid[0].length;
    this.height = grid.grid.length;
    this.pieces = piecesOf(grid);
    const isComparable = previousGrid && haveSameLayout(grid, previousGrid);
    this.previousPieces = isComparable ? piecesOf(previousGrid) : this.pieces;
    // The marks themselves tell pieces apart. If there are few kinds, each gets a colour as well.
    this.hasInks = new Set(grid.grid.flat()).size <= INK_COUNT;

    const { cellNames, gestures } = findGestures(grid, play);
    this.cellNames = cellNames;
    this.clicks = new Clicks(gestures, play, id);
    this.legalMark = this.#chooseLegalMark();
  }

  /**
   * The row may be -1, for a place just above the board.
   *
   * @param {number} cell
   */
  #positionOf(cell) {
    const row = Math.floor(cell / this.width);
    return { row, column: cell - row * this.width };
  }

  /**
   * Choose the classes of the empty cells that can begin a move. If every empty cell can, a mark
   * would say nothing. If nearly all can, as in Go, bold marks would crowd out the pieces.
   */
  #chooseLegalMark() {
    const empty = [...this.pieces.keys()].filter((cell) => isEmpty(this.pieces[cell]));
    const legal = empty.filter((cell) => this.clicks.starts.has(cell));
    if (legal.length === empty.length) return "";
    return legal.length > empty.length * NEARLY_ALL ? "legal faint" : "legal";
  }

  // Dragging.

  /** @returns {Surface} */
  #surface() {
    return {
      block: this.grid,
      handling: this.clicks,
      snaps: true,
      pieceAt: (point) => {
        const cell = this.#cellAt(point);
        if (!cell || !this.#holdsMovablePiece(cell.place)) return null;
        const element = cell.element.querySelector(".piece");
        return element && { place: cell.place, element };
      },
      targetAt: (point) => {
        const cell = this.#cellAt(point);
        return cell && this.clicks.canDrop(cell.place) ? cell : null;
      },
    };
  }

  /** @param {Point} point It is on the screen. */
  #cellAt(point) {
    const element = elementAt(point, ".board td")?.querySelector("button");
    const place = this.#cellOf(element);
    return element && place !== null ? { place, element } : null;
  }

  /**
   * Give the cell whose button an element is, or null if it is none of this board's.
   *
   * @param {globalThis.Element | null | undefined} element
   */
  #cellOf(element) {
    const [boardId, cell] = (element?.getAttribute("data-cell") ?? "").split("/");
    return boardId === this.id ? Number(cell) : null;
  }

  /** @param {number} cell */
  #holdsMovablePiece(cell) {
    return this.clicks.canLift(cell) && !isEmpty(this.pieces[cell]);
  }

  // Keys.

  /**
   * @param {KeyboardEvent} event
   * @param {number} cell
   */
  #onKeyDown(event, cell) {
    const { key, target } = event;
    if (key === "Escape") this.clicks.putBack();
    if (!Object.hasOwn(ARROWS, key) || !(target instanceof HTMLElement)) return;
    event.preventDefault();
    const from = this.#positionOf(cell);
    const row = from.row + ARROWS[key].down;
    const column = Math.min(Math.max(from.column + ARROWS[key].right, 0), this.width - 1);
    const next = target.closest("table")?.querySelectorAll("button")[row * this.width + column];
    if (next) moveTabStop(target, next);
  }

  /** Tab reaches the cell that has the focus, or else one that can begin a move. */
  #findTabStop() {
    return this.#cellOf(document.activeElement) ?? [...this.clicks.starts][0] ?? 0;
  }

  // What has changed since the previous step.

  /** @param {number} cell */
  #hasChanged(cell) {
    return lookOf(this.previousPieces[cell]) !== lookOf(this.pieces[cell]);
  }

  /**
   * Work out where a cell's new piece came from. That is the cell that a piece of the same look has
   * left, if there is just one. On a board that is played by columns, a disc falls from above.
   *
   * @param {number} cell
   * @returns {number | null}
   */
  #originOf(cell) {
    const look = lookOf(this.pieces[cell]);
    const vacated = [...this.pieces.keys()].filter(
      (other) => this.#hasChanged(other) && lookOf(this.previousPieces[other]) === look,
    );
    if (vacated.length === 1) return vacated[0];
    const isPlayedByColumns = this.columnLabels.length > 0 && this.rowLabels.length === 0;
    const falls = isPlayedByColumns && this.pieces[cell]?.shape === "disc";
    return falls ? this.#positionOf(cell).column - this.width : null;
  }

  /**
   * Give the props by which pieces.css animates a piece that is new in its cell.
   *
   * @param {number} cell
   * @returns {Props}
   */
  #animation(cell) {
    if (!this.#hasChanged(cell)) return {};
    const origin = this.#originOf(cell);
    if (origin === null) return { class: "new" };
    const from = this.#positionOf(origin);
    const to = this.#positionOf(cell);
    const style = { "--dx": from.column - to.column, "--dy": from.row - to.row };
    return { class: "moving", style };
  }

  // Drawing.

  draw() {
    const { edges } = this.grid;
    const style = this.grid.style || this.#defaultStyle();
    const tiles = this.pieces.filter((piece) => piece && !piece.shape && !piece.image);
    const longest = Math.max(1, ...tiles.map((tile) => longestWord(tile?.text ?? "")));

    /** @type {Record<string, string | number>} */
    const variables = {
      // On a board of hexagons, each row stands half a cell further right.
      "--across": style === "hex" ? this.width + (this.height - 1) / 2 : this.width,
      "--down": this.height,
      "--longest": longest,
    };
    if (edges) {
      const [ends, sides] = edges;
      variables["--ends"] = `var(--${ends})`;
      variables["--sides"] = `var(--${sides})`;
    }
    const className = classes(
      "board-frame",
      longest > LONGEST_SHORT_WORD && "wordy",
      edges && "edged",
    );
    return [
      h("div", { key: this.id, class: className, style: variables }, this.#drawTable(style)),
      edges && this.#drawEdgeCaption(edges),
    ];
  }

  /** Choose a style for a grid that names none. */
  #defaultStyle() {
    const givenPieces = this.grid.pieces?.flat();
    const hasRowLabels = this.rowLabels.length > 0;
    const hasHoles = this.pieces.some((piece) => piece?.shape === "disc" && !piece.colour);
    const isFullOfDiscs = givenPieces?.every((piece) => piece?.shape === "disc");
    if (hasHoles || (isFullOfDiscs && !hasRowLabels)) return "holes";
    const isLikeChess = !givenPieces && hasRowLabels && isChessSized(this.width, this.height);
    return isLikeChess ? "checkered" : "squares";
  }

  /** @param {string[]} edges */
  #drawEdgeCaption([ends, sides]) {
    const text = `Top and bottom: ${ends}. Left and right: ${sides}.`;
    return h("p", { key: `${this.id} edges`, class: "caption" }, text);
  }

  /** @param {string} style */
  #drawTable(style) {
    const hasRowLabels = this.rowLabels.length > 0;
    const tabStop = this.#findTabStop();
    const cells = this.pieces.map((_, cell) => h("td", null, this.#drawCell(cell, tabStop)));
    const rows = this.grid.grid.map((_, row) =>
      h(
        "tr",
        { style: { "--y": row } },
        hasRowLabels && h("th", { scope: "row" }, this.rowLabels[row]),
        cells.slice(row * this.width, (row + 1) * this.width),
      ),
    );
    const headings = this.columnLabels.map((label) => h("th", { scope: "col" }, label));
    const props = {
      class: `board ${style}`,
      role: "grid",
      "aria-label": "Board",
      ref: (/** @type {HTMLElement | null} */ table) => attachDragging(table, this.#surface()),
    };
    return h(
      "table",
      props,
      headings.length > 0 && h("thead", null, h("tr", null, hasRowLabels && h("td"), headings)),
      h("tbody", null, rows),
    );
  }

  /**
   * @param {number} cell
   * @param {number} tabStop
   * @returns {Element}
   */
  #drawCell(cell, tabStop) {
    const piece = this.pieces[cell];
    const isPlayable = this.clicks.isOpen(cell);
    /** @type {Props} */
    const props = {
      type: "button",
      class: classes(
        this.#inkClass(piece),
        this.#hasChanged(cell) && "changed",
        piece?.marked && "marked",
        isPlayable && "open",
        this.#markOf(cell),
      ),
      tabindex: cell === tabStop ? 0 : -1,
      "data-cell": `${this.id}/${cell}`,
      "aria-label": `${this.#nameOf(cell)}, ${spokenName(piece)}`,
      "aria-disabled": trueOrAbsent(!isPlayable),
      "aria-pressed": trueOrAbsent(this.clicks.path.includes(cell)),
      onClick: () => this.clicks.click(cell),
      onKeyDown: (event) => this.#onKeyDown(event, cell),
    };
    const content =
      piece && face(piece, this.play.game, { key: lookOf(piece), ...this.#animation(cell) });
    return h("button", props, content);
  }

  /**
   * Give the classes that show what a click on a cell would do. Once a move has been begun, only
   * its targets are marked.
   *
   * @param {number} cell
   */
  #markOf(cell) {
    const { path, starts, targets } = this.clicks;
    const isVacant = isEmpty(this.pieces[cell]);
    if (targets.has(cell)) return isVacant ? "target" : "target occupied";
    const hint = this.clicks.isHinted(cell) && "hint";
    if (this.#holdsMovablePiece(cell)) return classes("movable", hint);
    return !path.length && starts.has(cell) && isVacant ? this.legalMark : "";
  }

  /**
   * A mark that is one ASCII character gets the same colour on every board.
   *
   * @param {Piece | null} piece
   */
  #inkClass(piece) {
    const text = piece?.text ?? "";
    if (!this.hasInks || !/^[!-~]$/.test(text)) return "";
    return `ink-${text.toUpperCase().charCodeAt(0) % INK_COUNT}`;
  }

  /** @param {number} cell */
  #nameOf(cell) {
    if (this.cellNames.length) return this.cellNames[cell];
    const { row, column } = this.#positionOf(cell);
    const columnLabel = this.columnLabels[column] ?? column + 1;
    const rowLabel = this.rowLabels[row] ?? row + 1;
    return `column ${columnLabel}, row ${rowLabel}`;
  }
}

/**
 * List each cell's piece, with null for an empty cell.
 *
 * @param {Grid} grid
 */
function piecesOf({ grid, pieces }) {
  const givenPieces = pieces?.flat() ?? [];
  return grid.flat().map((text, cell) => givenPieces[cell] ?? pieceFromText(text));
}

/**
 * A cell is empty if it has no piece, a hole, or a tile that is only a colour or a move.
 *
 * @param {Piece | null} piece
 */
function isEmpty(piece) {
  if (!piece) return true;
  if (piece.image) return false;
  if (piece.shape === "disc") return !piece.colour;
  return !piece.shape && !pieceFromText(piece.text ?? "");
}

/**
 * Give a text that is the same for pieces that look alike.
 *
 * @param {Piece | null} piece
 */
function lookOf(piece) {
  return piece ? `${piece.shape} ${piece.colour} ${piece.text} ${piece.image}` : "";
}

/**
 * @param {Grid} a
 * @param {Grid} b
 */
function haveSameLayout(a, b) {
  const isSameSize = a.grid.length === b.grid.length && a.grid[0].length === b.grid[0].length;
  return isSameSize && a.style === b.style;
}

/**
 * @param {number} width
 * @param {number} height
 */
function isChessSized(width, height) {
  return width === height && width >= 8 && width % 2 === 0;
}

// From the text of moves to gestures.

/**
 * Find every gesture, and the cells' names in the spelling that the game uses. There are no names
 * unless both the rows and the columns have labels.
 *
 * @param {Grid} grid
 * @param {Play} play
 */
function findGestures(grid, play) {
  const givenPieces = grid.pieces?.flat() ?? [];
  const pieceMoves = grid.grid.flat().map((_, cell) => givenPieces[cell]?.move);

  const attempts = spellingsOf(grid).map((cellNames) => ({
    cellNames,
    gestures: cellGestures(cellNames, pieceMoves, play),
  }));
  // The sort is stable, so of spellings that do equally well, the likelier one wins.
  const [best] = attempts.sort((a, b) => b.gestures.length - a.gestures.length);

  const gestures = [...best.gestures, ...oneClickGestures(grid, pieceMoves, play)];
  return { cellNames: best.cellNames, gestures };
}

/**
 * List the cells' names in each possible spelling, with the likeliest spelling first.
 *
 * @param {Grid} grid
 */
function spellingsOf({ rows = [], columns = [] }) {
  // Lettered columns and numbered rows suggest "e4", as in chess. Otherwise the row comes first.
  const isLikeChess = /^\d/.test(rows[0] ?? "") && /^\D/.test(columns[0] ?? "");
  const labels = rows.flatMap((row) => columns.map((column) => ({ row, column })));
  return LABEL_SEPARATORS.flatMap((separator) => {
    const rowFirst = labels.map(({ row, column }) => row + separator + column);
    const columnFirst = labels.map(({ row, column }) => column + separator + row);
    return isLikeChess ? [columnFirst, rowFirst] : [rowFirst, columnFirst];
  });
}

/**
 * Find the moves that spell cells. A piece's own move takes the place of its cell's name.
 *
 * @param {string[]} cellNames
 * @param {(string | undefined)[]} pieceMoves
 * @param {Play} play
 */
function cellGestures(cellNames, pieceMoves, { moves, forms }) {
  const names = pieceMoves.map((pieceMove, cell) => pieceMove ?? cellNames[cell] ?? "");
  const listed = new Set(moves.map((move) => move.toLowerCase()));
  const unlisted = names.filter((name) => !listed.has(name.toLowerCase()));
  const fillings = unlisted.filter((name) => isFilling(forms, name));
  const gestures = spelledGestures(names, [...moves, ...fillings]);
  // A single click on a piece that has a move is left to `oneClickGestures`.
  return gestures.filter(({ path }) => path.length > 1 || pieceMoves[path[0]] === undefined);
}

/**
 * Find the cells that make a move by their piece, or else by their column.
 *
 * @param {Grid} grid
 * @param {(string | undefined)[]} pieceMoves
 * @param {Play} play
 * @returns {Gesture[]}
 */
function oneClickGestures({ grid, columns = [] }, pieceMoves, play) {
  const legalColumns = columns.filter(
    (label) => play.moves.includes(label) || isFilling(play.forms, label),
  );
  return pieceMoves.flatMap((pieceMove, cell) => {
    const move = pieceMove ?? columns[cell % grid[0].length];
    const isLegal = pieceMove === undefined ? legalColumns.includes(move) : isAllowed(play, move);
    return isLegal ? [{ move, path: [cell], suffix: "" }] : [];
  });
}
