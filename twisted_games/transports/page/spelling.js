/** Which cells of a grid spell which legal moves. */

/** @import {Grid} from "./types.js" */

/**
 * A move, and the cells to click for it: one, or one and then another.
 * A cell is its row times the grid's width, plus its column.
 *
 * @typedef {{move: string, from: number, to?: number}} Gesture
 */

const GAPS = ["", ",", " ", "-"];

/** Each cell's name, and the gestures, in the spelling that reaches the most moves.
 * @param {Grid} grid
 * @param {string[]} moves */
export function spell({ grid, rows = [], columns = [] }, moves) {
  const lettered = /^\d/.test(rows[0] ?? "") && /^\D/.test(columns[0] ?? "");
  const spellings = GAPS.flatMap((gap) =>
    [lettered, !lettered].map((columnFirst) => {
      const names = rows.flatMap((row) =>
        columns.map((column) => (columnFirst ? column + gap + row : row + gap + column)),
      );
      return { names, gestures: byCell(names, moves) };
    }),
  );
  const best = spellings.reduce((a, b) => (b.gestures.length > a.gestures.length ? b : a));
  columns.forEach((move, x) => {
    if (!moves.includes(move)) return;
    grid.forEach((_, y) => best.gestures.push({ move, from: y * columns.length + x }));
  });
  return best;
}

/** @param {string[]} names
 * @param {string[]} moves
 * @returns {Gesture[]} */
function byCell(names, moves) {
  const cells = new Map(names.map((name, cell) => [name.toLowerCase(), cell]));
  const longest = Math.max(0, ...names.map((name) => name.length));

  /** The cell that `text` starts with, and the rest of it.
   * @param {string} text
   * @returns {[number | undefined, string]} */
  function take(text) {
    for (let length = longest; length > 0; length--) {
      const cell = cells.get(text.slice(0, length));
      if (cell !== undefined) return [cell, text.slice(length)];
    }
    return [undefined, text];
  }

  return moves.flatMap((move) => {
    const [from, rest] = take(move.toLowerCase());
    if (from === undefined) return [];
    if (!rest) return [{ move, from }];
    const to = take(rest)[0] ?? take(rest.replace(/^[-x ,>:]+/, ""))[0];
    return to === undefined ? [] : [{ move, from, to }];
  });
}
