/** A grid as a board, played by clicks or by the arrow keys and Enter. */

import { make } from "./dom.js";
import { spell } from "./spelling.js";

/** @import {Grid} from "./types.js" */

const EMPTY = ["", " ", ".", "·"];
const INKS = 5;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export class Board {
  /** The first of two clicks. @type {number | null} */
  #picked = null;
  #cells;
  #gestures;
  #offer;
  #width;

  /**
   * @param {Grid} grid
   * @param {Grid | undefined} before The same board a step earlier.
   * @param {string[]} moves
   * @param {(moves: string[]) => void} offer Gets the moves that the clicks so far spell.
   * @param {string} key Tells this board from others in the view.
   */
  constructor(grid, before, moves, offer, key) {
    const { rows = [], columns = [] } = grid;
    const { names, gestures } = spell(grid, moves);
    const marks = grid.grid.flat().map((mark) => (EMPTY.includes(mark) ? "" : mark));
    const earlier = before?.grid.flat();
    const width = grid.grid[0].length;
    // The mark itself tells pieces apart. A few kinds get a colour as well.
    const inked = new Set(marks).size <= INKS;

    this.#cells = grid.grid.flat().map((raw, cell) => {
      const [y, x, mark] = [Math.floor(cell / width), cell % width, marks[cell]];
      const name = names[cell] ?? `column ${columns[x] ?? x + 1}, row ${rows[y] ?? y + 1}`;
      const label = `${name}, ${mark || "empty"}`;
      const element = make(
        "button",
        { type: "button", tabindex: "-1", "aria-label": label, "data-key": `${key} ${cell}` },
        mark,
      );
      if (inked && /^[!-~]$/.test(mark)) {
        element.classList.add(`ink-${mark.toUpperCase().charCodeAt(0) % INKS}`);
      }
      element.classList.toggle("changed", earlier !== undefined && earlier[cell] !== raw);
      element.addEventListener("click", () => this.#click(cell));
      element.addEventListener("keydown", (event) => this.#steer(event, y, x));
      element.addEventListener("focus", () => this.#rove(cell));
      return element;
    });
    this.#gestures = gestures;
    this.#offer = offer;
    this.#width = width;
    /** The moves that can be made on this board. */
    this.moves = gestures.map(({ move }) => move);
    this.element = frame(grid, this.#cells, marks);
    this.#rove(gestures[0]?.from ?? 0);
    this.#light();
  }

  /** @param {number} cell */
  #click(cell) {
    const picked = this.#picked;
    const spelled = this.#gestures.filter(({ from, to }) =>
      to === undefined ? from === cell : from === picked && to === cell,
    );
    const leads = this.#gestures.some(({ from, to }) => from === cell && to !== undefined);
    const finished = spelled.some(({ to }) => to !== undefined);
    // A cell that is both a move and the start of one is played by a second click.
    const picking = leads && !finished && cell !== picked;
    this.#picked = picking ? cell : null;
    this.#light();
    const chosen = picking ? [] : spelled.filter(({ to }) => finished === (to !== undefined));
    this.#offer([...new Set(chosen.map(({ move }) => move))]);
  }

  #light() {
    const starts = new Set(this.#gestures.map(({ from }) => from));
    const onward = this.#gestures.filter(({ from }) => from === this.#picked);
    const targets = new Set(onward.map(({ to }) => to));
    this.#cells.forEach((element, cell) => {
      const open = starts.has(cell) || targets.has(cell);
      element.classList.toggle("open", open);
      element.classList.toggle("target", targets.has(cell));
      element.ariaDisabled = open ? null : "true";
      element.ariaPressed = cell === this.#picked ? "true" : null;
    });
  }

  /** The board is one stop for the Tab key.
   * @param {number} cell */
  #rove(cell) {
    this.#cells.forEach((element, other) => (element.tabIndex = other === cell ? 0 : -1));
  }

  /** @param {KeyboardEvent} event
   * @param {number} y
   * @param {number} x */
  #steer(event, y, x) {
    const [down, right] = ARROWS[event.key] ?? [0, 0];
    if (!down && !right) return;
    event.preventDefault();
    const column = Math.min(Math.max(x + right, 0), this.#width - 1);
    this.#cells[(y + down) * this.#width + column]?.focus();
  }
}

/** @param {Grid} grid
 * @param {HTMLElement[]} cells
 * @param {string[]} marks */
function frame({ grid, rows = [], columns = [] }, cells, marks) {
  const width = grid[0].length;
  const table = make("table", { class: "board", role: "grid", "aria-label": "Board" });
  if (columns.length) {
    const labels = columns.map((label) => make("th", { scope: "col" }, label));
    table.createTHead().insertRow().append(...(rows.length ? [make("td")] : []), ...labels);
  }
  const body = table.createTBody();
  grid.forEach((_, y) => {
    const label = rows.length ? [make("th", { scope: "row" }, rows[y])] : [];
    const row = cells.slice(y * width, (y + 1) * width).map((cell) => make("td", {}, cell));
    body.insertRow().append(...label, ...row);
  });
  const large = width === grid.length && width >= 8 && width % 2 === 0;
  table.classList.toggle("chequered", large && rows.length > 0);
  table.style.setProperty("--across", String(width));
  table.style.setProperty("--letters", String(Math.max(1, ...marks.map((m) => [...m].length))));
  return make("div", { class: "board-frame" }, table);
}
