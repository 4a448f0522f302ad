/** The connection to the server, which comes back by itself. */

import { storage } from "./dom.js";

/** @import {Event} from "./types.js" */

const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 4000;
const SILENCE = 20000;

/**
 * @typedef {object} Listener
 * @property {(event: Event) => void} heard
 * @property {() => void} opened The server is about to say where the player is.
 * @property {(resumed: boolean) => void} settled It has said so.
 * @property {(why: string, forGood: boolean) => void} lost
 */

export class Link {
  /** For this tab alone, so that two tabs are two players. */
  #saved = storage("sessionStorage");
  /** @type {WebSocket | null} */
  #socket = null;
  #pause = FIRST_PAUSE;
  #settled = false;
  #hellos = 0;
  #guestToken = "";
  #silent = false;
  #listener;

  /** @param {Listener} listener
   * @param {() => boolean} matters Whether a dead connection must be noticed. */
  constructor(listener, matters) {
    this.#listener = listener;
    setInterval(() => matters() && this.#probe(), SILENCE);
  }

  connect() {
    const address = new URL("ws", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    this.#socket = socket;
    this.#settled = this.#silent = false;
    this.#hellos = 0;
    socket.onopen = () => {
      this.#listener.opened();
      const resume = this.#saved.token ? [`RESUME ${this.#saved.token}`] : [];
      for (const line of ["JSON", ...resume, "GAMES", "PING"]) this.send(line);
    };
    socket.onmessage = ({ data }) => data.startsWith("{") && this.#heard(JSON.parse(data));
    socket.onclose = () => this.#retry();
  }

  /** @param {string} line */
  send(line) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(line);
  }

  /** @param {Event} event */
  #heard(event) {
    this.#silent = false;
    if (event.event === "hello" && this.#hellos++ === 0) this.#guestToken = event.token;
    if (event.event === "left" && event.reason === "replaced") {
      this.#stop("You are playing in another tab.", true);
    } else if (event.event === "notice" && event.code === "idle") {
      this.#stop(event.message, true);
    } else if (this.#settled) {
      this.#listener.heard(event);
    } else if (event.event === "pong") {
      const resumed = this.#hellos > 1;
      if (!resumed) this.#saved.token = this.#guestToken;
      this.#settled = true;
      this.#pause = FIRST_PAUSE;
      this.#listener.settled(resumed);
    } else if (event.event !== "error") {
      this.#listener.heard(event);
    } else if (event.code !== "unknown_token") {
      this.#retry(); // The token may be good, so it is kept.
    }
  }

  #probe() {
    if (!this.#socket) return;
    if (this.#silent) {
      this.#retry();
    } else {
      this.#silent = true;
      if (this.#settled) this.send("PING");
    }
  }

  #retry() {
    this.#stop("The connection was lost. Reconnecting…", false);
    // Uneven, so that a whole class does not come back in the same instant.
    setTimeout(() => this.connect(), this.#pause * (0.5 + Math.random() / 2));
    this.#pause = Math.min(2 * this.#pause, LONGEST_PAUSE);
  }

  /** @param {string} why
   * @param {boolean} forGood */
  #stop(why, forGood) {
    const socket = this.#socket;
    this.#socket = null;
    if (socket) {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    }
    this.#listener.lost(why, forGood);
  }
}
