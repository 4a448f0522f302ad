/**
 * The screen that lists finished matches: everyone's, one player's, or one's own.
 *
 * The address says whose matches are listed, and past_matches.js fetches them. Each row is a link
 * to a replay. When one is followed, this module notes where the row stood in the window, and puts
 * it there again when the player comes back.
 */

import { hashOf } from "./address.js";
import { button, field, form, trueOrAbsent, typedIn } from "./controls.js";
import { icon } from "./icons.js";
import { h } from "./preact.js";
import { onLogOut } from "./storage.js";
import { describeEnding, describeResult, describeScores, outcomeFor } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {ListedMatch} from "./match_list.js" */
/** @import {Filter} from "./past_matches.js" */
/** @import {Props} from "./preact.js" */

const EVERYONE = hashOf("history");

const TIME_OF_DAY = new Intl.DateTimeFormat([], { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat([], { dateStyle: "long" });

/**
 * The row whose replay was opened last: the list's address, the match, and the row's distance from
 * the top of the window. It is null once the player is back.
 *
 * @type {{hash: string, match: string, top: number} | null}
 */
let openedRow = null;
onLogOut(() => {
  openedRow = null;
});

/**
 * Give the address of the list from which a match's replay was opened, or "" if there is none.
 *
 * @param {string} match
 */
export function listLeadingTo(match) {
  return openedRow?.match === match ? openedRow.hash : "";
}

/**
 * Draw the history.
 *
 * @param {App} app
 * @param {boolean} mine Whether to list the player's own matches.
 * @param {string} player The only player whose matches to list, or "".
 */
export function historyScreen(app, mine, player) {
  const filter = { mine, player, game: app.lists.history.game };
  // The page is drawn, and scrolled to its top, before this runs.
  if (openedRow && !document.getElementById("history")) queueMicrotask(returnToOpenedRow);
  const title = player ? ["Matches of ", h("bdi", null, player)] : "History";
  return h(
    "section",
    { class: "card history", "aria-labelledby": "screen-title" },
    h(
      "div",
      { class: "history-heading" },
      h("h2", { id: "screen-title", tabindex: -1 }, title),
      tabs(mine),
    ),
    h("div", { class: "filters" }, !mine && playerForm(app, player), gameMenu(app, filter)),
    h("div", { id: "history" }, days(app, filter)),
    footer(app, filter),
  );
}

/** @param {string} match */
function noteOpenedRow(match) {
  const top = document.getElementById(`match-${match}`)?.getBoundingClientRect().top ?? 0;
  openedRow = { hash: location.hash, match, top };
}

function returnToOpenedRow() {
  const opened = openedRow;
  openedRow = null;
  if (opened?.hash !== location.hash) return;
  const row = document.getElementById(`match-${opened.match}`);
  row?.focus({ preventScroll: true });
  if (row) scrollBy(0, row.getBoundingClientRect().top - opened.top);
}

// The filters.

/** @param {boolean} mine */
function tabs(mine) {
  return h(
    "nav",
    { class: "tabs", "aria-label": "Whose matches" },
    h("a", { href: EVERYONE, "aria-current": trueOrAbsent(!mine) }, "Everyone's"),
    h("a", { href: hashOf("mine"), "aria-current": trueOrAbsent(mine) }, "Mine"),
  );
}

/**
 * A whole name is looked up by Enter or by the button. Taking a suggestion, or emptying the box,
 * needs neither.
 *
 * @param {App} app
 * @param {string} player
 */
function playerForm(app, player) {
  const { namesSeen } = app.lists.history;
  function show() {
    const name = typedIn("player");
    app.navigate(name ? hashOf("history", name) : EVERYONE);
  }
  /** @param {Event} event */
  function onInput(event) {
    const { inputType } = /** @type {InputEvent} */ (event);
    const isSuggestion = !inputType || inputType === "insertReplacementText";
    if (isSuggestion || !typedIn("player")) show();
  }
  const input = h("input", {
    id: "player",
    type: "search",
    list: "names-seen",
    "aria-label": "Player",
    placeholder: "Player",
    autocomplete: "off",
    spellcheck: false,
    onInput,
  });
  if (field("player")?.dataset.player !== player) queueMicrotask(() => fillPlayerBox(player));
  const names = [...namesSeen].sort((a, b) => a.localeCompare(b));
  const suggestions = names.map((name) => h("option", { key: name, value: name }));
  return form(
    show,
    { key: "player", class: "player-filter", role: "search" },
    input,
    h("datalist", { id: "names-seen" }, suggestions),
    h("button", null, "Find"),
  );
}

/**
 * The box keeps what is typed in it, except when the address comes to name another player.
 *
 * @param {string} player
 */
function fillPlayerBox(player) {
  const box = field("player");
  if (!box) return;
  box.value = player;
  box.dataset.player = player;
}

/**
 * @param {App} app
 * @param {Filter} filter
 */
function gameMenu(app, filter) {
  const { session, lists } = app;
  if (session.games.length < 2) return null;
  const options = session.games.map(({ game }) =>
    h("option", { key: game, value: game }, session.titleOf(game)),
  );
  /** @type {Props} */
  const props = {
    key: "game",
    "aria-label": "Game",
    value: filter.game,
    onInput({ currentTarget }) {
      lists.history.game = currentTarget.value;
      lists.history.fetch({ ...filter, game: currentTarget.value });
      app.draw();
    },
  };
  return h("select", props, h("option", { value: "" }, "All games"), options);
}

// The matches.

/**
 * Draw the matches under a heading for each day.
 *
 * @param {App} app
 * @param {Filter} filter
 */
function days(app, filter) {
  /** @type {Map<string, ListedMatch[]>} */
  const byDay = new Map();
  for (const past of app.lists.history.matchesOf(filter)) {
    const day = nameOfDay(new Date(past.ended));
    if (!byDay.has(day)) byDay.set(day, []);
    byDay.get(day)?.push(past);
  }
  return [...byDay].map(([day, matches]) => {
    const rows = matches.map((past) => matchRow(app, past, seatOf(past, filter)));
    return h("div", { key: day }, h("h3", null, day), h("ul", null, rows));
  });
}

/** @param {Date} date */
function nameOfDay(date) {
  return date.toDateString() === new Date().toDateString() ? "Today" : DAY.format(date);
}

/**
 * Give the seat of the player whom the list is about, or -1.
 *
 * @param {ListedMatch} past
 * @param {Filter} filter
 */
function seatOf({ players, seat = -1 }, { mine, player }) {
  if (mine) return seat;
  return players.findIndex((name) => name.toLowerCase() === player.toLowerCase());
}

/**
 * @param {App} app
 * @param {ListedMatch} past
 * @param {number} seat The seat for which the row says "Won" or "Lost", or -1.
 */
function matchRow(app, past, seat) {
  const { match } = past;
  const game = app.session.titleOf(past.game);
  const outcome = seat < 0 ? "" : outcomeFor(past, seat);
  // After "Won" or "Lost", "by resignation" says the rest.
  const result = (outcome && describeEnding(past)) || summaryOf(past);
  const time = TIME_OF_DAY.format(new Date(past.ended));
  /** @type {Props} */
  const props = {
    id: `match-${match}`,
    class: "past-match",
    href: hashOf("replay", match),
    onClick: () => noteOpenedRow(match),
  };
  const link = h(
    "a",
    props,
    h("span", { class: "spoken" }, "Replay "),
    h("span", { class: "who" }, h("span", { class: "which" }, game), " · ", playerNames(past)),
    outcome && h("span", { class: `outcome ${outcome.toLowerCase()}` }, outcome),
    h("span", { class: "how" }, result),
    h("time", { datetime: past.ended }, time),
    icon("forward"),
  );
  return h("li", { key: match }, link);
}

/**
 * A player who was alone has a score to beat. Among several, the replay has the scores.
 *
 * @param {ListedMatch} past
 */
function summaryOf(past) {
  const result = describeResult(past, past.players);
  if (past.players.length > 1) return result;
  return `${result} ${describeScores(past, past.players)}`.trim();
}

/** @param {ListedMatch} past */
function playerNames(past) {
  return past.players.map((name, seat) => {
    const className = outcomeFor(past, seat) === "Won" ? "winner" : undefined;
    return [seat > 0 && ", ", h("bdi", { class: className }, name)];
  });
}

/**
 * @param {App} app
 * @param {Filter} filter
 */
function footer(app, filter) {
  const { history } = app.lists;
  const { hasMore, isLoaded, whyMissing } = history.listOf(filter);
  const count = history.matchesOf(filter).length;
  let status = isLoaded ? describeCount(count, hasMore, filter) : "Loading…";
  if (whyMissing) status = whyMissing;
  return h(
    "div",
    { class: "list-end" },
    h("p", { role: "status", class: "quiet" }, status),
    hasMore && button("Older matches", () => history.fetchOlder(filter)),
  );
}

/**
 * @param {number} count
 * @param {boolean} hasMore
 * @param {Filter} filter
 */
function describeCount(count, hasMore, { mine, player, game }) {
  if (hasMore) return `The latest ${count} matches.`;
  if (count) return count === 1 ? "1 match." : `${count} matches.`;
  const match = game ? "match of this game" : "match";
  if (mine) return `You have not finished a ${match} yet.`;
  if (!player) return `No ${match} has finished yet.`;
  const whereElse = "Private matches, such as yours with a friend, are only under Mine.";
  return `No public ${match} was played under exactly that name. ${whereElse}`;
}
