/**
 * The screen for a room. It has three cards: the game, the players and the chat.
 *
 * A wide window shows all three. A phone shows one at a time, above a row of tabs, and a badge on
 * a tab says what has happened on that card meanwhile. All three cards are always in the page, and
 * room.css hides two, so that a change of tab loses nothing that was typed.
 */

import { hashOf, LOBBY } from "./address.js";
import { chatCard } from "./chat.js";
import {
  button,
  confirmed,
  field,
  linkButton,
  nameForm,
  problemLine,
  ruleParagraphs,
  ruleSheet,
  trueOrAbsent,
} from "./controls.js";
import { matchPanel } from "./match.js";
import { hasEnoughPlayers, hasFreeSeat, playersCard } from "./players.js";
import { h } from "./preact.js";
import { statusLine } from "./status.js";
import { logOut } from "./storage.js";
import { describeRated, describeSettings } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {ChatLog, Place} from "./place.js" */
/** @import {Game, Room} from "./types.js" */

/** A phone, upright or on its side. room.css uses the same sizes. */
const PHONE = matchMedia("(max-width: 47.99rem), (max-height: 30rem)");
/**
 * A typed name is claimed after this pause, with no click, since the host may start at any time.
 */
const TYPING_PAUSE_MS = 700;
const COPIED_MS = 2000;

/** What the player has had in view. */
const seen = {
  /**
   * The log stands for the visit, since each visit to a room has its own.
   *
   * @type {ChatLog | null}
   */
  chat: null,
  match: "",
  /** The log's count of lines when the chat was last in view. */
  chatCount: 0,
  /** Who heard the player when the chat was last in view, as JSON. */
  hearers: "",
};

let currentTab = "Game";
let wasLinkJustCopied = false;
let typingTimer = 0;

/**
 * Draw the room that the player is in.
 *
 * @param {App} app
 * @param {Room} room
 */
export function roomScreen(app, room) {
  const { place } = app;
  const game = app.session.gameNamed(room.game);
  updateSeen(place);
  return h(
    "div",
    { id: "room", "data-tab": currentTab },
    h(
      "section",
      { id: "game", class: "card match-card", "aria-labelledby": "screen-title" },
      h(
        "div",
        { class: "layout" },
        heading(app, room, game),
        statusLine(app, room, game),
        place.start && place.state
          ? matchPanel(app, place.start, place.state)
          : waitingPanel(app, room, game),
        !place.isRunning && actions(app, room, game),
      ),
    ),
    playersCard(app, room, game),
    chatCard(app),
    phoneTabs(app),
  );
}

/**
 * Turn to the game for each new visit or match, and count the chat as read while it is in view.
 *
 * @param {Place} place
 */
function updateSeen(place) {
  const isNewVisit = seen.chat !== place.chat;
  if (isNewVisit || seen.match !== place.match) currentTab = "Game";
  seen.chat = place.chat;
  seen.match = place.match;
  const isChatInView = currentTab === "Chat" || !PHONE.matches;
  if (isNewVisit || isChatInView) {
    seen.chatCount = place.chat.count;
    seen.hearers = JSON.stringify(place.hearers);
  }
}

/**
 * The server refuses a login from a seat in a running match.
 *
 * @param {App} app
 */
function mayLogIn({ session, place }) {
  if (session.isLoggedIn || session.isInsecure) return false;
  return !place.isRunning || !place.hasSeat(session.name);
}

// The heading.

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function heading(app, room, game) {
  const { place } = app;
  const title = `${app.session.titleOf(room.game)} ·\u00a0${room.room}`;
  const icon = h("img", { src: "icon.svg", alt: "" });
  const resign = () => app.act("room", "RESIGN", () => !app.place.isPlaying);
  return h(
    "div",
    { class: "heading" },
    h("a", { class: "home", href: LOBBY, "aria-label": "Lobby" }, icon),
    h("h2", { id: "screen-title", class: "grow", tabindex: -1 }, title),
    place.start && game?.description && ruleSheet(game, "?"),
    place.isPlaying && button("Resign", confirmed("Give up this match?", resign)),
    leaveButton(app),
  );
}

