/**
 * What surrounds every screen: the header with its links, the banner, and the reminders.
 *
 * The banner stands below the header. It reports trouble with the connection or, if there is none,
 * the App's notes. The reminders stand above every screen except the room, and concern the player's
 * seat. This module also has the screen that asks whether to take a seat from another tab.
 */

import { currentAddress, hashOf, isAt, LOBBY } from "./address.js";
import {
  button,
  card,
  confirmed,
  linkButton,
  NARROW_CARD,
  problemLine,
  withWholeFlags,
} from "./controls.js";
import { finishedMatches } from "./guest_matches.js";
import { watchHeight } from "./heights.js";
import { icon } from "./icons.js";
import { currentGame } from "./lobby.js";
import { savedAccountName } from "./login.js";
import { leaveAction } from "./menu.js";
import { h } from "./preact.js";
import { logOut } from "./storage.js";
import { joinNames, outcomeFor } from "./words.js";

/** @import {Address} from "./address.js" */
/** @import {App} from "./app.js" */
/** @import {IconName} from "./icons.js" */
/** @import {Place} from "./place.js" */
/** @import {Child} from "./preact.js" */
/** @import {Session} from "./session.js" */
/** @import {SavedPlayer} from "./tokens.js" */
/** @import {Room} from "./types.js" */

/** The site's name. The server writes it into the page's title. */
const siteName = document.title;

/**
 * Give the tab's title, which tells a player in another tab that it is their move.
 *
 * @param {App} app
 */
export function documentTitle(app) {
  const isToMove = app.place.isMyTurn || countMovesElsewhere(app) > 0;
  return isToMove ? `Your move · ${siteName}` : siteName;
}

/**
 * Draw the site's name and its links.
 *
 * @param {App} app
 */
export function header(app) {
  const logo = h("img", { src: "icon.svg", alt: "" });
  const home = h("a", { href: LOBBY }, logo, h("bdi", null, siteName));
  return h("header", { ref: watchHeight }, h("h1", null, home), siteLinks(app));
}

/**
 * Count the account's other rooms that are waiting for its move.
 *
 * @param {App} app
 */
function countMovesElsewhere({ lists, place }) {
  return lists.ownRooms.filter((own) => own.your_move && own.room !== place.code).length;
}

/** @param {App} app */
function siteLinks(app) {
  const { session } = app;
  // Until the server has said who the player is, the browser's stored login does.
  const isLoggedIn = session.hasGames ? session.isLoggedIn : savedAccountName() !== "";
  const name = session.hasGames ? session.name : savedAccountName();
  const ownName = h("bdi", { id: "me" }, name);
  const standings = hashOf("top", session.hasGames ? currentGame(app).game : "");
  return h(
    "nav",
    { "aria-label": "Site", hidden: !session.hasGames && !isLoggedIn },
    movesElsewhereTag(app),
    !isLoggedIn && ownName,
    session.hasGames && siteLink("history", hashOf("history"), "replay", "History"),
    session.hasGames && siteLink("top", standings, "trophy", "Standings"),
    siteLink("account", hashOf("account"), "account", isLoggedIn ? ownName : "Log in"),
  );
}

/**
 * @param {Address["screen"]} screen
 * @param {string} href
 * @param {IconName} iconName
 * @param {Child} text
 */
function siteLink(screen, href, iconName, text) {
  const props = { class: "site-link", href, "aria-current": isAt(screen) ? "page" : undefined };
  return h("a", props, icon(iconName), text);
}

/** @param {App} app */
function movesElsewhereTag(app) {
  const count = countMovesElsewhere(app);
  if (!count) return null;
  const text = count > 1 ? `your move in ${count} games` : "your move in a game";
  return h("a", { class: "tag lit", href: LOBBY }, text);
}

/**
 * Draw the banner, which is hidden while it has nothing to say.
 *
 * @param {App} app
 */
export function banner(app) {
  const { session } = app;
  const hasNews = session.isUnresponsive || app.notes.length > 0;
  const hidden = !hasNews || app.offeredPlayer !== null;
  const text = session.isUnresponsive ? describeTrouble(session) : app.notes.join("\n");
  return h(
    "div",
    { id: "banner", role: "status", hidden, ref: watchHeight },
    h("span", null, !hidden && withWholeFlags(text)),
    session.stopReason !== "" && stoppedControls(session),
    !session.isUnresponsive && noteControls(app),
  );
}

