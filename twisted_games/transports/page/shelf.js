/**
 * The shelf of games. Each tile is a link to its game's screen.
 *
 * A picture may hold a board's buttons, which cannot stand inside a link. So the link holds only
 * the title, and lobby.css stretches it over the whole tile.
 */

import { hashOf } from "./address.js";
import { classes } from "./controls.js";
import { cover } from "./cover.js";
import { countWaitingFor } from "./open.js";
import { h } from "./preact.js";
import { ignoreSecondTap } from "./taps.js";
import { formatPlayerCount } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Game} from "./types.js" */

/** With more games than this, the tiles are smaller. */
const MOST_LARGE_TILES = 4;

/**
 * Draw a tile for each of the server's games.
 *
 * @param {App} app
 */
export function shelf(app) {
  const { games } = app.session;
  const tiles = games.map((game) => tile(app, game));
  return h("ul", { id: "shelf", class: classes(games.length > MOST_LARGE_TILES && "full") }, tiles);
}

/**
 * @param {App} app
 * @param {Game} game
 */
function tile(app, game) {
  const link = { href: hashOf("game", game.game), onClick: ignoreSecondTap };
  const waiting = countWaitingFor(app, game);
  return h(
    "li",
    { key: game.game },
    cover(app, game),
    h("a", link, game.title ?? game.game),
    h("span", { class: "player-count" }, formatPlayerCount(game.players)),
    waiting > 0 && h("span", { class: "tag lit" }, `${waiting} waiting`),
  );
}
