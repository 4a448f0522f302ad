/**
 * The lobby, which is the first screen, and the screen for waiting in a queue.
 *
 * The lobby has up to four cards: an account's own rooms, the choice of a game with the ways to
 * start it, the open rooms, and the finished matches.
 */

import { hashOf, isAt, LOBBY, roomCodeIn, setAddress } from "./address.js";
import {
  button,
  card,
  field,
  form,
  linkButton,
  nameForm,
  NARROW_CARD,
  problemLine,
  ruleSheet,
  trueOrAbsent,
  typedIn,
} from "./controls.js";
import { h } from "./preact.js";
import { onLogOut } from "./storage.js";
import { ignoreSecondTap } from "./taps.js";
import { describeResult, formatDuration, formatPlayerCount } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Child, Props} from "./preact.js" */
/** @import {Game, ListedRoom, OwnRoom, PastMatch} from "./types.js" */

/** With more games than this, only the chosen one is described. */
const MOST_GAMES_DESCRIBED = 4;

const LONGEST_CLOCK = 604800;
/** The clocks that the box suggests, in seconds a move. */
const SUGGESTED_CLOCKS = {
  "a minute": 60,
  "an hour": 3600,
  "a day": 86400,
  "three days": 259200,
  "a week": LONGEST_CLOCK,
};

const DATE_FORMAT = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

/**
 * What the player has chosen. It outlasts a visit to a room.
 *
 * @type {{game: string, options: Record<string, string>}}
 */
let chosen = { game: "", options: {} };
onLogOut(() => {
  chosen = { game: "", options: {} };
});

/**
 * Draw the lobby.
 *
 * @param {App} app
 */
export function lobbyScreen(app) {
  const lists = h("div", { class: "stack" }, roomsCard(app), historyCard(app, false));
  return h(
    "div",
    { class: "stack" },
    ownRoomsCard(app),
    h("div", { class: "columns" }, playCard(app), lists),
  );
}

/**
 * Draw the ways to play one game.
 *
 * @param {App} app
 * @param {string} name
 */
export function gameScreen(app, name) {
  chosen.game = name;
  return playCard(app);
}

/**
 * Draw the screen of a player who is waiting for a quick match.
 *
 * @param {App} app
 */
export function queueScreen(app) {
  const { queuedGame } = app.place;
  const title = app.session.titleOf(queuedGame);
  const hasBots = app.session.gameNamed(queuedGame)?.bots !== false;
  const playBot = () => app.act("queue", `BOT ${queuedGame}`, () => app.place.code !== "");
  return card(
    "screen",
    "Waiting for an opponent",
    NARROW_CARD,
    h("p", null, `The match starts when someone else asks for ${title}.`),
    h(
      "div",
      { class: "row" },
      hasBots && button("Play a bot instead", playBot),
      button("Cancel", () => app.leave("queue")),
    ),
    problemLine(app, "queue"),
  );
}

/**
 * Give the game of the player's room, or else the one that is chosen in the lobby.
 *
 * @param {App} app
 */
export function currentGame(app) {
  const roomsGame = app.place.room && app.session.gameNamed(app.place.room.game);
  return roomsGame ?? chosenGame(app);
}

// Choosing a game and starting it.

/**
 * Until the player chooses, this is the first game for several players, if there is one.
 *
 * @param {App} app
 */
function chosenGame({ session }) {
  return session.gameNamed(chosen.game) ?? session.games.find(needsOpponents) ?? session.games[0];
}

/** @param {Game} game */
function needsOpponents(game) {
  return game.players[0] > 1;
}

/**
 * Give an option's chosen value. One that was chosen for another game may not fit this one.
 *
 * @param {Game} game
 * @param {string} option
 */
function chosenValue(game, option) {
  const values = game.choices[option];
  return values.includes(chosen.options[option]) ? chosen.options[option] : values[0];
}

/**
 * Give the game and its options as a command takes them, such as ["go", "size=9"].
 *
 * @param {Game} game
 */
function gameArguments(game) {
  const options = Object.keys(game.choices).map((name) => `${name}=${chosenValue(game, name)}`);
  return [game.game, ...options];
}

/** @param {App} app */
function playCard(app) {
  const game = chosenGame(app);
  return card(
    "screen",
    "Play",
    {},
    nameForm(app, "Your name", "Save name"),
    gameChooser(app, game),
    aboutGame(app, game),
    optionsRow(app, game),
    quickMatchRow(app, game),
    problemLine(app, "play"),
    game.bots !== false && botRow(app, game),
    problemLine(app, "bot"),
    createRoomForm(app, game),
    problemLine(app, "create"),
  );
}

/** @param {App} app */
function hasManyGames(app) {
  return app.session.games.length > MOST_GAMES_DESCRIBED;
}

