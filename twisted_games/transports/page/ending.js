/**
 * What makes the end of a match an occasion: how it ended, the player's new rating, and confetti
 * for a winner. The result itself is the status, which room.css then writes large.
 */

import { h } from "./preact.js";
import { describeDeparture, describeEnding, formatRating } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Place} from "./place.js" */
/** @import {Start, Step} from "./types.js" */

const CONFETTI_COUNT = 24;

/**
 * Draw the lines below the result, if the match has ended.
 *
 * @param {App} app
 */
export function outcome({ place, session }) {
  if (!place.end) return null;
  const rating = place.ratingOf(session.name);
  return h(
    "div",
    { id: "outcome" },
    h("p", { class: "last-word" }, lastWord(place)),
    rating && h("p", { class: "new-rating" }, `Your rating: ${formatRating(rating)}.`),
  );
}

/**
 * Say how the match ended: by the game's last note, such as "Checkmate.", or by who went out.
 *
 * @param {Place} place
 */
function lastWord({ start, steps, end }) {
  const step = steps.at(-1);
  if (!start || !step || !end) return "";
  // A match that was agreed or stopped has no last step of its own, only that of an earlier move.
  const wasDecidedByStep = end.reason === "finished" || describeEnding(end) !== "";
  if (!wasDecidedByStep) return "";
  return [whoWentOut(step, start), step.notes?.at(-1)].filter(Boolean).join(" ");
}

/**
 * @param {Step} step
 * @param {Start} start
 */
function whoWentOut({ last, departure }, { players, seat }) {
  if (!last || !departure) return "";
  const who = last.seat === seat ? "You" : players[last.seat];
  return `${who} ${describeDeparture(departure)}.`;
}

/**
 * Draw confetti if the player has won. It falls once, and not at all under reduced motion.
 *
 * @param {Place} place
 */
export function confetti({ end, seat, isPlayedByBot }) {
  const hasWon = seat !== null && end?.winners.includes(seat) && !isPlayedByBot;
  if (!hasWon) return null;
  const scraps = Array.from({ length: CONFETTI_COUNT }, (_, index) => {
    // These multipliers only scatter the scraps, so that they do not fall in a line.
    const style = { "--x": (index * 37) % 100, "--lag": (index * 7) % 10, "--hue": index * 67 };
    return h("i", { style });
  });
  return h("div", { class: "confetti", "aria-hidden": true }, scraps);
}
