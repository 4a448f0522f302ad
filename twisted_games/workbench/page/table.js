/**
 * The seats of the match, side by side or one at a time.
 *
 * The author chooses what is shown: all the seats and the spectator, one of them, or whoever is to
 * move. The last of these stays with a seat until another that no bot plays is to move in its
 * place. The choice lasts for as long as the tab does.
 */

import { button, classes } from "../../transports/page/controls.js";
import { h } from "../../transports/page/preact.js";
import { SeatCard } from "./seat_card.js";
import { namesOf, seatsToMove } from "./workbench.js";

/** @import {Snapshot} from "./messages.js" */
/** @import {Workbench} from "./workbench.js" */

const ALL = "all";
const MOVER = "mover";
const SPECTATOR = "spectator";
const STORAGE_KEY = "workbench seats";
/** A narrower window than this begins with one seat at a time. */
const HAS_ROOM_FOR_ALL = matchMedia("(min-width: 75rem)");

/** The cards of all the seats, and the choice among them. */
export class Table {
  #workbench;
  /** One for each seat, and then the spectator's. @type {SeatCard[]} */
  #cards = [];
  /** What the cards were made for. They begin afresh with a new match or new rules. */
  #madeFor = "";
  /** ALL, MOVER, SPECTATOR, or a seat's number. */
  #choice = sessionStorage.getItem(STORAGE_KEY) ?? (HAS_ROOM_FOR_ALL.matches ? ALL : MOVER);
  /** The seat that MOVER stands for. */
  #followed = 0;
  /** Once a seat has had a form, all the cards leave room for one. */
  #hasForms = false;

  /** @param {Workbench} workbench */
  constructor(workbench) {
    this.#workbench = workbench;
  }

  /** @param {Snapshot} snapshot A snapshot that has not been drawn yet. */
  update(snapshot) {
    const { game, loads, options, seed, seats } = snapshot;
    const madeFor = JSON.stringify([game, loads, options, seed, seats.length]);
    if (madeFor !== this.#madeFor) {
      this.#madeFor = madeFor;
      this.#hasForms = false;
      const viewers = seats.length ? [...seats.keys(), null] : [];
      this.#cards = viewers.map((seat) => new SeatCard(this.#workbench, seat));
    }
    for (const card of this.#cards) card.update(snapshot);
    if (seats.some(({ state }) => state.forms?.length)) this.#hasForms = true;
    if (seats.length) this.#follow(snapshot);
  }

  /** @param {Snapshot} snapshot */
  #follow(snapshot) {
    const { seats } = snapshot;
    if (Number(this.#choice) >= seats.length) this.#choice = MOVER;
    if (this.#followed >= seats.length) this.#followed = 0;
    const movers = seatsToMove(snapshot).filter((seat) => !seats[seat].bot);
    if (movers.length && !movers.includes(this.#followed)) this.#followed = movers[0];
  }

  /**
   * Draw the buttons that choose what is shown.
   *
   * @param {Snapshot} snapshot
   */
  chooser(snapshot) {
    const movers = seatsToMove(snapshot);
    const seatButtons = namesOf(snapshot).map((name, seat) =>
      this.#choiceButton(name, String(seat), movers.includes(seat)),
    );
    return h(
      "div",
      { class: "chooser", role: "group", "aria-label": "Seats to show" },
      this.#choiceButton("All seats", ALL),
      this.#choiceButton("Whoever moves", MOVER),
      seatButtons,
      this.#choiceButton("Spectator", SPECTATOR),
    );
  }

  /**
   * @param {string} text
   * @param {string} choice
   */
  #choiceButton(text, choice, isToMove = false) {
    const choose = () => {
      this.#choice = choice;
      sessionStorage.setItem(STORAGE_KEY, choice);
      this.#workbench.draw();
    };
    return button(text, choose, {
      key: choice,
      class: classes(isToMove && "to-move"),
      title: isToMove ? "To move" : undefined,
      "aria-pressed": choice === this.#choice,
    });
  }

  /** @param {Snapshot} snapshot */
  draw(snapshot) {
    const cards = this.#shownCards().map((card) => card.draw(snapshot));
    const className = classes(cards.length > 1 && "side-by-side", this.#hasForms && "with-forms");
    return h("div", { id: "table", class: className }, cards);
  }

  #shownCards() {
    if (this.#choice === ALL) return this.#cards;
    if (this.#choice === SPECTATOR) return this.#cards.slice(-1);
    const seat = this.#choice === MOVER ? this.#followed : Number(this.#choice);
    return this.#cards.filter((card) => card.seat === seat);
  }

  /**
   * After a move from a seat's card, go on to the card of the seat that moves next, so that a whole
   * match can be played by keyboard. Do the same if the element with the focus has gone.
   *
   * @param {Element | null} hadFocus The element that had the focus before the page was drawn.
   */
  revealMover(hadFocus) {
    const hasMoved = this.#cards.some((card) => card.hasMoved);
    const next = this.#shownCards().find((card) => card.seat === this.#followed);
    const isFocusElsewhere = hadFocus?.closest("header, .panels, .toolbar");
    if (!hadFocus?.isConnected || (hasMoved && !isFocusElsewhere)) next?.focus();
  }
}
