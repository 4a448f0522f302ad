/**
 * The buttons for those of a seat's moves that its view cannot make.
 *
 * When the clicked cells fit several moves, as when a pawn is promoted, the buttons offer those
 * moves and no others.
 */

import { button, classes } from "./controls.js";
import { isFilling } from "./forms.js";
import { isOneCharacter } from "./pieces.js";
import { h } from "./preact.js";

/** @import {Child} from "./preact.js" */
/** @import {Play} from "./types.js" */

/**
 * If the buttons have more characters than this in all, they take the space that the view leaves.
 */
const MANY_CHARACTERS = 40;

/**
 * Draw the group of buttons.
 *
 * @param {string} id
 * @param {Play} play
 * @param {{shown: string[], legal: string[]}} moves The moves that have buttons, and those of them
 *   that can be made now.
 * @param {Child} openers The buttons that open the seat's forms.
 */
export function moveButtons(id, play, { shown, legal }, openers) {
  const hasMany = shown.join("").length > MANY_CHARACTERS;
  const className = classes("moves", hasMany && "many");
  const props = { id, class: className, role: "group", "aria-label": "Moves" };
  const choices = choiceButtons(play);
  if (choices.length) return h("div", props, choices);

  const buttons = shown.map((move) =>
    button(move, () => play.send(move), {
      key: move,
      off: !legal.includes(move),
      "data-key": isOneCharacter(move) ? move : undefined,
    }),
  );
  return h("div", props, buttons, openers);
}

/** @param {Play} play */
function choiceButtons({ picked, moves, forms, send }) {
  const choices = picked?.choices ?? [];
  return choices
    .filter(({ move }) => moves.includes(move) || isFilling(forms, move))
    .map(({ move, suffix }) =>
      button(suffix || move, () => send(move), { key: move, class: "primary" }),
    );
}
