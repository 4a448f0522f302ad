/** The screen that lists finished matches. */

import { hashOf } from "./address.js";
import { card, NARROW_CARD } from "./controls.js";
import { h } from "./preact.js";

/** @import {App} from "./app.js" */

/**
 * @param {App} app
 * @param {boolean} mine Whether to list the player's own matches.
 * @param {string} player The only player whose matches to list, or "".
 */
export function historyScreen(app, mine, player) {
  const { matches } = mine ? app.lists.ownMatches : app.lists.allMatches;
  const rows = matches
    .filter((past) => !player || past.players.includes(player))
    .map((past) => {
      const title = `${app.session.titleOf(past.game)} · ${past.players.join(", ")}`;
      return h("li", null, h("a", { href: hashOf("replay", past.match) }, title));
    });
  return card("screen", "History", NARROW_CARD, h("ul", { id: "history" }, rows));
}
