/** A grid as a board, played by clicks or by the arrow keys and Enter. */

import { h } from "./preact.js";
import { spell } from "./spelling.js";

/** @import {Grid} from "./types.js" */

/**
 * @typedef {{board: number, cell: number} | null} Pick The first of two clicks.
 * @typedef {object} Play
 * @property {string[]} moves
 * @property {Pick} picked
 * @property {(picked: Pick, spelled: string[]) => void} click Gets the moves that the
 *   clicks so far spell.
 */

const EMPTY = ["", " ", ".", "·"];
const INKS = 5;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/**
 * The board, and the moves that can be made on it.
 *
 * @param {Grid} grid
 * @param {Grid | undefined} before The same board a step earlier.
 * @param {Play} play
 * @param {number} board Tells this board from others in the view.
 */
export function drawBoard(grid, before, play, board) {
  const { rows = [], columns = [] } = grid;
  const { names, gestures } = spell(grid, play.moves);
  const marks = grid.grid.flat().map((mark) => (EMPTY.includes(mark) ? "" : mark));
  const earlier = before?.grid.flat();
  const width = grid.grid[0].length;
  // The mark itself tells pieces apart. A few kinds get a colour as well.
  const inked = new Set(marks).size <= INKS;
  const picked = play.picked?.board === board ? play.picked.cell : null;
  const starts = new Set(gestures.map(({ from }) => from));
  const targets = new Set(gestures.filter(({ from }) => from === picked).map(({ to }) => to));
  // The board is one stop for the Tab key.
  const focused = document.activeElement?.getAttribute("data-cell")?.split(" ").map(Number);
  const stop = focused?.[0] === board ? focused[1] : (gestures[0]?.from ?? 0);

  /** @param {number} cell */
  function click(cell) {
    const spelled = gestures.filter(({ from, to }) =>
      to === undefined ? from === cell : from === picked && to === cell,
    );
    const leads = gestures.some(({ from, to }) => from === cell && to !== undefined);
    const finished = spelled.some(({ to }) => to !== undefined);
    // A cell that is both a move and the start of one is played by a second click.
    const picking = leads && !finished && cell !== picked;
    const chosen = picking ? [] : spelled.filter(({ to }) => finished === (to !== undefined));
    play.click(picking ? { board, cell } : null, [...new Set(chosen.map(({ move }) => move))]);
  }

  const cells = grid.grid.flat().map((raw, cell) => {
    const [y, x, mark] = [Math.floor(cell / width), cell % width, marks[cell]];
    const name = names[cell] ?? `column ${columns[x] ?? x + 1}, row ${rows[y] ?? y + 1}`;
    const open = starts.has(cell) || targets.has(cell);
    const classes = [
      inked && /^[!-~]$/.test(mark) && `ink-${mark.toUpperCase().charCodeAt(0) % INKS}`,
      earlier !== undefined && earlier[cell] !== raw && "changed",
      open && "open",
      targets.has(cell) && "target",
    ];
    return h(
      "button",
      {
        type: "button",
        class: classes.filter(Boolean).join(" "),
        tabindex: cell === stop ? 0 : -1,
        "data-cell": `${board} ${cell}`,
        "aria-label": `${name}, ${mark || "empty"}`,
        "aria-disabled": !open || undefined,
        "aria-pressed": cell === picked || undefined,
        onClick: () => click(cell),
        onKeyDown: (event) => steer(event, y, x, width),
      },
      mark,
    );
  });
  return { element: frame(grid, cells, marks), moves: gestures.map(({ move }) => move) };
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
 * @param {import("./preact.js").Element[]} cells
 * @param {string[]} marks */
function frame({ grid, rows = [], columns = [] }, cells, marks) {
  const width = grid[0].length;
  const large = width === grid.length && width >= 8 && width % 2 === 0;
  const labels = columns.map((label) => h("th", { scope: "col" }, label));
  const table = h(
    "table",
    {
      class: large && rows.length ? "board chequered" : "board",
      role: "grid",
      "aria-label": "Board",
      style: {
        "--across": width,
        "--down": grid.length,
        "--letters": Math.max(1, ...marks.map((mark) => [...mark].length)),
      },
    },
    labels.length > 0 && h("thead", null, h("tr", null, rows.length > 0 && h("td"), labels)),
    h(
      "tbody",
      null,
      grid.map((_, y) =>
        h(
          "tr",
          null,
          rows.length > 0 && h("th", { scope: "row" }, rows[y]),
          cells.slice(y * width, (y + 1) * width).map((cell) => h("td", null, cell)),
        ),
      ),
    ),
  );
  return h("div", { class: "board-frame" }, table);
}
