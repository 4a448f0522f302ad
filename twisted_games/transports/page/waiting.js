/**
 * A room before its match: the link for a friend, who is here, the player's name, bots and Start.
 *
 * The host's first need is to invite somebody, so the invitation comes first. A guest who has
 * followed the link has a seat already, and is first asked for a name. Nothing waits for that name,
 * since the host may start at any time.
 */

import { hashOf } from "./address.js";
import { button, classes, field, nameForm, problemLine, ruleParagraphs } from "./controls.js";
import { hasEnoughPlayers, hasFreeSeat, settingsInWords } from "./players.js";
import { h } from "./preact.js";
import { waitingSeats } from "./seating.js";
import { hasLevels } from "./settings.js";
import { shareButton } from "./share.js";
import { describeRated } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Props} from "./preact.js" */
/** @import {Game, Room} from "./types.js" */

/**
 * A typed name is claimed after this pause, with no click, since the host may start at any time.
 */
const TYPING_PAUSE_MS = 700;
const MADE_UP_NAME = /^guest-\d+$/;

let typingTimer = 0;

/**
 * Draw all of the waiting room but its buttons, which stay in view while this part scrolls.
 *
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
export function waitingPanel(app, room, game) {
  const isHost = room.host === app.session.name;
  const invite = invitation(app, room, game);
  const seats = waitingSeats(app, room, game);
  const name = nameBox(app);
  return [
    h(
      "div",
      { class: "waiting" },
      isHost ? [invite, seats, name] : [name, seats, invite],
      aboutTheMatch(app, room, game),
    ),
    problemLine(app, "room"),
  ];
}

// The invitation.

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function invitation(app, room, game) {
  const isSeatFree = hasFreeSeat(room, game);
  const link = h("input", {
    id: "link",
    "aria-label": "Link to share",
    readonly: true,
    value: urlOfRoom(room),
    onFocus: () => field("link")?.select(),
  });
  const text = isSeatFree ? "Share the link" : "Invite spectators";
  return h(
    "div",
    { key: "invitation", class: classes("invitation", !isSeatFree && "full") },
    h("h3", null, isSeatFree ? "Invite a friend" : "Every seat is taken"),
    inviteButton(app, room, text, { id: "invite", class: classes(isSeatFree && "primary") }),
    link,
    isSeatFree && h("p", { class: "quiet" }, whoMayJoin(room)),
  );
}

/** @param {Room} room */
function whoMayJoin(room) {
  if (room.private) return "Only people who have the link can join.";
  return "The room is listed, so anyone may join.";
}

/** @param {Room} room */
function urlOfRoom(room) {
  return new URL(hashOf(room.room), location.href).href;
}

/**
 * Draw a button that shares the room's link.
 *
 * @param {App} app
 * @param {Room} room
 * @param {string} text
 * @param {Props} props
 */
export function inviteButton(app, room, text, props = {}) {
  const title = `Play ${app.session.titleOf(room.game)} with me`;
  return shareButton(app, text, { title, url: urlOfRoom(room) }, props);
}

// The player's name.

/** @param {App} app */
function nameBox(app) {
  const { isLoggedIn, name } = app.session;
  if (isLoggedIn) return null;
  const isNameless = MADE_UP_NAME.test(name);
  return h(
    "div",
    { key: "name", class: classes("naming", isNameless && "asking") },
    h("h3", null, isNameless ? "What is your name?" : "Your name"),
    nameForm(app, "Play as", "Save", () => claimNameAfterPause(app)),
  );
}

/** @param {App} app */
function claimNameAfterPause(app) {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => {
    if (!app.place.isRunning) app.claimName();
  }, TYPING_PAUSE_MS);
}

// What will be played.

/**
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
function aboutTheMatch(app, room, game) {
  return h(
    "div",
    { class: "about-match" },
    h("p", null, game?.description),
    h("p", { class: "quiet" }, settingsInWords(app, room)),
    h(
      "p",
      { id: "rated", class: "quiet" },
      describeRated(room),
      mayLogIn(app) && invitationToLogIn(app),
    ),
    // The first paragraph of the rules is the description, which is shown above.
    game?.rules && h("div", { class: "quiet sheet" }, ruleParagraphs(game).slice(1)),
  );
}

/**
 * Tell whether the player could log in now. The server refuses that from a running match's seat.
 *
 * @param {App} app
 */
export function mayLogIn({ session, place }) {
  if (session.isLoggedIn || session.isInsecure) return false;
  return !place.isRunning || !place.hasSeat(session.name);
}

/** @param {App} app */
function invitationToLogIn({ place, session }) {
  const link = h("a", { href: hashOf("account") }, "Log in or sign up");
  if (!place.hasSeat(session.name)) return [" ", link, "."];
  const why = place.isSlow ? "to find this slow game on any device" : "and keep your seat";
  return [" ", link, ` before the start, ${why}.`];
}

// Starting.

/**
 * Draw the buttons with which a host fills the seats, and starts the room's first match.
 *
 * @param {App} app
 * @param {Room} room
 * @param {Game | undefined} game
 */
export function hostButtons(app, room, game) {
  return [hasFreeSeat(room, game) && addBotButtons(app, room, game), startButton(app, room, game)];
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
  const off = !hasEnoughPlayers(room, game);
  return button("Start", start, { id: "start", class: "primary", off });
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
    return button(text, addBot, { key: level });
  }

  if (game?.bots === false) return null;
  if (!hasLevels(game)) return addBotButton("Add a bot", "hard");
  return [addBotButton("Add easy bot", "easy"), addBotButton("Add hard bot", "hard")];
}
