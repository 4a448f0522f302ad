/**
 * Tells what has happened in a match, step by step, for a room and for a replay.
 *
 * A step is told in a line of the page's own, such as "Ann played Q♠.", followed by the notes that
 * the game announced. If a note tells the move already, the page's line is left out. move_words.js
 * finds the words for a move in the views before and after its step.
 */

import { describeMove, inShownWords } from "./move_words.js";
import { undoneSteps } from "./takebacks.js";
import { describeDeparture, joinNames, seatName } from "./words.js";

/** @import {Setting} from "./move_words.js" */
/** @import {Place} from "./place.js" */
/** @import {Block, Step} from "./types.js" */

/**
 * What is known of the match that is being told.
 *
 * @typedef {object} Telling
 * @property {string[]} players
 * @property {number | null} ownSeat This seat is called "You", and the views are its own.
 * @property {Map<number, Block[]>} views The views that are known, by their steps.
 */

/**
 * @typedef {object} StoryLine
 * @property {string} key It stays the same for as long as the line is shown.
 * @property {string} text
 * @property {boolean} isOld Whether the line is from before the player's own last move.
 * @property {boolean} isUndone Whether its step has been taken back.
 */

/** A room is drawn several times a second, and each step is told once. */
const toldSteps = /** @type {WeakMap<Step, string[]>} */ (new WeakMap());

/**
 * Tell the latest steps of the match that is shown in a room, oldest first.
 *
 * @param {Place} place
 * @returns {StoryLine[]}
 */
export function storyLines({ start, steps, views, ownLastStep }) {
  if (!start) return [];
  const telling = { players: start.players, ownSeat: start.seat, views };
  const undone = undoneSteps(steps);
  return steps.flatMap((step) => {
    const lines = toldSteps.get(step) ?? describeStep(step, telling);
    toldSteps.set(step, lines);
    const marks = { isOld: step.step < ownLastStep, isUndone: undone.has(step.step) };
    return lines.map((text, index) => ({ key: `${step.step} ${index}`, text, ...marks }));
  });
}

/**
 * Say what happened at a step, in any number of lines.
 *
 * @param {Step} step
 * @param {Telling} telling
 * @returns {string[]}
 */
export function describeStep(step, telling) {
  const { last, departure, notes = [] } = step;
  if (!last) return notes.length ? notes : describeStepWithoutMover(step);
  const who = last.by_bot
    ? seatName(telling.players, last.seat, [last.seat])
    : nameSeats(step, last.seat, telling);
  if (departure) return [`${who} ${describeDeparture(departure)}.`, ...notes];
  if (last.move === null) return notes.length ? notes : [`${who} moved.`];

  const setting = settingOf(step.step, last.seat, telling);
  if (notesTellMove(notes, last.move, setting)) return notes;
  return [withFullStop(`${who} ${describeMove(last.move, setting)}`), ...notes];
}

/**
 * Such a step is a takeback, the match's start, the end of the game's timer, or the last state of a
 * match that was stopped. The result explains the last of these.
 *
 * @param {Step} step
 */
function describeStepWithoutMover({ step, to_move, back_to }) {
  if (back_to !== undefined) return ["A move was taken back."];
  const isTimer = step > 0 && to_move?.length !== 0;
  return isTimer ? ["Time ran out."] : [];
}

/**
 * Name the seat that made a step, and any that went out together with it. "You" comes first.
 *
 * @param {Step} step
 * @param {number} mover
 * @param {Telling} telling
 */
function nameSeats({ together = [] }, mover, { players, ownSeat }) {
  const seats = [mover, ...together];
  const others = seats.filter((seat) => seat !== ownSeat).map((seat) => players[seat]);
  return joinNames(others.length < seats.length ? ["You", ...others] : others);
}

/**
 * @param {number} step
 * @param {number} seat The seat that moved at that step.
 * @param {Telling} telling
 * @returns {Setting}
 */
function settingOf(step, seat, { players, ownSeat, views }) {
  const before = views.get(step - 1) ?? [];
  const after = views.get(step) ?? [];
  const [earliest = []] = views.values();
  const sample = after.length ? after : earliest;
  return { before, after, sample, players, seat, isOwn: seat === ownSeat };
}

/**
 * Tell whether the game has told of a move itself, as in "Ann bids 3." or "Ann calls.". Such a note
 * begins with the mover's name, and has the move's last word in it, as typed or as shown.
 *
 * @param {string[]} notes
 * @param {string} move
 * @param {Setting} setting
 */
function notesTellMove(notes, move, setting) {
  const name = setting.players[setting.seat];
  const lastWord = move.split(" ").at(-1) ?? "";
  const spellings = [lastWord, inShownWords(lastWord, setting)];
  return notes.some((note) => {
    if (!note.startsWith(`${name} `)) return false;
    const words = note.slice(name.length + 1).split(/[\s.,:;!?]+/);
    const isItsVerb = [`${move}s`, `${move}es`].includes(words[0]);
    return isItsVerb || spellings.some((word) => words.includes(word));
  });
}

/** @param {string} sentence */
function withFullStop(sentence) {
  return /\p{L}[.!?]$/u.test(sentence) ? sentence : `${sentence}.`;
}
