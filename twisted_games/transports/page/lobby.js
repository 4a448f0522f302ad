/**
 * The screens on which a player finds a match: the first screen, a game's own, and a queue's.
 *
 * The first screen is a shelf of games, with the player's own games above it if they must act, and
 * other people's rooms and queues after it. A tile on the shelf leads to that game's screen. A
 * server with one game needs no shelf, so that game's ways to play stand in its place.
 *
 * This module only puts the screens together. Their parts are in these:
 *
 *     shelf.js     the tiles, whose pictures are drawn by cover.js
 *     ways.js      the buttons that start a match, with the settings of settings.js
 *     open.js      the open rooms and queues, and the box for a room's code
 *     own.js       the account's own games
 */

import { currentAddress, hashOf, LOBBY, setAddress } from "./address.js";
import { button, card, nameForm, NARROW_CARD, problemLine, ruleSheet } from "./controls.js";
import { cover } from "./cover.js";
import { icon } from "./icons.js";
import { codeCard, openCard, openCardOf, queueFor } from "./open.js";
import { otherOwnGames, ownGamesToActIn } from "./own.js";
import { h } from "./preact.js";
import { chosenOptions, describeOptions, settingsFold } from "./settings.js";
import { shelf } from "./shelf.js";
import { ignoreSecondTap } from "./taps.js";
import { computerWay, friendWay, quickWay } from "./ways.js";
import { formatPlayerCount } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Options} from "./settings.js" */
/** @import {Game} from "./types.js" */

/**
 * Give the game that the player is in or is looking at. If there is none, this is the first game
 * for several players.
 *
 * @param {App} app
 */
export function currentGame({ place, session }) {
  const address = currentAddress();
  const name = "game" in address ? address.game : (place.room?.game ?? place.queuedGame);
  const { games } = session;
  return session.gameNamed(name) ?? games.find((game) => game.players[0] > 1) ?? games[0];
}

/** @param {App} app */
function hasShelf(app) {
  return app.session.games.length > 1;
}

// The first screen.

/**
 * Draw the first screen.
 *
 * @param {App} app
 */
export function lobbyScreen(app) {
  return h(
    "div",
    { class: "stack lobby" },
    ownGamesToActIn(app),
    hasShelf(app) ? shelfSection(app) : gamePanel(app, app.session.games[0]),
    h(
      "div",
      { class: "columns" },
      h("div", { class: "stack" }, otherOwnGames(app), openCard(app)),
      h("div", { class: "stack" }, codeCard(app), historyLink()),
    ),
  );
}

/** @param {App} app */
function shelfSection(app) {
  const title = h("h2", { id: "screen-title", tabindex: -1 }, "Choose a game");
  return h(
    "section",
    { class: "stack", "aria-labelledby": "screen-title" },
    h("div", { class: "shelf-heading" }, title, onlineCount(app)),
    shelf(app),
  );
}

/** @param {App} app */
function onlineCount({ lists }) {
  return lists.online > 0 && h("span", { id: "online" }, `${lists.online} online`);
}

function historyLink() {
  const props = { class: "button to-history", href: hashOf("history"), onClick: ignoreSecondTap };
  return h("a", props, icon("replay"), "Finished matches");
}

// A game's screen.

/**
 * Draw what a game is, the ways to play it, and who is waiting for it.
 *
 * @param {App} app
 * @param {string} name
 */
export function gameScreen(app, name) {
  const game = app.session.gameNamed(name);
  if (!game) {
    const why = h("p", null, `This server has no game called ${name}.`);
    return card("screen", "No such game", NARROW_CARD, why, allGamesLink());
  }
  if (!hasShelf(app)) return lobbyScreen(app);
  return h("div", { class: "stack lobby" }, gamePanel(app, game), openCardOf(app, game));
}

function allGamesLink() {
  const props = { class: "all-games", href: LOBBY, onClick: ignoreSecondTap };
  return h("a", props, icon("back"), "All games");
}

/**
 * @param {App} app
 * @param {Game} game
 */
