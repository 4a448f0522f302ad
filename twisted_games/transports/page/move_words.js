/**
 * Puts a move into the words that the game's view shows.
 *
 * A move is text that was made for typing: "e1g1", "pass 5C KD KH". The page knows no game, so it
 * reads the move with the help of the views before and after it. The first rule that fits is used:
 *
 *     it begins with a common verb      "passed 5♣ K♦ K♥", "called"
 *     its tile says a verb and the move "took 2", from the tile "Take 2"
 *     it is a path of cells on a grid   "played king e1 → g1"
 *     it names a token in a picture     "moved red A"
 *     it is a column of a grid          "played column 4"
 *     it is a player's name             "chose Bob"
 *     anything else                     "played Q♠", with each word as its piece shows it
 *
 * After a reload, the views of earlier steps are unknown. A later view still tells how cells are
 * named and that there are playing cards, but not which piece stood where. A wrong word is worse
 * than a plain one, so whatever cannot be known is left as it was typed.
 */

import { LABEL_SEPARATORS, spelledGestures } from "./gestures.js";
import { pieceFromText } from "./pieces.js";

/** @import {Placed} from "./items.js" */
/** @import {Block, Grid, Piece} from "./types.js" */

/**
 * @typedef {object} Setting
 * @property {Block[]} before The view before the move. It is empty if that is not known.
 * @property {Block[]} after The view after the move, likewise.
 * @property {Block[]} sample Any view of the same match.
 * @property {string[]} players
 * @property {number} seat The seat that moved.
 * @property {boolean} isOwn Whether the views are that seat's own.
 */

/** @type {Record<string, string>} */
const PAST_TENSES = {
  accept: "accepted",
  agree: "agreed",
  "all in": "went all in",
  attack: "attacked",
  bet: "bet",
  bid: "bid",
  build: "built",
  buy: "bought",
  call: "called",
  challenge: "challenged",
  check: "checked",
  choose: "chose",
  decline: "declined",
  discard: "discarded",
  dispute: "disputed",
  draw: "drew",
  drop: "dropped",
  fold: "folded",
  give: "gave",
  hit: "hit",
  hold: "held",
  keep: "kept",
  move: "moved",
  offer: "offered",
  pass: "passed",
  pick: "picked",
  place: "placed",
  play: "played",
  raise: "raised",
  roll: "rolled",
  sell: "sold",
  skip: "skipped",
  stand: "stood",
  swap: "swapped",
  take: "took",
  trade: "traded",
  vote: "voted",
};

/** @type {Record<string, string>} */
const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };
const TYPED_CARD = /^(10|[2-9TJQKA])([SHDC])$/;
const SHOWN_CARD = /[♠♥♦♣]/u;

/** A word such as "2" or "b" may be a position in a hand, and each seat has its own hand. */
const POSITION = /^(\d+|.)$/u;
/** The mover's name already says whose piece it is. */
const LEADING_COLOUR = /^(white|black|red|blue|green|yellow|orange|purple|grey) /i;

/**
 * Say what a player did, in words that follow their name.
 *
 * @param {string} move
 * @param {Setting} setting
 */
export function describeMove(move, setting) {
  return (
    asVerb(move, setting) ||
    asTile(move, setting) ||
    asPath(move, setting) ||
    asToken(move, setting) ||
    asColumn(move, setting) ||
    asPlayer(move, setting) ||
    `played ${inShownWords(move, setting)}`
  );
}

// The rules. Each gives "" if it does not fit.

/**
 * @param {string} move
 * @param {Setting} setting
 */
function asVerb(move, setting) {
  if (Object.hasOwn(PAST_TENSES, move)) return PAST_TENSES[move];
  const [verb, ...rest] = move.split(" ");
  if (!Object.hasOwn(PAST_TENSES, verb)) return "";
  return `${PAST_TENSES[verb]} ${inShownWords(rest.join(" "), setting)}`;
}

/**
 * A tile that repeats its own move means the same to every seat, at every step.
 *
 * @param {string} move
 * @param {Setting} setting
 */
