/** Where the player is: all that the server has told of a queue, a room and its match. */

/** @import {About, Block, Event, Result, Said, Start, State, Step} from "./types.js" */

const STEPS = 20;
/** Seconds a move. With so many, an account's seat is kept while it goes elsewhere. */
const SLOW = 3600;
const CHAT_LINES = 200;
const CHAT_RETOLD = 50;

export class Place {
  /** The game that the player is waiting for. */
  queue = "";
  /** @type {About | null} */
  room = null;
  /** Whether the room has had a match. */
  started = false;
  /** @type {Start | null} */
  start = null;
  /** @type {State | null} */
  state = null;
  /** The view a step earlier. @type {Block[]} */
  before = [];
  /** When the clock runs out, by `performance.now`. @type {number | null} */
  deadline = null;
  /** @type {Result | null} */
  end = null;
  /** @type {Step[]} */
  steps = [];
  /** The step of the player's own last move. */
  moved = 0;
  /** @type {string[]} */
  asked = [];
  /** The players whose offers of a draw stand. @type {string[]} */
  drawOffers = [];
  /** The host who is away, while another person hosts in their place. */
  absentHost = "";
  /** Whether the game has changed who hears the player, since the match began. */
  hearersHaveChanged = false;
  /** Each player who is away, and when their seat goes, if that is counted down. @type {Map<string, number | null>} */
  away = new Map();
  watchers = { count: 0, names: /** @type {string[]} */ ([]) };
  /** @type {Said[]} */
  chat = [];
  /** The chat as the server keeps it, which a restart empties. @type {Said[]} */
  kept = [];
  /** All lines of chat so far, and of them the player's own. */
  lines = 0;
  /** @type {string[]} */
  said = [];
  /** Whether the last event was `forgotten`, so that a story now brings only the chat. */
  forgetting = false;

  get code() {
    return this.room?.room ?? "";
  }

  get match() {
    return this.start?.match ?? "";
  }

  get seat() {
    return this.start?.seat ?? null;
  }

  get running() {
    return this.start !== null && !this.end;
  }

  get isOut() {
    return this.state?.out?.includes(this.seat ?? -1) ?? false;
  }

  get playing() {
    return this.running && this.seat !== null && !this.isOut;
  }

  get myTurn() {
    return this.state?.to_move.includes(this.seat ?? -1) ?? false;
  }

  /** The seats that would hear the player, or null for the whole room. */
  get hearers() {
    return this.running ? (this.state?.hearers ?? null) : null;
  }

  get isSlow() {
    return (this.room?.clock ?? 0) >= SLOW;
  }

  /** Whether others would lose their room if this player left.
   * @param {string} name */
  closesWith(name) {
    if (this.started || this.absentHost) return false;
    return this.room?.host === name && this.room.players.length > 1;
  }

  /** @param {string} name */
  rating(name) {
    return this.end?.ratings?.[this.start?.players.indexOf(name) ?? -1];
  }

  /** @param {string} name */
  standing(name) {
    return (this.end ?? this.start)?.tally?.find(({ player }) => player === name);
  }

  /** @param {string} name */
  seats(name) {
    return this.room?.players.includes(name) ?? false;
  }

  /** Chat that was on the screen stays there, even if the server has lost it.
   * @param {Place} earlier
   * @param {string} me */
  inherit(earlier, me) {
    if (earlier.code !== this.code) return;
    const retold = this.kept;
    ({ chat: this.chat, kept: this.kept, lines: this.lines, said: this.said } = earlier);
    this.#dropWithdrawn(retold);
    this.#retell(retold, me);
    if (this.away.has(earlier.absentHost)) this.absentHost = earlier.absentHost;
    if (earlier.match === this.match && earlier.state && this.state) {
      this.hearersHaveChanged = earlier.hearersHaveChanged || !isSame(earlier.hearers, this.hearers);
      this.before = earlier.state.step === this.state.step ? earlier.before : earlier.state.view;
    }
  }

