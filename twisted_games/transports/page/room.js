/** The screen for a room. A phone shows one of its three cards at a time. */

import { to } from "./address.js";
import { chatCard } from "./chat.js";
import { button, field, nameForm, problem } from "./controls.js";
import { matchPanel } from "./match.js";
import { playersCard } from "./players.js";
import { h } from "./preact.js";
import { paragraphs, ruleSheet, titleOf } from "./sheet.js";
import { statusLine } from "./status.js";
import { endEpoch } from "./storage.js";
import { ratedOrNot, settings } from "./words.js";

/** @import {App} from "./app.js"
 * @import {Place} from "./place.js"
 * @import {About, Game} from "./types.js" */

const PHONE = matchMedia("(max-width: 47.99rem)");
/** A name that is typed counts after this pause, since the host may start at any time. */
const TYPING = 700;
const COPIED = 2000;

/** `read` is the number of chat lines that have been in view, and `audience` who last heard in view. */
const shown = { code: "", match: "", tab: "Game", read: 0, audience: "", copied: false, typing: 0 };

/** @param {App} app
 * @param {About} room */
export function roomScreen(app, room) {
  const { place } = app;
  const game = app.session.games.find((other) => other.game === room.game);
  if (shown.code !== place.code) markChatAsSeen(place);
  if (shown.code !== place.code || shown.match !== place.match) shown.tab = "Game";
  [shown.code, shown.match] = [place.code, place.match];
  if (shown.tab === "Chat" || !PHONE.matches) markChatAsSeen(place);
  return h(
    "div",
    { id: "room", "data-tab": shown.tab },
    h(
      "section",
      { id: "game", class: "card", "aria-labelledby": "screen-title" },
      heading(app, room, game),
      statusLine(app, room, game),
      place.start && place.state ? matchPanel(app, place.start, place.state) : waiting(app, room, game),
      !place.running && actions(app, room, game),
    ),
    playersCard(app, room, game),
    chatCard(app),
    tabs(app),
  );
}

/** @param {Place} place */
function markChatAsSeen(place) {
  shown.read = place.lines;
  shown.audience = audienceOf(place);
}

/** @param {Place} place */
function audienceOf({ hearers }) {
  return JSON.stringify(hearers);
}

/** Who hears the player, if that has changed since the chat was last in view.
 * @param {Place} place */
function audienceBadge(place) {
  if (audienceOf(place) === shown.audience) return "";
  if (place.hearers === null) return "to all";
  return place.hearers.length > 1 ? "to some" : "to nobody";
}

/** @param {App} app */
function mayLogIn({ session, place }) {
  return !session.account && !session.insecure && !(place.running && place.seats(session.name));
}

/** @param {App} app
 * @param {About} room
 * @param {Game | undefined} game */
function heading(app, room, game) {
  const { place } = app;
  const resign = () => app.act("room", "RESIGN", () => !app.place.playing);
  const closes = place.closesWith(app.session.name);
  const question = place.playing ? "Leave and lose?" : closes && "Leave, and close the room for everyone?";
  return h(
    "div",
    { class: "heading" },
    h("a", { class: "home", href: "#", "aria-label": "Lobby" }, h("img", { src: "icon.svg", alt: "" })),
    h("h2", { id: "screen-title", class: "grow", tabindex: -1 }, `${titleOf(app, room.game)} ·\u00a0${room.room}`),
    place.start && game?.description && ruleSheet(game, "?"),
    place.playing && button("Resign", () => confirm("Give up this match?") && resign()),
    app.session.account && place.isSlow && place.playing
      ? h("a", { class: "button", href: "#" }, "Later")
      : button("Leave", () => (!question || confirm(question)) && app.leave("room")),
  );
}

/** @param {App} app
 * @param {About} room
 * @param {Game | undefined} game */
function waiting(app, room, game) {
  function typed() {
    clearTimeout(shown.typing);
    shown.typing = setTimeout(() => app.place.running || app.takeName(), TYPING);
  }

  const link = h("input", { id: "link", readonly: true, value: linkTo(room) });
  return h(
    "div",
    { class: "waiting" },
    h("p", null, game?.description, h("span", { class: "quiet" }, settings(room))),
    h("p", { id: "rated" }, ratedOrNot(room), mayLogIn(app) && invitationToLogIn(app)),
    h(
      "div",
      { class: "row" },
      h("label", { class: "grow" }, "Link to share", link),
      button(shown.copied ? "Copied" : "Copy", () => copyLink(app, room), { id: "copy", "aria-live": "polite" }),
    ),
    nameForm(app, "Play as", "Change name", typed),
    h("p", { class: "phone-only" }, `Here: ${room.players.join(", ")}`),
    problem(app, "room"),
    game?.rules && h("div", { class: "quiet sheet" }, paragraphs(game).slice(1)),
  );
}

