/**
 * The players that this browser has been, and which tab is which of them now.
 *
 * The server gives each connection a token, and RESUME with that token takes back the player's
 * name and place. A tab keeps its own token, which covers a reload. The tabs also share a list of
 * recent tokens, so that a new tab can find the seat of one that was closed.
 *
 * A token serves one connection at a time: RESUME disconnects whoever had it. So before a tab uses
 * a saved token, it holds a roll call. It posts "" on a BroadcastChannel, and each other tab posts
 * the token that it is using. A token that nobody claims is free. If a claimed one has a place in
 * the room that is wanted, the page asks the person before it takes the token over.
 *
 * The server soon forgets a guest who is in no room. So the browser also remembers which rooms its
 * player was kicked from, and which tokens lapsed while they had a place in a room.
 */

import { readList, tabStorage, writeList } from "./storage.js";

/**
 * @typedef {object} SavedPlayer
 * @property {string} token
 * @property {string} name
 * @property {string} room The code of the player's room, or "".
 * @property {string} match The running match that the player is still in, or "".
 * @property {number} [busy] One of the values of `BUSY`.
 */

/** @typedef {{player: SavedPlayer, isInUse: boolean}} Candidate `isInUse` means by another tab. */
/** @typedef {{token: string, room: string, watching: boolean}} Lapse */

/** How much a saved player has to come back to. Browsers have these numbers stored. */
export const BUSY = { idle: 0, watchingOrQueued: 1, seated: 2 };

const LONGEST_LIST = 10;
const ROLL_CALL = "";
/** How long the other tabs have to answer a roll call. */
const ROLL_CALL_MS = 150;
/**
 * The same where nobody is waiting for the result, so that even a busy tab is heard. It is longer
 * than a reload takes, so a tab that reloads misses one such roll call at most.
 */
const PATIENT_ROLL_CALL_MS = 1500;

const channel = new BroadcastChannel(`seats ${location.pathname}`);

// The saved players.

/** List them, with the latest first. */
function savedPlayers() {
  return /** @type {SavedPlayer[]} */ (readList("seats"));
}

/**
 * Find what is saved about a token, if anything.
 *
 * @param {string | undefined} token
 */
export function savedPlayer(token) {
  return savedPlayers().find((player) => player.token === token);
}

/**
 * Record that this tab is `player`. Nothing is written if nothing has changed.
 *
 * @param {SavedPlayer} player
 */
export function savePlayer(player) {
  const isUnchanged = JSON.stringify(player) === JSON.stringify(savedPlayer(player.token));
  if (isUnchanged && tabStorage.token === player.token) return;
  tabStorage.token = player.token;
  const others = savedPlayers().filter((other) => other.token !== player.token);
  // Those with a place in a room are the last to drop off the list.
  const inRooms = others.filter((other) => other.room);
  const elsewhere = others.filter((other) => !other.room);
  writeList("seats", [player, ...inRooms, ...elsewhere].slice(0, LONGEST_LIST));
}

/**
 * Take a token off the shared list, so that no new tab tries it.
 *
 * @param {string} token
 */
export function forgetToken(token) {
  const others = savedPlayers().filter((player) => player.token !== token);
  writeList("seats", others);
}

/**
 * Record that another device has taken a player's seat, so that it never counts as lost here.
 *
 * @param {string} token
 */
export function recordMoveToDevice(token) {
  const players = savedPlayers();
  const moved = players.find((player) => player.token === token);
  if (moved) moved.match = "";
  writeList("seats", players);
}

// Roll calls.

/**
 * Answer the other tabs' roll calls, until `signal` aborts.
 *
 * @param {() => string} tokenInUse It gives the token that this tab is using, or "".
 * @param {AbortSignal} signal
 */
export function answerRollCalls(tokenInUse, signal) {
  /** @param {MessageEvent} message */
  function onMessage(message) {
    const token = tokenInUse();
    if (message.data === ROLL_CALL && token) channel.postMessage(token);
  }
  channel.addEventListener("message", onMessage, { signal });
}

/**
 * @param {number} milliseconds How long the other tabs have to answer.
 * @returns {Promise<Set<string>>} The tokens that they are using.
 */
