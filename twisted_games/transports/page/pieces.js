/**
 * One piece: how it looks, what a screen reader calls it, and what a click on it does.
 *
 * A piece's face is only a picture, and is hidden from screen readers. The element around it has
 * the name: a board's cell, or the holder of a loose piece in a row or a table.
 */

import { classes, trueOrAbsent } from "./controls.js";
import { isFilling } from "./forms.js";
import { h } from "./preact.js";

/** @import {Props} from "./preact.js" */
/** @import {Piece, Play} from "./types.js" */

/** @typedef {{isEnabled: boolean, action: () => void}} Press What a click on a piece does. */

const EMPTY_TEXTS = ["", " ", ".", "·"];

/**
 * These are drawn as discs, because as text they would swap colours on a dark page.
 *
 * @type {Record<string, string>}
 */
const STONE_COLOURS = { "●": "black", "⚫": "black", "○": "white", "⚪": "white" };

/**
 * Each hue has a small sign too, for people who cannot tell the hues apart.
 *
 * @type {Record<string, string>}
 */
const COLOUR_SIGNS = { red: "▲", blue: "■", green: "✚", yellow: "●", orange: "◆", purple: "★" };

const NAMED_COLOURS = [...Object.keys(COLOUR_SIGNS), "black", "white", "grey"];
const HEX_COLOUR = /^#[0-9a-f]{6}$/i;

/** A suit already says what colour a card is. */
const SUIT = /[♠♥♦♣]/u;
const RANK_AND_SUIT = /^(.{1,2})([♠♥♦♣])\ufe0f?$/u;

/**
 * Where each face of a die has its pips, in a square of nine places numbered row by row.
 *
 * @type {Record<string, number[]>}
 */
const PIPS = {
  1: [4],
  2: [2, 6],
  3: [2, 4, 6],
  4: [0, 2, 6, 8],
  5: [0, 2, 4, 6, 8],
  6: [0, 2, 3, 5, 6, 8],
};

const VIEW_BOX = "0 0 100 100";
/** The shapes that are drawn by an SVG path. @type {Record<string, string>} */
const PATHS = {
  cross: "M22 22L78 78M78 22L22 78",
  ring: "M50 19a31 31 0 1 0 .01 0",
  crown: "M27 66L22 36L38 49L50 29L62 49L78 36L73 66Z",
};

/**
 * Tell whether a text is a single code point, and so could be one key of a keyboard.
 *
 * @param {string} text
 */
export function isOneCharacter(text) {
  return [...text].length === 1;
}

/**
 * Count the characters of a text's longest word, by which the stylesheets size the text.
 *
 * @param {string} text
 */
export function longestWord(text) {
  const lengths = text.split(" ").map((word) => [...word].length);
  return Math.max(1, ...lengths);
}

/**
 * Give the CSS for a colour that a game named. Anything else becomes the colour of the page's text.
 *
 * @param {string} colour
 */
export function cssColour(colour = "") {
  if (NAMED_COLOURS.includes(colour)) return `var(--${colour})`;
  return HEX_COLOUR.test(colour) ? colour : "currentcolor";
}

/**
 * Give the address of one of a game's images. No name can lead out of that game's folder.
 *
 * @param {string} game
 * @param {string} name
 */
export function imageAddress(game, name) {
  return `images/${encodeURIComponent(game.toLowerCase())}/${encodeURIComponent(name)}`;
}

/**
 * Give the piece that a grid's cell stands for if it has only text, or null if it is empty.
 *
 * @param {string} text
 * @returns {Piece | null}
 */
export function pieceFromText(text) {
  if (Object.hasOwn(STONE_COLOURS, text)) {
    return { text, shape: "disc", colour: STONE_COLOURS[text], label: text };
  }
  return EMPTY_TEXTS.includes(text) ? null : { text };
}

/**
 * Make a key for Preact. A piece with another key gets a new element, and so is animated.
 *
 * @param {Piece} piece
 */
export function pieceKey({ shape, text, move, image }) {
  return `${shape} ${text} ${move} ${image}`;
}

/**
 * Give what a screen reader calls a piece, such as "K white crowned".
 *
 * @param {Piece | null} piece Null is an empty cell.
 */
export function spokenName(piece) {
  if (!piece) return "empty";
  const name = piece.label || describeLook(piece) || piece.image || "empty";
  return piece.marked ? `${name}, marked` : name;
}

/** @param {Piece} piece */
function describeLook({ text = "", shape, colour }) {
  const words = [];
  if (shape === "back") words.push("face down");
  else if (!EMPTY_TEXTS.includes(text)) words.push(text);
  if (colour && !SUIT.test(text)) words.push(colour);
  if (shape === "crown") words.push("crowned");
  return words.join(" ");
}

