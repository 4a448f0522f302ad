/** The button that offers a draw, or accepts one. */

import { button } from "./controls.js";
import { isBot } from "./words.js";

/** @import {App} from "./app.js"
 * @import {Place} from "./place.js" */

/** @param {App} app */
export function drawButton(app) {
  const { place, session } = app;
  if (!canBeDrawn(place)) return null;
  const step = place.state?.step;

  function ask() {
    // After a drop it is sent again only in the position for which it was meant.
    const isDone = () => app.place.drawOffers.includes(session.name) || app.place.state?.step !== step || !app.place.running;
    return app.act("room", "/DRAW", isDone);
  }

  if (place.drawOffers.includes(session.name)) return button("Draw offered", ask, { id: "draw", off: true });
  if (place.drawOffers.length) {
    return button("Accept draw", () => confirm("Agree to a draw?") && ask(), { id: "draw", class: "primary" });
  }
  return button("Offer draw", () => confirm("Offer a draw?") && ask(), { id: "draw" });
}

/** A draw is agreed among two or more people, with no bot.
 * @param {Place} place */
function canBeDrawn({ start, state }) {
  if (!start || !state || state.stood_in?.length) return false;
  const stillIn = start.players.filter((_, seat) => !state.out?.includes(seat));
  return stillIn.length > 1 && !stillIn.some(isBot);
}
