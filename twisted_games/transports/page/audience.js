/**
 * Keeps a line of chat from reaching more seats than it was begun for.
 *
 * A game may change who hears a player while they type. So a draft notes the seats that
 * would hear when it is begun, and drops each one that stops hearing while it is typed.
 * It is sent with /ASIDE, which the server refuses if anybody else would hear by then.
 */

import { series } from "./words.js";

/** @import {Place} from "./place.js" */

export class Draft {
  /** The seats that it is for, or null for the whole room. @type {number[] | null} */
  #seats = null;
  /** The match whose seats those are. */
  #match = "";
  /** Whether it has come back because more would have heard it. */
  heldBack = false;

  /** @param {Place} place */
  follow({ hearers, match }) {
    // A player who may not chat at all has begun no secret for anyone.
    if (!hearers?.length) return;
    if (this.#seats === null) {
      this.#seats = hearers;
      this.#match = match;
    } else if (match === this.#match) {
      this.#seats = this.#seats.filter((seat) => hearers.includes(seat));
    }
  }

  /** In another match, other people may have the seats that it is for.
   * @param {Place} place */
  isForAnotherMatch({ match }) {
    return this.#seats !== null && match !== this.#match;
  }

  /** @param {string} text */
  command(text) {
    return this.#seats ? `/ASIDE ${this.#seats.join(",")} ${text}` : `SAY ${text}`;
  }
}

/** The names of the others who hear the player, or null for the whole room.
 * @param {Place} place */
export function otherHearers({ hearers, seat, start }) {
  return hearers?.filter((hearer) => hearer !== seat).map((hearer) => start?.players[hearer] ?? "") ?? null;
}

/** @param {Place} place
 * @param {string} me */
export function whoHears(place, me) {
  const others = otherHearers(place);
  if (place.running && !place.seats(me)) return "Until the match ends, only other spectators can hear you.";
  if (others === null) return place.hearersHaveChanged ? "Everyone hears you now." : "Everyone in the room hears you.";
  if (!others.length) return "Nobody hears you now.";
  return `Only ${series(others)} ${others.length > 1 ? "hear" : "hears"} you now.`;
}
