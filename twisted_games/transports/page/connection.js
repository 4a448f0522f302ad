/** The connection to the server, which comes back by itself. */

/** @import {Answer, Event} from "./types.js" */

const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 4000;
/** After so much silence: ask for a sign of life; say that none has come; start anew. */
const QUIET = 1300;
const LATE = 1300;
const DEAD = 6000;
const LONGEST_SILENCE = 30000;
const TICK = 200;

/**
 * @typedef {object} Listener
 * @property {() => void} opened
 * @property {(event: Event) => void} heard
 * @property {() => void} changed `late` has.
 * @property {() => void} lost
 * @property {() => boolean} matters Whether a dead connection must be noticed at once.
 */

export class Link {
  /** Whether an answer is overdue. */
  late = false;
  /** @type {WebSocket | null} */
  #socket = null;
  /** A PING follows each command, so that its pong ends the answer.
   * @type {(Answer & {resolve: (answer: Answer) => void})[]} */
  #awaited = [];
  /** The ticks since anything was heard, or since the oldest question if that is later. */
  #silence = 0;
  #pause = FIRST_PAUSE;
  #dead = DEAD;
  #retry = 0;
  #listener;
  #ticker = setInterval(() => this.#tick(), TICK);
  #disposed = new AbortController();

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    const { signal } = this.#disposed;
    addEventListener("online", () => this.#retry && this.connect(), { signal });
    addEventListener("offline", () => this.#socket?.readyState === WebSocket.OPEN && this.ask(""), { signal });
  }

  /** The old listener hears nothing more, not even the answers that it waits for.
   * @param {Listener} listener */
  handOver(listener) {
    this.#listener = listener;
    for (const answer of this.#awaited) answer.resolve = () => {};
  }

  /** Close it for good. */
  dispose() {
    this.close();
    clearInterval(this.#ticker);
    this.#disposed.abort();
  }

  connect() {
    this.close();
    const address = new URL("ws", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(address));
    socket.onopen = () => this.#listener.opened();
    socket.onmessage = ({ data }) => data.startsWith("{") && this.#heard(JSON.parse(data));
    socket.onclose = () => this.tryAgain();
  }

  /** It never settles if the connection is lost first.
   * @param {string} line
   * @returns {Promise<Answer>} */
  ask(line) {
    if (!this.#awaited.length) this.#silence = 0;
    if (line) this.#socket?.send(line);
    this.#socket?.send("PING");
    return new Promise((resolve) => this.#awaited.push({ refusal: null, events: [], resolve }));
  }

  /** The server has taken the player. */
  settle() {
    this.#pause = FIRST_PAUSE;
  }

  tryAgain() {
    this.close();
    // Uneven, so that a whole class does not come back in the same instant.
    this.#retry = setTimeout(() => this.connect(), this.#pause * (0.5 + Math.random() / 2));
    this.#pause = Math.min(2 * this.#pause, LONGEST_PAUSE);
    this.#listener.lost();
  }

  close() {
    const socket = this.#socket;
    clearTimeout(this.#retry);
    this.#socket = null;
    this.#awaited = [];
    this.#silence = this.#retry = 0;
    this.late = false;
    if (socket) {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    }
  }

  /** @param {Event} event */
  #heard(event) {
    const answer = this.#awaited[0];
    this.#silence = 0;
    // One of several servers says so while it waits for their leader.
    const isDelayed = event.event === "notice" && event.code === "delayed";
    this.#dead = isDelayed ? LONGEST_SILENCE : DEAD;
    this.#setLate(isDelayed);
    if (event.event === "pong") {
      this.#awaited.shift()?.resolve(answer);
    } else if (event.event === "error") {
      if (answer) answer.refusal = event;
    } else {
      answer?.events.push(event);
      this.#listener.heard(event);
    }
  }

  #tick() {
    if (!this.#socket) return;
    const silence = ++this.#silence * TICK;
    if (this.#socket.readyState === WebSocket.OPEN && !this.#awaited.length) {
      if (silence > QUIET && this.#listener.matters()) this.ask("");
    } else if (silence > this.#dead) {
      // A network that is only slow gets longer each time.
      this.#dead = Math.min(this.#dead + TICK * 10, LONGEST_SILENCE);
      this.tryAgain();
    } else if (silence > LATE) {
      this.#setLate(true);
    }
  }

  /** @param {boolean} late */
  #setLate(late) {
    if (late === this.late) return;
    this.late = late;
    this.#listener.changed();
  }
}