async function rollCall(milliseconds = ROLL_CALL_MS) {
  const tokensInUse = new Set();
  /** @param {MessageEvent} message */
  const onMessage = (message) => tokensInUse.add(message.data);
  channel.addEventListener("message", onMessage);
  channel.postMessage(ROLL_CALL);
  await sleep(milliseconds);
  channel.removeEventListener("message", onMessage);
  return tokensInUse;
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Follow a token that this tab has lost, until no tab has claimed it in two roll calls in a row.
 *
 * @param {string} token
 * @param {() => boolean} isStillWanted The watch ends, with null, as soon as this is false.
 * @returns {Promise<"closed tab" | "other device" | null>} Who had the token.
 */
export async function watchHolder(token, isStillWanted) {
  let wasClaimed = false;
  let misses = 0;
  while (isStillWanted()) {
    const tokensInUse = await rollCall(PATIENT_ROLL_CALL_MS);
    if (tokensInUse.has(token)) {
      wasClaimed = true;
      misses = 0;
    } else {
      misses += 1;
    }
    if (misses === 2 && isStillWanted()) return wasClaimed ? "closed tab" : "other device";
  }
  return null;
}

// Choosing a player.

/**
 * Prefer a seat to a spectator's place, then a token that is free, and then the latest.
 *
 * @param {SavedPlayer[]} players
 * @param {Set<string>} tokensInUse
 * @returns {Candidate | null}
 */
function bestCandidate(players, tokensInUse) {
  const candidates = players.map((player) => ({ player, isInUse: tokensInUse.has(player.token) }));
  candidates.sort((a, b) => {
    const byPlace = (b.player.busy ?? BUSY.idle) - (a.player.busy ?? BUSY.idle);
    return byPlace || Number(a.isInUse) - Number(b.isInUse);
  });
  return candidates[0] ?? null;
}

/**
 * Find who this browser has been in a room, if anyone.
 *
 * @param {string} room
 * @param {(string | undefined)[]} ignoredTokens
 * @returns {Promise<Candidate | null>}
 */
export async function findPlayerInRoom(room, ignoredTokens) {
  const inRoom = savedPlayers().filter((player) => player.room === room);
  const players = inRoom.filter((player) => !ignoredTokens.includes(player.token));
  if (!players.length) return null;
  return bestCandidate(players, await rollCall());
}

/**
 * Choose who a page that has just opened should be. Null means a new guest.
 *
 * A tab that was reloaded considers only its own token, and a new tab considers all that are
 * saved. (A duplicated tab has a token of its own, which the original is still using.)
 *
 * @param {import("./address.js").Address} address
 * @returns {Promise<Candidate | null>}
 */
export async function choosePlayer(address) {
  const own = playerOfThisTab();
  const players = own ? [own] : savedPlayers();
  if (!players.length) return null;

  const tokensInUse = await rollCall();
  const free = players.filter((player) => !tokensInUse.has(player.token));
  if (own && free.length) return { player: own, isInUse: false };

  const placed = players.filter((player) => leadsToRoomOf(address, player));
  if (placed.length) return bestCandidate(placed, tokensInUse);

  // An invitation is meant for the person. So it takes their name even from an idle tab, unasked.
  const available = address.screen === "room" ? players : free;
  const idle = available.find((player) => !player.busy);
  return idle ? { player: idle, isInUse: false } : null;
}

/** @returns {SavedPlayer | null} */
function playerOfThisTab() {
  const { token } = tabStorage;
  if (!token) return null;
  return savedPlayer(token) ?? { token, name: "", room: "", match: "" };
}

/**
 * A room's address leads to that room, and the lobby's leads to any.
 *
 * @param {import("./address.js").Address} address
 * @param {SavedPlayer} player
 */
function leadsToRoomOf(address, player) {
  if (address.screen === "room") return player.room === address.code;
  return address.screen === "lobby" && player.room !== "";
}

// Lapsed tokens and kicks.

function lapses() {
  return /** @type {Lapse[]} */ (readList("lapsed"));
}

/**
 * Record that the server no longer knows a token. If it had a place in a room, it is kept for a
 * return there: the host may have kicked its player meanwhile, and a spectator wants no seat.
 *
 * @param {string} token
 */
export function recordLapse(token) {
  const player = savedPlayer(token);
  forgetToken(token);
  if (!player?.room) return;
  const lapse = { token, room: player.room, watching: player.busy === BUSY.watchingOrQueued };
  forgetLapse(player.room);
  writeList("lapsed", [lapse, ...lapses()].slice(0, LONGEST_LIST));
}

/**
 * Find the token that lapsed while it had a place in this room, if one did.
 *
 * @param {string} room
 */
export function lapseIn(room) {
  return lapses().find((lapse) => lapse.room === room);
}

/**
 * Drop what `recordLapse` kept for this room.
 *
 * @param {string} room
 */
export function forgetLapse(room) {
  const others = lapses().filter((lapse) => lapse.room !== room);
  writeList("lapsed", others);
}

/**
 * Remember a kick, so that it holds even when this browser has become a new guest.
 *
 * @param {string} room
 */
export function recordKick(room) {
  writeList("kicks", [room, ...readList("kicks")].slice(0, LONGEST_LIST));
}

/**
 * Tell whether this room's host has kicked any player that this browser has been.
 *
 * @param {string} room
 */
export function wasKickedFrom(room) {
  return readList("kicks").includes(room);
}