/**
 * Tell whether a click may send a move. If the game lists no moves, the server decides.
 *
 * @param {Play} play
 * @param {string} move
 */
export function isAllowed(play, move) {
  if (!move || !play.isMyTurn) return false;
  return listsNoMoves(play) || play.moves.includes(move) || isFilling(play.forms, move);
}

/**
 * Tell whether the game gives this player neither legal moves nor forms.
 *
 * @param {Play} play
 */
export function listsNoMoves({ moves, forms }) {
  return !moves.length && !forms.length;
}

/**
 * Make the press that sends a piece's own move, or null if it has no move.
 *
 * @param {Piece} piece
 * @param {Play} play
 * @returns {Press | null}
 */
export function pressToMove({ move }, play) {
  if (move === undefined) return null;
  return { isEnabled: isAllowed(play, move), action: () => play.send(move) };
}

/**
 * Draw a piece's face.
 *
 * @param {Piece} piece
 * @param {string} game The game whose images the piece uses.
 * @param {Props} props Their `class` and `style` are added to the piece's own.
 */
export function face(piece, game, props = {}) {
  if (piece.image && game) return imageFace(piece, imageAddress(game, piece.image), props);
  return shapeFace(piece, props);
}

/**
 * An image takes the place of the shape and the text. A card's is taller than it is wide.
 *
 * @param {Piece} piece
 * @param {string} src
 * @param {Props} props
 */
function imageFace({ text = "", shape, marked }, src, props) {
  const isUpright = shape === "card" || shape === "back";
  const attributes = {
    ...props,
    class: classes("piece image", isUpright && "upright", marked && "marked", props.class),
    "aria-hidden": true,
  };
  // The browser shows the text if the image cannot be loaded.
  return h("span", attributes, h("img", { src, alt: text, draggable: false }));
}

/**
 * @param {Piece} piece
 * @param {Props} props
 */
function shapeFace(piece, props) {
  const { text = "", shape = "tile", colour, marked } = piece;
  // The class "card" is taken by the boxes of the page.
  const shapeClass = shape === "card" ? "playing-card" : shape;
  const isBlank = !text && !colour;
  const attributes = {
    ...props,
    class: classes("piece", shapeClass, marked && "marked", isBlank && "blank", props.class),
    style: { "--letters": longestWord(text), ...props.style },
    "data-colour": colour,
    "data-sign": colour && !SUIT.test(text) ? COLOUR_SIGNS[colour] : undefined,
    "aria-hidden": true,
  };
  return h("span", attributes, faceContent(text, shape));
}

/**
 * @param {string} text
 * @param {string} shape
 */
function faceContent(text, shape) {
  if (shape === "disc" || shape === "back") return null;
  if (Object.hasOwn(PATHS, shape)) {
    return h("svg", { viewBox: VIEW_BOX }, h("path", { d: PATHS[shape], pathLength: 1 }));
  }
  if (shape === "die" && Object.hasOwn(PIPS, text)) {
    return h("svg", { viewBox: VIEW_BOX }, PIPS[text].map(pip));
  }
  const playingCard = shape === "card" && RANK_AND_SUIT.exec(text);
  if (playingCard) {
    const [, rank, suit] = playingCard;
    return [h("span", { class: "rank" }, rank), h("span", { class: "suit" }, suit)];
  }
  return h("bdi", null, text);
}

/** @param {number} position */
function pip(position) {
  const column = position % 3;
  const row = Math.floor(position / 3);
  return h("circle", { cx: 25 + 25 * column, cy: 25 + 25 * row, r: 9 });
}

/**
 * Draw a piece that lies in a row or a table.
 *
 * @param {Piece} piece
 * @param {Press | null} press With this the piece is a button, and without it a picture.
 * @param {Props} props
 * @param {string} game The game whose images the piece uses.
 */
export function loosePiece(piece, press, props, game) {
  const common = { "aria-label": spokenName(piece), ...props };
  if (!press) return h("span", { class: "holder", role: "img", ...common }, face(piece, game));
  const { isEnabled, action } = press;
  const attributes = {
    type: "button",
    class: classes("holder", isEnabled && "open"),
    "aria-disabled": trueOrAbsent(!isEnabled),
    onClick() {
      if (isEnabled) action();
    },
    ...common,
  };
  return h("button", attributes, face(piece, game));
}

/**
 * Move the focus within a board or a row. Each of those is one stop for the Tab key: only the
 * button that last had the focus can be tabbed to, and the arrow keys reach the others.
 *
 * @param {HTMLElement} from
 * @param {HTMLElement} to
 */
export function moveTabStop(from, to) {
  from.tabIndex = -1;
  to.tabIndex = 0;
  to.focus();
}
