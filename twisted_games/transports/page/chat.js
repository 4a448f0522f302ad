/** A room's chat. */

import { Draft, otherHearers, whoHears } from "./audience.js";
import { button, card, dropSecret, field, form, problem, sendField } from "./controls.js";
import { h } from "./preact.js";
import { isSecretCommand } from "./secrets.js";
import { onLogOut } from "./storage.js";
import { series } from "./words.js";

/** @import {App} from "./app.js" */

const MORE_HEARERS = {
  code: "more_hearers",
  message: "Not sent: more players would hear this now than when you began it.",
};

/** The kinds of input that can begin a line. Enter and Undo are input too, and begin none. */
const NEW_TEXT = ["insertText", "insertCompositionText", "insertFromPaste"];

/** For whom the line in the box is meant. */
let draft = new Draft();
onLogOut(() => (draft = new Draft()));

/** @param {App} app */
export function chatCard(app) {
  const { place, session, unsent } = app;

  const isTyping = Boolean(field("message")?.value);
  if (isTyping) draft.follow(place);

  function submit() {
    if (dropSecret(app, "message", "chat", isSecretCommand)) return;
    sendField(app, "message", (text) => say(app, text)).then(app.draw);
  }

  function sendToMore() {
    draft = new Draft();
    field("message")?.focus();
    submit();
  }

  const lines = place.chat.map(({ from, text, aside }, index) =>
    h(
      "p",
      { key: place.lines - place.chat.length + index },
      h("strong", null, h("bdi", null, from), aside && h("span", { class: "quiet" }, " (aside)"), ": "),
      h("bdi", null, text),
    ),
  );
  const waiting = [...unsent].map(({ text }) => h("p", { class: "quiet" }, "Not sent yet: ", h("bdi", null, text)));
  const others = otherHearers(place);
  const wider = others === null ? "everyone" : series(others);
  const emphasis = others === null ? (place.hearersHaveChanged ? "changed" : "quiet") : "few";
  return card(
    "chat",
    "Chat",
    { id: "talk" },
    h(
      "div",
      { id: "chat", class: "latest-last", role: "log", "aria-labelledby": "chat-title", tabindex: 0 },
      h("div", null, lines, session.inTrouble && waiting),
    ),
    problem(app, "chat"),
    // Send is refused again, so that a second Enter or tap gives no secret away.
    isTyping && draft.heldBack && wider !== "" && button(`Send it to ${wider}`, sendToMore),
    h("p", { id: "hearers", class: emphasis, "aria-live": "polite" }, whoHears(place, session.name)),
    form(submit, {}, messageBox(app), h("button", null, "Send")),
  );
}

/** @param {App} app */
function messageBox(app) {
  /** A line is begun in an empty box, or by typing over all that is there.
   * @param {InputEvent & {currentTarget: HTMLInputElement}} event */
  function onBeforeInput({ inputType, currentTarget: { value, selectionStart, selectionEnd } }) {
    if (NEW_TEXT.includes(inputType) && selectionStart === 0 && selectionEnd === value.length) {
      const { heldBack } = draft;
      draft = new Draft();
      if (heldBack) app.complain("", "");
    }
    draft.follow(app.place);
  }
  const words = { "aria-label": "Message", placeholder: "Message" };
  return h("input", { id: "message", class: "grow", ...words, maxlength: 500, autocomplete: "off", onBeforeInput });
}

/** Send the line that has just been taken from the box.
 * @param {App} app
 * @param {string} text */
async function say(app, text) {
  const sent = draft;
  sent.follow(app.place);
  draft = new Draft();
  const refusal = sent.isForAnotherMatch(app.place) ? MORE_HEARERS : await deliver(app, text, sent.command(text));
  if (refusal?.code === MORE_HEARERS.code) {
    sent.heldBack = true;
    app.complain("chat", MORE_HEARERS.message);
  }
  // The line goes back into an empty box, and is still for the same seats.
  if (refusal && !field("message")?.value) draft = sent;
  return refusal;
}

/** @param {App} app
 * @param {string} text
 * @param {string} command */
async function deliver(app, text, command) {
  const line = { text };
  // The lines before it will be heard first, each once.
  const number = app.place.said.length + app.unsent.size;
  app.unsent.add(line);
  const refusal = await app.act("chat", command, () => app.place.said.length > number);
  app.unsent.delete(line);
  return refusal;
}
