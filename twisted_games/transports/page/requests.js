/**
 * What the players of a match must agree on: a draw, and taking a move back.
 *
 * For each, one command both asks and agrees, and a request lapses at the next move. The server has
 * no command to refuse. So a player who dismisses a request only stops seeing it, and can still
 * agree to it by the button with which they would have asked.
 */

import { button, confirmed } from "./controls.js";
import { icon } from "./icons.js";
import { h } from "./preact.js";
import { ignoreFirstTaps, ignoreSecondTap } from "./taps.js";
import { isBot, joinNames } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {Place} from "./place.js" */

/** The requests that the player has dismissed, each as `keyOfRequest` names it. */
const dismissed = new Set();

/**
 * Draw another player's request, if there is one that this player has yet to answer.
 *
 * @param {App} app
 */
export function openRequest(app) {
  const { undoRequests, drawOffers } = app.place;
  const { name } = app.session;
  if (isUnanswered(app, "takeback", undoRequests)) {
    const allow = button("Allow", takeBackAction(app), { class: "primary" });
    return requestBar(app, "takeback", describeUndoRequests(undoRequests, name), allow);
  }
  if (isUnanswered(app, "draw", drawOffers)) {
    const agree = confirmed("Agree to a draw?", drawAction(app));
    const accept = button("Accept", agree, { class: "primary" });
    return requestBar(app, "draw", describeDrawOffers(drawOffers, name), accept);
  }
  return null;
}

/**
 * Say what has been asked for, if the player is not being shown it by `openRequest`.
 *
 * @param {App} app
 */
export function requestNews({ place, session }) {
  const isNews = (/** @type {string[]} */ askers) =>
    askers.includes(session.name) || (askers.length > 0 && !place.isPlaying);
  if (isNews(place.undoRequests)) return describeUndoRequests(place.undoRequests, session.name);
  if (isNews(place.drawOffers)) return describeDrawOffers(place.drawOffers, session.name);
  return "";
}

/**
 * @param {App} app
 * @param {string} kind
 * @param {string[]} askers
 */
function isUnanswered({ place, session }, kind, askers) {
  if (!place.isPlaying || !askers.length || askers.includes(session.name)) return false;
  return !dismissed.has(keyOfRequest(place, kind));
}

/**
 * @param {Place} place
 * @param {string} kind
 */
function keyOfRequest({ match, state }, kind) {
  return `${match} ${state?.step} ${kind}`;
}

/**
 * @param {App} app
 * @param {string} kind
 * @param {string} text
 * @param {import("./preact.js").Child} agreeButton
 */
function requestBar(app, kind, text, agreeButton) {
  function dismiss() {
    // "Allow takeback" or "Take back" is about to appear in the same place.
    ignoreSecondTap();
    dismissed.add(keyOfRequest(app.place, kind));
    app.draw();
  }
  return h(
    "div",
    { key: kind, class: "request", ref: ignoreFirstTaps },
    h("p", { role: "alert" }, `${text} To refuse, play on.`),
    agreeButton,
    button(icon("close"), dismiss, { class: "icon-only", "aria-label": "Dismiss" }),
  );
}

/**
 * Make the action that asks or agrees. After a drop, the command is sent again only in the position
 * for which it was meant.
 *
 * @param {App} app
 * @param {string} command
 * @param {() => string[]} askers
 */
function askInThisPosition(app, command, askers) {
  const step = app.place.state?.step;
  const isPositionGone = () => !app.place.isRunning || app.place.state?.step !== step;
  const isDone = () => askers().includes(app.session.name) || isPositionGone();
  return () => app.act("room", command, isDone);
}

// Taking a move back.

/**
 * Draw "Take back", if the match has takebacks and the player has a move to take back.
 *
 * @param {App} app
 */
export function takeBackButton(app) {
  const { place, session } = app;
  if (!place.start?.takebacks || !place.isPlaying) return null;
  const hasAsked = place.undoRequests.includes(session.name);
  const wouldAgree = !hasAsked && place.undoRequests.length > 0;
  if (!wouldAgree && place.ownLastStep === 0) return null;
  const content = [icon("undo"), wouldAgree ? "Allow takeback" : "Take back"];
  return button(content, takeBackAction(app), { id: "take-back", off: hasAsked });
}

/**
 * The command names the step, and the seat whose move is meant. So the server takes neither a late
 * "Allow" for a new request, nor a "Take back" that crosses another's for an agreement.
 *
 * @param {App} app
 */
function takeBackAction(app) {
  const { place } = app;
  const [asker] = place.undoRequests;
  const seat = asker === undefined ? place.seat : place.seatInMatch(asker);
  // A guest who has lost their name since the match began is not found by it.
  const command = `/UNDO ${place.state?.step} ${seat === -1 ? "" : seat}`.trim();
  return askInThisPosition(app, command, () => app.place.undoRequests);
}

/**
 * @param {string[]} askers The first of them made the request, and the others have agreed.
 * @param {string} ownName
 */
function describeUndoRequests([asker, ...agreed], ownName) {
  if (asker === ownName) return "Takeback asked, until the next move.";
  if (agreed.includes(ownName)) return "You have allowed a takeback.";
  return `${asker} asks to take back a move.`;
}

// Agreeing to a draw.

/**
 * Draw the menu's button for offering a draw, or accepting one.
 *
 * @param {App} app
 */
export function drawButton(app) {
  const { place, session } = app;
  if (!canAgreeToDraw(place)) return null;
  const offer = drawAction(app);
  if (place.drawOffers.includes(session.name)) {
    return button([icon("draw"), "Draw offered"], offer, { id: "draw", off: true });
  }
  const wouldAgree = place.drawOffers.length > 0;
  const content = [icon("draw"), wouldAgree ? "Accept draw" : "Offer draw"];
  const question = wouldAgree ? "Agree to a draw?" : "Offer a draw?";
  return button(content, confirmed(question, offer), { id: "draw" });
}

/** @param {App} app */
function drawAction(app) {
  return askInThisPosition(app, "/DRAW", () => app.place.drawOffers);
}

/**
 * A draw is agreed among two or more people, and never while a bot plays.
 *
 * @param {Place} place
 */
function canAgreeToDraw({ start, state }) {
  if (!start || !state || state.stood_in?.length) return false;
  const stillIn = start.players.filter((_, seat) => !state.out?.includes(seat));
  return stillIn.length > 1 && !stillIn.some(isBot);
}

/**
 * @param {string[]} offers
 * @param {string} ownName
 */
function describeDrawOffers(offers, ownName) {
  if (offers.includes(ownName)) return "You have offered a draw.";
  return `${joinNames(offers)} ${offers.length > 1 ? "offer" : "offers"} a draw.`;
}
