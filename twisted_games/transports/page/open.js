/**
 * Where other people are: the queues, the rooms that are listed, and the box for a room's code.
 *
 * Those who are waiting come first, since one tap joins them. Other rooms can only be watched.
 */

import { hashOf, roomCodeIn } from "./address.js";
import { button, card, form, linkButton, problemLine, typedIn } from "./controls.js";
import { entry, entryList } from "./entries.js";
import { hasFreeSeat } from "./players.js";
import { h } from "./preact.js";
import { describeOptions, gameArguments } from "./settings.js";
import { ignoreSecondTap } from "./taps.js";
import { isBot } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Options} from "./settings.js" */
/** @import {Game, ListedRoom, Queue} from "./types.js" */

/**
 * Find the queue for a game with these options, if anybody is in it.
 *
 * @param {App} app
 * @param {Game} game
 * @param {Options} options
 */
export function queueFor(app, game, options) {
  return queuesOf(app, game).find((queue) =>
    Object.entries(queue.options ?? {}).every(([name, value]) => options[name] === value),
  );
}

/**
 * Count the others who are waiting for a game, in its queues and in rooms with a free seat.
 *
 * @param {App} app
 * @param {Game} game
 */
export function countWaitingFor(app, game) {
  const rooms = roomsOf(app, game).filter((room) => isJoinable(app, room) && !isOwn(app, room));
  const people = rooms.flatMap((room) => room.players).filter((name) => !isBot(name));
  return queuesOf(app, game).reduce((sum, queue) => sum + queue.waiting, people.length);
}

/**
 * @param {App} app
 * @param {Game} game
 */
function queuesOf({ lists }, game) {
  return lists.queues.filter((queue) => queue.game === game.game);
}

/**
 * @param {App} app
 * @param {Game} game
 */
function roomsOf({ lists }, game) {
  return lists.rooms.filter((room) => room.game === game.game);
}

/**
 * @param {App} app
 * @param {ListedRoom} room
 */
function isJoinable({ session }, room) {
  return !room.playing && hasFreeSeat(room, session.gameNamed(room.game));
}

/**
 * @param {App} app
 * @param {ListedRoom} room
 */
function isOwn({ lists, place }, { room }) {
  return room === place.code || lists.ownRooms.some((own) => own.room === room);
}

// The list.

/**
 * Draw every game's queues and rooms.
 *
 * @param {App} app
 */
export function openCard(app) {
  return listCard(app, app.lists.queues, app.lists.rooms);
}

/**
 * Draw one game's queues and rooms, if it has any.
 *
 * @param {App} app
 * @param {Game} game
 */
export function openCardOf(app, game) {
  const queues = queuesOf(app, game);
  const rooms = roomsOf(app, game);
  return queues.length + rooms.length > 0 && listCard(app, queues, rooms);
}

/**
 * @param {App} app
 * @param {Queue[]} queues
 * @param {ListedRoom[]} rooms
 */
function listCard(app, queues, rooms) {
  const joinable = rooms.filter((room) => isJoinable(app, room));
  const others = rooms.filter((room) => !isJoinable(app, room));
  const entries = [
    ...queues.map((queue) => queueEntry(app, queue)),
    ...[...joinable, ...others].map((room) => roomEntry(app, room)),
  ];
  const ifEmpty = h("p", { class: "quiet" }, "Nobody is waiting. No room is open.");
  return card(
    "rooms",
    "Join or watch",
    {},
    problemLine(app, "rooms"),
    entries.length ? entryList("rooms", entries) : ifEmpty,
  );
}

/**
 * @param {App} app
 * @param {Queue} queue
 */
function queueEntry(app, { game, options = {}, waiting, needed }) {
  const known = app.session.gameNamed(game);
  const described = known ? describeOptions(known, options) : [];
  const title = [app.session.titleOf(game), ...described].join(" · ");
  const words = gameArguments(game, options);
  const join = button("Join", () => app.joinQueue("rooms", words), {
    "aria-label": `Join the queue for ${title}`,
  });
  return entry(words.join(" "), title, `${waiting} waiting · needs ${needed} more`, join);
}

/**
 * @param {App} app
 * @param {ListedRoom} room
 */
function roomEntry(app, room) {
  let status = "full";
  if (room.playing) status = "playing";
  else if (isJoinable(app, room)) status = "waiting";
  const title = `${app.session.titleOf(room.game)} · ${room.room}`;
  return entry(room.room, title, `${room.players.join(", ")} · ${status}`, roomControls(app, room));
}

/**
 * @param {App} app
 * @param {ListedRoom} room
 */
function roomControls(app, room) {
  const code = room.room;
  if (isOwn(app, room)) return linkButton("Return", hashOf(code), { onClick: ignoreSecondTap });
  const join = () => joinUnderTypedName(app, "rooms", code, false);
  const watch = () => joinUnderTypedName(app, "rooms", code, true);
  return [
    isJoinable(app, room) && button("Join", join, { "aria-label": `Join ${code}` }),
    button("Watch", watch, { "aria-label": `Watch ${code}` }),
  ];
}

/**
 * @param {App} app
 * @param {string} at
 * @param {string} code
 * @param {boolean} wantsToWatch
 */
async function joinUnderTypedName(app, at, code, wantsToWatch) {
  ignoreSecondTap();
  await app.claimNameOrGoWithout();
  app.join(at, code, wantsToWatch);
}

// A room's code.

/**
 * Draw the box for the code that a friend has given. A whole link may be pasted into it.
 *
 * @param {App} app
 */
export function codeCard(app) {
  const input = h("input", {
    id: "code",
    required: true,
    autocomplete: "off",
    autocapitalize: "characters",
  });
  const join = () => joinUnderTypedName(app, "code", roomCodeIn(typedIn("code")), false);
  return card(
    "code",
    "Invited by a friend?",
    {},
    form(join, {}, h("label", { class: "grow" }, "Room code", input), h("button", null, "Join")),
    problemLine(app, "code"),
  );
}