function asTile(move, { before, sample }) {
  const tiles = loosePiecesIn([...before, ...sample]).filter((piece) => !piece.shape);
  const text = tiles.find((tile) => tile.move === move)?.text ?? "";
  const [first, ...rest] = text.split(" ");
  const verb = first.toLowerCase();
  const fits = Object.hasOwn(PAST_TENSES, verb) && rest.includes(move);
  return fits ? [PAST_TENSES[verb], ...rest].join(" ") : "";
}

/**
 * @param {string} move
 * @param {Setting} setting
 */
function asPath(move, { before, sample }) {
  const isKnown = before.length > 0;
  for (const grid of gridsIn(isKnown ? before : sample)) {
    const path = pathOn(grid, move);
    if (!path) continue;
    const piece = isKnown ? pieceAt(grid, path.cells[0]) : {};
    // From an empty cell nothing has moved. The cells may be the ends of a line or of a ship.
    if (!piece) continue;
    const route = path.cells.map((cell) => cell.name).join(" → ");
    const words = ["played", kindOf(piece), route, path.suffix && `(${path.suffix})`];
    return words.filter(Boolean).join(" ");
  }
  return "";
}

/**
 * @param {string} move
 * @param {Setting} setting
 */
function asToken(move, { before, sample, seat }) {
  const view = before.length ? before : sample;
  const seatsPiece = view.find((block) => "seats" in block)?.seats[seat]?.piece;
  if (!seatsPiece) return "";
  const token = placedIn(view).find(
    ({ piece }) => (piece.move ?? piece.text) === move && areSameSide(piece, seatsPiece),
  );
  return token ? `moved ${nameIn(token.piece.label) || token.piece.text || move}` : "";
}

/**
 * @param {string} move
 * @param {Setting} setting
 */
function asColumn(move, { sample }) {
  const isColumn = gridsIn(sample).some((grid) => !grid.rows && grid.columns?.includes(move));
  return isColumn && POSITION.test(move) ? `played column ${move}` : "";
}

/**
 * @param {string} move
 * @param {Setting} setting
 */
function asPlayer(move, { players }) {
  return players.includes(move) && !POSITION.test(move) ? `chose ${move}` : "";
}

// Words and their pieces.

/**
 * Write a move, or the end of one, as its pieces show it: "5C KD" becomes "5♣ K♦".
 *
 * @param {string} text
 * @param {Setting} setting
 */
export function inShownWords(text, setting) {
  const words = text.split(" ").map((word) => shownFor(word, setting) || word);
  return shownFor(text, setting) || words.join(" ");
}

/**
 * Give what the piece shows whose move is this word, or "" if there is no such piece.
 *
 * @param {string} word
 * @param {Setting} setting
 */
function shownFor(word, setting) {
  const { before, after, isOwn } = setting;
  let views = [...before, ...after];
  if (POSITION.test(word)) views = isOwn ? before : [];
  const piece = loosePiecesIn(views).find((each) => each.move === word && faceOf(each));
  return piece ? faceOf(piece) : asCard(word, setting);
}

/**
 * Another player's card has no move in this player's view, and it may be gone from the table.
 *
 * @param {string} word
 * @param {Setting} setting
 */
function asCard(word, { before, after, sample }) {
  const [, rank, suit] = TYPED_CARD.exec(word) ?? [];
  if (!rank) return "";
  const views = [...before, ...after, ...sample];
  const pieces = [...loosePiecesIn(views), ...placedIn(views).map(({ piece }) => piece)];
  const hasCards = pieces.some(({ shape, text = "" }) => shape === "card" || SHOWN_CARD.test(text));
  return hasCards ? rank + SUITS[suit] : "";
}

/**
 * An image or a disc does not show its text, and the back of a card shows nothing.
 *
 * @param {Piece} piece
 */
function faceOf({ text = "", label, image, shape }) {
  if (shape === "back") return "";
  const isTextHidden = Boolean(image) || shape === "disc";
  return isTextHidden ? nameIn(label) || text : text.trim() || nameIn(label);
}

