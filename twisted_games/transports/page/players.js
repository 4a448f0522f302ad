/** Who is in a room, and what its host may do about them. */

import { button, card, problem } from "./controls.js";
import { h } from "./preact.js";
import { figure, isBot, ratedOrNot, settings } from "./words.js";

/** @import {App} from "./app.js"
 * @import {Child} from "./preact.js"
 * @import {About, Game} from "./types.js" */

/** @param {App} app
 * @param {About} room
 * @param {Game | undefined} game */
export function playersCard(app, room, game) {
  const { start, watchers } = app.place;
  const began = start?.players ?? [];
  const names = [...new Set(app.place.running ? [...began, ...room.players] : [...room.players, ...began])];
  const unnamed = watchers.count - watchers.names.length;
  return card(
    "players",
    watchers.count > 1 ? `Players, and ${watchers.count} watching` : "Players",
    { id: "people" },
    h(
      "ul",
      { id: "players", class: "entries", tabindex: 0 },
      names.map((name) => player(app, room, name)),
      watchers.names.map((name) => row(name, { you: name === app.session.name, watching: true }, kick(app, room, name))),
      unnamed > 0 && h("li", { class: "quiet" }, `and ${unnamed} more watching`),
    ),
    problem(app, "players"),
    start && h("p", { class: "quiet" }, game?.description, h("span", { class: "quiet" }, settings(room))),
    start && h("p", { class: "quiet" }, app.place.running ? ratedOrNot(start) : ["The next one: ", ratedOrNot(room)]),
  );
}

/** @param {App} app
 * @param {About} room
 * @param {string} name */
function player(app, room, name) {
  const { place } = app;
  const seat = place.start?.players.indexOf(name) ?? -1;
  const here = place.seats(name);
  const number = place.running ? seat : room.players.indexOf(name);
  const { teams = [] } = room;
  const { wins = 0, best = undefined } = place.standing(name) ?? {};
  const stoodIn = place.state?.stood_in?.includes(seat);
  const tags = {
    ...(teams.length > 0 && number >= 0 && { [`team ${teams[number % teams.length]}`]: true }),
    you: name === app.session.name,
    host: name === room.host && here,
    "to move": place.state?.to_move.includes(seat),
    won: place.end?.winners.includes(seat) && !stoodIn,
    "wants a rematch": place.asked.includes(name),
    "offers a draw": place.drawOffers.includes(name),
    away: place.away.has(name),
    out: here && !stoodIn && place.state?.out?.includes(seat),
    left: !here,
    "a bot plays on": stoodIn && place.running,
    [wins === 1 ? "1 win" : `${wins} wins`]: wins > 0,
    [`best ${figure(best ?? 0)}`]: best !== undefined,
  };
  const handOver = () => app.act("players", `/HOST ${name}`, () => app.place.room?.host === name);
  const controls = here && !place.running && kick(app, room, name);
  const moveUp = () => app.act("players", `/SEAT ${number - 1} ${name}`, () => app.place.room?.players[number - 1] === name);
  const arranging = room.host === app.session.name && !place.running && number > 0;
  return row(name, tags, [
    arranging && button("↑", moveUp, { "aria-label": `Move up a seat: ${name}`, title: "Move up a seat" }),
    controls && !isBot(name) && button("Make host", handOver, { "aria-label": `Make host: ${name}` }),
    controls,
  ]);
}

/** @param {App} app
 * @param {About} room
 * @param {string} name */
function kick(app, room, name) {
  const isGone = () => !app.place.seats(name) && !app.place.watchers.names.includes(name);
  const mayKick = room.host === app.session.name && ![room.host, app.place.absentHost].includes(name);
  return mayKick && button("Kick", () => app.act("players", `KICK ${name}`, isGone), { "aria-label": `Kick ${name}` });
}

/** @param {string} name
 * @param {Record<string, boolean | undefined>} tags
 * @param {Child} controls */
function row(name, tags, controls) {
  return h(
    "li",
    { key: `${name} ${Boolean(tags.watching)}` },
    h(
      "span",
      { class: "grow who" },
      h("bdi", null, name),
      Object.keys(tags)
        .filter((tag) => tags[tag])
        .map((tag) => [" ", h("span", { class: ["to move", "won"].includes(tag) ? "tag lit" : "tag" }, tag)]),
    ),
    controls,
  );
}
