/**
 * The screen for a room. It has three cards: the game, the players and the chat.
 *
 * A wide window shows all three. A phone shows one at a time, above a row of tabs, and a badge on
 * a tab says what has happened on that card meanwhile. All three cards are always in the page, and
 * room.css hides two, so that a change of tab loses nothing that was typed.
 *
 * From the top, the game's card has the status (status.js) with the menu (menu.js), and then either
 * the waiting room (waiting.js) or the seats (seating.js) and the match (match.js). While no match
 * is running, it ends in a row of buttons that lead to the next one.
 */

import { hashOf, LOBBY } from "./address.js";
import { chatCard } from "./chat.js";
import { button, classes, linkButton, trueOrAbsent } from "./controls.js";
import { confetti, outcome } from "./ending.js";
import { icon } from "./icons.js";
import { matchPanel } from "./match.js";
import { roomMenu } from "./menu.js";
import { hasEnoughPlayers, hasFreeSeat, playersCard } from "./players.js";
import { h } from "./preact.js";
import { matchSeats, unseatedClock } from "./seating.js";
import { shareButton } from "./share.js";
import { statusLines } from "./status.js";
import { hostButtons, inviteButton, waitingPanel } from "./waiting.js";

/** @import {App} from "./app.js" */
/** @import {ChatLog} from "./chat_log.js" */
/** @import {Place} from "./place.js" */
/** @import {Game, Room} from "./types.js" */

/** A phone, upright or on its side. room.css uses the same sizes. */
const PHONE = matchMedia("(max-width: 47.99rem), (max-height: 30rem)");

/** What the player has had in view. */
const seen = {
  /**
   * The log stands for the visit, since each visit to a room has its own.
   *
   * @type {ChatLog | null}
   */
  chat: null,
  match: "",
  /** How many lines others had said when the chat was last in view. */
  chatCount: 0,
  /** Who heard the player when the chat was last in view, as JSON. */
  hearers: "",
};

let currentTab = "Game";

/**
 * Draw the room that the player is in.
 *
 * @param {App} app
 * @param {Room} room
 */
export function roomScreen(app, room) {
  const game = app.session.gameNamed(room.game);
  updateSeen(app.place);
  return h(
    "div",
    { id: "room", "data-tab": currentTab },
    gameCard(app, room, game),
    playersCard(app, room),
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
    seen.chatCount = linesByOthers(place.chat);
    seen.hearers = JSON.stringify(place.hearers);
  }
}

/** @param {ChatLog} chat */
function linesByOthers(chat) {
  return chat.count - chat.ownCount;
}

// The game's card.

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function gameCard(app, room, game) {
  const { start, state, isRunning } = app.place;
  return h(
    "section",
    { id: "game", class: "card match-card", "aria-labelledby": "screen-title" },
    h(
      "div",
      { class: "layout" },
      topBar(app, room, game),
      start && state
        ? [matchSeats(app, start, state), matchPanel(app, start, state)]
        : waitingPanel(app, room, game),
      !isRunning && actions(app, room, game),
      confetti(app.place),
    ),
  );
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function topBar(app, room, game) {
  const { place } = app;
  const title = `${app.session.titleOf(room.game)} ·\u00a0${room.room}`;
  const siteIcon = h("img", { src: "icon.svg", alt: "" });
  return h(
    "div",
    { class: classes("top-bar", place.isMyTurn && "lit", place.end && "ended") },
    h("a", { class: "home", href: LOBBY, "aria-label": "Lobby" }, siteIcon),
    h(
      "div",
      { class: "headlines" },
      h("h2", { id: "screen-title", tabindex: -1 }, title),
      statusLines(app, room, game, outcome(app)),
    ),
    unseatedClock(place),
    roomMenu(app, game),
  );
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
    hostsFirstMatch && hostButtons(app, room, game),
    !isSeated && isSeatFree && takeSeatButton(app, room),
    isSeated && place.hasHadMatch && rematchButton(app, room, game),
    place.end && afterMatchButtons(app, room, isSeated && isSeatFree),
  );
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
  const { match, state } = app.place;
  const finalPosition = hashOf("replay", match, state?.step ?? 0);
  const title = `A match of ${app.session.titleOf(room.game)}`;
  return [
    mayInvite && inviteButton(app, room, "Invite"),
    shareButton(app, "Share", { title, url: finalPosition }),
    linkButton([icon("replay"), "Replay"], hashOf("replay", match)),
  ];
}

// A phone's tabs.

/** @param {App} app */
function phoneTabs(app) {
  const { place } = app;
  return h(
    "nav",
    { class: "tabs phone-only", "aria-label": "Parts of the room" },
    tabButton(app, "Game", gameBadge(place)),
    tabButton(app, "Players", place.away.size ? `${place.away.size} away` : ""),
    tabButton(app, "Chat", chatBadge(place)),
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
  if (place.undoRequests.length) return "takeback";
  return place.end && place.rematchRequests.length ? "rematch" : "";
}

/**
 * Say how many lines are unread, and who hears the player if that has changed.
 *
 * @param {Place} place
 */
function chatBadge({ chat, hearers }) {
  const parts = [];
  const unread = linesByOthers(chat) - seen.chatCount;
  if (unread > 0) parts.push(`${unread} new`);
  if (JSON.stringify(hearers) !== seen.hearers) parts.push(audienceInBrief(hearers));
  return parts.join(", ");
}

/** @param {number[] | null} hearers They include the player's own seat. */
function audienceInBrief(hearers) {
  if (hearers === null) return "to all";
  return hearers.length > 1 ? "to some" : "to nobody";
}
