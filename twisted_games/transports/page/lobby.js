/** The first screen: a name, a game, the rooms and the history. And the queue's. */

import { codeIn, go, here, to } from "./address.js";
import { button, card, field, form, nameForm, problem } from "./controls.js";
import { h } from "./preact.js";
import { ruleSheet, titleOf } from "./sheet.js";
import { onLogOut } from "./storage.js";
import { holdOff } from "./taps.js";
import { duration, fullOutcome, playerCount } from "./words.js";

/** @import {App} from "./app.js"
 * @import {Child} from "./preact.js"
 * @import {Game, Listing, OwnRoom, Past} from "./types.js" */

/** With more games than this, only the chosen one is described. */
const FEW = 4;
const CLOCKS = { "a minute": 60, "an hour": 3600, "a day": 86400, "three days": 259200, "a week": 604800 };

/** What the player has chosen. It outlives a visit to a room. */
const chosen = { game: "", options: /** @type {Record<string, string>} */ ({}) };
onLogOut(() => Object.assign(chosen, { game: "", options: {} }));

/** @param {App} app
 * @param {boolean} mine */
export function lobbyScreen(app, mine) {
  return h(
    "div",
    { class: "stack" },
    app.lists.ownRooms.length > 0 && card("own", "Your games", {}, list("own", app.lists.ownRooms.map((room) => ownRoom(app, room)), "")),
    h("div", { class: "columns" }, playCard(app), h("div", { class: "stack" }, roomsCard(app), historyCard(app, mine))),
  );
}

/** The game of the player's room, or else the one that is chosen in the lobby.
 * @param {App} app */
export function currentGame({ session: { games }, place }) {
  return games.find(({ game }) => game === place.room?.game) ?? chosenGame(games);
}

/** @param {Game[]} games */
function chosenGame(games) {
  return games.find(({ game }) => game === chosen.game) ?? games.find(({ players }) => players[0] > 1) ?? games[0];
}

/** @param {App} app
 * @param {OwnRoom} own */
function ownRoom(app, { room, game, players, playing, to_move, your_move, seconds_left }) {
  const turn = your_move ? h("span", { class: "tag lit" }, "your move") : playing ? `waiting for ${to_move.join(", ")}` : "no match is running";
  const detail = [`${players.join(", ")} · `, turn, seconds_left !== undefined && ` · ${duration(seconds_left)} left`];
  return entry(room, `${titleOf(app, game)} · ${room}`, detail, h("a", { class: "button", href: to(room), "aria-label": `Open ${room}` }, "Open"));
}

/** @param {App} app */
export function queueScreen(app) {
  const { queue } = app.place;
  const bots = app.session.games.find(({ game }) => game === queue)?.bots !== false;
  const playBot = () => app.act("queue", `BOT ${queue}`, () => app.place.code !== "");
  return card(
    "screen",
    "Waiting for an opponent",
    { class: "card narrow" },
    h("p", null, `The match starts when someone else asks for ${titleOf(app, queue)}.`),
    h(
      "div",
      { class: "row" },
      bots && button("Play a bot instead", playBot),
      button("Cancel", () => app.leave("queue")),
    ),
    problem(app, "queue"),
  );
}

/** @param {App} app */
function playCard(app) {
  const { games } = app.session;
  const game = chosenGame(games);
  const options = Object.entries(game.choices).map(([name, values]) => {
    const value = values.includes(chosen.options[name]) ? chosen.options[name] : values[0];
    return { name, values, value };
  });
  const words = [game.game, ...options.map(({ name, value }) => `${name}=${value}`)];
  const request = words.join(" ");

  async function play() {
    const refusal = await app.enter("play", `PLAY ${request}`);
    if (!refusal && app.place.queue) go(to("play", ...words), here().screen === "queue");
    app.draw();
  }

  function create() {
    const clock = field("clock")?.value && ` clock=${Number(field("clock")?.value)}`;
    const ticked = ["private", "unrated"].filter((word) => field(word)?.checked);
    app.enter("create", [`CREATE ${request}${clock}`, ...ticked].join(" "));
  }

  return card(
    "screen",
    "Play",
    {},
    nameForm(app, "Your name", "Save name"),
    h(
      "fieldset",
      null,
      h("legend", null, "Game"),
      h("div", { id: "games", class: games.length > FEW ? "many" : "" }, games.map((other) => gameChoice(app, other, other === game))),
    ),
    (games.length > FEW || game.rules) &&
      h(
        "div",
        { class: "row note" },
        games.length > FEW && h("p", { class: "grow quiet" }, game.description),
        game.rules && ruleSheet(game, "Rules"),
      ),
    h(
      "div",
      { class: "row" },
      options.map(({ name, values, value }) =>
        select(name, values, {
          value,
          onInput({ currentTarget }) {
            chosen.options[name] = currentTarget.value;
            app.draw();
          },
        }),
      ),
    ),
    h(
      "div",
      { class: "row" },
      button("Play now", play, { class: "primary" }),
      h("span", { class: "quiet" }, game.players[0] > 1 ? "with whoever comes next" : "on your own"),
    ),
    problem(app, "play"),
    game.bots !== false &&
      h(
        "div",
        { class: "row divided" },
        game.levels?.includes("hard") && select("Bot level", ["hard", "easy"], { id: "level" }),
        button("Play a bot", () => app.enter("bot", `BOT ${request} ${field("level")?.value ?? "easy"}`)),
      ),
    problem(app, "bot"),
    form(
      create,
      { class: "row divided" },
      h(
        "label",
        null,
        "Seconds a move",
        h("input", { id: "clock", type: "number", min: 0, max: 604800, placeholder: "default", list: "clocks" }),
      ),
      h("datalist", { id: "clocks" }, Object.entries(CLOCKS).map(([label, value]) => h("option", { value, label }))),
      h("label", { class: "tick" }, h("input", { id: "private", type: "checkbox" }), "Private"),
      h("label", { class: "tick" }, h("input", { id: "unrated", type: "checkbox" }), "Unrated"),
      h("button", null, "Create a room"),
    ),
    problem(app, "create"),
  );
}

