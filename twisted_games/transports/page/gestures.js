/**
 * Making a move by clicks on a board, which is a grid or a picture.
 *
 * A board has places that can be clicked, numbered from 0: a grid's cells, or the moves of a
 * picture's items. A game lists its legal moves only as text, so the board first works out which
 * places each move names. The result is a list of gestures: the move "e2e4" becomes a click on e2
 * and then one on e4.
 *
 * The places that have been clicked so far are the path. After each click, the move is sent if the
 * path completes exactly one gesture and begins no longer one. If it begins a longer one, the board
 * waits for more, and another click on the last place ends the path there. If it completes several,
 * such as "b7a8 queen" and "b7a8 rook", match.js offers them as buttons.
 */

/** @import {Gesture, Play} from "./types.js" */

/** What may stand between two places' names in a move. */
const PLACE_SEPARATOR = /^[-x ,>:]+/i;

/** The clicks so far on one board, and what the next one does. Each drawing makes a new one. */
export class Clicks {
  #gestures;
  #play;
  #owner;

  /**
   * @param {Gesture[]} gestures
   * @param {Play} play
   * @param {string} owner It tells this board's pick from that of any other part of the view.
   */
  constructor(gestures, play, owner) {
    this.#gestures = gestures;
    this.#play = play;
    this.#owner = owner;
    /** The moves that can be made on this board. */
    this.moves = gestures.map((gesture) => gesture.move);
    this.path = play.picked?.owner === owner ? play.picked.indexes : [];
    /** The places that can begin a move. */
    this.starts = this.#placesAfter([]);
    /** The places that can continue the path. @type {Set<number>} */
    this.targets = this.path.length ? this.#placesAfter(this.path) : new Set();
  }

  /**
   * Tell whether a click on a place begins or continues a move.
   *
   * @param {number} place
   */
  isOpen(place) {
    return this.starts.has(place) || this.targets.has(place);
  }

  /** @param {number} place */
  click(place) {
    if (this.targets.has(place)) this.#extendTo([...this.path, place]);
    else if (place === this.path.at(-1)) this.#finish(this.path);
    else this.#extendTo([place]);
  }

  /** @param {number[]} path */
  #gesturesBeginningWith(path) {
    return this.#gestures.filter((gesture) =>
      path.every((place, index) => gesture.path[index] === place),
    );
  }

  /** @param {number[]} path */
  #placesAfter(path) {
    return new Set(this.#gesturesBeginningWith(path).map((gesture) => gesture.path[path.length]));
  }

  /** @param {number[]} path */
  #extendTo(path) {
    const canGoOn = this.#gesturesBeginningWith(path).some(
      (gesture) => gesture.path.length > path.length,
    );
    if (canGoOn) this.#play.pick({ owner: this.#owner, indexes: path });
    else this.#finish(path);
  }

  /**
   * Send the move that the path makes, or ask which of several. If it makes none, drop it.
   *
   * @param {number[]} path
   */
  #finish(path) {
    const complete = this.#gesturesBeginningWith(path).filter(
      (gesture) => gesture.path.length === path.length,
    );
    // One move may have been found in two ways.
    const byMove = new Map(complete.map((gesture) => [gesture.move, gesture]));
    const choices = [...byMove.values()];
    if (choices.length === 0) this.#play.pick(null);
    else if (choices.length === 1) this.#play.send(choices[0].move);
    else this.#play.pick({ owner: this.#owner, indexes: path, choices });
  }
}

/**
 * Find the moves that spell the names of places, ignoring case.
 *
 * @param {string[]} names Each place's name, or "" if it has none.
 * @param {string[]} moves
 */
export function spelledGestures(names, moves) {
  const reader = new MoveReader(names);
  return moves.flatMap((move) => reader.gestureOf(move) ?? []);
}

/** Reads moves as lists of places. */
class MoveReader {
  #placesByName;
  #longestName;

  /** @param {string[]} names */
  constructor(names) {
    this.#placesByName = new Map(names.map((name, place) => [name.toLowerCase(), place]));
    this.#placesByName.delete("");
    this.#longestName = Math.max(0, ...names.map((name) => name.length));
  }

  /**
   * @param {string} move
   * @returns {Gesture | null}
   */
  gestureOf(move) {
    const path = [];
    let rest = move;
    let next = this.#readPlace(rest);
    while (next) {
      path.push(next.place);
      rest = next.rest;
      // A name may itself begin with "x", so the text is first tried with nothing skipped.
      next = this.#readPlace(rest) ?? this.#readPlace(rest.replace(PLACE_SEPARATOR, ""));
    }
    // One name with other text after it may be chance, so a suffix needs two places before it.
    const fewestPlaces = rest ? 2 : 1;
    return path.length >= fewestPlaces ? { move, path, suffix: rest.trim() } : null;
  }

  /**
   * Read the longest name that the text begins with, so that "a10" is not taken for "a1".
   *
   * @param {string} text
   */
  #readPlace(text) {
    for (let length = this.#longestName; length > 0; length--) {
      const place = this.#placesByName.get(text.slice(0, length).toLowerCase());
      if (place !== undefined) return { place, rest: text.slice(length) };
    }
    return null;
  }
}
