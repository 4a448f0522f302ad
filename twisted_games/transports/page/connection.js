/**
 * The WebSocket to the server. It matches answers to commands, and reconnects by itself.
 *
 * Answers. A command may be answered by any number of events, or by none. So a PING follows each
 * command. The server works in order, and so all that arrives before that `pong` is the answer.
 *
 * Reconnecting. A connection is in one of four states:
 *
 *     closed      There is no socket and no timer. Only `connect` leaves this state.
 *     connecting  The socket has not opened yet.
 *     open        Commands can be sent.
 *     waiting     The socket was lost, and a timer will call `connect`. The delay doubles with
 *                 each failure, until the listener calls `resetBackoff`.
 *
 * Silence. A browser can take minutes to notice that a network has gone, so the connection
 * measures the server's silence itself. While it awaits nothing, it sends a PING now and then, if
 * the listener wants that. While it awaits an answer or the socket's opening, a short silence
 * makes it late, and a long one makes it drop the socket and reconnect.
 */

/** @import {Answer, Event} from "./types.js" */

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 4000;

const TICK_MS = 200;
const PING_AFTER_MS = 1300;
const LATE_AFTER_MS = 1300;
const FIRST_TIMEOUT_MS = 6000;
const TIMEOUT_STEP_MS = 2000;
const LONGEST_TIMEOUT_MS = 30000;

/**
 * @typedef {object} Listener
 * @property {() => void} onOpen A new socket has opened.
 * @property {(event: Event) => void} onEvent It gets every event except `pong` and `error`.
 * @property {() => void} onLateChanged `isLate` has changed.
 * @property {() => void} onLost The socket has gone, and a new one will be tried.
 * @property {() => boolean} wantsPings Whether a dead network must be noticed even while idle.
 */

/**
 * Find the first event of one kind in an answer.
 *
 * @template {Event["event"]} Kind
 * @param {Answer} answer
 * @param {Kind} kind
 */
export function eventIn(answer, kind) {
  const found = answer.events.find((event) => event.event === kind);
  return /** @type {Extract<Event, {event: Kind}> | undefined} */ (found);
}

/**
 * Read an event from its JSON.
 *
 * A view's facts have an order, but a JavaScript object puts keys such as "6" first, and sorts
 * them. So in an event that has facts, a space is added to each such key. It does not show.
 *
 * @param {string} line
 * @returns {Event}
 */
