/**
 * Starts the page, and draws it again after every change.
 *
 * The page is plain modules with no build step. Its state lies in three layers:
 *
 *     connection.js  the WebSocket, which reconnects by itself
 *     session.js     who the player is; place.js has their queue, room and match
 *     app.js         what the player can do; lists.js has what is fetched for the other screens
 *
 * A screen is a function from the App to Preact's description of some elements. There are no
 * components and no hooks. `draw` describes the whole page, and Preact changes only the elements
 * that differ, so the focus and half-typed text stay where they are.
 */

import { accountScreen } from "./account.js";
import {
  clearHistory,
  currentAddress,
  isAt,
  keepCurrentEntry,
  wasOpenedByLink,
} from "./address.js";
import { Alerts } from "./alerts.js";
import { App } from "./app.js";
import { banner, documentTitle, header, reminders, takeOverScreen } from "./frame.js";
import { historyScreen } from "./history.js";
import { gameScreen, lobbyScreen, queueScreen } from "./lobby.js";
import { savedAccountName } from "./login.js";
import { h, render } from "./preact.js";
import { replayScreen } from "./replay.js";
import { roomScreen } from "./room.js";
import { profileScreen, topScreen } from "./standings.js";
import { logOut, onLogOut, tabStorage } from "./storage.js";
import { choosePlayer } from "./tokens.js";

/** @import {Address} from "./address.js" */
/** @import {Child} from "./preact.js" */
/** @import {Refusal} from "./types.js" */

/** @typedef {{name: string, content: Child}} Screen */

const TICK_MS = 250;
/** If a clock has stood at zero this long, the server has restarted it, as after a full disk. */
const OVERDUE_MS = 3000;
/** What can hold the focus during a match, and is of no use after it. */
const PART_OF_A_VIEW = "#view .holder, #view [data-item], #game [role][tabindex='-1']";

/** It is shown while the server has yet to answer. @type {Screen} */
const BLANK = { name: "", content: null };

const root = /** @type {HTMLElement} */ (document.getElementById("page"));

// Each log-out replaces these two.
let app = new App(draw, onLoginEnded);
let alerts = new Alerts(app);

/** What the last `draw` showed. A blank screen does not count as a change of screen. */
const shown = { screenName: "", problem: app.problem, end: app.place.end };

/** During a log-out that the server caused, this holds its reason. @type {Refusal | null} */
let logOutReason = null;

// Starting, and starting again.

/** Choose who to be, and connect. */
async function start() {
  // If another tab logs out during the roll call, the next person's App must not get this player.
  const firstApp = app;
  const candidate = await choosePlayer(currentAddress());
  if (!candidate) {
    firstApp.connectAs("");
  } else if (candidate.isInUse) {
    firstApp.offerToTakeOver(candidate.player);
  } else if (candidate.player.token === tabStorage.token) {
    firstApp.connectAs(candidate.player.token);
  } else {
    firstApp.takeOver(candidate.player.token);
  }
  draw();
}

/** @param {Refusal} why */
function onLoginEnded(why) {
  logOutReason = why;
  logOut(); // This calls `restartAsGuest` before it returns.
  logOutReason = null;
}

/** Begin again after a log-out. The page is not reloaded, since the network may be down. */
function restartAsGuest() {
  const oldApp = app;
  oldApp.session.close(resumeAsMuted);
  render(null, root);

  // If an old key is refused just as a link is opened, the link is still the present person's.
  const isFreshLink = logOutReason !== null && wasOpenedByLink && !oldApp.session.hasGames;
  if (isFreshLink) keepCurrentEntry();
  else clearHistory();

  app = new App(draw, onLoginEnded);
  alerts = new Alerts(app);
  app.session.games = oldApp.session.games;
  app.session.moveTime = oldApp.session.moveTime;
  for (const announcement of oldApp.announcements) app.addNote(announcement);
  if (logOutReason?.code === "banned") {
    app.session.stopAsBanned(logOutReason.message);
    return;
  }
  if (logOutReason) app.addNote(logOutReason.message);
  app.connectAs("");
}

/**
 * If the log-out was slow to reach the server, somebody may have logged in or begun to play since.
 *
 * @param {string} token
 */
function resumeAsMuted(token) {
  if (app.place.isInLobby && !savedAccountName()) app.connectAs(token);
}

// Drawing.

/** @returns {Screen} */
function chooseScreen() {
  const address = currentAddress();
  const { session, offeredPlayer } = app;
  // A browser that has a key can log out before the server has ever answered.
  if (address.screen === "account" && (session.hasGames || savedAccountName())) {
    return { name: `account ${session.isLoggedIn}`, content: accountScreen(app, address.isNew) };
  }
  if (offeredPlayer) return { name: "choice", content: takeOverScreen(app, offeredPlayer) };
  return session.hasGames ? screenAt(address) : BLANK;
}

