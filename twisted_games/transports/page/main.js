/** Draws the screen that the address asks for, again after every change. */

import { accountScreen } from "./account.js";
import { clearHistory, here, keepEntry, openedByLink, to } from "./address.js";
import { App } from "./app.js";
import { button, card, problem, withWholeFlags } from "./controls.js";
import * as key from "./login.js";
import { currentGame, lobbyScreen, queueScreen } from "./lobby.js";
import { h, render } from "./preact.js";
import { replayScreen } from "./replay.js";
import { roomScreen } from "./room.js";
import { choose } from "./tokens.js";
import { profileScreen, topScreen } from "./standings.js";
import { endEpoch, onLogOut, tab } from "./storage.js";

/** @import {Child} from "./preact.js"
 * @import {Seat} from "./tokens.js"
 * @import {Refusal} from "./types.js" */

const TICK = 250;
/** A clock that has stood at zero this long was started again, as after a full disk. */
const OVERDUE = 3000;

const root = /** @type {HTMLElement} */ (document.getElementById("page"));
let app = new App(draw, loginEnded);
let shown = "";
let shownProblem = app.problem;
let shownEnd = app.place.end;
/** Why the server has ended the login, while the page logs out. @type {Refusal | null} */
let ending = null;

/** @param {Refusal} why */
function loginEnded(why) {
  ending = why;
  endEpoch();
  ending = null;
}

/** Begin again as a new guest. The page is not reloaded, since the network may be down. */
function startAfresh() {
  const { games } = app.session;
  const { announcements } = app;
  // A link that has only just been opened is the present person's, whoever's key was found.
  const isNewLink = ending !== null && openedByLink && !games.length;
  app.session.close();
  render(null, root);
  if (isNewLink) keepEntry();
  else clearHistory();
  app = new App(draw, loginEnded);
  app.session.games = games;
  for (const line of announcements) app.addNote(line);
  if (ending?.code === "banned") {
    app.session.stayBanned(ending.message);
    return;
  }
  if (ending) app.addNote(ending.message);
  app.begin("", false);
}

/** @returns {[string, Child]} The screen's name, and its content. */
function screen() {
  const [address, { place, session, taken }] = [here(), app];
  // One can log out before the server has ever answered.
  if (address.screen === "account" && (session.games.length || key.owner())) {
    return [`account ${session.account}`, accountScreen(app, address.isNew)];
  }
  if (taken) return ["choice", choiceScreen(taken)];
  if (!session.games.length) return ["", null];
  if (address.screen === "replay") return ["replay", replayScreen(app, address.match, address.step)];
  if (address.screen === "top") return ["top", topScreen(app, address.game)];
  if (address.screen === "profile") return ["profile", profileScreen(app, address.name)];
  if (address.screen === "room") {
    return place.room && address.code === place.code ? ["room", roomScreen(app, place.room)] : ["", null];
  }
  if (place.queue) return ["queue", queueScreen(app)];
  return address.screen === "lobby" ? ["lobby", lobbyScreen(app, address.mine)] : ["", null];
}

/** @param {Seat} seat */
function choiceScreen({ name, room, token }) {
  return card(
    "screen",
    "You are playing in another tab",
    { class: "card narrow" },
    h("p", null, `It has you in room ${room}, as ${name}.`),
    h(
      "div",
      { class: "row" },
      button("Play here", () => app.begin(token, true), { class: "primary" }),
      button("Play as someone else", () => app.decline()),
    ),
  );
}

/** How many of the account's other rooms are waiting for its move. */
function movesElsewhere() {
  return app.lists.ownRooms.filter(({ room, your_move }) => your_move && room !== app.place.code).length;
}

function links() {
  const { games } = app.session;
  // Until the server has said who the player is, the browser's key does.
  const account = games.length ? app.session.account : key.owner() !== "";
  const name = games.length ? app.session.name : key.owner();
  const [me, due] = [h("bdi", { id: "me" }, name), movesElsewhere()];
  return h(
    "nav",
    { "aria-label": "Site", hidden: !games.length && !account },
    due > 0 && h("a", { class: "tag lit", href: "#" }, due > 1 ? `your move in ${due} games` : "your move in a game"),
    !account && me,
    games.length > 0 && h("a", { href: to("top", currentGame(app).game) }, "Standings"),
    h("a", { href: to("account") }, account ? me : "Log in"),
  );
}