/** @param {App} app */
function leaveButton(app) {
  const { place, session } = app;
  const leave = () => app.leave("room");
  if (place.isPlaying) {
    const keepsSeat = session.isLoggedIn && place.isSlow;
    if (keepsSeat) return linkButton("Later", LOBBY);
    return button("Leave", confirmed("Leave and lose?", leave));
  }
  if (place.wouldCloseWithout(session.name)) {
    return button("Leave", confirmed("Leave, and close the room for everyone?", leave));
  }
  return button("Leave", leave);
}

// The waiting room.

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function waitingPanel(app, room, game) {
  const settings = h("span", { class: "quiet" }, describeSettings(room));
  return h(
    "div",
    { class: "waiting" },
    h("p", null, game?.description, settings),
    h("p", { id: "rated" }, describeRated(room), mayLogIn(app) && invitationToLogIn(app)),
    linkToShare(app, room),
    nameForm(app, "Play as", "Change name", () => claimNameAfterPause(app)),
    h("p", { class: "phone-only" }, `Here: ${room.players.join(", ")}`),
    problemLine(app, "room"),
    // The first paragraph of the rules is the description, which is shown above.
    game?.rules && h("div", { class: "quiet sheet" }, ruleParagraphs(game).slice(1)),
  );
}

/** @param {App} app */
function claimNameAfterPause(app) {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => {
    if (!app.place.isRunning) app.claimName();
  }, TYPING_PAUSE_MS);
}

/** @param {App} app */
function invitationToLogIn({ place, session }) {
  const link = h("a", { href: hashOf("account") }, "Log in or sign up");
  if (!place.hasSeat(session.name)) return [" ", link, "."];
  const why = place.isSlow ? "to find this slow game on any device" : "and keep your seat";
  return [" ", link, ` before the start, ${why}.`];
}

/**
 * @param {App} app
 * @param {Room} room
 */
function linkToShare(app, room) {
  const input = h("input", { id: "link", readonly: true, value: urlOfRoom(room) });
  return h(
    "div",
    { class: "row" },
    h("label", { class: "grow" }, "Link to share", input),
    copyButton(app, room, "Copy", { id: "copy" }),
  );
}