/** @param {Session} session */
function describeTrouble(session) {
  if (session.stopReason) return session.stopReason;
  const trouble = describeConnection(session);
  return session.pendingCommands.length ? `${trouble} What you did will be sent.` : trouble;
}

/** @param {Session} session */
function describeConnection({ isOnline, hasGames }) {
  if (!navigator.onLine) return "You are offline. Waiting for a network…";
  if (isOnline) return "The server is not answering…";
  return hasGames ? "The connection was lost. Reconnecting…" : "Connecting…";
}

/**
 * A stopped session's screen is dead, and in a room a phone has no header. So Log out is here too.
 *
 * @param {Session} session
 */
function stoppedControls(session) {
  return [
    button(session.isBanned ? "Try again" : "Play here", () => session.connect()),
    session.isLoggedIn && isAt("room") && button("Log out", confirmed("Log out?", logOut)),
  ];
}

/** @param {App} app */
function noteControls(app) {
  return [
    app.notedRoom !== "" && linkButton("Open it", hashOf(app.notedRoom), { target: "_blank" }),
    button("OK", () => app.dismissNotes()),
  ];
}

/**
 * Draw what a player should know about their seat while they look at another screen.
 *
 * @param {App} app
 */
export function reminders(app) {
  const { setAsideReason } = app.session;
  return h(
    "div",
    { id: "reminders", ref: watchHeight },
    app.place.room && !isAtReplayOf(app.place) && roomReminder(app, app.place.room),
    app.lostSeat && lostSeatReminder(app.lostSeat),
    setAsideReason !== "" && setAsideReminder(app),
    // Joining a room that is set aside is refused in the same words, which need not be shown twice.
    app.problem.text !== setAsideReason && problemLine(app, "lobby", "left"),
  );
}

/** @param {Place} place */
function isAtReplayOf({ match }) {
  const address = currentAddress();
  return address.screen === "replay" && address.match === match;
}

/**
 * @param {App} app
 * @param {Room} room
 */
function roomReminder(app, room) {
  const { place, session } = app;
  return reminder(
    `${session.titleOf(room.game)}, room ${place.code}: ${describeProgress(place)}.`,
    linkButton("Return", hashOf(place.code), { class: "button primary" }),
    !place.isPlaying && button("Leave", leaveAction(app, "lobby")),
  );
}

/** @param {Place} place */
function describeProgress({ start, state, end, isMyTurn }) {
  if (!start || !state) return "waiting to start";
  if (end) return "the match is over";
  if (isMyTurn) return "it is your move";
  // A game may hide who is to move.
  const movers = state.to_move.map((seat) => start.players[seat]);
  return movers.length ? `waiting for ${joinNames(movers)}` : "the match is on";
}

/**
 * The seat may have run out, or the match may have been played to its end on another device. The
 * page cannot tell which, so it gives only the result.
 *
 * @param {SavedPlayer} lost
 */
function lostSeatReminder(lost) {
  const past = finishedMatches().find((finished) => finished.match === lost.match);
  const seat = past?.seat ?? -1;
  const outcome = past && seat >= 0 ? outcomeFor(past, seat).toLowerCase() : "";
  let news = past ? "your match ended" : "your match went on";
  if (outcome) news = `you ${outcome} your match`;
  return reminder(
    `While this page was away, ${news} in room ${lost.room}. You are no longer in that room.`,
    linkButton("Replay", hashOf("replay", lost.match)),
    linkButton("Go to the room", hashOf(lost.room)),
  );
}

/** @param {App} app */
function setAsideReminder(app) {
  function giveUp() {
    app.session.forgetSeatSetAside();
    app.draw();
  }
  return reminder(app.session.setAsideReason, button("Give up that seat", giveUp));
}

/**
 * @param {string} text
 * @param {...Child} controls
 */
function reminder(text, ...controls) {
  const buttons = h("div", { class: "row" }, controls);
  return h("div", { class: "note row" }, h("p", { class: "grow" }, text), buttons);
}

/**
 * Draw the question whether to take over a player that another tab has. See tokens.js.
 *
 * @param {App} app
 * @param {SavedPlayer} player
 */
export function takeOverScreen(app, player) {
  return card(
    "screen",
    "You are playing in another tab",
    NARROW_CARD,
    h("p", null, `It has you in room ${player.room}, as ${player.name}.`),
    h(
      "div",
      { class: "row" },
      button("Play here", () => app.takeOver(player.token), { class: "primary" }),
      button("Play as someone else", () => app.declineOffer()),
    ),
  );
}
