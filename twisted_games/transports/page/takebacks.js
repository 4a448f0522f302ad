/**
 * Works out which steps of a match still stand.
 *
 * A takeback is a step like any other, so the numbers of steps only ever rise. Its `back_to` is the
 * step whose position has come back, and the steps between the two no longer stand. The functions
 * here take a list of steps, oldest first, which may hold only the latest ones of its match.
 */

/** @import {Step} from "./types.js" */

/**
 * List the steps that led to the present position. That leaves out the takebacks themselves.
 *
 * @param {Step[]} steps
 */
function standingSteps(steps) {
  const standing = [];
  let latest = Infinity;
  for (const step of [...steps].reverse()) {
    if (step.step > latest) continue;
    if (step.back_to === undefined) standing.push(step);
    else latest = step.back_to;
  }
  return standing.reverse();
}

/**
 * Give the numbers of the steps that were taken back.
 *
 * @param {Step[]} steps
 */
export function undoneSteps(steps) {
  const standing = new Set(standingSteps(steps));
  const undone = steps.filter((step) => step.back_to === undefined && !standing.has(step));
  return new Set(undone.map((step) => step.step));
}

/**
 * Give the number of the step that first made the position which is shown at a step. It is that
 * same step, unless that is a takeback.
 *
 * @param {Step[]} steps
 * @param {number} number
 * @returns {number}
 */
export function originOf(steps, number) {
  const backTo = steps.find((step) => step.step === number)?.back_to;
  return backTo === undefined ? number : originOf(steps, backTo);
}

/**
 * Give the step of a seat's last move that stands, or 0 if it has none. If that move is older than
 * the list, and is not the one given, this is the latest step that it can have been.
 *
 * @param {Step[]} steps
 * @param {number | null} seat
 * @param {number} lastMade The step of the seat's last move, whether or not that stands.
 */
export function lastStandingMove(steps, seat, lastMade) {
  const own = standingSteps(steps).filter((step) => step.last?.seat === seat && !step.departure);
  if (own.length) return own[own.length - 1].step;
  const beforeList = (steps[0]?.step ?? Infinity) - 1;
  const returns = steps.map((step) => step.back_to ?? Infinity);
  return Math.max(0, Math.min(lastMade, beforeList, ...returns));
}