/** @param {Room} room */
function urlOfRoom(room) {
  return new URL(hashOf(room.room), location.href).href;
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {string} text
 * @param {import("./preact.js").Props} props
 */
function copyButton(app, room, text, props = {}) {
  const copy = () => copyLink(app, urlOfRoom(room));
  return button(wasLinkJustCopied ? "Copied" : text, copy, { ...props, "aria-live": "polite" });
}

/**
 * This uses the old `execCommand`, because the clipboard API works only over HTTPS.
 *
 * @param {App} app
 * @param {string} url
 */
function copyLink(app, url) {
  /** @param {ClipboardEvent} event */
  function onCopy(event) {
    event.clipboardData?.setData("text/plain", url);
    event.preventDefault();
  }
  field("link")?.select();
  document.addEventListener("copy", onCopy);
  wasLinkJustCopied = document.execCommand("copy");
  document.removeEventListener("copy", onCopy);

  if (!wasLinkJustCopied) app.addNote(`The link is ${url}`);
  setTimeout(() => {
    wasLinkJustCopied = false;
    app.draw();
  }, COPIED_MS);
  app.draw();
}

// What can be done while no match is running.

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function actions(app, room, game) {
  const { place, session } = app;
  const isSeated = place.hasSeat(session.name);
  const hostsFirstMatch = !place.hasHadMatch && room.host === session.name;
  const isSeatFree = hasFreeSeat(room, game);
  return h(
    "div",
    { class: "row actions" },
    hostsFirstMatch && [startButton(app, room, game), addBotButtons(app, room, game)],
    !isSeated && isSeatFree && takeSeatButton(app, room),
    isSeated && place.hasHadMatch && rematchButton(app, room, game),
    place.end && afterMatchButtons(app, room, isSeated && isSeatFree),
  );
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function startButton(app, room, game) {
  async function start() {
    const refusal = await app.claimName();
    if (!refusal) app.act("room", "START", () => app.place.hasHadMatch);
  }
  return button("Start", start, { class: "primary", off: !hasEnoughPlayers(room, game) });
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function addBotButtons(app, room, game) {
  const isDone = () => (app.place.room?.players.length ?? 0) > room.players.length;

  /**
   * @param {string} text
   * @param {string} level
   */
  function addBotButton(text, level) {
    const addBot = () => app.act("room", `BOT ${level}`, isDone);
    return button(text, addBot, { key: level, off: !hasFreeSeat(room, game) });
  }

  if (game?.bots === false) return null;
  if (!game?.levels?.includes("hard")) return addBotButton("Add a bot", "hard");
  return [addBotButton("Add easy bot", "easy"), addBotButton("Add hard bot", "hard")];
}

/**
 * @param {App} app
 * @param {Room} room
 */
function takeSeatButton(app, room) {
  const isDone = () => app.place.hasSeat(app.session.name);
  const takeSeat = () => app.act("room", `JOIN ${room.room}`, isDone);
  return button("Take a seat", takeSeat, { class: "primary" });
}

/**
 * For somebody who joined after the last match, the button reads "Ready".
 *
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function rematchButton(app, room, game) {
  const lastMatch = app.place.match;
  const hasAsked = () => app.place.rematchRequests.includes(app.session.name);
  async function askForRematch() {
    await app.claimName();
    app.act("room", "REMATCH", () => hasAsked() || app.place.match !== lastMatch);
  }
  const off = !hasEnoughPlayers(room, game) || hasAsked();
  return button(lastMatch ? "Rematch" : "Ready", askForRematch, { class: "primary", off });
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {boolean} mayInvite
 */
function afterMatchButtons(app, room, mayInvite) {
  return [
    mayInvite && copyButton(app, room, "Invite"),
    linkButton("Replay", hashOf("replay", app.place.match)),
  ];
}

// A phone's tabs.

/**
 * A phone hides the site's links in a room, so Log in and Log out are here too. Log out asks first,
 * in case a thumb has slipped.
 *
 * @param {App} app
 */
function phoneTabs(app) {
  const { place } = app;
  return h(
    "nav",
    { class: "tabs phone-only", "aria-label": "Parts of the room" },
    tabButton(app, "Game", gameBadge(place)),
    tabButton(app, "Players", place.away.size ? `${place.away.size} away` : ""),
    tabButton(app, "Chat", chatBadge(place)),
    app.session.isLoggedIn && button("Log out", confirmed("Log out?", logOut)),
    mayLogIn(app) && h("a", { href: hashOf("account") }, "Log in"),
  );
}

/**
 * @param {App} app
 * @param {string} tab
 * @param {string} badge
 */
function tabButton(app, tab, badge) {
  function select() {
    currentTab = tab;
    app.draw();
  }
  const content = [tab, badge !== "" && [" ", h("span", { class: "tag lit" }, badge)]];
  return button(content, select, { "aria-current": trueOrAbsent(currentTab === tab) });
}

/** @param {Place} place */
function gameBadge(place) {
  if (currentTab === "Game") return "";
  if (place.isMyTurn) return "your move";
  if (place.drawOffers.length) return "draw";
  return place.end && place.rematchRequests.length ? "rematch" : "";
}

/**
 * Say how many lines are unread, and who hears the player if that has changed.
 *
 * @param {Place} place
 */
function chatBadge({ chat, hearers }) {
  const parts = [];
  const unread = chat.count - seen.chatCount;
  if (unread > 0) parts.push(`${unread} new`);
  if (JSON.stringify(hearers) !== seen.hearers) parts.push(audienceInBrief(hearers));
  return parts.join(", ");
}

/** @param {number[] | null} hearers They include the player's own seat. */
function audienceInBrief(hearers) {
  if (hearers === null) return "to all";
  return hearers.length > 1 ? "to some" : "to nobody";
}
