/**
 * One player on the server: who they are, where they are, and commands that outlive a drop.
 *
 * A session is in one of four states:
 *
 *     offline  The connection is down, or a new socket is going through `#handshake`. The page
 *              goes on showing the old `place`, and commands wait.
 *     online   The handshake is over, and commands are sent at once.
 *     stopped  The server sent the player away: another tab or device took the token, or the
 *              player was idle or is banned. `stopReason` says which. The session does not
 *              reconnect by itself, since two tabs would take the token from each other for ever.
 *              `connect` makes it offline again.
 *     closed   The person has logged out. This state is final.
 *
 * The handshake. The server greets each new socket as a new guest. The session then resumes its
 * token and, if it is still a guest with no place, logs in with the browser's key. The events that
 * arrive meanwhile build up a second Place, which replaces `place` in one step at the end. So the
 * page never shows a room that has been only half described.
 *
 * Commands. When a socket is lost, nobody knows whether its last commands arrived. So each command
 * comes with a test, `isDone`, that looks for its effect. After the next handshake, a command that
 * has had no answer is sent again, unless it is done or its room or match has gone.
 *
 * A match that is set aside. If a game's rules have changed, the server pauses its matches until
 * the host restores them, and refuses to resume their tokens. The tab then stores that token as
 * `aside`, goes on as a new player, and tries the stored token first in every handshake.
 */

import { ChatLog } from "./chat_log.js";
import { Connection, eventIn } from "./connection.js";
import {
  endLogin,
  isPasswordChanging,
  savedLogin,
  saveLogin,
  waitForPasswordChange,
  watchLogin,
} from "./login.js";
import { Place } from "./place.js";
import { INSECURE, isSecretCommand } from "./secrets.js";
import { tabStorage } from "./storage.js";
import {
  answerRollCalls,
  BUSY,
  forgetToken,
  recordKick,
  recordLapse,
  recordMoveToDevice,
  savedPlayer,
  savePlayer,
  watchHolder,
} from "./tokens.js";

/** @import {SavedPlayer} from "./tokens.js" */
/** @import {Answer, Event, Game, Hello, Notice, Refusal} from "./types.js" */

/**
 * @typedef {object} Listener
 * @property {(event: Event) => void} onEvent The session has already applied the event.
 * @property {(earlier: Place, resumption: Resumption) => void} onOnline A handshake is over.
 *   `earlier` is the place that was shown until now.
 * @property {() => void} onChange The session has gone offline or stopped, or its lateness changed.
 * @property {(why: Refusal) => void} onLoginEnded The server has ended the browser's login.
 */

/**
 * What came of the tokens that a handshake tried.
 *
 * @typedef {object} Resumption
 * @property {string} token The token that the server accepted, or "" if it accepted none.
 * @property {SavedPlayer} [lost] A guest's place in a room, which the server no longer keeps.
 * @property {SavedPlayer} [leftBehind] A place that this tab has left, in order to return to a
 *   match that is no longer set aside.
 */

/**
 * @typedef {object} PendingCommand
 * @property {string} command
 * @property {() => boolean} isDone
 * @property {string} scope The room or match for which it was meant, or "" if it fits anywhere.
 * @property {(refusal: Refusal | null) => void} resolve
 */

/** The refusal of a command whose room or match had gone when the connection came back. */
export const DROPPED = {
  code: "dropped",
  message: "The connection was lost, and this was not sent:",
};

/** The reason that is given for the end of a login, where the server's own words will not do. */
export const LOGGED_OUT = { code: "logged_out", message: "You are logged out." };

/** The refusals of a key after which the whole handshake is tried again. */
const RETRIED_REFUSALS = ["too_fast", "not_saved"];

/** The page's side of one person's dealings with the server. It is offline until `connect`. */
export class Session {
  name = "";
  place = new Place();
  /** The server's games. The list is empty until the first handshake. @type {Game[]} */
  games = [];
  /** The seconds that the server allows for a move unless a room chooses, or 0 for no limit. */
  moveTime = 0;
  isOnline = false;
  isLoggedIn = false;
  isBanned = false;
  /** Whether the server has said that others could read the connection. */
  isInsecure = false;
  /** Why the session is stopped, or "" if it is not. */
  stopReason = "";
  /** Why a match of the player's is set aside, or "" if none is. */
  setAsideReason = "";

