/** A piece: how it looks, what it is called, and what a click on it does. */

import { h } from "./preact.js";

/** @import {Props} from "./preact.js"
 * @import {Piece, Play} from "./types.js" */

const EMPTY = ["", " ", ".", "·"];
/** Drawn as text, these would swap their colours in the dark. @type {Record<string, string>} */
const STONES = { "●": "black", "⚫": "black", "○": "white", "⚪": "white" };
/** No colour is told by its hue alone. @type {Record<string, string>} */
const SIGNS = { red: "▲", blue: "■", green: "✚", yellow: "●", orange: "◆", purple: "★" };
const SUIT = /[♠♥♦♣]/u;
/** The places of each face's pips, in a square of nine. @type {Record<string, number[]>} */
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };
/** @type {Record<string, string>} */
const STROKES = {
  cross: "M22 22L78 78M78 22L22 78",
  ring: "M50 19a31 31 0 1 0 .01 0",
  crown: "M27 66L22 36L38 49L50 29L62 49L78 36L73 66Z",
};

/** What a grid's cell holds, if anything.
 * @param {string} text
 * @param {Piece | null | undefined} piece
 * @returns {Piece | null} */
export function inCell(text, piece) {
  if (piece) return piece;
  if (Object.hasOwn(STONES, text)) return { text, shape: "disc", colour: STONES[text], label: text };
  return EMPTY.includes(text) ? null : { text };
}

/** What a screen reader calls it.
 * @param {Piece | null} piece */
export function nameOf(piece) {
  const { text = "", shape, colour, label, marked } = piece ?? {};
  const words = [shape === "back" ? "face down" : !EMPTY.includes(text) && text, !SUIT.test(text) && colour];
  const name = label || [...words, shape === "crown" && "crowned"].filter(Boolean).join(" ") || "empty";
  return marked ? `${name}, marked` : name;
}

/** Whether a click may send `move`.
 * @param {Play} play
 * @param {string | undefined} move */
export function allows(play, move) {
  return Boolean(move) && play.myTurn && (!play.moves.length || play.moves.includes(move ?? ""));
}

/** @param {Piece} piece
 * @param {Props} props */
export function face({ text = "", shape = "tile", colour, marked }, props = {}) {
  const sign = colour && !SUIT.test(text) && SIGNS[colour];
  const classes = ["piece", shape === "card" ? "playing-card" : shape, marked && "marked", !text && !colour && "blank", props.class];
  const [, rank, suit] = /^(.{1,2})([♠♥♦♣])\ufe0f?$/u.exec(text) ?? [];
  let content;
  if (shape in STROKES) {
    content = h("svg", { viewBox: "0 0 100 100" }, h("path", { d: STROKES[shape], pathLength: 1 }));
  } else if (shape === "die" && Object.hasOwn(PIPS, text)) {
    const pip = (/** @type {number} */ at) => h("circle", { cx: 25 + 25 * (at % 3), cy: 25 + 25 * Math.floor(at / 3), r: 9 });
    content = h("svg", { viewBox: "0 0 100 100" }, PIPS[text].map(pip));
  } else if (shape === "card" && suit) {
    content = [h("span", { class: "rank" }, rank), h("span", { class: "suit" }, suit)];
  } else if (shape !== "disc" && shape !== "back") {
    content = h("bdi", null, text);
  }
  const longest = Math.max(1, ...text.split(" ").map((word) => [...word].length));
  return h(
    "span",
    {
      ...props,
      class: classes.filter(Boolean).join(" "),
      style: { "--letters": longest, ...props.style },
      "data-colour": colour,
      "data-sign": sign || undefined,
      "aria-hidden": true,
    },
    content,
  );
}

/** A piece in a row or a table. With `press` it is a button.
 * @param {Piece} piece
 * @param {{open: boolean, action: () => void} | null} press
 * @param {Props} props */
export function loosePiece(piece, press, props = {}) {
  const common = { "aria-label": nameOf(piece), ...props };
  if (!press) return h("span", { class: "holder", role: "img", ...common }, face(piece));
  return h(
    "button",
    {
      type: "button",
      class: press.open ? "holder open" : "holder",
      "aria-disabled": !press.open || undefined,
      onClick: () => press.open && press.action(),
      ...common,
    },
    face(piece),
  );
}
