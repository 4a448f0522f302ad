/**
 * The box in which a move is typed.
 *
 * It is there when the game lists no moves, so that nothing could be clicked. Otherwise it appears
 * only when the player asks for it in the menu, and stays until the player closes it.
 */

import {
  button,
  discardSecret,
  field,
  form,
  sendField,
  trueOrAbsent,
  typedIn,
} from "./controls.js";
import { icon } from "./icons.js";
import { h } from "./preact.js";
import { isSecretMove } from "./secrets.js";
import { onLogOut } from "./storage.js";
import { ignoreSecondTap } from "./taps.js";

/** @import {App} from "./app.js" */
/** @import {Send} from "./match.js" */

let wasAskedFor = false;
onLogOut(() => {
  wasAskedFor = false;
});

/**
 * Show the box, and give it the focus.
 *
 * @param {App} app
 */
export function openMoveBox(app) {
  wasAskedFor = true;
  app.draw();
  field("move")?.focus({ preventScroll: true });
}

/**
 * Draw the box, if it is needed or has been asked for.
 *
 * @param {App} app
 * @param {boolean} isNeeded
 * @param {Send} send
 * @param {(text: string) => void} explainEmpty It is called if the box is sent with nothing in it.
 */
export function moveBox(app, isNeeded, send, explainEmpty) {
  if (!isNeeded && !wasAskedFor) return null;

  function submit() {
    const text = typedIn("move");
    if (isSecretMove(text, app.place.state?.moves ?? [])) discardSecret(app, "move", "move");
    else if (text) sendField(app, "move", send);
    else explainEmpty("Type a move first.");
  }

  const input = h("input", {
    id: "move",
    class: "grow",
    "aria-label": "Type a move",
    placeholder: "Type a move",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
  });
  const moveButton = h("button", { "aria-disabled": trueOrAbsent(!app.place.isMyTurn) }, "Move");
  return form(submit, { class: "row typing" }, input, moveButton, !isNeeded && closeButton(app));
}

/** @param {App} app */
function closeButton(app) {
  function close() {
    ignoreSecondTap();
    wasAskedFor = false;
    app.draw();
  }
  return button(icon("close"), close, { class: "icon-only", "aria-label": "Stop typing moves" });
}
