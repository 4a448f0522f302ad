/**
 * The clock of a running match.
 *
 * A match has one deadline, however many seats are to move. main.js draws the page several times a
 * second while it runs, and the time left is worked out afresh each time.
 */

import { h } from "./preact.js";
import { formatDuration } from "./words.js";

/** @import {Place} from "./place.js" */

/** Time counts as short from this many seconds. */
const SHORT_OF_TIME = 10;

/**
 * Count the whole seconds that are left until a deadline.
 *
 * @param {number} deadline A time by `performance.now`.
 */
export function secondsUntil(deadline) {
  return Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
}

/** @param {Place} place */
function secondsLeft({ isRunning, deadline }) {
  return isRunning && deadline !== null ? secondsUntil(deadline) : null;
}

/**
 * Tell whether the clock is about to run out.
 *
 * @param {Place} place
 */
export function isTimeShort(place) {
  const seconds = secondsLeft(place);
  return seconds !== null && seconds <= SHORT_OF_TIME;
}

/**
 * Draw the time left, if a clock or a timer is running.
 *
 * @param {Place} place
 */
export function clock(place) {
  const seconds = secondsLeft(place);
  if (seconds === null) return null;
  const props = {
    role: "timer",
    "aria-label": "Time left",
    class: isTimeShort(place) ? "short" : "",
  };
  return h("span", props, formatDuration(seconds));
}
