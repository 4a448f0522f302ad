// What both peers share: the rules, and how a load reports its moves.

import { createInterface } from "node:readline";

export const TIE = [0, 4, 1, 2, 6, 3, 5, 7, 8];
const LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

export const [role, port, matches] = process.argv.slice(2).map((word) => Number(word) || word);
export const tally = { moves: 0 };

export function isOver(cells) {
  const won = LINES.some(([a, b, c]) => cells[a] && cells[a] === cells[b] && cells[a] === cells[c]);
  return won || cells.every(Boolean);
}

// Each line of input is answered with the number of moves so far.
export function report() {
  console.log("Ready");
  createInterface(process.stdin).on("line", (label) => console.log(`${label} ${tally.moves}.`));
}