/**
 * @param {App} app
 * @param {Game} checkedGame
 */
function gameChooser(app, checkedGame) {
  const choices = app.session.games.map((game) => gameChoice(app, game, game === checkedGame));
  return h(
    "fieldset",
    null,
    h("legend", null, "Game"),
    h("div", { id: "games", class: hasManyGames(app) ? "many" : "" }, choices),
  );
}

/**
 * @param {App} app
 * @param {Game} game
 * @param {boolean} checked
 */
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
    h("span", null, formatPlayerCount(game.players)),
    h("span", { class: "about" }, game.description),
  );
}

/**
 * @param {App} app
 * @param {Game} game
 */
function aboutGame(app, game) {
  if (!hasManyGames(app) && !game.rules) return null;
  return h(
    "div",
    { class: "row note" },
    hasManyGames(app) && h("p", { class: "grow quiet" }, game.description),
    game.rules && ruleSheet(game, "Rules"),
  );
}

/**
 * @param {App} app
 * @param {Game} game
 */
function optionsRow(app, game) {
  const selects = Object.entries(game.choices).map(([name, values]) =>
    labelledSelect(name, values, {
      value: chosenValue(game, name),
      onInput({ currentTarget }) {
        chosen.options[name] = currentTarget.value;
        app.draw();
      },
    }),
  );
  return h("div", { class: "row" }, selects);
}

/**
 * @param {string} label
 * @param {string[]} values
 * @param {Props} props
 */
function labelledSelect(label, values, props) {
  const options = values.map((value) => h("option", { key: value }, value));
  return h("label", { key: label }, label, h("select", props, options));
}

/**
 * @param {App} app
 * @param {Game} game
 */
function quickMatchRow(app, game) {
  async function play() {
    const words = gameArguments(game);
    const refusal = await app.enter("play", `PLAY ${words.join(" ")}`);
    if (!refusal && app.place.queuedGame) {
      setAddress(hashOf("play", ...words), { replace: isAt("queue") });
    }
    app.draw();
  }
  return h(
    "div",
    { class: "row" },
    button("Play now", play, { class: "primary" }),
    h("span", { class: "quiet" }, needsOpponents(game) ? "with whoever comes next" : "on your own"),
  );
}

/**
 * @param {App} app
 * @param {Game} game
 */
function botRow(app, game) {
  function playBot() {
    const level = field("level")?.value ?? "easy";
    app.enter("bot", ["BOT", ...gameArguments(game), level].join(" "));
  }
  const hasLevels = game.levels?.includes("hard");
  return h(
    "div",
    { class: "row divided" },
    hasLevels && labelledSelect("Bot level", ["hard", "easy"], { id: "level" }),
    button("Play a bot", playBot),
  );
}

/**
 * @param {App} app
 * @param {Game} game
 */
function createRoomForm(app, game) {
  function create() {
    const words = ["CREATE", ...gameArguments(game)];
    if (typedIn("clock")) words.push(`clock=${Number(typedIn("clock"))}`);
    if (field("private")?.checked) words.push("private");
    if (field("unrated")?.checked) words.push("unrated");
    app.enter("create", words.join(" "));
  }
  const clock = h("input", {
    id: "clock",
    type: "number",
    min: 0,
    max: LONGEST_CLOCK,
    placeholder: "default",
    list: "clocks",
  });
  const suggestions = Object.entries(SUGGESTED_CLOCKS).map(([label, value]) =>
    h("option", { value, label }),
  );
  return form(
    create,
    { class: "row divided" },
    h("label", null, "Seconds a move", clock),
    h("datalist", { id: "clocks" }, suggestions),
    checkbox("private", "Private"),
    checkbox("unrated", "Unrated"),
    h("button", null, "Create a room"),
  );
}

/**
 * @param {string} id
 * @param {string} label
 */
function checkbox(id, label) {
  return h("label", { class: "tick" }, h("input", { id, type: "checkbox" }), label);
}

// The account's own rooms.

/** @param {App} app */
function ownRoomsCard(app) {
  const entries = app.lists.ownRooms.map((room) => ownRoomEntry(app, room));
  return entries.length > 0 && card("own", "Your games", {}, entryList("own", entries, ""));
}

/**
 * @param {App} app
 * @param {OwnRoom} own
 */
function ownRoomEntry(app, own) {
  const timeLeft = own.seconds_left !== undefined && ` · ${formatDuration(own.seconds_left)} left`;
  const detail = [`${own.players.join(", ")} · `, whoseTurn(own), timeLeft];
  const link = linkButton("Open", hashOf(own.room), { "aria-label": `Open ${own.room}` });
  return entry(own.room, roomTitle(app, own), detail, link);
}

