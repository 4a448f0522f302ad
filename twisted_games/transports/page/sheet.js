/** A game's name and its rule sheet. */

import { h } from "./preact.js";

/** @import {App} from "./app.js"
 * @import {Game} from "./types.js" */

/** @param {App} app
 * @param {string} name */
export function titleOf({ session }, name) {
  return session.games.find(({ game }) => game === name)?.title ?? name;
}

/** The docstring's paragraphs. A line breaks only before an item of a list.
 * @param {Game} game */
export function paragraphs({ rules, description }) {
  return (rules ?? description).split(/\n\s*\n/).map((text) => h("p", null, text.replace(/\n(?!\s*([-*•]|\d+\.) )\s*/g, " ")));
}

/** A button, and the sheet that it opens.
 * @param {Game} game
 * @param {string} words */
export function ruleSheet(game, words) {
  const title = `Rules of ${game.title ?? game.game}`;
  return [
    h("button", { type: "button", popovertarget: "sheet", "aria-label": "Rules" }, words),
    h(
      "div",
      { id: "sheet", popover: "auto", role: "dialog", "aria-label": title, tabindex: 0 },
      h("h3", null, title),
      paragraphs(game),
      h("button", { type: "button", popovertarget: "sheet" }, "Close"),
    ),
  ];
}
