/**
 * Tells what has happened in a match, step by step.
 */

import { describeStep } from "./words.js";

/** @import {Place} from "./place.js" */

/**
 * @typedef {object} StoryLine
 * @property {string} key It stays the same for as long as the line is shown.
 * @property {string} text
 * @property {boolean} isOld Whether the line is from before the player's own last move.
 */

/**
 * Tell the latest steps of the match that is shown, oldest first.
 *
 * @param {Place} place
 * @returns {StoryLine[]}
 */
export function storyLines({ start, steps, ownLastStep }) {
  if (!start) return [];
  return steps.flatMap((step) => {
    const isOld = step.step < ownLastStep;
    const lines = describeStep(step, start.players, start.seat);
    return lines.map((text, index) => ({ key: `${step.step} ${index}`, text, isOld }));
  });
}
