/** The screens for a game's standings, and for one account's results. */

import { to } from "./address.js";
import { card } from "./controls.js";
import { h } from "./preact.js";
import { titleOf } from "./sheet.js";
import { figure } from "./words.js";

/** @import {App} from "./app.js"
 * @import {Child} from "./preact.js"
 * @import {Mark, Profile} from "./types.js" */

const NARROW = { class: "card narrow" };

/** @param {App} app
 * @param {string} game */
export function topScreen(app, game) {
  const { session, lists } = app;
  const players = lists.top?.game.toLowerCase() === game.toLowerCase() ? lists.top.players : null;
  const solo = session.games.find((other) => other.game === game)?.players.at(-1) === 1;
  const rows = players?.map((one, index) => [
    index + 1,
    [h("a", { href: to("player", one.name) }, h("bdi", null, one.name)), one.name === session.name && [" ", h("span", { class: "tag" }, "you")]],
    mark(one),
    one.matches,
  ]);
  const options = session.games.map((other) => h("option", { key: other.game, value: other.game }, titleOf(app, other.game)));
  return card(
    "screen",
    "Standings",
    NARROW,
    h("label", null, "Game", h("select", { value: game, onInput: ({ currentTarget }) => app.show(to("top", currentTarget.value)) }, options)),
    rows?.length
      ? table("top", ["Place", "Player", solo ? "Best" : "Rating", "Matches"], rows)
      : h("p", { role: "status" }, rows ? "Nobody is on this table yet." : lists.missing || "Loading…"),
    h("p", { class: "quiet" }, solo ? "A score counts when its player is logged in." : "A match is rated when every player in it is logged in."),
    back(),
  );
}

/** @param {App} app
 * @param {string} name */
export function profileScreen(app, name) {
  const { profile, profileOf, missing } = app.lists;
  const shown = profileOf === name ? profile : null;
  return card("screen", shown?.name ?? "Player", NARROW, shown ? resultsTable(app, shown) : h("p", { role: "status" }, missing || "Loading…"), back());
}

/** @param {App} app
 * @param {Profile} profile */
export function resultsTable(app, { games }) {
  if (!games.length) return h("p", null, "No rated match yet.");
  const rows = games.map((one) => [
    h("a", { href: to("top", one.game) }, titleOf(app, one.game)),
    one.score === undefined ? mark(one) : `best ${mark(one)}`,
    one.wins,
    one.ties,
    one.matches - one.wins - one.ties,
  ]);
  return table("results", ["Game", "Rating", "Won", "Tied", "Lost"], rows);
}

/** @param {Mark} one */
function mark({ rating, score }) {
  return rating ?? (score === undefined ? "" : figure(score));
}

/** @param {string} id
 * @param {string[]} heads
 * @param {Child[][]} rows */
function table(id, heads, rows) {
  return h(
    "table",
    { id, class: "figures" },
    h("thead", null, h("tr", null, heads.map((head) => h("th", { scope: "col" }, head)))),
    h("tbody", null, rows.map((cells) => h("tr", null, cells.map((cell) => h("td", null, cell))))),
  );
}

function back() {
  return h("div", { class: "row" }, h("a", { class: "button", href: "#" }, "Back to the lobby"));
}
