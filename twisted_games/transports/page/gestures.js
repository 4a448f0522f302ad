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
 *
 * A click may also skip to the last place of a longer gesture, such as the end of a double jump, if
 * only one move ends there. Dragging makes the same clicks: see dragging.js.
 */

/** @import {Gesture, Play} from "./types.js" */

/** What may stand between the two labels in a cell's name. */
export const LABEL_SEPARATORS = ["", ",", " ", "-"];
/** What may stand between two places' names in a move. */
const PLACE_SEPARATOR = /^[-x ,>:]+/i;

/** If no more pieces than this can move, as when a jump is forced, the board points them out. */
const FEW_MOVABLE = 3;

/** The clicks so far on one board, and what the next one does. Each drawing makes a new one. */
export class Clicks {
  #gestures;
  #play;
  #owner;
  #shortcuts;
  #hasMissed;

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
    const picked = play.picked?.owner === owner ? play.picked.indexes : null;
    // A new position may have made the path impossible.
    this.path = picked && this.#gesturesBeginningWith(picked).length ? picked : [];
    // A click on a place that does nothing leaves an empty pick.
    this.#hasMissed = picked?.length === 0;
    /** The places that can begin a move. */
    this.starts = this.#placesAfter([]);
    /** The places that begin a move of several clicks. */
    this.movable = new Set(gestures.flatMap(({ path }) => (path.length > 1 ? path[0] : [])));
    const next = this.path.length ? this.#placesAfter(this.path) : new Set();
    this.#shortcuts = this.#findShortcuts(next);
    /** The places that can continue the path. @type {Set<number>} */
    this.targets = new Set([...next, ...this.#shortcuts.keys()]);
  }

  /**
   * Tell whether a click on a place begins or continues a move.
   *
   * @param {number} place
   */
  isOpen(place) {
    return this.starts.has(place) || this.targets.has(place);
  }

  /**
   * Tell whether to point out that the piece in a place can move. A mark on each of many pieces
   * would clutter the board, so those are marked only after a click that missed them all.
   *
   * @param {number} place
   */
  isHinted(place) {
    if (this.path.length || !this.movable.has(place)) return false;
    return this.movable.size <= FEW_MOVABLE || this.#hasMissed;
  }

  /** @param {number} place It is -1 for a click on no place. */
  click(place) {
    if (this.targets.has(place)) this.drop(place);
    else if (place === this.path.at(-1)) this.#finish(this.path);
    else if (this.starts.has(place)) this.#extendTo([place]);
    else if (this.path.length) this.putBack();
    else if (this.movable.size) this.#play.pick({ owner: this.#owner, indexes: [] });
  }

  /**
   * Tell whether a drag may begin in a place. A press on a target is the end of a move.
   *
   * @param {number} place
   */
  canLift(place) {
    return this.movable.has(place) && !this.targets.has(place);
  }

  /**
   * Tell whether a piece may be dropped in a place. Where it was lifted, it stays selected.
   *
   * @param {number} place
   */
  canDrop(place) {
    return this.targets.has(place) || place === this.path[0];
  }

  /**
   * Select the piece in a place. If it is part of the way through a move, it goes on from there.
   *
   * @param {number} place
   */
  lift(place) {
    const isOnItsWay = place === this.path[0] && this.targets.size > 0;
    if (!isOnItsWay) this.#play.pick({ owner: this.#owner, indexes: [place] });
  }

  /**
   * Continue the path to a place if that is a target, and tell whether a move was sent.
   *
   * @param {number} place
   */
  drop(place) {
    if (!this.targets.has(place)) return false;
    return this.#extendTo(this.#shortcuts.get(place) ?? [...this.path, place]);
  }

  /** Forget the path. */
  putBack() {
    if (this.path.length) this.#play.pick(null);
  }

  /** @param {number[]} path */
  #gesturesBeginningWith(path) {
    return this.#gestures.filter((gesture) =>
      path.every((place, index) => gesture.path[index] === place),
    );
  }

  /** @param {number[]} path */
  #placesAfter(path) {
    const gestures = this.#gesturesBeginningWith(path);
    return new Set(gestures.flatMap((gesture) => gesture.path[path.length] ?? []));
  }

  /**
   * Find the places where just one move ends, and where a click has no other meaning.
   *
   * @param {Set<number>} next The places that come next in the path.
   * @returns {Map<number, number[]>} The whole path to each.
   */
  #findShortcuts(next) {
    if (!this.path.length) return new Map();
    const meaningful = new Set([...next, ...this.starts, ...this.path]);
    const gestures = this.#gesturesBeginningWith(this.path);
    /** @type {Map<number, Gesture[]>} */
    const byEnd = new Map();
    for (const gesture of gestures) {
      const end = gesture.path[gesture.path.length - 1];
      if (!meaningful.has(end)) byEnd.set(end, [...(byEnd.get(end) ?? []), gesture]);
    }
    const unique = [...byEnd].filter(([, ending]) => ending.length === 1);
    return new Map(unique.map(([end, [gesture]]) => [end, gesture.path]));
  }

  /**
   * @param {number[]} path
   * @returns {boolean} Whether a move was sent.
   */
  #extendTo(path) {
    if (!this.#placesAfter(path).size) return this.#finish(path);
    this.#play.pick({ owner: this.#owner, indexes: path });
    return false;
  }

  /**
   * Send the move that the path makes, or ask which of several. If it makes none, forget it.
   *
   * @param {number[]} path
   * @returns {boolean} Whether a move was sent.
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
    return choices.length === 1;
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
