/** A grid as a board, played by clicks or by the arrow keys and Enter. */

import { allows, face, inCell, nameOf } from "./pieces.js";
import { h } from "./preact.js";
import { spell } from "./spelling.js";

/** @import {Drawn, Grid, Piece, Play} from "./types.js" */

const INKS = 5;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/**
 * The board, and the moves that can be made on it.
 *
 * @param {Grid} grid
 * @param {Grid | undefined} before The same board a step earlier.
 * @param {Play} play
 * @param {string} id Tells this board from others in the view.
 * @returns {Drawn}
 */
export function drawBoard(grid, before, play, id) {
  const { rows = [], columns = [] } = grid;
  const width = grid.grid[0].length;
  const isSame = before?.grid.length === grid.grid.length && before.grid[0].length === width && before.style === grid.style;
  const [pieces, earlier] = [piecesOf(grid), isSame ? piecesOf(before) : undefined];
  const { names, gestures } = spell(grid, play.moves, (move) => allows(play, move));
  const path = play.held?.owner === id ? play.held.places : [];
  /** @param {number[]} cells */
  const startingWith = (cells) => gestures.filter((gesture) => cells.every((cell, at) => gesture.path[at] === cell));
  const starts = new Set(gestures.map((gesture) => gesture.path[0]));
  const targets = new Set(path.length ? startingWith(path).map((gesture) => gesture.path[path.length]) : []);
  // The mark itself tells pieces apart. A few kinds get a colour as well.
  const inked = new Set(grid.grid.flat()).size <= INKS;
  // The board is one stop for the Tab key.
  const [board, focused] = document.activeElement?.getAttribute("data-cell")?.split("/") ?? [];
  const stop = board === id ? Number(focused) : (gestures[0]?.path[0] ?? 0);

  /** @param {number} cell */
  function click(cell) {
    // Cells that are both a move and the start of a longer one are played by one more click.
    const again = cell === path.at(-1) && !targets.has(cell);
    const cells = again ? path : targets.has(cell) ? [...path, cell] : [cell];
    const whole = startingWith(cells).filter((gesture) => gesture.path.length === cells.length);
    const choices = [...new Map(whole.map((gesture) => [gesture.move, gesture])).values()];
    if (!again && startingWith(cells).length > whole.length) play.hold({ owner: id, places: cells });
    else if (choices.length === 1) play.send(choices[0].move);
    else play.hold(choices.length ? { owner: id, places: cells, choices } : null);
  }

  const changed = pieces.map((piece, cell) => earlier !== undefined && identity(earlier[cell]) !== identity(piece));

  /** Where a new piece comes from: a cell that it has left, or the top of its column.
   * @param {number} cell */
  function arrival(cell) {
    const left = changed.flatMap((is, other) => (is && identity(earlier?.[other]) === identity(pieces[cell]) ? [other] : []));
    const falls = columns.length > 0 && !rows.length && pieces[cell]?.shape === "disc";
    const from = left.length === 1 ? left[0] : falls ? (cell % width) - width : null;
    if (from === null) return { class: "new" };
    const style = { "--dx": (from % width + width) % width - (cell % width), "--dy": Math.floor(from / width) - Math.floor(cell / width) };
    return { class: "moving", style };
  }

  const cells = pieces.map((piece, cell) => {
    const [y, x] = [Math.floor(cell / width), cell % width];
    const name = names[cell] ?? `column ${columns[x] ?? x + 1}, row ${rows[y] ?? y + 1}`;
    const [open, text] = [starts.has(cell) || targets.has(cell), piece?.text ?? ""];
    const classes = [
      inked && /^[!-~]$/.test(text) && `ink-${text.toUpperCase().charCodeAt(0) % INKS}`,
      changed[cell] && "changed",
      piece?.marked && "marked",
      open && "open",
      targets.has(cell) && "target",
    ];
    return h(
      "button",
      {
        type: "button",
        class: classes.filter(Boolean).join(" "),
        tabindex: cell === stop ? 0 : -1,
        "data-cell": `${id}/${cell}`,
        "aria-label": `${name}, ${nameOf(piece)}`,
        "aria-disabled": !open || undefined,
        "aria-pressed": path.includes(cell) || undefined,
        onClick: () => click(cell),
        onKeyDown: (event) => steer(event, y, x, width),
      },
      piece && face(piece, { key: identity(piece), ...(changed[cell] && arrival(cell)) }),
    );
  });
  return { element: frame(grid, cells, pieces, id), moves: gestures.map(({ move }) => move) };
}

/** @param {Grid} grid */
function piecesOf({ grid, pieces }) {
  return grid.flatMap((row, y) => row.map((text, x) => inCell(text, pieces?.[y][x])));
}

/** @param {Piece | null | undefined} piece */
function identity(piece) {
  return piece ? `${piece.shape} ${piece.colour} ${piece.text}` : "";
}

/** @param {KeyboardEvent} event
 * @param {number} y
 * @param {number} x
 * @param {number} width */
function steer(event, y, x, width) {
  const [down, right] = ARROWS[event.key] ?? [0, 0];
  if (!(down || right) || !(event.target instanceof HTMLElement)) return;
  event.preventDefault();
  const column = Math.min(Math.max(x + right, 0), width - 1);
  const next = event.target.closest("table")?.querySelectorAll("button")[(y + down) * width + column];
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

/** @param {Grid} grid
 * @param {(Piece | null)[]} pieces */
function styleOf({ grid, rows = [], style, pieces: given }, pieces) {
  if (style) return style;
  if (pieces.some((piece) => piece?.shape === "disc" && !piece.colour) || (!rows.length && given?.flat().every((piece) => piece?.shape === "disc"))) return "holes";
  const width = grid[0].length;
  const isChess = !given && width === grid.length && width >= 8 && width % 2 === 0 && rows.length > 0;
  return isChess ? "checkered" : "squares";
}

/** @param {Grid} grid
 * @param {import("./preact.js").Element[]} cells
 * @param {(Piece | null)[]} pieces
 * @param {string} id */
function frame(grid, cells, pieces, id) {
  const { rows = [], columns = [], edges } = grid;
  const [width, height, style] = [grid.grid[0].length, grid.grid.length, styleOf(grid, pieces)];
  const words = pieces.flatMap((piece) => (!piece || piece.shape ? [] : (piece.text ?? "").split(" ")));
  const letters = Math.max(1, ...words.map((word) => [...word].length));
  const labels = columns.map((label) => h("th", { scope: "col" }, label));
  const lines = grid.grid.map((_, y) =>
    h(
      "tr",
      { style: { "--y": y } },
      rows.length > 0 && h("th", { scope: "row" }, rows[y]),
      cells.slice(y * width, (y + 1) * width).map((cell) => h("td", null, cell)),
    ),
  );
  const table = h(
    "table",
    { class: `board ${style}`, role: "grid", "aria-label": "Board" },
    labels.length > 0 && h("thead", null, h("tr", null, rows.length > 0 && h("td"), labels)),
    h("tbody", null, lines),
  );
  const sizes = {
    "--across": style === "hex" ? width + (height - 1) / 2 : width,
    "--down": height,
    "--longest": letters,
    ...(edges && { "--ends": `var(--${edges[0]})`, "--sides": `var(--${edges[1]})` }),
  };
  const classes = ["board-frame", letters > 3 && "wordy", edges && "edged"];
  return [
    h("div", { key: id, class: classes.filter(Boolean).join(" "), style: sizes }, table),
    edges && h("p", { key: `${id} edges`, class: "caption" }, `Top and bottom: ${edges[0]}. Left and right: ${edges[1]}.`),
  ];
}
