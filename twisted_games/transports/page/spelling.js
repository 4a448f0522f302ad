/** Which cells of a grid spell which legal moves. */

/** @import {Gesture, Grid} from "./types.js" */

const GAPS = ["", ",", " ", "-"];

/** Each cell's name, and the gestures, in the spelling that reaches the most moves.
 * @param {Grid} grid
 * @param {string[]} moves
 * @param {(move: string) => boolean} allows */
export function spell({ grid, rows = [], columns = [], pieces }, moves, allows) {
  const own = grid.flatMap((row, y) => row.map((_, x) => pieces?.[y][x]?.move));
  const lettered = /^\d/.test(rows[0] ?? "") && /^\D/.test(columns[0] ?? "");
  const spellings = GAPS.flatMap((gap) =>
    [lettered, !lettered].map((columnFirst) => {
      const names = rows.flatMap((row) =>
        columns.map((column) => (columnFirst ? column + gap + row : row + gap + column)),
      );
      const spelled = byCell(own.map((move, cell) => move ?? names[cell] ?? ""), moves);
      return { names, gestures: spelled.filter(({ path }) => path.length > 1 || own[path[0]] === undefined) };
    }),
  );
  const best = spellings.reduce((a, b) => (b.gestures.length > a.gestures.length ? b : a));
  own.forEach((piece, cell) => {
    const column = columns[cell % grid[0].length];
    if (piece === undefined ? moves.includes(column) : allows(piece)) {
      best.gestures.push({ move: piece ?? column, path: [cell], rest: "" });
    }
  });
  return best;
}

/** @param {string[]} names
 * @param {string[]} moves
 * @returns {Gesture[]} */
function byCell(names, moves) {
  const cells = new Map(names.map((name, cell) => [name.toLowerCase(), cell]));
  cells.delete("");
  const longest = Math.max(0, ...names.map((name) => name.length));

  /** The cell that `text` starts with, and the rest of it.
   * @param {string} text
   * @returns {[number, string] | undefined} */
  function take(text) {
    for (let length = longest; length > 0; length--) {
      const cell = cells.get(text.slice(0, length).toLowerCase());
      if (cell !== undefined) return [cell, text.slice(length)];
    }
    return undefined;
  }

  return moves.flatMap((move) => {
    const path = [];
    let rest = move;
    for (let next = take(rest); next; next = take(rest) ?? take(rest.replace(/^[-x ,>:]+/i, ""))) {
      path.push(next[0]);
      rest = next[1];
    }
    return path.length > (rest ? 1 : 0) ? [{ move, path, rest: rest.trim() }] : [];
  });
}