  /** @param {Event} event
   * @param {string} me */
  hear(event, me) {
    const { forgetting } = this;
    this.forgetting = event.event === "forgotten";
    switch (event.event) {
      case "forgotten":
        return this.#replaceChat([]);
      case "left":
      case "waiting":
        return void Object.assign(this, new Place(), { queue: "game" in event ? event.game : "" });
      case "room":
      case "start":
        return this.#hearRoom(event, me);
      case "state":
        return this.#hearState(event);
      case "end":
        this.#changePhase();
        return void (this.end = event);
      case "draw":
        return void (this.drawOffers = event.asked);
      case "rematch":
        return void (this.asked = event.asked);
      case "presence":
        if (event.connected) return void this.away.delete(event.player);
        return void this.away.set(event.player, after(event.seconds_left));
      case "watchers":
        return void (this.watchers = event);
      case "chat":
        return this.#hearChat(event, me);
      case "story":
        if (forgetting) return this.#replaceChat(event.chat ?? []);
        this.steps = event.steps ?? [];
        this.moved = event.moved ?? 0;
        this.#retell(event.chat ?? [], me);
    }
  }

  /** @param {Extract<Event, {event: "room" | "start"}>} event
   * @param {string} me */
  #hearRoom(event, me) {
    if (event.room !== this.code) Object.assign(this, new Place());
    const sitsDown = this.seat === null && event.players.includes(me);
    if (event.event === "start" || sitsDown) {
      const { start, state, before, deadline, end, steps, moved } = new Place();
      Object.assign(this, { start, state, before, deadline, end, steps, moved });
    }
    if (event.event === "start") {
      this.start = event;
      this.asked = [];
      this.hearersHaveChanged = false;
      this.#changePhase();
    }
    this.started = event.event === "start" || Boolean(event.started);
    this.#setRoom(event);
  }

  /** A match has begun or ended. Offers and countdowns were for the time before. */
  #changePhase() {
    this.drawOffers = [];
    for (const name of this.away.keys()) this.away.set(name, null);
  }

  /** @param {About} room */
  #setRoom(room) {
    const formerHost = this.room?.host ?? "";
    this.room = room;
    if (!this.started && this.away.has(formerHost)) this.absentHost ||= formerHost;
    if (this.absentHost === room.host || !this.seats(this.absentHost)) this.absentHost = "";
    for (const name of this.away.keys()) if (!this.seats(name)) this.away.delete(name);
  }

  /** @param {State} state */
  #hearState(state) {
    const { room, start } = this;
    if (!room || !start) return;
    if (state.step !== this.state?.step) {
      this.before = this.state?.view ?? [];
      this.steps = [...this.steps, state].slice(-STEPS);
      if (state.last?.seat === this.seat && !state.departure) this.moved = state.step;
      if (state.last && state.departure === "left") {
        const gone = [state.last.seat, ...(state.together ?? [])].map((seat) => start.players[seat]);
        this.#setRoom({ ...room, players: room.players.filter((name) => !gone.includes(name)) });
      }
    }
    if (this.state && !isSame(this.state.hearers, state.hearers)) this.hearersHaveChanged = true;
    this.state = state;
    this.deadline = after(state.seconds_left);
  }

  /** None of the lines counts as new.
   * @param {Said[]} lines */
  #replaceChat(lines) {
    this.chat = lines;
    this.kept = lines;
  }

  /**
   * A restart loses all of the server's chat. If it has lost only some, and not for lack of
   * room, then an account was deleted while this tab was away, and those lines go here too.
   *
   * @param {Said[]} retold
   */
  #dropWithdrawn(retold) {
    const told = new Set(retold.map((line) => spell([line])));
    const left = this.kept.filter((line) => told.has(spell([line])));
    const someAreGone = left.length > 0 && left.length < this.kept.length;
    if (someAreGone && retold.length < CHAT_RETOLD) this.#replaceChat(left);
  }

  /** @param {Said[]} retold
   * @param {string} me */
  #retell(retold, me) {
    let known = Math.min(retold.length, this.kept.length);
    while (known && spell(this.kept.slice(-known)) !== spell(retold.slice(0, known))) known--;
    for (const line of retold.slice(known)) this.#hearChat(line, me);
    this.kept = retold;
  }

  /** @param {Said} line
   * @param {string} me */
  #hearChat(line, me) {
    this.chat = [...this.chat, line].slice(-CHAT_LINES);
    this.kept = [...this.kept, line].slice(-CHAT_RETOLD);
    this.lines++;
    if (line.from === me) this.said = [...this.said, line.text];
  }
}

/** @param {number[] | null | undefined} hearers
 * @param {number[] | null | undefined} others */
function isSame(hearers, others) {
  return hearers?.join() === others?.join();
}

/** @param {number | undefined} seconds */
function after(seconds) {
  return seconds === undefined ? null : performance.now() + 1000 * seconds;
}

/** @param {Said[]} lines */
function spell(lines) {
  return JSON.stringify(lines.map(({ from, text }) => [from, text]));
}
