/** Joins the connection to the screens, and shows the one where the player is. */

import { field, find, onClick, onSubmit, storage, write } from "./dom.js";
import { Link } from "./link.js";
import { Lobby } from "./lobby.js";
import { ReplayScreen } from "./replay.js";
import { RoomScreen } from "./room.js";

/** @import {Event} from "./types.js" */

const REFRESH = 3000;
/** The lists stop refreshing after this, so that the server can tell an idle page. */
const ATTENTION = 10 * 60 * 1000;
/** @type {Record<string, string>} */
const LEFT = { kicked: "The host sent you out of the room.", closed: "The room was closed." };

const saved = storage("localStorage");
const link = new Link({ heard, opened, settled, lost }, () => Boolean(room.code || queued));
const lobby = new Lobby(enter);
const room = new RoomScreen(send);
const replays = new ReplayScreen();

let me = "";
let screen = "";
let online = false;
/** The game that the player is waiting for, and the command that asked for it. */
let queued = "";
let request = "";
/** A command to send once the server has taken the player's new name. */
let afterNaming = "";
/** A room from a link, which is watched if it cannot be joined. */
let invitation = "";
let lastTouched = Date.now();
/** @type {Element | null} */
let focusedWhenLost = null;

/** @param {string} line */
function send(line) {
  complain("");
  link.send(line);
}

/** @param {string} line */
function enter(line) {
  const name = field("name").value.trim();
  const renaming = name !== "" && name !== me;
  request = line;
  afterNaming = renaming ? line : "";
  send(renaming ? `NAME ${name}` : line);
}

/** @param {string} text */
function complain(text) {
  for (const problem of document.querySelectorAll(".problem")) write(problem, text);
}

function opened() {
  room.forget();
}

/** @param {boolean} resumed */
function settled(resumed) {
  const wasQueued = queued;
  online = true;
  queued = "";
  find("banner").hidden = true;
  document.querySelector("main")?.removeAttribute("inert");
  if (focusedWhenLost instanceof HTMLElement) focusedWhenLost.focus({ preventScroll: true });
  if (!resumed && saved.name) link.send(`NAME ${saved.name}`);
  if (wasQueued) link.send(request);
  followLink();
  draw();
}

/** @param {string} why
 * @param {boolean} forGood */
function lost(why, forGood) {
  if (online) focusedWhenLost = document.activeElement;
  online = false;
  write(find("banner-text"), why);
  find("banner").hidden = false;
  find("reconnect").hidden = !forGood;
  document.querySelector("main")?.setAttribute("inert", "");
}

function followLink() {
  const code = location.hash.slice(1).toUpperCase();
  if (online && /^[A-Z]{5}$/.test(code) && code !== room.code) {
    invitation = code;
    link.send(`JOIN ${code}`);
  }
}

/** @param {Event} event */
function heard(event) {
  room.heard(event);
  switch (event.event) {
    case "hello":
      me = event.name;
      break;
    case "named":
      me = saved.name = field("name").value = event.name;
      if (afterNaming) link.send(afterNaming);
      afterNaming = "";
      break;
    case "games":
      return lobby.showGames(event.games);
    case "rooms":
      return lobby.showRooms(event.rooms);
    case "history":
      return lobby.showHistory(event.matches);
    case "replay":
      replays.open(event);
      break;
    case "waiting":
      queued = event.game;
      break;
    case "room":
    case "start":
      queued = invitation = "";
      replays.replay = null;
      break;
    case "state":
      complain("");
      break;
    case "left":
      queued = "";
      complain(LEFT[event.reason] ?? "");
      break;
    case "notice":
      if (event.code !== "shutdown") complain(event.message);
      break;
    case "error":
      refused(event.code, event.message);
  }
  if (online) draw();
}

/** @param {string} code
 * @param {string} message */
function refused(code, message) {
  afterNaming = "";
  if (invitation && code === "room_full") link.send(`WATCH ${invitation}`);
  else complain(message);
  if (code !== "name_taken") invitation = "";
}

function draw() {
  write(find("me"), me);
  field("name").placeholder = field("rename").placeholder = me;
  if (room.code) room.draw(me, lobby.games);
  write(find("queue-text"), `The match starts when someone else asks for ${queued}.`);
  find("queue-bot").hidden = lobby.games.find(({ game }) => game === queued)?.bots === false;
  document.title = room.myTurn ? "Your move · Twisted Games" : "Twisted Games";
  const hash = room.code && `#${room.code}`;
  if (!invitation && location.hash !== hash) {
    history.replaceState(null, "", location.pathname + hash);
  }
  show(room.code ? "room" : queued ? "queue" : replays.replay ? "replay" : "lobby");
}

/** @param {string} wanted */
function show(wanted) {
  if (wanted === screen) return;
  for (const id of ["lobby", "queue", "room", "replay"]) find(id).hidden = id !== wanted;
  if (screen) find(`${wanted}-title`).focus({ preventScroll: true });
  scrollTo(0, 0);
  screen = wanted;
  refresh();
}

function refresh() {
  if (online && screen === "lobby" && !document.hidden && Date.now() - lastTouched < ATTENTION) {
    link.send("ROOMS");
    link.send("HISTORY");
  }
}

for (const element of document.querySelectorAll("[data-send]")) {
  element.addEventListener("click", () => send(element.getAttribute("data-send") ?? ""));
}
onSubmit("rename-form", () => {
  // A name can change only outside a room.
  for (const line of ["LEAVE", `NAME ${field("rename").value}`, `JOIN ${room.code}`]) send(line);
});
onClick("close-replay", () => {
  replays.replay = null;
  draw();
});
onClick("reconnect", () => {
  lost("Connecting…", false);
  link.connect();
});
for (const kind of ["pointerdown", "keydown", "focus"]) {
  addEventListener(kind, () => (lastTouched = Date.now()));
}
addEventListener("hashchange", followLink);
setInterval(refresh, REFRESH);
field("name").value = saved.name ?? "";
link.connect();