/**
 * Say what kind of piece this is, such as "king", or give "" if nothing names it.
 *
 * @param {Piece} piece
 */
function kindOf({ label, image = "" }) {
  const fileName = image.replace(/\.\w+$/, "").replace(/[_-]/g, " ");
  const isWords = /^\p{L}{3,}( \p{L}{3,})*$/u.test(fileName);
  const name = nameIn(label) || (isWords ? fileName : "");
  return `${name} `.replace(LEADING_COLOUR, "").trim();
}

/** A label may go on, after a comma, to say where its piece is. */
function nameIn(label = "") {
  return label.split(", ")[0];
}

/**
 * @param {Piece} piece
 * @param {Piece} other
 */
function areSameSide(piece, other) {
  if (piece.image && other.image) return piece.image === other.image;
  return piece.colour !== undefined && piece.colour === other.colour;
}

/**
 * List the pieces in rows and tables. The move of a piece on a board usually names its place, which
 * says more than its face would.
 *
 * @param {Block[]} blocks
 * @returns {Piece[]}
 */
function loosePiecesIn(blocks) {
  return blocks.flatMap((block) => {
    if ("row" in block) return block.row;
    const values = "table" in block ? [...(block.header ?? []), ...block.table.flat()] : [];
    return values.filter((value) => typeof value === "object");
  });
}

/**
 * @param {Block[]} blocks
 * @returns {Placed[]}
 */
function placedIn(blocks) {
  const items = blocks.flatMap((block) => ("picture" in block ? block.picture.items : []));
  return items.filter((item) => "piece" in item);
}

// Cells.

/** @typedef {{name: string, row: number, column: number}} Cell */

/** @param {Block[]} blocks */
function gridsIn(blocks) {
  return blocks.filter((block) => "grid" in block);
}

/**
 * Read a move as two or more cells and the text after them, or give null if it is no such thing.
 *
 * @param {Grid} grid
 * @param {string} move
 */
function pathOn(grid, move) {
  const candidates = cellsNamedIn(grid, move);
  const names = candidates.map((cell) => cell.name);
  const [gesture] = spelledGestures(names, [move]);
  if (!gesture || gesture.path.length < 2) return null;
  return { cells: gesture.path.map((index) => candidates[index]), suffix: gesture.suffix };
}

/**
 * Find the cells whose names, in any spelling, occur in a move. Of two cells with the same name,
 * the later one counts, and that is the one whose row comes first.
 *
 * @param {Grid} grid
 * @param {string} move
 * @returns {Cell[]}
 */
function cellsNamedIn({ rows = [], columns = [] }, move) {
  const occurs = (/** @type {string} */ text) => move.toLowerCase().includes(text.toLowerCase());
  const usedColumns = [...columns.keys()].filter((column) => occurs(columns[column]));
  const usedRows = [...rows.keys()].filter((row) => occurs(rows[row]));
  const cells = usedRows.flatMap((row) => usedColumns.map((column) => ({ row, column })));
  const columnFirst = cells.flatMap((cell) => spell(cell, columns[cell.column], rows[cell.row]));
  const rowFirst = cells.flatMap((cell) => spell(cell, rows[cell.row], columns[cell.column]));
  return [...columnFirst, ...rowFirst].filter((cell) => occurs(cell.name));
}

/**
 * Name a cell in each way. Labels of one kind need a separator, or any number would be a path.
 *
 * @param {{row: number, column: number}} cell
 * @param {string} first
 * @param {string} second
 * @returns {Cell[]}
 */
function spell(cell, first, second) {
  const areOfOneKind = /\d/.test(first) === /\d/.test(second);
  const separators = LABEL_SEPARATORS.filter((separator) => separator || !areOfOneKind);
  return separators.map((separator) => ({ ...cell, name: first + separator + second }));
}

/**
 * @param {Grid} grid
 * @param {Cell} cell
 * @returns {Piece | null}
 */
function pieceAt({ grid, pieces }, { row, column }) {
  return pieces?.[row]?.[column] ?? pieceFromText(grid[row][column]);
}
