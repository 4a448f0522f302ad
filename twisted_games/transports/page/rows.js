/** Rows and tables of pieces, and picking several from a row. */

import { button } from "./controls.js";
import { allows, loosePiece } from "./pieces.js";
import { h } from "./preact.js";

/** @import {Child} from "./preact.js"
 * @import {Drawn, Piece, Play, Row, Scalar, Table} from "./types.js" */

/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity };

/**
 * @param {Row} block
 * @param {Play} play
 * @param {string} id Tells this row from others in the view.
 * @returns {Drawn}
 */
export function drawRow(block, play, id) {
  const { row, label, pick } = block;
  const moves = play.moves.filter((move) => (pick ? piecesIn(block, move) !== null : row.some((p) => p.move === move)));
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
        ...(isKeyboard && { "aria-label": piece.label ?? piece.text }),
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
  const next = buttons[Math.min(Math.max(buttons.indexOf(target) + ARROWS[key], 0), buttons.length - 1)];
  [target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

/** @param {Row} block
 * @param {number[]} chosen
 * @param {Play} play */
function confirmation(block, chosen, play) {
  const { row, pick = [], move = "" } = block;
  const text = [move, ...row.filter((_, place) => chosen.includes(place)).map((piece) => piece.move)].join(" ").trim();
  const isListed = !play.moves.length || play.moves.some((other) => other === text || (piecesIn(block, other) ?? 0) === piecesIn(block, text));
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

/** The pieces that a pick's move names, sorted, since the server takes any order. Or null.
 * @param {Row} block
 * @param {string} text */
function piecesIn({ row, pick = [], move = "" }, text) {
  if (move && !`${text} `.startsWith(`${move} `)) return null;
  const left = row.flatMap((piece) => piece.move || []).sort((a, b) => b.length - a.length);
  const found = [];
  let rest = text.slice(move.length).trim();
  while (rest) {
    const at = left.findIndex((name) => `${rest} `.startsWith(`${name} `));
    if (at < 0) return null;
    rest = rest.slice(left[at].length).trim();
    found.push(...left.splice(at, 1));
  }
  return pick.includes(found.length) ? JSON.stringify(found.sort()) : null;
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

  // The last heading stands over the columns after it too.
  const titles = header?.slice(0, header.map((value) => value !== "").lastIndexOf(true) + 1 || undefined);
  const heads = titles?.map((value, at) => {
    const colspan = at === titles.length - 1 ? (header?.length ?? 0) - at : 1;
    return value === "" ? h("td") : h("th", { scope: "col", colspan }, content(value));
  });
  const rows = table.map((cells) => h("tr", null, cells.map((value) => h("td", null, content(value)))));
  const element = h("table", { key: id, class: "table" }, heads && h("thead", null, h("tr", null, heads)), h("tbody", null, rows));
  return { element, moves };
}