/** @param {App} app
 * @param {Game} game
 * @param {boolean} checked */
function gameChoice(app, game, checked) {
  function onInput() {
    chosen.game = game.game;
    app.draw();
  }
  return h(
    "label",
    { class: "game", key: game.game },
    h("input", { type: "radio", name: "game", value: game.game, checked, onInput }),
    h("strong", null, game.title ?? game.game),
    h("span", null, playerCount(game.players)),
    h("span", { class: "about" }, game.description),
  );
}

/** @param {string} label
 * @param {string[]} values
 * @param {import("./preact.js").Props} props */
function select(label, values, props) {
  const options = values.map((value) => h("option", { key: value }, value));
  return h("label", { key: label }, label, h("select", props, options));
}

/** @param {App} app */
function roomsCard(app) {
  /** @param {string} at
   * @param {string} code */
  async function join(at, code, watching = false) {
    holdOff();
    if (!(await app.takeName())) app.join(at, code, watching);
  }

  /** @param {Listing} listing */
  function room({ room: code, game, players, playing }) {
    const sizes = app.session.games.find((other) => other.game === game)?.players ?? [];
    const open = !playing && players.length < Math.max(...sizes);
    const watch = () => join("rooms", code, true);
    const buttons = [
      open && button("Join", () => join("rooms", code), { "aria-label": `Join ${code}` }),
      button("Watch", watch, { "aria-label": `Watch ${code}` }),
    ];
    const back = h("a", { class: "button", href: to(code) }, "Return");
    const isOwn = code === app.place.code || app.lists.ownRooms.some((own) => own.room === code);
    const standing = playing ? "playing" : open ? "waiting" : "full";
    const detail = `${players.join(", ")} · ${standing}`;
    return entry(code, `${titleOf(app, game)} · ${code}`, detail, isOwn ? back : buttons);
  }

  const code = h("input", { id: "code", required: true, autocomplete: "off", autocapitalize: "characters" });
  return card(
    "rooms",
    "Rooms",
    {},
    form(
      () => join("code", codeIn(field("code")?.value ?? "")),
      {},
      h("label", { class: "grow" }, "Room code", code),
      h("button", null, "Join"),
    ),
    problem(app, "code", "rooms"),
    list("rooms", app.lists.rooms.map(room), "No room is open."),
  );
}

/** @param {App} app
 * @param {boolean} mine */
function historyCard(app, mine) {
  const { lists } = app;
  const { matches, more } = mine ? lists.mine : lists.everyone;
  const older = h("li", { key: "older" }, button("Older matches", () => lists.older(mine)));
  return card(
    "history",
    "History",
    {},
    h(
      "nav",
      { class: "tabs", "aria-label": "Whose matches" },
      h("a", { href: "#", "aria-current": !mine || undefined }, "Everyone's"),
      h("a", { href: "#mine", "aria-current": mine || undefined }, "Mine"),
    ),
    list(
      "history",
      [...matches.map((past) => pastMatch(app, past)), ...(more ? [older] : [])],
      mine ? "You have not finished a match yet." : "No match has finished yet.",
    ),
  );
}

const DATES = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

/** @param {App} app
 * @param {Past} past */
function pastMatch(app, past) {
  const title = `${titleOf(app, past.game)} · ${past.players.join(", ")}`;
  const when = DATES.format(new Date(past.ended));
  const props = { class: "button", href: to("replay", past.match), "aria-label": `Replay ${title}, ${when}` };
  return entry(past.match, title, `${fullOutcome(past, past.players)} ${when}`, h("a", props, "Replay"));
}

/** @param {string} key
 * @param {string} title
 * @param {Child} detail
 * @param {Child} controls */
function entry(key, title, detail, controls) {
  const words = h("span", { class: "grow" }, title, h("span", { class: "quiet" }, detail));
  return h("li", { key }, words, controls);
}

/** @param {string} id
 * @param {Child[]} entries
 * @param {string} nothing */
function list(id, entries, nothing) {
  return h("ul", { id, class: "entries" }, entries.length ? entries : h("li", { class: "quiet" }, nothing));
}
