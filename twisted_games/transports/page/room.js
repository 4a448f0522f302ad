/** The screen for a room, before, during and after its match. */

import { button, field, fill, find, make, onClick, onSubmit, write } from "./dom.js";
import { MatchPanel } from "./match.js";
import { outcome } from "./words.js";

/** @import {Event, Game, Result, Room, Send, Start} from "./types.js" */

const CHAT_LINES = 200;

/** What is known about one room. */
class Place {
  /** @type {Room | null} */
  room = null;
  /** @type {Start | null} */
  start = null;
  /** @type {number[]} */
  toMove = [];
  /** @type {Result | null} */
  end = null;
  /** @type {string[]} */
  asked = [];
  away = new Set();
  /** Seats that have resigned, left or run out of time. */
  departed = new Set();
}

export class RoomScreen {
  /** The room's code, or "" outside any room. */
  code = "";
  #place = new Place();
  #chatRoom = "";
  #match;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    this.#match = new MatchPanel(send);
    onClick("resign", () => confirm("Give up this match?") && send("RESIGN"));
    onClick("leave", () => (!this.#playing || confirm("Leave and lose?")) && send("LEAVE"));
    onClick("copy", () => {
      field("link").select();
      document.execCommand("copy"); // The clipboard API needs HTTPS.
    });
    onSubmit("chat-form", () => {
      send(`SAY ${field("message").value}`);
      field("message").value = "";
    });
  }

  get #playing() {
    const { start, end, departed } = this.#place;
    return start !== null && start.seat !== null && !end && !departed.has(start.seat);
  }

  get myTurn() {
    const { start, toMove } = this.#place;
    return toMove.includes(start?.seat ?? -1);
  }

  forget() {
    this.code = "";
    this.#place = new Place();
  }

  /** @param {Event} event */
  heard(event) {
    if ((event.event === "room" || event.event === "start") && event.room !== this.code) {
      this.#enter(event.room);
    }
    const place = this.#place;
    switch (event.event) {
      case "room":
        place.room = event;
        if (!place.start) this.#match.clear();
        break;
      case "start":
        this.#place = Object.assign(new Place(), { start: event, away: place.away });
        break;
      case "state":
        place.toMove = event.to_move;
        if (event.departure) place.departed.add(event.last?.seat);
        if (place.start) this.#match.show(place.start, event);
        break;
      case "end":
        place.end = event;
        break;
      case "rematch":
        place.asked = event.asked;
        break;
      case "presence":
        place.away[event.connected ? "delete" : "add"](event.player);
        break;
      case "chat":
        this.#chat(event.from, event.text);
        break;
      case "left":
        this.forget();
    }
  }

  /** @param {string} code */
  #enter(code) {
    this.forget();
    if (code !== this.#chatRoom) find("chat").replaceChildren();
    this.code = this.#chatRoom = code;
    field("link").value = new URL(`#${code}`, location.href).href;
  }

  /** @param {string} from
   * @param {string} text */
  #chat(from, text) {
    const chat = find("chat");
    const name = make("strong", {}, make("bdi", {}, from), ": ");
    chat.append(make("p", {}, name, make("bdi", {}, text)));
    if (chat.children.length > CHAT_LINES) chat.firstChild?.remove();
    chat.scrollTop = chat.scrollHeight;
  }

  /** @param {string} me
   * @param {Game[]} games */
  draw(me, games) {
    const { room, start, end, asked } = this.#place;
    const name = (start ?? room)?.game;
    const game = games.find((other) => other.game === name);
    const here = (room ?? start)?.players ?? [];
    const hosting = !start && room?.host === me;
    const enough = game?.players.includes(here.length) ?? true;
    write(find("room-title"), `${name} · room ${this.code}`);
    write(find("about"), game?.description ?? "");
    write(find("status"), this.#status(me, enough));
    find("status").classList.toggle("lit", this.myTurn || end !== null);
    find("invitation").hidden = start !== null;
    find("rename-form").hidden = hosting || !here.includes(me);
    find("start").hidden = !hosting;
    field("start").disabled = !enough;
    find("add-bot").hidden =
      !hosting || game?.bots === false || here.length >= Math.max(...(game?.players ?? []));
    find("rematch").hidden = !end || start?.seat === null || !enough;
    find("rematch").ariaDisabled = String(asked.includes(me));
    find("resign").hidden = !this.#playing;
    const names = (start ?? room)?.players ?? [];
    fill(
      find("players"),
      names.map((player, seat) => this.#player(player, seat, me)),
    );
  }

  /** @param {string} me
   * @param {boolean} enough */
  #status(me, enough) {
    const { room, start, toMove, end } = this.#place;
    if (!start) {
      if (!enough) return "Waiting for more players.";
      return room?.host === me ? "Start when everyone is here." : `Waiting for ${room?.host} to start.`;
    }
    if (end) return outcome(end, start.players, start.seat);
    if (this.myTurn) return "Your move.";
    const waiting = `Waiting for ${toMove.map((seat) => start.players[seat]).join(", ")}.`;
    return start.seat === null ? `You are watching. ${waiting}` : waiting;
  }

  /** @param {string} name
   * @param {number} seat
   * @param {string} me */
  #player(name, seat, me) {
    const { room, start, toMove, end, asked, away, departed } = this.#place;
    const gone = room !== null && !room.players.includes(name);
    const tags = {
      you: name === me,
      host: !start && name === room?.host,
      "to move": toMove.includes(seat),
      won: end?.winners.includes(seat),
      "wants a rematch": asked.includes(name),
      away: away.has(name) && !gone && !departed.has(seat),
      out: departed.has(seat) && !gone,
      left: gone,
    };
    const item = make("li", {}, make("span", { class: "grow" }, make("bdi", {}, name)));
    for (const [tag] of Object.entries(tags).filter(([, applies]) => applies)) {
      item.append(make("span", { class: ["to move", "won"].includes(tag) ? "tag lit" : "tag" }, tag));
    }
    if (!start && room?.host === me && name !== me) {
      item.append(button("Kick", `Kick ${name}`, () => this.#send(`KICK ${name}`)));
    }
    return item;
  }
}
