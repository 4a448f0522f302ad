/**
 * A row of pieces: a hand of cards, some dice, or a keyboard.
 *
 * In a plain row, a click on a piece sends that piece's move. In a row with `pick`, a click selects
 * the piece or unselects it, and a button sends the selection. That move is the row's `move`
 * followed by the selected pieces' moves, in the row's order: "keep 3 3 5". The server accepts the
 * pieces in any order, so the page also ignores the order when it compares with the legal moves.
 *
 * A card that a click would play can also be dragged out of its row, and dropped on the board or
 * the details.
 */

import { button, classes } from "./controls.js";
import { attachDragging, elementAt } from "./dragging.js";
import {
  isAllowed,
  isOneCharacter,
  listsNoMoves,
  loosePiece,
  moveTabStop,
  pieceKey,
  pressToMove,
} from "./pieces.js";
import { h } from "./preact.js";

/** @import {Surface} from "./dragging.js" */
/** @import {Press} from "./pieces.js" */
/** @import {Drawn, Piece, Play, Row} from "./types.js" */

/**
 * @typedef {object} Selection
 * @property {number[]} indexes
 * @property {(index: number) => boolean} canToggle
 * @property {(index: number) => void} toggle
 */

/** How far along the row each key moves the focus. @type {Record<string, number>} */
const KEY_STEPS = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowDown: 1,
  Home: -Infinity,
  End: Infinity,
};

/** A row with fewer pieces than this stands beside its label, and not below it. */
const FEW_PIECES = 3;

/**
 * Draw a row, and say which of the legal moves it can make.
 *
 * @param {Row} block
 * @param {Play} play
 * @param {string} id It tells this row from the others in the view.
 * @returns {Drawn}
 */
export function drawRow(block, play, id) {
  const { label } = block;
  const moves = play.moves.filter((move) => canMake(block, move));
  const isInPlay = moves.length > 0;
  const mayFillForm = play.forms.some(({ form }) => form.startsWith(block.move ?? ""));
  const mayPick = play.isMyTurn && (isInPlay || mayFillForm || listsNoMoves(play));
  const selection = block.pick && mayPick ? selectionIn(block, play, id) : null;
  const lineProps = {
    class: "line",
    onKeyDown,
    ref: (/** @type {HTMLElement | null} */ line) => attachDragging(line, surfaceOf(block, play)),
  };

  const element = h(
    "div",
    { key: id, class: rowClasses(block, isInPlay), role: "group", "aria-label": label || "Pieces" },
    label && h("span", { class: "caption", "aria-hidden": true }, label),
    h("div", lineProps, drawPieces(block, play, id, selection)),
    selection && confirmation(block, selection.indexes, play),
  );
  return { element, moves };
}

/**
 * @param {Row} block
 * @param {boolean} isInPlay Whether the row can make any of the legal moves.
 */
function rowClasses(block, isInPlay) {
  const hasFew = block.row.length < FEW_PIECES;
  return classes("pieces", isKeyboard(block) && "keyboard", isInPlay && "in-play", hasFew && "few");
}

/**
 * @param {Row} block
 * @param {string} move
 */
function canMake(block, move) {
  if (block.pick) return piecesInMove(block, move) !== null;
  return block.row.some((piece) => piece.move === move);
}

/**
 * A keyboard is a row of tiles whose moves are their own texts, each of one character.
 *
 * @param {Row} block
 */
function isKeyboard({ row, pick }) {
  if (pick) return false;
  return row.every(({ text = "", shape, move }) => !shape && move === text && isOneCharacter(text));
}

/**
 * @param {Row} block
 * @param {Play} play
 * @param {string} id
 * @param {Selection | null} selection
 */
function drawPieces(block, play, id, selection) {
  const presses = block.row.map((piece, index) => {
    if (!block.pick) return pressToMove(piece, play);
    if (piece.move === undefined) return null;
    const isEnabled = selection?.canToggle(index) ?? false;
    return { isEnabled, action: () => selection?.toggle(index) };
  });
  const keys = uniqueKeys(block.row, id);
  const tabStop = findTabStop(keys, presses);
  const takesKeys = isKeyboard(block);

  return block.row.map((piece, index) => {
    const key = keys[index];
    if (!presses[index]) return loosePiece(piece, null, { key }, play.game);
    const keyboardProps = { "data-key": piece.text, "aria-label": piece.label ?? piece.text };
    const props = {
      key,
      tabindex: index === tabStop ? 0 : -1,
      "data-piece": key,
      "aria-pressed": selection?.indexes.includes(index),
      ...(takesKeys ? keyboardProps : {}),
    };
    return loosePiece(piece, presses[index], props, play.game);
  });
}

/**
 * Make keys by which each piece keeps its element, and the focus, while others come and go. Pieces
 * that are alike are numbered.
 *
 * @param {Piece[]} row
 * @param {string} id
 */
function uniqueKeys(row, id) {
  const keys = row.map(pieceKey);
  return keys.map((key, index) => {
    const alikeBefore = keys.slice(0, index).filter((other) => other === key);
    return `${id} ${key} ${alikeBefore.length}`;
  });
}

// Dragging a card.

/**
 * @param {Row} block
 * @param {Play} play
 * @returns {Surface}
 */
