/**
 * The page's link to the workbench, which has the match.
 *
 * The workbench describes everything in a snapshot. One request is always waiting for the next
 * snapshot, and the answer to an action holds one too. The two may cross, so a snapshot is taken
 * only if its version is higher than that of the last.
 *
 * If the waiting request fails, the workbench has stopped. The page keeps the last snapshot in
 * view and asks again each second. A workbench that has started again counts its versions afresh.
 */

/** @import {Action, Answer, Snapshot} from "./messages.js" */

const RETRY_MS = 1000;
const NO_ANSWER = "The workbench did not answer.";

/** The latest snapshot, and the actions that lead to the next. */
export class Workbench {
  /** @type {Snapshot | null} */
  snapshot = null;
  hasStopped = false;
  /** When the file was last reloaded while this page was open. @type {Date | null} */
  reloadedAt = null;
  /** Why the latest action was refused, and the seat that shows it, if any. */
  refusal = { text: "", seat: /** @type {number | null} */ (null) };
  /** How many actions have yet to be answered. */
  #unanswered = 0;
  /** Actions are sent one after another, so that they arrive in order. */
  #lastAction = Promise.resolve("");
  /** The step that the author has asked for and not yet got. @type {number | null} */
  #wantedStep = null;

  /** @param {() => void} draw It is called after every change. */
  constructor(draw) {
    this.draw = draw;
  }

  get isBusy() {
    return this.#unanswered > 0;
  }

  /** The step that is shown, or is about to be. */
  get step() {
    return this.#wantedStep ?? this.snapshot?.at ?? -1;
  }

  /** Fetch each new snapshot, for as long as the page is open. */
  async watch() {
    for (;;) {
      const known = this.hasStopped ? null : this.snapshot;
      const snapshot = await fetchJSON(known ? `snapshot?after=${known.version}` : "snapshot");
      if (snapshot) this.#take(snapshot);
      this.hasStopped = !snapshot;
      this.draw();
      if (!snapshot) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /**
   * Carry out an action. Give the reason if it is refused, and otherwise "".
   *
   * @param {Action} action
   */
  act(action) {
    this.#unanswered += 1;
    this.#lastAction = this.#lastAction.then(() => this.#send(action));
    this.showRefusal("", null);
    return this.#lastAction;
  }

  /**
   * Show the position after a step. A slider asks faster than the workbench can answer, so of the
   * steps that are asked for meanwhile, only the last is fetched.
   *
   * @param {number} step
   */
  async goTo(step) {
    const lastStep = (this.snapshot?.timeline.length ?? 0) - 1;
    const isUnderWay = this.#wantedStep !== null;
    this.#wantedStep = Math.max(0, Math.min(step, lastStep));
    if (isUnderWay) return;

    let fetched = null;
    while (fetched !== this.#wantedStep) {
      fetched = this.#wantedStep;
      await this.act({ type: "go", step: fetched });
    }
    this.#wantedStep = null;
    this.draw();
  }

  /**
   * @param {string} text
   * @param {number | null} seat
   */
  showRefusal(text, seat) {
    this.refusal = { text, seat };
    this.draw();
  }

  /** @param {Action} action */
  async #send(action) {
    /** @type {Answer | null} */
    const answer = await fetchJSON("action", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(action),
    });
    this.#unanswered -= 1;
    if (answer) this.#take(answer.snapshot);
    const refused = answer ? (answer.refused ?? "") : NO_ANSWER;
    this.showRefusal(refused, action.type === "move" ? action.seat : null);
    return refused;
  }

  /** @param {Snapshot} snapshot */
  #take(snapshot) {
    const earlier = this.hasStopped ? null : this.snapshot;
    if (earlier && snapshot.version <= earlier.version) return;
    if (earlier?.loads !== snapshot.loads) {
      this.reloadedAt = earlier && new Date();
      this.refusal = { text: "", seat: null };
    }
    this.snapshot = snapshot;
  }
}

/**
 * Give the JSON that answers a request, or null if there is none.
 *
 * @param {string} address
 * @param {RequestInit} [options]
 */
async function fetchJSON(address, options) {
  try {
    const response = await fetch(address, options);
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

/**
 * Find the game that is being played.
 *
 * @param {Snapshot} snapshot
 */
export function gameOf({ games, game }) {
  return games.find((entry) => entry.game === game);
}

/**
 * List the players' names, by seat.
 *
 * @param {Snapshot} snapshot
 */
export function namesOf({ seats }) {
  return seats.map((seat) => seat.name);
}

/**
 * List the seats that are to move. A game may hide this from spectators, so each seat is asked.
 *
 * @param {Snapshot} snapshot
 */
export function seatsToMove({ seats, end }) {
  if (end) return [];
  return [...seats.keys()].filter((seat) => seats[seat].state.to_move.includes(seat));
}

/**
 * Give a path without its folders.
 *
 * @param {string} path
 */
export function nameOfFile(path) {
  return path.split(/[/\\]/).at(-1);
}
