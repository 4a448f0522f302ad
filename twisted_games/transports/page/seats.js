/**
 * The players as they stand beside the board, in a room and in a replay.
 *
 * Each has a small plate with a piece, a name, a score and a few short tags. The piece and the
 * score come from the view's `seats` block. A seat for which the game gives no piece gets the
 * first letter of its name instead.
 *
 * `seatsOf` reads what a state says about each seat. A room then adds what only it knows, such as
 * the clock and who is away, and `seatList` draws the plates. seats.css fits them to their space.
 */

import { classes } from "./controls.js";
import { face, spokenName } from "./pieces.js";
import { h } from "./preact.js";
import { formatScore } from "./words.js";

/** @import {Child} from "./preact.js" */
/** @import {Piece, Result, Scalar, State} from "./types.js" */

/**
 * @typedef {object} ShownSeat
 * @property {string} name It is "" for a seat that nobody has taken.
 * @property {string[]} tags Short words, such as "you" and "away", with the most pressing first.
 * @property {Piece} [piece]
 * @property {Scalar} [score]
 * @property {Child} [clock]
 * @property {boolean} [isToMove]
 * @property {boolean} [hasWon]
 * @property {boolean} [isAbsent] Whether the player is away or out.
 */

/** More plates than this do not fit side by side on a phone. */
const MOST_COLUMNS = 4;
/** A score of more characters than this leaves a narrow plate no room for its tags. */
const LONG_SCORE = 4;
/** A list with more plates than this may have to scroll. */
const MOST_WITHOUT_SCROLLING = 8;
/** The hues of neighbouring seats are this many degrees apart, so that no two come out alike. */
const HUE_STEP = 137;
const FIRST_HUE = 215;
const FIGURE_AND_UNIT = /^(\S*\d)( .+)$/;

/**
 * Describe each seat of a match, as it stands in one state.
 *
 * @param {string[]} players
 * @param {State} state
 * @param {Result | null} result It is given only with the match's last state.
 * @returns {ShownSeat[]}
 */
export function seatsOf(players, state, result = null) {
  const fromGame = state.view.find((block) => "seats" in block)?.seats ?? [];
  return players.map((name, seat) => {
    const { piece, score = result?.scores?.[seat] } = fromGame[seat] ?? {};
    const standing = result ? finalStanding(seat, result) : standingInPlay(seat, state);
    return { name, piece, score, ...standing };
  });
}

/**
 * @param {number} seat
 * @param {State} state
 */
function standingInPlay(seat, { to_move, out = [], stood_in = [] }) {
  const isToMove = to_move.includes(seat);
  if (stood_in.includes(seat)) return { tags: ["a bot plays"], isToMove };
  if (out.includes(seat)) return { tags: ["out"], isAbsent: true };
  return { tags: [], isToMove };
}

/**
 * A player whose seat a bot took over has not won, even if that seat has.
 *
 * @param {number} seat
 * @param {Result} result
 */
function finalStanding(seat, { winners, stood_in = [] }) {
  if (stood_in.includes(seat)) return { tags: ["a bot played"] };
  return winners.includes(seat) ? { tags: ["won"], hasWon: true } : { tags: [] };
}

/**
 * Draw the plates, in rows that are as nearly equal as they can be.
 *
 * @param {ShownSeat[]} seats
 * @param {string} game The game whose images the pieces use.
 */
export function seatList(seats, game) {
  const rows = Math.ceil(seats.length / MOST_COLUMNS);
  const props = {
    class: classes("seats", rows > 1 && "many"),
    style: { "--columns": Math.ceil(seats.length / rows) },
    "aria-label": "Seats",
    tabindex: seats.length > MOST_WITHOUT_SCROLLING ? 0 : undefined,
  };
  const plates = seats.map((seat, number) =>
    seat.name ? plate(seat, number, game) : emptyPlate(),
  );
  return h("ol", props, plates);
}

/**
 * @param {ShownSeat} seat
 * @param {number} number
 * @param {string} game
 */
function plate(seat, number, game) {
  const { name, tags, piece, score, clock, isToMove, hasWon, isAbsent } = seat;
  return h(
    "li",
    { class: classes("seat", isToMove && "to-move", hasWon && "won", isAbsent && "absent") },
    piece ? seatPiece(piece, game) : monogram(name, number),
    seatName(name),
    h(
      "span",
      { class: "seat-facts" },
      score !== undefined && seatScore(score),
      h("span", { class: "seat-tags" }, tags.join(" · ")),
      isToMove && h("span", { class: "unseen" }, "to move"),
      clock,
    ),
  );
}

/**
 * A name that is too long loses its middle if it ends in a number, since that may be all that tells
 * "guest-12" from "guest-13".
 *
 * @param {string} name
 */
function seatName(name) {
  const [, stem, number] = /** @type {string[]} */ (name.match(/^(.*?)(\d{0,3})$/));
  return h("bdi", { class: "seat-name", title: name }, h("span", { class: "stem" }, stem), number);
}

function emptyPlate() {
  return h(
    "li",
    { class: "seat empty" },
    h("span", { class: "seat-piece monogram" }),
    h("span", { class: "seat-name" }, "Empty seat"),
  );
}

/**
 * @param {Piece} piece
 * @param {string} game
 */
function seatPiece(piece, game) {
  const props = { class: "seat-piece", role: "img", "aria-label": spokenName(piece) };
  return h("span", props, face(piece, game));
}

/**
 * @param {string} name
 * @param {number} number The seat's number, which chooses the colour.
 */
function monogram(name, number) {
  const props = {
    class: "seat-piece monogram",
    style: { "--hue": FIRST_HUE + number * HUE_STEP },
    "data-letter": [...name][0].toUpperCase(),
    "aria-hidden": true,
  };
  return h("span", props);
}

/**
 * In a score such as "12 points", the unit is written small, and is left out where space is short.
 *
 * @param {Scalar} score
 */
function seatScore(score) {
  const text = typeof score === "number" ? formatScore(score) : String(score);
  const [, figure = text, unit] = FIGURE_AND_UNIT.exec(text) ?? [];
  return h(
    "span",
    { class: classes("seat-score", figure.length > LONG_SCORE && "long"), title: text },
    !unit && h("span", { class: "unseen" }, "score "),
    figure,
    unit && h("small", null, unit),
  );
}