/** @param {OwnRoom} own */
function whoseTurn(own) {
  if (own.your_move) return h("span", { class: "tag lit" }, "your move");
  return own.playing ? `waiting for ${own.to_move.join(", ")}` : "no match is running";
}

// The open rooms.

/** @param {App} app */
function roomsCard(app) {
  const codeInput = h("input", {
    id: "code",
    required: true,
    autocomplete: "off",
    autocapitalize: "characters",
  });
  const joinByCode = () => joinUnderTypedName(app, "code", roomCodeIn(typedIn("code")), false);
  const entries = app.lists.rooms.map((room) => roomEntry(app, room));
  return card(
    "rooms",
    "Rooms",
    {},
    form(
      joinByCode,
      {},
      h("label", { class: "grow" }, "Room code", codeInput),
      h("button", null, "Join"),
    ),
    problemLine(app, "code", "rooms"),
    entryList("rooms", entries, "No room is open."),
  );
}

/**
 * @param {App} app
 * @param {string} at
 * @param {string} code
 * @param {boolean} wantsToWatch
 */
async function joinUnderTypedName(app, at, code, wantsToWatch) {
  ignoreSecondTap();
  const refusal = await app.claimName();
  if (!refusal) app.join(at, code, wantsToWatch);
}

/**
 * @param {App} app
 * @param {ListedRoom} room
 */
function roomEntry(app, room) {
  const sizes = app.session.gameNamed(room.game)?.players ?? [];
  const isJoinable = !room.playing && sizes.some((size) => size > room.players.length);
  let status = "full";
  if (room.playing) status = "playing";
  else if (isJoinable) status = "waiting";
  const detail = `${room.players.join(", ")} · ${status}`;
  return entry(room.room, roomTitle(app, room), detail, roomControls(app, room.room, isJoinable));
}

/**
 * @param {App} app
 * @param {string} code
 * @param {boolean} isJoinable
 */
function roomControls(app, code, isJoinable) {
  const isOwn = code === app.place.code || app.lists.ownRooms.some((own) => own.room === code);
  if (isOwn) return linkButton("Return", hashOf(code));
  const join = () => joinUnderTypedName(app, "rooms", code, false);
  const watch = () => joinUnderTypedName(app, "rooms", code, true);
  return [
    isJoinable && button("Join", join, { "aria-label": `Join ${code}` }),
    button("Watch", watch, { "aria-label": `Watch ${code}` }),
  ];
}

/**
 * @param {App} app
 * @param {ListedRoom} room
 */
function roomTitle(app, room) {
  return `${app.session.titleOf(room.game)} · ${room.room}`;
}

// The finished matches.

/**
 * @param {App} app
 * @param {boolean} mine
 */
function historyCard(app, mine) {
  const { lists } = app;
  const { matches, hasMore } = mine ? lists.ownMatches : lists.allMatches;
  const entries = matches.map((past) => pastMatchEntry(app, past));
  if (hasMore) {
    const older = button("Older matches", () => lists.fetchOlderMatches(mine));
    entries.push(h("li", { key: "older" }, older));
  }
  const ifEmpty = mine ? "You have not finished a match yet." : "No match has finished yet.";
  return card(
    "history",
    "History",
    {},
    h(
      "nav",
      { class: "tabs", "aria-label": "Whose matches" },
      h("a", { href: LOBBY, "aria-current": trueOrAbsent(!mine) }, "Everyone's"),
      h("a", { href: hashOf("mine"), "aria-current": trueOrAbsent(mine) }, "Mine"),
    ),
    entryList("history", entries, ifEmpty),
  );
}

/**
 * @param {App} app
 * @param {PastMatch} past
 */
function pastMatchEntry(app, past) {
  const title = `${app.session.titleOf(past.game)} · ${past.players.join(", ")}`;
  const when = DATE_FORMAT.format(new Date(past.ended));
  const label = `Replay ${title}, ${when}`;
  const link = linkButton("Replay", hashOf("replay", past.match), { "aria-label": label });
  return entry(past.match, title, `${describeResult(past, past.players)} ${when}`, link);
}

// What the three lists share.

/**
 * @param {string} key
 * @param {string} title
 * @param {Child} detail
 * @param {Child} controls
 */
function entry(key, title, detail, controls) {
  const text = h("span", { class: "grow" }, title, h("span", { class: "quiet" }, detail));
  return h("li", { key }, text, controls);
}

/**
 * @param {string} id
 * @param {Child[]} entries
 * @param {string} ifEmpty
 */
function entryList(id, entries, ifEmpty) {
  const items = entries.length ? entries : h("li", { class: "quiet" }, ifEmpty);
  return h("ul", { id, class: "entries" }, items);
}