/** @param {App} app */
function invitationToLogIn({ place, session }) {
  const link = h("a", { href: to("account") }, "Log in or sign up");
  if (!place.seats(session.name)) return [" ", link, "."];
  const why = place.isSlow ? "to find this slow game on any device" : "and keep your seat";
  return [" ", link, ` before the start, ${why}.`];
}

/** @param {About} room */
function linkTo(room) {
  return new URL(to(room.room), location.href).href;
}

/** By the old way, since the clipboard API needs HTTPS.
 * @param {App} app
 * @param {About} room */
function copyLink(app, room) {
  /** @param {ClipboardEvent} event */
  function fill(event) {
    event.clipboardData?.setData("text/plain", linkTo(room));
    event.preventDefault();
  }
  field("link")?.select();
  document.addEventListener("copy", fill);
  shown.copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!shown.copied) app.addNote(`The link is ${linkTo(room)}`);
  setTimeout(() => ((shown.copied = false), app.draw()), COPIED);
  app.draw();
}

/** What can be done while no match runs.
 * @param {App} app
 * @param {About} room
 * @param {Game | undefined} game */
function actions(app, room, game) {
  const [{ place }, me] = [app, app.session.name];
  const [count, { match }] = [room.players.length, place];
  const enough = game?.players.includes(count) ?? true;
  const full = count >= Math.max(...(game?.players ?? []));
  const hosting = !place.started && room.host === me;

  async function rematch() {
    await app.takeName();
    const isDone = () => app.place.asked.includes(app.session.name) || app.place.match !== match;
    app.act("room", "REMATCH", isDone);
  }

  async function start() {
    if (!(await app.takeName())) app.act("room", "START", () => app.place.started);
  }

  /** @param {string} text
   * @param {string} level */
  function addBot(text, level) {
    const isDone = () => (app.place.room?.players.length ?? 0) > count;
    return button(text, () => app.act("room", `BOT ${level}`, isDone), { key: level, off: full });
  }

  const bots = game?.levels?.includes("hard")
    ? [addBot("Add easy bot", "easy"), addBot("Add hard bot", "hard")]
    : addBot("Add a bot", "hard");
  const sit = () => app.act("room", `JOIN ${room.room}`, () => app.place.seats(app.session.name));
  const primary = { class: "primary" };
  return h(
    "div",
    { class: "row actions" },
    hosting && button("Start", start, { ...primary, off: !enough }),
    hosting && game?.bots !== false && bots,
    !place.seats(me) && !full && button("Take a seat", sit, primary),
    place.started &&
      place.seats(me) &&
      button(match ? "Rematch" : "Ready", rematch, { ...primary, off: !enough || place.asked.includes(me) }),
    place.end && place.seats(me) && !full && button(shown.copied ? "Copied" : "Invite", () => copyLink(app, room), { "aria-live": "polite" }),
    place.end && h("a", { class: "button", href: to("replay", match) }, "Replay"),
  );
}

/** A phone hides the site's links in a room, so Log in and Log out are here too.
 * Log out asks, in case a thumb slipped.
 * @param {App} app */
function tabs(app) {
  const { place } = app;
  const unread = place.lines - shown.read;
  const badges = {
    Game: shown.tab !== "Game" && callToTheGame(place),
    Players: place.away.size > 0 && `${place.away.size} away`,
    Chat: [unread > 0 && `${unread} new`, audienceBadge(place)].filter(Boolean).join(", "),
  };
  return h(
    "nav",
    { class: "tabs phone-only", "aria-label": "Parts of the room" },
    Object.entries(badges).map(([tab, badge]) =>
      button(
        [tab, badge && " ", badge && h("span", { class: "tag lit" }, badge)],
        () => ((shown.tab = tab), app.draw()),
        { "aria-current": shown.tab === tab || undefined },
      ),
    ),
    app.session.account && button("Log out", () => confirm("Log out?") && endEpoch()),
    mayLogIn(app) && h("a", { href: to("account") }, "Log in"),
  );
}

/** @param {Place} place */
function callToTheGame(place) {
  if (place.myTurn) return "your move";
  if (place.drawOffers.length) return "draw";
  return place.end && place.asked.length ? "rematch" : "";
}
