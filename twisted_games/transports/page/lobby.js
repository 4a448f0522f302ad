/** The first screen: a name, a game, the rooms and the history. */

import { button, field, fill, find, make, onClick, onSubmit, write } from "./dom.js";
import { outcome, playerCount } from "./words.js";

/** @import {Game, Listing, Past, Send} from "./types.js" */

export class Lobby {
  /** @type {Game[]} */
  games = [];
  /** @type {Game | undefined} */
  #game;
  /** What each list last showed. @type {Record<string, string>} */
  #shown = {};
  #enter;

  /** @param {Send} enter Sends a command, after any name that was typed. */
  constructor(enter) {
    this.#enter = enter;
    onSubmit("name-form", () => enter("PING"));
    onSubmit("join-form", () => enter(`JOIN ${field("code").value.trim()}`));
    onClick("play", () => enter(`PLAY ${this.#request()}`));
    onClick("play-bot", () => enter(`BOT ${this.#request()} ${field("level").value}`));
    onSubmit("create-form", () => {
      const clock = field("clock").value && ` clock=${Number(field("clock").value)}`;
      enter(`CREATE ${this.#request()}${clock}${field("private").checked ? " private" : ""}`);
    });
  }

  #request() {
    const selects = [...find("options").querySelectorAll("select")];
    return [this.#game?.game, ...selects.map(({ name, value }) => `${name}=${value}`)].join(" ");
  }

  /** @param {string} list
   * @param {unknown} content */
  #isNew(list, content) {
    const before = this.#shown[list];
    return before !== (this.#shown[list] = JSON.stringify(content));
  }

  /** @param {Game[]} games */
  showGames(games) {
    if (!this.#isNew("games", games)) return;
    this.games = games;
    const first = games.find(({ players }) => players[0] > 1) ?? games[0];
    const cards = games.map((game) => {
      const radio = make("input", { type: "radio", name: "game", value: game.game });
      radio.checked = game === first;
      radio.addEventListener("change", () => this.#choose(game));
      return make(
        "label",
        { class: "game" },
        radio,
        make("strong", {}, game.game),
        make("span", {}, playerCount(game.players)),
        make("span", { class: "about" }, game.description),
      );
    });
    fill(find("games"), cards);
    this.#choose(first);
  }

  /** @param {Game} game */
  #choose(game) {
    this.#game = game;
    const options = Object.entries(game.choices).map(([name, values]) =>
      make("label", {}, name, make("select", { name }, ...values.map((v) => new Option(v)))),
    );
    fill(find("options"), options);
    find("bot-row").hidden = game.bots === false;
    write(find("play-hint"), game.players[0] > 1 ? "with whoever comes next" : "on your own");
  }

  /** @param {Listing[]} rooms */
  showRooms(rooms) {
    if (!this.#isNew("rooms", rooms)) return;
    const entries = rooms.map(({ room, game, players, playing }) =>
      entry(`${game} · ${room}`, players.join(", "), [
        ...(playing ? [] : [button("Join", `Join ${room}`, () => this.#enter(`JOIN ${room}`))]),
        button("Watch", `Watch ${room}`, () => this.#enter(`WATCH ${room}`)),
      ]),
    );
    fill(find("rooms"), entries.length ? entries : [nothing("No room is open.")]);
  }

  /** @param {Past[]} matches */
  showHistory(matches) {
    if (!this.#isNew("history", matches)) return;
    const entries = matches.map((past) => {
      const title = `${past.game} · ${past.players.join(", ")}`;
      const when = new Date(past.ended).toLocaleString([], {
        dateStyle: "medium",
        timeStyle: "short",
      });
      const open = () => this.#enter(`REPLAY ${past.match}`);
      const replay = button("Replay", `Replay ${title}, ${when}`, open);
      replay.dataset.key = past.match;
      return entry(title, `${outcome(past, past.players)} ${when}`, [replay]);
    });
    fill(find("history"), entries.length ? entries : [nothing("No match has finished yet.")]);
  }
}

/** @param {string} title
 * @param {string} detail
 * @param {HTMLElement[]} buttons */
function entry(title, detail, buttons) {
  const words = make("span", { class: "grow" }, title, make("span", { class: "quiet" }, detail));
  return make("li", {}, words, ...buttons);
}

/** @param {string} text */
function nothing(text) {
  return make("li", { class: "quiet" }, text);
}
