/** Rows and tables of pieces, and picking several from a row. */

import { button } from "./controls.js";
import { allows, loosePiece } from "./pieces.js";
import { h } from "./preact.js";

/** @import {Child} from "./preact.js"
 * @import {Drawn, Piece, Play, Row, Scalar, Table} from "./types.js" */

/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 };

/**
 * @param {Row} block
 * @param {Play} play
 * @param {string} id Tells this row from others in the view.
 * @returns {Drawn}
 */
export function drawRow(block, play, id) {
  const { row, label, pick } = block;
  const moves = play.moves.filter((move) => (pick ? canSpell(block, move) : row.some((p) => p.move === move)));
  const picking = pick !== undefined && play.myTurn && (moves.length > 0 || !play.moves.length);
  // A selection is of these very pieces, and lapses when they change.
  const owner = `${id} ${JSON.stringify(row)}`;
  const chosen = picking && play.held?.owner === owner ? play.held.places : [];

  /** @param {number} place */
  function toggle(place) {
    const others = pick?.at(-1) === 1 ? [] : chosen;
    const places = chosen.includes(place) ? chosen.filter((other) => other !== place) : [...others, place];
    play.hold({ owner, places });
  }

  const presses = row.map(({ move }, place) => {
    if (move === undefined) return null;
    return pick ? { open: picking, action: () => toggle(place) } : { open: allows(play, move), action: () => play.send(move) };
  });
  // The row is one stop for the Tab key.
  const keys = keysOf(row).map((key) => `${id} ${key}`);
  const focused = keys.indexOf(document.activeElement?.getAttribute("data-piece") ?? "");
  const stop = [focused, presses.findIndex((press) => press?.open), presses.findIndex(Boolean)].find((at) => at >= 0);
  const isKeyboard = !pick && row.every(({ text = "", shape, move }) => !shape && move === text && [...text].length === 1);
  const pieces = row.map((piece, place) =>
    loosePiece(piece, presses[place], {
      key: keys[place],
      ...(presses[place] && {
        tabindex: place === stop ? 0 : -1,
        "data-piece": keys[place],
        "data-key": isKeyboard ? piece.text : undefined,
        "aria-pressed": picking ? chosen.includes(place) : undefined,
      }),
    }),
  );
  const classes = ["pieces", isKeyboard && "keyboard", moves.length > 0 && "in-play", row.length < 3 && "few"];
  const element = h(
    "div",
    { key: id, class: classes.filter(Boolean).join(" "), role: "group", "aria-label": label || "Pieces" },
    label && h("span", { class: "caption", "aria-hidden": true }, label),
    h("div", { class: "line", onKeyDown: steer }, pieces),
    picking && confirmation(block, chosen, play),
  );
  return { element, moves };
}

/** Keys by which a piece keeps its element, and the focus, while others come and go.
 * @param {Piece[]} row */
function keysOf(row) {
  const names = row.map(({ text, shape, move }) => `${shape} ${text} ${move}`);
  return names.map((name, place) => `${name} ${names.slice(0, place).filter((other) => other === name).length}`);
}

/** @param {KeyboardEvent} event */
function steer(event) {
  const { key, target, currentTarget } = event;
  if (!(key in ARROWS && target instanceof HTMLButtonElement && currentTarget instanceof HTMLElement)) return;
  event.preventDefault();
  const buttons = [...currentTarget.querySelectorAll("button")];
  const next = buttons[buttons.indexOf(target) + ARROWS[key]];
  if (!next) return;
  [target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

/** @param {Row} block
 * @param {number[]} chosen
 * @param {Play} play */
function confirmation({ row, pick = [], move = "" }, chosen, play) {
  const text = [move, ...row.filter((_, place) => chosen.includes(place)).map((piece) => piece.move)].join(" ").trim();
  const isListed = !play.moves.length || play.moves.some((other) => sorted(other) === sorted(text));
  const legal = text !== "" && pick.includes(chosen.length) && isListed;
  const verb = move ? move[0].toUpperCase() + move.slice(1) : "Confirm";
  const count = pick.length === 1 ? `${chosen.length} of ${pick[0]}` : `${chosen.length} chosen`;
  return h(
    "div",
    { class: "row confirm" },
    button(verb, () => play.send(text), { class: "primary", off: !legal }),
    h("span", { class: "quiet", role: "status" }, count, pick.includes(chosen.length) && !isListed && chosen.length > 0 && ": not allowed"),
  );
}

/** @param {string} text */
function wordsOf(text) {
  return text.split(" ").filter(Boolean);
}

/** The server takes a pick's pieces in any order.
 * @param {string} move */
function sorted(move) {
  return wordsOf(move).sort().join(" ");
}

/** @param {Row} block
 * @param {string} text */
function canSpell({ row, pick = [], move = "" }, text) {
  if (move && text !== move && !text.startsWith(`${move} `)) return false;
  let [wanted, count] = [wordsOf(text.slice(move.length)), 0];
  for (const piece of row) {
    const [needs, left] = [wordsOf(piece.move ?? ""), [...wanted]];
    if (needs.length && needs.every((word) => left.includes(word) && left.splice(left.indexOf(word), 1))) {
      [wanted, count] = [left, count + 1];
    }
  }
  return !wanted.length && pick.includes(count);
}

/** @param {Table} block
 * @param {Play} play
 * @param {string} id
 * @returns {Drawn} */
export function drawTable({ table, header }, play, id) {
  /** @type {string[]} */
  const moves = [];

  /** @param {Scalar | Piece} value
   * @returns {Child} */
  function content(value) {
    if (typeof value !== "object") return h("bdi", null, String(value));
    const { move } = value;
    if (move !== undefined) moves.push(move);
    const press = move === undefined ? null : { open: allows(play, move), action: () => play.send(move) };
    return loosePiece(value, press, { key: keysOf([value])[0] });
  }

  const heads = header?.map((value) => (value === "" ? h("td") : h("th", { scope: "col" }, content(value))));
  const rows = table.map((cells) => h("tr", null, cells.map((value) => h("td", null, content(value)))));
  const element = h("table", { key: id, class: "table" }, heads && h("thead", null, h("tr", null, heads)), h("tbody", null, rows));
  return { element, moves };
}
