/**
 * The screens for a game's standings and for one account's results.
 *
 * A game for several players ranks accounts by rating. A game for one ranks them by best score.
 */

import { hashOf } from "./address.js";
import { backToLobby, card, NARROW_CARD } from "./controls.js";
import { h } from "./preact.js";
import { formatScore } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Child, Props} from "./preact.js" */
/** @import {Profile, Standing} from "./types.js" */

/**
 * Draw a game's standings, below a menu that leads to those of the other games.
 *
 * @param {App} app
 * @param {string} gameName The name as the address has it.
 */
export function topScreen(app, gameName) {
  const isForOne = app.session.gameNamed(gameName)?.players.at(-1) === 1;
  const whatCounts = isForOne
    ? "A score counts when its player is logged in."
    : "A match is rated when every player in it is logged in.";
  return card(
    "screen",
    "Standings",
    NARROW_CARD,
    gameMenu(app, gameName),
    topTable(app, gameName, isForOne ? "Best" : "Rating"),
    h("p", { class: "quiet" }, whatCounts),
    backToLobby(),
  );
}

/**
 * @param {App} app
 * @param {string} gameName
 */
function gameMenu(app, gameName) {
  const options = app.session.games.map(({ game }) =>
    h("option", { key: game, value: game }, app.session.titleOf(game)),
  );
  /** @type {Props} */
  const props = {
    value: gameName,
    onInput: ({ currentTarget }) => app.navigate(hashOf("top", currentTarget.value)),
  };
  return h("label", null, "Game", h("select", props, options));
}

/**
 * @param {App} app
 * @param {string} gameName
 * @param {string} figureHeading
 */
function topTable(app, gameName, figureHeading) {
  const { top } = app.lists;
  // The standings that were last fetched may be another game's.
  if (top?.game.toLowerCase() !== gameName.toLowerCase()) return loadingOrMissing(app);
  if (!top.players.length) return h("p", { role: "status" }, "Nobody is on this table yet.");
  const rows = top.players.map((player, index) => [
    index + 1,
    profileLink(app, player.name),
    ratingOrScore(player),
    player.matches,
  ]);
  return table("top", ["Place", "Player", figureHeading, "Matches"], rows);
}

/**
 * @param {App} app
 * @param {string} name
 */
function profileLink(app, name) {
  const link = h("a", { href: hashOf("player", name) }, h("bdi", null, name));
  const isOwn = name === app.session.name;
  return [link, isOwn && [" ", h("span", { class: "tag" }, "you")]];
}

/**
 * Draw one account's results.
 *
 * @param {App} app
 * @param {string} name The name as the address has it.
 */
export function profileScreen(app, name) {
  const { profile, profileQuery } = app.lists;
  if (!profile || profileQuery !== name) {
    return card("screen", "Player", NARROW_CARD, loadingOrMissing(app), backToLobby());
  }
  return card("screen", profile.name, NARROW_CARD, resultsTable(app, profile), backToLobby());
}

/**
 * Draw an account's rating and its wins, ties and losses, with a row for each game.
 *
 * @param {App} app
 * @param {Profile} profile
 */
export function resultsTable(app, { games }) {
  if (!games.length) return h("p", null, "No rated match yet.");
  const rows = games.map((results) => {
    const { game, score, matches, wins, ties } = results;
    const link = h("a", { href: hashOf("top", game) }, app.session.titleOf(game));
    const figure = ratingOrScore(results);
    const losses = matches - wins - ties;
    return [link, score === undefined ? figure : `best ${figure}`, wins, ties, losses];
  });
  return table("results", ["Game", "Rating", "Won", "Tied", "Lost"], rows);
}

/** @param {Standing} standing */
function ratingOrScore({ rating, score }) {
  if (rating !== undefined) return rating;
  return score === undefined ? "" : formatScore(score);
}

/** @param {App} app */
function loadingOrMissing(app) {
  return h("p", { role: "status" }, app.lists.whyMissing || "Loading…");
}

/**
 * @param {string} id
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
function table(id, headings, rows) {
  const headCells = headings.map((heading) => h("th", { scope: "col" }, heading));
  const bodyRows = rows.map((values) => {
    const cells = values.map((value) => h("td", null, value));
    return h("tr", null, cells);
  });
  return h(
    "table",
    { id, class: "figures" },
    h("thead", null, h("tr", null, headCells)),
    h("tbody", null, bodyRows),
  );
}