  #token = "";
  /** The login that `close` must end: this session's own or, for a guest, the browser's. */
  #login = savedLogin();
  /** The place that the server is describing during a handshake. */
  #nextPlace = new Place();
  /** @type {PendingCommand[]} */
  #pending = [];
  /** @type {(value?: unknown) => void} */
  #afterHandshake = () => {};
  #closing = new AbortController();
  #listener;
  #connection = new Connection({
    onOpen: () => this.#handshake(),
    onEvent: (event) => this.#onEvent(event),
    onLateChanged: () => this.#listener.onChange(),
    onLost: () => this.#goOffline(),
    wantsPings: () => !document.hidden && !this.place.isInLobby,
  });

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    answerRollCalls(() => (this.stopReason ? "" : this.#token), this.signal);
    watchLogin(() => this.logInIfPossible(), this.signal);
  }

  /** It aborts when the session is closed. */
  get signal() {
    return this.#closing.signal;
  }

  /** Whether a command would get no answer now, because the connection is down or late. */
  get isUnresponsive() {
    return !this.isOnline || this.#connection.isLate;
  }

  /** Whether the server has answered at least once, so that there are screens to draw. */
  get hasGames() {
    return this.games.length > 0;
  }

  /** @param {string} name */
  gameNamed(name) {
    return this.games.find((game) => game.game === name);
  }

  /**
   * Give the name by which people know a game.
   *
   * @param {string} name
   */
  titleOf(name) {
    return this.gameNamed(name)?.title ?? name;
  }

  // Changes of state.

  /**
   * Open a new socket, and become the player who has this token.
   *
   * @param {string} token "" asks for a new guest. By default the session stays who it is.
   */
  connect(token = this.#token) {
    if (this.signal.aborted) return;
    this.#token = token;
    this.#goOffline();
    this.#connection.connect();
  }

  /**
   * Drop out of the room as if the network had failed, and log in again with no place. A slow game
   * keeps the account's seat. The promise resolves when the session is online again.
   */
  reconnectOutsideRoom() {
    forgetToken(this.#token);
    this.connect("");
    return new Promise((resolve) => {
      this.#afterHandshake = resolve;
    });
  }

  /**
   * Stop because of a ban, until the player asks to try again.
   *
   * @param {string} reason
   */
  stopAsBanned(reason) {
    this.isBanned = true;
    this.#stop(reason);
  }

  /**
   * Stop for good, and see that the server ends the login. A seat is kept as after a drop.
   *
   * @param {(token: string) => void} resumeAsMuted See `endLogin`.
   */
  close(resumeAsMuted) {
    this.#closing.abort();
    endLogin(this.#connection, this.#login, this.isOnline && this.isLoggedIn, resumeAsMuted);
    this.isOnline = false;
    this.#login = "";
  }

  /** @param {string} reason */
  #stop(reason) {
    this.#connection.close();
    this.#goOffline(reason);
  }

  #goOffline(stopReason = "") {
    this.isOnline = false;
    this.stopReason = stopReason;
    this.#listener.onChange();
  }

  // The handshake. If the socket is lost, it simply never gets past its present `await`.

  async #handshake() {
    const connection = this.#connection;
    this.#nextPlace = new Place();
    const hello = eventIn(await connection.ask("JSON"), "hello");
    const resumption = hello && (await this.#resume());
    if (!resumption) {
      connection.reconnectLater();
      return;
    }

    const refusal = await this.#logInWithKey(this.#nextPlace);
    if (this.signal.aborted) return;
    if (refusal && RETRIED_REFUSALS.includes(refusal.code)) {
      connection.reconnectLater();
      return;
    }

    connection.ask("/PACE");
    await connection.ask("GAMES");
    this.#token = resumption.token || hello.token;
    this.#goOnline(resumption);
  }

  /**
   * Try the token that was set aside, and then the session's own, until one is accepted.
   *
   * @returns {Promise<Resumption | null>} Null means that the server cannot say now.
   */
  async #resume() {
    const ownToken = this.#token;
    const tokens = new Set([tabStorage.aside ?? "", ownToken].filter(Boolean));
    let lost;
    for (const token of tokens) {
      const answer = await this.#connection.ask(`RESUME ${token}`);
      const { refusal } = answer;
      if (!refusal) return this.#onResumed(token, ownToken, answer, lost);
      if (refusal.code === "set_aside") {
        tabStorage.aside = token;
        this.setAsideReason = refusal.message;
      } else if (refusal.code === "unknown_token") {
        lost = this.#onTokenLapsed(token) ?? lost;
      } else {
        return null;
      }
    }
    return { token: "", lost };
  }

  /**
   * @param {string} token The token that was accepted.
   * @param {string} ownToken The token that the session had before this handshake.
   * @param {Answer} answer
   * @param {SavedPlayer | undefined} lost
   * @returns {Resumption | null}
   */
  #onResumed(token, ownToken, answer, lost) {
    const leftBehind = token === ownToken ? undefined : savedPlayerInRoom(ownToken);
    if (token === tabStorage.aside) this.forgetSeatSetAside();
    const hello = eventIn(answer, "hello");
    return hello ? { token: hello.token, lost, leftBehind } : null;
  }

  /**
   * Forget a token that the server does not know. Return the place that is lost with it, if any.
   *
   * @param {string} token
   */
  #onTokenLapsed(token) {
    // An account's seat is not lost with a token: it may only have gone to another device.
    const lost = savedLogin() ? undefined : savedPlayerInRoom(token);
    if (token === tabStorage.aside) this.forgetSeatSetAside();
    recordLapse(token);
    return lost;
  }

  /** @param {Resumption} resumption */
  #goOnline(resumption) {
    const earlier = this.place;
    if (earlier.code) this.#nextPlace.inherit(earlier, this.name);
    else this.#restoreChat(this.#nextPlace);
    this.place = this.#nextPlace;
    this.isOnline = true;
    this.#connection.resetBackoff();
    this.#savePlayer();
    this.#resendPending();
    this.#listener.onOnline(earlier, resumption);
    this.#afterHandshake();
  }

  /**
   * After a reload, put back the lines of chat that the server may have lost in a restart.
   *
   * @param {Place} place
   */
  #restoreChat(place) {
    const chat = ChatLog.restore(this.#visitTo(place));
    chat.catchUpWith(place.chat, place.members, this.name);
    place.chat = chat;
  }

  /** @param {Place} place */
  #visitTo(place) {
    return `${this.#token} ${place.code}`;
  }

  /** Stop trying to return to the match that was set aside. */
  forgetSeatSetAside() {
    forgetToken(tabStorage.aside ?? "");
    delete tabStorage.aside;
    this.setAsideReason = "";
  }

  // Logging in with the browser's key.

  /** Log in, if the browser has a key and the player is a guest in the lobby. */
  async logInIfPossible() {
    if (this.isOnline) await this.#logInWithKey(this.place);
  }

  /**
   * @param {Place} place
   * @returns {Promise<Refusal | null>}
   */
  async #logInWithKey(place) {
    const login = savedLogin();
    if (!login || this.isLoggedIn) return null;
    this.#login = login;
    if (!place.isInLobby) return null;
    if (this.isInsecure) {
      this.#listener.onEvent({ event: "notice", ...INSECURE });
      return INSECURE;
    }
    const { refusal } = await this.#connection.ask(`/LOGIN ${login}`);
    // Only this refusal says that the key is bad. The browser keeps its key after any other.
    if (refusal?.code === "bad_login") this.#onKeyRefused(login);
    return refusal;
  }

  /**
   * The login is over, unless another tab is getting a new key for it.
   *
   * @param {string} refusedLogin
   */
  async #onKeyRefused(refusedLogin) {
    await waitForPasswordChange();
    if (this.signal.aborted) return;
    if (savedLogin() === refusedLogin) this.#onLoginEnded(LOGGED_OUT);
    else this.logInIfPossible();
  }

  /**
   * Tell whether a notice ends the browser's login, and not only a key that has been replaced.
   *
   * @param {Refusal} notice
   */
  #endsLogin(notice) {
    if (notice.code === "banned") return this.isLoggedIn;
    if (notice.code !== "logged_out") return false;
    const hasNewerKey = savedLogin() !== "" && savedLogin() !== this.#login;
    return !hasNewerKey && !isPasswordChanging();
  }

  /** @param {Refusal} why */
  #onLoginEnded(why) {
    this.#login = "";
    this.isLoggedIn = false;
    this.#listener.onLoginEnded(why);
  }

  // Commands.

  /**
   * Send a command that only asks for something. It is not sent again after a drop, and then its
   * promise never settles. Whoever still wants to know asks again when the session is online.
   *
   * @param {string} command
   * @returns {Promise<Answer>}
   */
  query(command) {
    return this.isOnline ? this.#connection.ask(command) : neverSettles();
  }

  /**
   * Have a command carried out once, even if the connection is down or drops on the way.
   *
   * @param {string} command
   * @param {() => boolean} isDone Whether `place` or the session shows the command's effect.
   * @returns {Promise<Refusal | null>}
   */
  perform(command, isDone) {
    // An impatient player clicks again, and only the first click counts. Chat may repeat itself.
    const isChat = /^(SAY|\/ASIDE) /.test(command);
    if (!isChat && this.pendingCommands.includes(command)) return neverSettles();
    return new Promise((resolve) => {
      const pending = { command, isDone, resolve, scope: this.#scopeOf(command) };
      this.#pending.push(pending);
      if (this.isOnline) this.#send(pending);
    });
  }

  /** The commands given to `perform` that have had no answer yet. */
  get pendingCommands() {
    return this.#pending.map((pending) => pending.command);
  }

  /**
   * Chat to everyone is meant for the room. Any other command is meant for its match too.
   *
   * @param {string} command
   */
  #scopeOf(command) {
    const { code, match } = this.place;
    return command.startsWith("SAY ") ? code : code + match;
  }

  /** @param {PendingCommand} pending */
  async #send(pending) {
    // This is checked as late as possible, because the command may have waited for a new socket.
    const isUnsafe = this.isInsecure && isSecretCommand(pending.command);
    const answer = isUnsafe ? { refusal: INSECURE } : await this.#connection.ask(pending.command);
    this.#pending = this.#pending.filter((other) => other !== pending);
    pending.resolve(answer.refusal);
  }

  #resendPending() {
    const unanswered = this.#pending;
    this.#pending = [];
    for (const pending of unanswered) {
      if (pending.isDone()) {
        pending.resolve(null);
      } else if (pending.scope && pending.scope !== this.#scopeOf(pending.command)) {
        pending.resolve(DROPPED);
      } else {
        this.#pending.push(pending);
        this.#send(pending);
      }
    }
  }

  // Events.

  /** @param {Event} event */
  #onEvent(event) {
    if (event.event === "left" && event.reason === "replaced") {
      this.#onReplaced();
      return;
    }
    this.isBanned = false;
    if (event.event === "notice" && this.#stopIfSentAway(event)) return;

    this.#apply(event);
    if (this.isOnline) {
      this.place.apply(event, this.name);
      this.#savePlayer();
    } else {
      this.#nextPlace.apply(event, this.name);
    }
    this.#listener.onEvent(event);
  }

  /** Another connection has taken the player's place. If a tab did, come back when it closes. */
  async #onReplaced() {
    const orDevice = this.isLoggedIn ? ", or on another device" : "";
    this.#stop(`You are playing in another tab${orDevice}.`);
    const token = this.#token;
    const holder = await watchHolder(token, () => this.stopReason !== "");
    if (holder === "closed tab") this.connect();
    else if (holder === "other device") recordMoveToDevice(token);
  }

  /**
   * End the login or stop the session, if the notice calls for that. Return whether it did.
   *
   * @param {Notice} notice
   */
  #stopIfSentAway(notice) {
    if (this.#endsLogin(notice)) {
      // The server's words for a log-out have the account's name, which must leave the screen.
      const showsName = notice.code === "logged_out" && !notice.deleted;
      this.#onLoginEnded(showsName ? LOGGED_OUT : notice);
    } else if (notice.code === "banned") {
      this.stopAsBanned(notice.message);
    } else if (notice.code === "idle") {
      this.#stop(notice.message);
    } else {
      return false;
    }
    return true;
  }

  /**
   * Update what the session itself holds, as distinct from its place.
   *
   * @param {Event} event
   */
  #apply(event) {
    switch (event.event) {
      case "hello":
        this.#onHello(event);
        break;
      case "named":
        this.name = event.name;
        break;
      case "account":
        this.name = event.name;
        this.isLoggedIn = true;
        saveLogin(event.name, event.key);
        this.#login = savedLogin();
        break;
      case "games":
        this.games = event.games;
        this.moveTime = event.move_time ?? 0;
        break;
      case "forgotten":
        delete tabStorage.chat;
        break;
      case "left":
        if (event.reason === "kicked") this.#onKicked();
        break;
    }
  }

  #onKicked() {
    recordKick(savedPlayer(this.#token)?.room ?? "");
  }

  /** @param {Hello} hello */
  #onHello(hello) {
    this.name = hello.name;
    this.isLoggedIn = Boolean(hello.account);
    this.isInsecure = Boolean(hello.insecure);
    if (!this.isOnline) return;
    // Outside a handshake, `hello` means that the old token has ended, as after a new password.
    forgetToken(this.#token);
    this.#token = hello.token;
    this.logInIfPossible();
  }

  /** Record who and where the player is, for a reload and for the other tabs. */
  #savePlayer() {
    const { place, name } = this;
    let busy = BUSY.idle;
    if (place.hasSeat(name)) busy = BUSY.seated;
    else if (!place.isInLobby) busy = BUSY.watchingOrQueued;
    const match = place.isPlaying ? place.match : "";
    savePlayer({ token: this.#token, name, room: place.code, match, busy });
    place.chat.store(this.#visitTo(place));
  }
}

/**
 * Find what is saved about a token, if that includes a place in a room.
 *
 * @param {string} token
 */
function savedPlayerInRoom(token) {
  const player = savedPlayer(token);
  return player?.room ? player : undefined;
}

/** @returns {Promise<never>} */
function neverSettles() {
  return new Promise(() => {});
}