/**
 * @param {Address} address
 * @returns {Screen}
 */
function screenAt(address) {
  const { place } = app;
  switch (address.screen) {
    case "history":
      return { name: "history", content: historyScreen(app, address.mine, address.player) };
    case "replay":
      return { name: "replay", content: replayScreen(app, address.match, address.step) };
    case "top":
      return { name: "top", content: topScreen(app, address.game) };
    case "profile":
      return { name: "profile", content: profileScreen(app, address.name) };
    case "room":
      if (!place.room || place.code !== address.code) return BLANK;
      return { name: "room", content: roomScreen(app, place.room) };
  }
  return screenOutsideRoom(address);
}

/**
 * A player who is in a queue sees the queue, until they have left it.
 *
 * @param {Address} address
 * @returns {Screen}
 */
function screenOutsideRoom(address) {
  if (app.place.queuedGame) return { name: "queue", content: queueScreen(app) };
  if (address.screen === "game") return { name: "game", content: gameScreen(app, address.game) };
  if (address.screen === "lobby") return { name: "lobby", content: lobbyScreen(app) };
  return BLANK;
}

function draw() {
  // A `state` always follows `start`. Drawing between the two would make the board blink.
  if (app.place.start && !app.place.state) return;

  alerts.update();
  const screen = chooseScreen();
  const hadFocus = document.activeElement;
  document.body.dataset.screen = screen.name;
  document.title = documentTitle(app);
  render([header(app), banner(app), mainElement(screen)], root);

  const isNewScreen = screen !== BLANK && screen.name !== shown.screenName;
  if (isNewScreen) scrollTo(0, 0);
  if (mustMoveFocus(hadFocus, isNewScreen)) moveFocus(isNewScreen);
  if (app.problem !== shown.problem) {
    root.querySelector(".problem:not(:empty)")?.scrollIntoView({ block: "nearest" });
  }

  if (isNewScreen) shown.screenName = screen.name;
  shown.problem = app.problem;
  shown.end = app.place.end;
}

/** @param {Screen} screen */
function mainElement(screen) {
  // A stopped session can do nothing, except that the person can still log out.
  const inert = app.session.stopReason !== "" && !isAt("account");
  const hasReminders = screen !== BLANK && screen.name !== "room";
  return h(
    "main",
    { inert },
    hasReminders && reminders(app),
    h("div", { key: screen.name, id: "screen" }, screen.content),
  );
}

/**
 * Somebody who uses a keyboard must not be left with the focus on nothing, or on a dead control.
 *
 * @param {Element | null} hadFocus The element that had the focus before the page was drawn.
 * @param {boolean} isNewScreen
 */
function mustMoveFocus(hadFocus, isNewScreen) {
  if (isNewScreen && shown.screenName) return true;
  if (!hadFocus?.isConnected) return true;
  const matchJustEnded = app.place.end !== null && app.place.end !== shown.end;
  return matchJustEnded && hadFocus.matches(PART_OF_A_VIEW);
}

/**
 * Focus a new screen's title. On the same screen, prefer what the player will want next.
 *
 * @param {boolean} isNewScreen
 */
function moveFocus(isNewScreen) {
  const control = isNewScreen ? null : nextControl();
  const target = control ?? root.querySelector("#screen-title");
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

/**
 * Find what the player will want next. During a match, that is the group that holds the first move,
 * from which Tab reaches the move. On the move itself, a stray Enter would play it.
 */
function nextControl() {
  if (app.place.end) return root.querySelector(".actions .primary");
  const firstMove = root.querySelector("#view .open, #moves button");
  const group = firstMove?.closest("[role=group], [role=grid]");
  if (group && !group.hasAttribute("tabindex")) group.setAttribute("tabindex", "-1");
  return group;
}

/** Keep the room's countdowns moving, and ask for the clock again if it is overdue. */
function tick() {
  const { place } = app;
  const now = performance.now();
  if (place.isRunning && place.deadline !== null && now > place.deadline + OVERDUE_MS) {
    place.deadline = now;
    app.session.query("LOOK");
  }
  const hasCountdown = place.deadline !== null || place.away.size > 0;
  if (shown.screenName === "room" && hasCountdown) draw();
}

setInterval(tick, TICK_MS);
addEventListener("popstate", () => app.followAddress());
addEventListener("online", draw);
addEventListener("offline", draw);
onLogOut(restartAsGuest);
draw();
await start();