function banner() {
  const { session, taken } = app;
  const trouble = session.games.length ? "The connection was lost. Reconnecting…" : "Connecting…";
  const text = session.stopped || (session.online ? "The server is not answering…" : trouble);
  const waiting = session.unanswered.length && !session.stopped ? " What you did will be sent." : "";
  const hidden = !(session.inTrouble || app.note.lines.length) || taken !== undefined;
  return h(
    "div",
    { id: "banner", role: "status", hidden },
    h("span", null, !hidden && withWholeFlags(session.inTrouble ? text + waiting : app.note.lines.join("\n"))),
    session.stopped !== "" && button(session.banned ? "Try again" : "Play here", () => session.connect()),
    !session.inTrouble && [
      app.note.room !== "" && h("a", { class: "button", href: to(app.note.room), target: "_blank" }, "Open it"),
      button("OK", () => ((app.note = { lines: [], room: "" }), draw())),
    ],
  );
}

/** What concerns the player on any screen but their room's. */
function reminders() {
  const { place, session, lost } = app;
  /** @param {string} href
   * @param {string} text */
  const link = (href, text) => h("a", { class: "button", href }, text);
  /** @param {string} text
   * @param {...Child} controls */
  const note = (text, ...controls) => h("div", { class: "note row" }, h("p", { class: "grow" }, text), controls);
  return [
    place.code !== "" &&
      note(
        place.myTurn ? `It is your move in room ${place.code}.` : `You are in room ${place.code}.`,
        link(to(place.code), "Return"),
        !place.playing && button("Leave", () => app.leave("lobby")),
      ),
    lost &&
      note(
        `You were away for too long, and lost your seat in room ${lost.room}.`,
        link(to("replay", lost.match), "Replay"),
        link(to(lost.room), "Go to the room"),
      ),
    session.setAside !== "" &&
      note(session.setAside, button("Give up that seat", () => (session.giveUpTheSeatSetAside(), draw()))),
    app.problem.text !== session.setAside && problem(app, "lobby", "left"),
  ];
}

function draw() {
  if (app.place.start && !app.place.state) return; // It follows, and the board must not blink.
  const [name, content] = screen();
  const focused = document.activeElement;
  const title = h("a", { href: "#" }, h("img", { src: "icon.svg", alt: "" }), "Twisted Games");
  document.body.dataset.screen = name;
  document.title = app.place.myTurn || movesElsewhere() ? "Your move · Twisted Games" : "Twisted Games";
  render(
    [
      h("header", null, h("h1", null, title), links(), banner()),
      h(
        "main",
        { inert: app.session.stopped !== "" && here().screen !== "account" },
        name !== "room" && name !== "" && h("div", { id: "reminders" }, reminders()),
        h("div", { key: name }, content),
      ),
    ],
    root,
  );
  const moved = name !== "" && name !== shown;
  if (moved) scrollTo(0, 0);
  // What had the focus is gone, and the focus must not fall off the page.
  const spent = app.place.end !== shownEnd && app.place.end && focused?.matches("#view .holder");
  if ((moved && shown) || !focused?.isConnected || spent) {
    const moves = moved ? null : root.querySelector(app.place.end ? ".actions .primary" : "#view .open, #moves button");
    const next = moves ?? root.querySelector("#screen-title");
    if (next instanceof HTMLElement) next.focus({ preventScroll: true });
  }
  if (app.problem !== shownProblem) root.querySelector(".problem:not(:empty)")?.scrollIntoView({ block: "nearest" });
  [shown, shownProblem, shownEnd] = [name || shown, app.problem, app.place.end];
}

setInterval(() => {
  const { place } = app;
  if (place.running && place.deadline !== null && performance.now() > place.deadline + OVERDUE) {
    place.deadline = performance.now();
    app.session.ask("LOOK");
  }
  if (shown === "room" && (place.deadline !== null || place.away.size)) draw();
}, TICK);
addEventListener("popstate", () => app.follow());
onLogOut(startAfresh);

draw();
const address = here();
const room = address.screen === "room" ? address.code : address.screen === "lobby" ? "" : null;
// If another tab logs out meanwhile, this app is closed, and the seat is not the next one's.
const first = app;
const { seat, taken } = await choose(room);
if (seat && taken) first.offer(seat);
else first.begin(seat?.token ?? "", seat?.token !== tab.token);
draw();
