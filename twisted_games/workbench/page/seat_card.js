/**
 * One seat as its player would see it, or the match as a spectator would.
 *
 * The view, the plates, the buttons and the forms are drawn by the modules of the players' page. A
 * card holds what that page holds for its one seat: the clicks so far, the forms' drafts, and the
 * layout's memory. Above them it has the author's controls for the seat.
 */

import { button, classes, field, form, typedIn } from "../../transports/page/controls.js";
import { Forms } from "../../transports/page/fields.js";
import { icon } from "../../transports/page/icons.js";
import { LayoutMemory } from "../../transports/page/layout.js";
import { moveButtons } from "../../transports/page/move_buttons.js";
import { h } from "../../transports/page/preact.js";
import { seatList, seatsOf } from "../../transports/page/seats.js";
import { describeStep } from "../../transports/page/story.js";
import { drawView, promptIn } from "../../transports/page/view.js";
import { describeResult, describeScores, joinNames } from "../../transports/page/words.js";
import { gameOf, namesOf, seatsToMove } from "./workbench.js";

/** @import {FormOwner} from "../../transports/page/fields.js" */
/** @import {Block, Picked, Play} from "../../transports/page/types.js" */
/** @import {Moment, SeatState, Snapshot} from "./messages.js" */
/** @import {Workbench} from "./workbench.js" */

/** The story tells no more steps than this. */
const MOST_STEPS_TOLD = 12;

/** The card of one seat. */
export class SeatCard {
  #workbench;
  #id;
  #layoutMemory = new LayoutMemory();
  #forms;
  /** @type {Picked | null} */
  #picked = null;
  /** The views that this page has seen on the present line of play, by step. */
  #views = /** @type {Map<number, Block[]>} */ (new Map());
  /** The lines that tell each of those steps to this seat. */
  #lines = /** @type {Map<number, string[]>} */ (new Map());
  /** @type {Moment[]} */
  #timeline = [];
  #at = -1;
  #isToMove = false;
  #wantsToType = false;
  #isSending = false;
  #hasMoved = false;

  /**
   * @param {Workbench} workbench
   * @param {number | null} seat It is null for the spectator.
   */
  constructor(workbench, seat) {
    this.#workbench = workbench;
    this.seat = seat;
    this.#id = `seat-${seat ?? "none"}`;
    this.#forms = new Forms(`${this.#id}-form`, `Seat ${seat}: `);
  }

  /**
   * Drop what a new snapshot has made stale.
   *
   * @param {Snapshot} snapshot
   */
  update(snapshot) {
    const { timeline, at } = snapshot;
    this.#forgetStepsOffLine(timeline);
    this.#rememberStep(snapshot);
    this.#isToMove = this.seat !== null && seatsToMove(snapshot).includes(this.seat);

    // A pick survives other seats' moves, since several seats may be to move at once.
    const isOwnMove = at !== this.#at && timeline[at]?.seat === this.seat;
    if (isOwnMove || at < this.#at || !this.#isToMove) {
      this.#picked = null;
      this.#forms.close();
    }
    this.#hasMoved = this.#isSending && at > this.#at;
    this.#timeline = timeline;
    this.#at = at;
  }

