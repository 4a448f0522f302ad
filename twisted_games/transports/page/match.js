/** The match in a room: its view, its moves, its story and its clock. */

import { button, field, fill, find, make, onSubmit, write } from "./dom.js";
import { drawView } from "./view.js";
import { tell } from "./words.js";

/** @import {Send, Start, State} from "./types.js" */

const STORY_LINES = 12;
const SHORT_OF_TIME = 10;

export class MatchPanel {
  /** The match and step on show. */
  #shown = { match: "", step: -1 };
  /** @type {State["view"]} */
  #view = [];
  /** @type {State["view"]} */
  #before = [];
  /** @type {number | null} */
  #deadline = null;
  /** @type {string[]} */
  #keys = [];
  #typed = "";
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    onSubmit("move-form", () => {
      this.#typed = field("move").value;
      send(`MOVE ${this.#typed}`);
      field("move").select();
    });
    setInterval(() => this.#tick(), 250);
  }

  clear() {
    this.#shown = { match: "", step: -1 };
    this.#view = this.#before = [];
    this.#deadline = null;
    this.#keys = [];
    for (const id of ["view", "moves", "story"]) fill(find(id), []);
    field("move").value = "";
    find("move-form").hidden = true;
    this.#tick();
  }

  /** @param {Start} start
   * @param {State} state */
  show({ match, players, seat }, state) {
    if (match !== this.#shown.match) this.clear();
    if (state.step !== this.#shown.step) {
      const mine = seat !== null && state.last?.seat === seat;
      if (mine && field("move").value === this.#typed) field("move").value = "";
      this.#continueStory(tell(state, players, seat), mine);
      [this.#before, this.#view] = [this.#view, state.view];
    }
    this.#shown = { match, step: state.step };
    const { elements, rest } = drawView(state.view, this.#before, state.moves, (spelled) => {
      // Several moves share their cells when, say, a pawn is promoted.
      if (spelled.length === 1) this.#send(`MOVE ${spelled[0]}`);
      this.#showMoves(spelled.length > 1 ? spelled : rest);
      if (spelled.length > 1) find("moves").querySelector("button")?.focus();
    });
    fill(find("view"), elements);
    if (!state.to_move.length) this.#keys = [];
    this.#showMoves(rest);
    find("move-form").hidden = seat === null || !state.to_move.length;
    find("send-move").ariaDisabled = String(seat === null || !state.to_move.includes(seat));
    const seconds = state.seconds_left;
    this.#deadline = seconds === undefined ? null : Date.now() + seconds * 1000;
    this.#tick();
  }

  /** @param {string[]} moves */
  #showMoves(moves) {
    // Moves of one character make a keyboard, whose keys must not shift about.
    const keyboard = moves.every((move) => [...move].length === 1);
    if (!keyboard || !moves.every((move) => this.#keys.includes(move))) {
      this.#keys = keyboard ? moves : [];
    }
    const buttons = (keyboard ? this.#keys : moves).map((move) => {
      const open = moves.includes(move);
      const element = button(move, move, () => open && this.#send(`MOVE ${move}`));
      element.ariaDisabled = open ? null : "true";
      return element;
    });
    const focused = find("moves").contains(document.activeElement);
    fill(find("moves"), buttons);
    // The button that was pressed is gone, and the focus must not fall off the page.
    if (focused && document.activeElement === document.body) {
      (buttons[0] ?? find("room-title")).focus({ preventScroll: true });
    }
  }

  /** The story runs from the player's own last move, so a quick bot hides nothing.
   * @param {string[]} lines
   * @param {boolean} afresh */
  #continueStory(lines, afresh) {
    const story = find("story");
    if (afresh) story.replaceChildren();
    story.append(...lines.map((line) => make("li", {}, line)));
    while (story.children.length > Math.max(STORY_LINES, lines.length)) story.firstChild?.remove();
  }

  #tick() {
    const countdown = find("countdown");
    countdown.hidden = this.#deadline === null;
    if (this.#deadline === null) return;
    const left = Math.max(0, Math.ceil((this.#deadline - Date.now()) / 1000));
    write(countdown, `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
    countdown.classList.toggle("short", left <= SHORT_OF_TIME);
  }
}