function gamePanel(app, game) {
  const options = chosenOptions(game);
  const ways = h(
    "div",
    { id: "ways" },
    friendWay(app, game, options),
    computerWay(app, game, options),
    quickWay(app, game, options),
  );
  return h(
    "section",
    { class: "card game-panel", "aria-labelledby": "screen-title" },
    aboutGame(app, game),
    h(
      "div",
      { class: "starting" },
      ways,
      problemLine(app, "play"),
      settingsFold(app, game),
      nameForm(app, "Your name", "Save name"),
    ),
  );
}

/**
 * @param {App} app
 * @param {Game} game
 */
function aboutGame(app, game) {
  const standings = h("a", { href: hashOf("top", game.game) }, "Best players");
  return h(
    "div",
    { class: "about-game" },
    hasShelf(app) && allGamesLink(),
    cover(app, game),
    h(
      "div",
      { class: "named" },
      h("h2", { id: "screen-title", tabindex: -1 }, game.title ?? game.game),
      h("p", null, formatPlayerCount(game.players), !hasShelf(app) && onlineCount(app)),
    ),
    h("p", { class: "description" }, game.description),
    h("div", { class: "more-about" }, ruleSheet(game, "Rules"), standings),
  );
}

// The queue.

/**
 * Draw the screen of a player who is waiting for a quick match.
 *
 * @param {App} app
 */
export function queueScreen(app) {
  const game = app.session.gameNamed(app.place.queuedGame) ?? currentGame(app);
  const options = queuedOptions(game);
  const needed = countNeeded(app, game, options);
  const title = [game.title ?? game.game, ...describeOptions(game, options)].join(" · ");
  const who = needed === 1 ? "1 more person comes" : `${needed} more people come`;
  return card(
    "screen",
    game.players[0] > 2 ? "Waiting for players" : "Waiting for an opponent",
    { class: "card narrow queue" },
    h(
      "div",
      { class: "awaited" },
      cover(app, game),
      h(
        "div",
        null,
        h("strong", null, title),
        seatDots(game.players[0], needed),
        h("p", { role: "status" }, `The match starts when ${who}.`),
      ),
    ),
    h("div", { id: "ways" }, computerWay(app, game, options), friendWay(app, game, options)),
    problemLine(app, "play"),
    button("Cancel", () => cancel(app, game)),
    nameForm(app, "Your name", "Save name"),
  );
}

/**
 * The server does not repeat the options that the player asked for, but the address has them.
 *
 * @param {Game} game
 * @returns {Options}
 */
function queuedOptions(game) {
  const address = currentAddress();
  if (address.screen !== "queue") return chosenOptions(game);
  const asked = address.words.map((word) => word.toLowerCase());
  const options = Object.entries(game.choices).map(([name, values]) => {
    const value = values.find((each) => asked.includes(`${name}=${each}`.toLowerCase()));
    return [name, value ?? values[0]];
  });
  return Object.fromEntries(options);
}

/**
 * Until the server has listed the player's queue, they count as the only one in it.
 *
 * @param {App} app
 * @param {Game} game
 * @param {Options} options
 */
function countNeeded(app, game, options) {
  return queueFor(app, game, options)?.needed ?? game.players[0] - 1;
}

/**
 * Draw a dot for each seat, which is filled if somebody is there to take it.
 *
 * @param {number} seats
 * @param {number} needed
 */
function seatDots(seats, needed) {
  const dots = Array.from({ length: seats }, (_, seat) =>
    h("span", { class: seat < seats - needed ? "taken" : "free" }),
  );
  return h("div", { class: "seat-dots", "aria-hidden": true }, dots);
}

/**
 * Going to another screen leaves the queue. The address must change first, or a reconnection would
 * join the queue again.
 *
 * @param {App} app
 * @param {Game} game
 */
function cancel(app, game) {
  ignoreSecondTap();
  setAddress(hasShelf(app) ? hashOf("game", game.game) : LOBBY, { replace: true });
  app.followAddress();
}