function surfaceOf(block, play) {
  /**
   * @param {number} _target
   * @param {number} index
   */
  function drop(_target, index) {
    play.send(block.row[index].move ?? "");
    return true;
  }
  return {
    block,
    handling: { lift() {}, drop, putBack() {} },
    snaps: false,
    pieceAt(point, line) {
      const holder = elementAt(point, ".holder.open");
      const element = holder?.querySelector(".playing-card, .upright");
      if (!holder || !element || block.pick || isScrollable(line.closest(".area"))) return null;
      return { place: [...line.children].indexOf(holder), element };
    },
    targetAt(point, line) {
      const element = elementAt(point, ".stage, .details");
      const isInSameView = element?.closest(".view") === line.closest(".view");
      return element && isInSameView && !element.contains(line) ? { place: -1, element } : null;
    },
  };
}

/**
 * Where the cards do not all fit, a finger on one must scroll them.
 *
 * @param {Element | null} area
 */
function isScrollable(area) {
  return area !== null && area.scrollHeight > area.clientHeight + 1;
}

// The keyboard's focus.

/**
 * Tab reaches the piece that has the focus, or else the first that can be played, or else the first
 * that is a button.
 *
 * @param {string[]} keys
 * @param {(Press | null)[]} presses
 */
function findTabStop(keys, presses) {
  const focused = keys.indexOf(document.activeElement?.getAttribute("data-piece") ?? "");
  if (focused >= 0) return focused;
  const firstEnabled = presses.findIndex((press) => press?.isEnabled);
  return firstEnabled >= 0 ? firstEnabled : presses.findIndex((press) => press !== null);
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const { key, target, currentTarget: line } = event;
  if (!Object.hasOwn(KEY_STEPS, key)) return;
  if (!(target instanceof HTMLButtonElement && line instanceof HTMLElement)) return;
  event.preventDefault();
  const buttons = [...line.querySelectorAll("button")];
  const wanted = buttons.indexOf(target) + KEY_STEPS[key];
  const index = Math.min(Math.max(wanted, 0), buttons.length - 1);
  moveTabStop(target, buttons[index]);
}

// Picking several pieces.

/**
 * @param {Row} block
 * @param {Play} play
 * @param {string} id
 * @returns {Selection}
 */
function selectionIn(block, play, id) {
  // The owner includes the pieces, so that a selection lapses when they change.
  const owner = `${id} ${JSON.stringify(block.row)}`;
  const indexes = play.picked?.owner === owner ? play.picked.indexes : [];
  const most = Math.max(...(block.pick ?? []));
  // Where only one piece is allowed, another takes its place.
  const allowsOnlyOne = most === 1;

  /** @param {number} index */
  function canToggle(index) {
    return allowsOnlyOne || indexes.length < most || indexes.includes(index);
  }

  /** @param {number} index */
  function toggle(index) {
    if (indexes.includes(index)) {
      play.pick({ owner, indexes: indexes.filter((other) => other !== index) });
    } else {
      play.pick({ owner, indexes: allowsOnlyOne ? [index] : [...indexes, index] });
    }
  }
  return { indexes, canToggle, toggle };
}

/**
 * Draw the button that sends the selection, and a count beside it.
 *
 * @param {Row} block
 * @param {number[]} indexes
 * @param {Play} play
 */
function confirmation(block, indexes, play) {
  const { row, pick = [], move: verb = "" } = block;
  const selected = row.filter((_, index) => indexes.includes(index));
  const move = [verb, ...selected.map((piece) => piece.move)].join(" ").trim();
  const isRightCount = pick.includes(selected.length);
  const isListed = isListedPick(block, move, play);
  const isLegal = move !== "" && isRightCount && isListed;

  const count =
    pick.length === 1 ? `${selected.length} of ${pick[0]}` : `${selected.length} chosen`;
  const isWrongChoice = isRightCount && !isListed && selected.length > 0;
  return h(
    "div",
    { class: "row confirm" },
    button(buttonText(verb), () => play.send(move), { class: "primary", off: !isLegal }),
    h("span", { class: "quiet", role: "status" }, count, isWrongChoice && ": not allowed"),
  );
}

/** @param {string} verb */
function buttonText(verb) {
  return verb ? verb[0].toUpperCase() + verb.slice(1) : "Confirm";
}

/**
 * Tell whether a legal move names the same pieces as `move`. If none is listed, any will do.
 *
 * @param {Row} block
 * @param {string} move
 * @param {Play} play
 */
function isListedPick(block, move, play) {
  if (isAllowed(play, move)) return true;
  const pieces = piecesInMove(block, move);
  return pieces !== null && play.moves.some((legal) => piecesInMove(block, legal) === pieces);
}

/**
 * Read a move as a pick from this row.
 *
 * @param {Row} block
 * @param {string} move
 * @returns {string | null} The pieces that it names, sorted and as JSON so that two picks can be
 *   compared. Null means that the move is no pick from this row.
 */
function piecesInMove({ row, pick = [], move: verb = "" }, move) {
  if (verb && !startsWithWords(move, verb)) return null;
  // A piece's move may have several words, so the longest that fits is tried first.
  const unused = row.flatMap((piece) => piece.move || []);
  unused.sort((a, b) => b.length - a.length);

  const found = [];
  let rest = move.slice(verb.length).trim();
  while (rest) {
    const index = unused.findIndex((pieceMove) => startsWithWords(rest, pieceMove));
    if (index < 0) return null;
    const [pieceMove] = unused.splice(index, 1);
    found.push(pieceMove);
    rest = rest.slice(pieceMove.length).trim();
  }
  return pick.includes(found.length) ? JSON.stringify(found.sort()) : null;
}

/**
 * @param {string} text
 * @param {string} words
 */
function startsWithWords(text, words) {
  return text === words || text.startsWith(`${words} `);
}