function parseEvent(line) {
  const hasFacts = line.includes('{"facts":{');
  const numericKey = /([{,])"(\d+)":/g;
  return JSON.parse(hasFacts ? line.replace(numericKey, '$1"$2 ":') : line);
}

/** One connection to the server, over as many sockets as it takes. It begins closed. */
export class Connection {
  /** Whether an answer is overdue. */
  isLate = false;

  /** @type {WebSocket | null} */
  #socket = null;
  /**
   * The answers that are being collected, oldest first.
   *
   * @type {{answer: Answer, resolve: (answer: Answer) => void}[]}
   */
  #awaited = [];
  /**
   * The time since the server last spoke or, if that is later, since the waiting began. It is
   * counted in ticks, so that the time for which a tab was frozen does not count.
   */
  #silenceMs = 0;
  #timeoutMs = FIRST_TIMEOUT_MS;
  #backoffMs = FIRST_BACKOFF_MS;
  /** It is 0 except in the waiting state. */
  #retryTimer = 0;
  #tickTimer = setInterval(() => this.#tick(), TICK_MS);
  #disposal = new AbortController();
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    const { signal } = this.#disposal;
    addEventListener("online", () => this.#onNetworkUp(), { signal });
    addEventListener("offline", () => this.#onNetworkDown(), { signal });
  }

  /** Open a new socket, in place of any that there is. */
  connect() {
    this.close();
    const url = new URL("ws", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    socket.onopen = () => this.#listener.onOpen();
    socket.onmessage = (message) => this.#onLine(message.data);
    socket.onclose = () => this.reconnectLater();
    this.#socket = socket;
  }

  /** Drop the socket, and open another after a delay. */
  reconnectLater() {
    this.close();
    // The delay is partly random, so that a whole class does not come back in the same instant.
    const delayMs = this.#backoffMs * (0.5 + Math.random() / 2);
    this.#retryTimer = setTimeout(() => this.connect(), delayMs);
    this.#backoffMs = Math.min(2 * this.#backoffMs, LONGEST_BACKOFF_MS);
    this.#listener.onLost();
  }

  /** Make the next delay short again. Call it once the server has accepted the player. */
  resetBackoff() {
    this.#backoffMs = FIRST_BACKOFF_MS;
  }

  /** Drop the socket and the awaited answers, and do not reconnect. */
  close() {
    clearTimeout(this.#retryTimer);
    this.#retryTimer = 0;
    this.#awaited = [];
    this.#silenceMs = 0;
    this.isLate = false;
    if (this.#socket) {
      this.#socket.onopen = null;
      this.#socket.onmessage = null;
      this.#socket.onclose = null;
      this.#socket.close();
      this.#socket = null;
    }
  }

  /** Close the connection for good. */
  dispose() {
    this.close();
    clearInterval(this.#tickTimer);
    this.#disposal.abort();
  }

  /**
   * Replace the listener. The old one hears nothing more, not even the answers that it awaits.
   *
   * @param {Listener} listener
   */
  handOver(listener) {
    this.#listener = listener;
    for (const awaited of this.#awaited) awaited.resolve = () => {};
  }

  /**
   * Send a command over the open socket. If the socket is lost first, the promise never settles, so
   * the code after an `await` of it always runs on the same socket.
   *
   * @param {string} command
   * @returns {Promise<Answer>}
   */
  ask(command) {
    this.#socket?.send(command);
    return this.#ping();
  }

  /** @returns {Promise<Answer>} */
  #ping() {
    if (!this.#awaited.length) this.#silenceMs = 0;
    this.#socket?.send("PING");
    const answer = { refusal: null, events: [] };
    return new Promise((resolve) => this.#awaited.push({ answer, resolve }));
  }

  get #isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  #onNetworkUp() {
    if (this.#retryTimer) this.connect();
  }

  /** The socket may have survived, as one to this same machine does. So test it. */
  #onNetworkDown() {
    if (this.#isOpen) this.#ping();
  }

  /** @param {string} line */
  #onLine(line) {
    // The server greets in text, until it has read the command JSON.
    if (!line.startsWith("{")) return;
    const event = parseEvent(line);

    // A server in a cluster says "delayed" while it waits for a leader. Reconnecting cannot help.
    const isDelayed = event.event === "notice" && event.code === "delayed";
    this.#silenceMs = 0;
    this.#timeoutMs = isDelayed ? LONGEST_TIMEOUT_MS : FIRST_TIMEOUT_MS;
    this.#setLate(isDelayed);
    this.#dispatch(event);
  }

  /** @param {Event} event */
  #dispatch(event) {
    const oldest = this.#awaited.at(0);
    if (event.event === "pong") {
      this.#awaited.shift();
      oldest?.resolve(oldest.answer);
    } else if (event.event === "error") {
      if (oldest) oldest.answer.refusal = event;
    } else {
      oldest?.answer.events.push(event);
      this.#listener.onEvent(event);
    }
  }

  #tick() {
    if (!this.#socket) return;
    this.#silenceMs += TICK_MS;
    const isIdle = this.#isOpen && !this.#awaited.length;
    if (isIdle) {
      if (this.#silenceMs > PING_AFTER_MS && this.#listener.wantsPings()) this.#ping();
    } else if (this.#silenceMs > this.#timeoutMs) {
      // The network may only be slow, so the next socket is given longer.
      this.#timeoutMs = Math.min(this.#timeoutMs + TIMEOUT_STEP_MS, LONGEST_TIMEOUT_MS);
      this.reconnectLater();
    } else if (this.#silenceMs > LATE_AFTER_MS) {
      this.#setLate(true);
    }
  }

  /** @param {boolean} isLate */
  #setLate(isLate) {
    if (isLate === this.isLate) return;
    this.isLate = isLate;
    this.#listener.onLateChanged();
  }
}
