/**
 * The screens for a game's standings and for one account's results.
 *
 * A game for several players ranks accounts by rating. A game for one ranks them by best score.
 */

import { hashOf, LOBBY } from "./address.js";
import { backToLobby, card, classes, linkButton } from "./controls.js";
import { icon } from "./icons.js";
import { h } from "./preact.js";
import { formatScore } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Child, Props} from "./preact.js" */
/** @import {Profile, Standing} from "./types.js" */

const FIGURES_CARD = { class: "card narrow figures-card" };
/** The classes of the first three places. */
const MEDALS = ["gold", "silver", "bronze"];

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
    FIGURES_CARD,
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
  if (!top.players.length) return emptyTable("Nobody is on this table yet.");
  const rows = top.players.map((player, index) => {
    const isOwn = player.name === app.session.name;
    const cells = [
      h("span", { class: classes("place", MEDALS[index]) }, index + 1),
      profileLink(player.name, isOwn),
      h("strong", null, ratingOrScore(player)),
      player.matches,
    ];
    return tableRow(cells, isOwn);
  });
  const place = h("span", { class: "spoken" }, "Place");
  return table("top", [place, "Player", figureHeading, "Matches"], rows);
}

/**
 * @param {string} name
 * @param {boolean} isOwn
 */
function profileLink(name, isOwn) {
  const link = h("a", { href: hashOf("player", name) }, h("bdi", null, name));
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
    return card("screen", "Player", FIGURES_CARD, loadingOrMissing(app), backToLobby());
  }
  const href = hashOf("history", profile.name);
  const matches = h("a", { class: "button primary", href }, icon("replay"), "Replays");
  return card(
    "screen",
    profile.name,
    FIGURES_CARD,
    profile.games.length > 0 && totals(profile),
    resultsTable(app, profile),
    h("div", { class: "row" }, matches, linkButton("Back to the lobby", LOBBY)),
  );
}

/**
 * Draw an account's wins, ties and losses over all games.
 *
 * @param {Profile} profile
 */
function totals({ games }) {
  const sums = { Won: 0, Tied: 0, Lost: 0 };
  for (const { matches, wins, ties } of games) {
    sums.Won += wins;
    sums.Tied += ties;
    sums.Lost += matches - wins - ties;
  }
  const tiles = Object.entries(sums).map(([name, count]) =>
    h("div", null, h("dt", null, name), h("dd", null, count)),
  );
  return h("dl", { class: "totals" }, tiles);
}

/**
 * Draw an account's rating and its wins, ties and losses, with a row for each game.
 *
 * @param {App} app
 * @param {Profile} profile
 */
export function resultsTable(app, { games }) {
  if (!games.length) return emptyTable("No rated match yet.");
  const rows = games.map((results) => {
    const { game, score, matches, wins, ties } = results;
    const link = h("a", { href: hashOf("top", game) }, app.session.titleOf(game));
    const figure = ratingOrScore(results);
    const losses = matches - wins - ties;
    const standing = h("strong", null, score === undefined ? figure : `best ${figure}`);
    return tableRow([link, standing, wins, ties, losses], false);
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

/** @param {string} text */
function emptyTable(text) {
  return h("p", { class: "no-figures", role: "status" }, icon("trophy"), text);
}

/**
 * @param {Child[]} values
 * @param {boolean} isOwn Whether the row is the player's own.
 */
function tableRow(values, isOwn) {
  const cells = values.map((value) => h("td", null, value));
  return h("tr", { class: isOwn ? "own" : undefined }, cells);
}

/**
 * @param {string} id
 * @param {Child[]} headings
 * @param {Child[]} rows
 */
function table(id, headings, rows) {
  const headCells = headings.map((heading) => h("th", { scope: "col" }, heading));
  return h(
    "table",
    { id, class: "figures" },
    h("thead", null, h("tr", null, headCells)),
    h("tbody", null, rows),
  );
}