  /** @param {Moment[]} timeline It may branch off from the one that was drawn last. */
  #forgetStepsOffLine(timeline) {
    const fork = this.#timeline.findIndex((moment, step) => moment.label !== timeline[step]?.label);
    if (fork < 0) return;
    for (let step = fork; step < this.#timeline.length; step++) {
      this.#views.delete(step);
      this.#lines.delete(step);
    }
  }

  /** @param {Snapshot} snapshot */
  #rememberStep(snapshot) {
    const state = this.#stateIn(snapshot);
    this.#views.set(snapshot.at, state.view);
    const telling = { players: namesOf(snapshot), ownSeat: this.seat, views: this.#views };
    this.#lines.set(snapshot.at, describeStep(state, telling));
  }

  /** Whether the latest snapshot came of a move that was made in this card. */
  get hasMoved() {
    return this.#hasMoved;
  }

  /**
   * Scroll to the card, and focus the box or the group in which its next move begins. On a move
   * itself, a stray Enter would play it.
   */
  focus() {
    const card = document.getElementById(this.#id);
    if (!card) return;
    card.scrollIntoView({ block: "nearest" });
    if (this.#isToMove && card.contains(document.activeElement)) return;
    const group = card.querySelector(".open, .moves button")?.closest("[role=group], [role=grid]");
    const target = card.querySelector(".typing input") ?? group ?? card;
    if (!(target instanceof HTMLElement)) return;
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }

  /** @param {Snapshot} snapshot */
  draw(snapshot) {
    const { game, at, end } = snapshot;
    const state = this.#stateIn(snapshot);
    const play = this.#play(snapshot, state);
    const view = drawView(state.view, this.#views.get(at - 1) ?? [], play, this.#layoutMemory);
    const layout = h(
      "div",
      { class: "layout" },
      h("p", { class: classes("status", end && "ended") }, this.#status(snapshot, state)),
      seatList(seatsOf(namesOf(snapshot), state, end), game),
      h("div", { class: "view", role: "group", "aria-label": "Game" }, view.elements),
      this.#story(at),
      this.seat !== null && this.#controls(play, view.otherMoves),
    );
    const props = {
      key: this.#id,
      id: this.#id,
      class: classes("seat-card", this.#isToMove && "to-move"),
      "aria-labelledby": `${this.#id}-name`,
    };
    return h("section", props, this.#heading(snapshot), h("div", { class: "match-card" }, layout));
  }

  /** @param {Snapshot} snapshot */
  #stateIn({ seats, spectator }) {
    return /** @type {SeatState} */ (this.seat === null ? spectator : seats[this.seat].state);
  }

  // What the seat is told.

  /**
   * @param {Snapshot} snapshot
   * @param {SeatState} state
   */
  #status(snapshot, state) {
    const names = namesOf(snapshot);
    const { end } = snapshot;
    if (end) return `${describeResult(end, names)} ${describeScores(end, names)}`;
    if (this.#isToMove) return promptIn(state.view) || "Your move.";
    return `Waiting for ${joinNames(state.to_move.map((seat) => names[seat])) || "the others"}.`;
  }

  /**
   * Tell the latest steps as this seat hears of them, as far back as the page has seen them all.
   * A refusal lies over them.
   *
   * @param {number} at
   */
  #story(at) {
    const lines = [];
    for (let step = at; step > at - MOST_STEPS_TOLD && this.#lines.has(step); step--) {
      const className = classes(step < at && "old");
      lines.unshift(this.#lines.get(step)?.map((line) => h("li", { class: className }, line)));
    }
    const { text, seat } = this.#workbench.refusal;
    const props = { class: "latest-last", role: "group", "aria-label": "Story", tabindex: 0 };
    const told = h(
      "div",
      { class: "told" },
      h("div", props, h("ol", { class: "story" }, lines)),
      this.seat !== null && h("p", { class: "problem", role: "alert" }, seat === this.seat && text),
    );
    return h("div", { class: "telling" }, told);
  }

  // The author's controls.

  /** @param {Snapshot} snapshot */
  #heading(snapshot) {
    const { seat } = this;
    const name = seat === null ? "Spectator" : snapshot.seats[seat].name;
    const title = h("h2", { id: `${this.#id}-name` }, name);
    if (seat === null) return h("div", { class: "heading" }, title);

    const team = snapshot.teams[seat];
    const canLeave = snapshot.seats[seat].playing && !snapshot.end;
    return h(
      "div",
      { class: "heading" },
      title,
      h("span", { class: "quiet" }, `seat ${seat}`, team && ` · ${team}`),
      this.#playerChoice(snapshot, seat),
      button(icon("keyboard"), () => this.#toggleTyping(), {
        ...labelled("Type a move"),
        "aria-pressed": this.#wantsToType,
      }),
      button(icon("leave"), () => this.#workbench.act({ type: "leave", seat }), {
        ...labelled("Leave the match"),
        off: !canLeave,
      }),
    );
  }

  /**
   * @param {Snapshot} snapshot
   * @param {number} seat
   */
  #playerChoice(snapshot, seat) {
    const game = gameOf(snapshot);
    if (game?.bots === false) return null;
    const levels = game?.levels ?? ["easy"];
    return h(
      "select",
      {
        ...labelled("Played by"),
        value: snapshot.seats[seat].bot ?? "",
        onInput: ({ currentTarget }) =>
          this.#workbench.act({ type: "bot", seat, level: currentTarget.value || null }),
      },
      h("option", { value: "" }, "you"),
      levels.map((level) => h("option", { value: level }, levels[1] ? `${level} bot` : "bot")),
    );
  }

  #toggleTyping() {
    this.#wantsToType = !this.#wantsToType;
    this.#workbench.draw();
    field(`${this.#id}-move`)?.focus();
  }

  // Making a move.

  /**
   * @param {Snapshot} snapshot
   * @param {SeatState} state
   * @returns {Play}
   */
  #play(snapshot, { moves, forms = [] }) {
    return {
      game: snapshot.game,
      names: namesOf(snapshot),
      isMyTurn: this.#isToMove,
      moves,
      forms,
      picked: this.#picked,
      pick: (picked) => this.#pick(picked),
      send: (move) => this.#send(move),
    };
  }

  /** @param {Picked | null} picked */
  #pick(picked) {
    this.#picked = picked;
    this.#workbench.draw();
    const firstButton = document.querySelector(`#${this.#id}-moves button`);
    if (picked?.choices && firstButton instanceof HTMLElement) firstButton.focus();
  }

  /**
   * Send a move, unless this seat has one on its way. Give any refusal.
   *
   * @param {string} text
   */
  async #send(text) {
    if (this.#isSending || this.seat === null) return { code: "busy" };
    this.#isSending = true;
    this.#picked = null;
    const refused = await this.#workbench.act({ type: "move", seat: this.seat, text });
    this.#isSending = false;
    return refused ? { code: "refused" } : null;
  }

  /**
   * @param {Play} play
   * @param {string[]} otherMoves The legal moves that the view cannot make.
   */
  #controls(play, otherMoves) {
    const { moves, forms } = play;
    const explain = (/** @type {string} */ text) => this.#workbench.showRefusal(text, this.seat);
    /** @type {FormOwner} */
    const owner = {
      place: play,
      draw: this.#workbench.draw,
      showProblem: (_at, text) => explain(text),
      clearProblem: () => explain(""),
    };
    this.#forms.update(forms, moves.length > 0 && this.#layoutMemory.isStagePlayed);
    const buttonMoves = { shown: otherMoves, legal: otherMoves };
    const mustType = this.#isToMove && !moves.length && !forms.length;
    return [
      moveButtons(`${this.#id}-moves`, play, buttonMoves, this.#forms.drawOpeners(owner)),
      this.#forms.drawOpenForm(owner, (move) => this.#send(move), explain),
      (mustType || this.#wantsToType) && this.#moveBox(),
    ];
  }

  /** A refused move stays in the box, where it can be corrected. */
  #moveBox() {
    const id = `${this.#id}-move`;
    const submit = async (/** @type {HTMLFormElement} */ element) => {
      const text = typedIn(id);
      if (!text) this.#workbench.showRefusal("Type a move first.", this.seat);
      else if (await this.#send(text)) field(id)?.select();
      else if (typedIn(id) === text) element.reset();
    };
    const input = h("input", {
      id,
      class: "grow",
      "aria-label": "Move",
      placeholder: "Type a move",
      autocomplete: "off",
      spellcheck: false,
    });
    return form(submit, { class: "row typing" }, input, h("button", null, "Move"));
  }
}

/**
 * Give the props that name a control which shows no label.
 *
 * @param {string} label
 */
function labelled(label) {
  return { "aria-label": label, title: label };
}
