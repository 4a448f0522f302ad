/** A room's chat. */

import { card, dropSecret, form, problem, sendField } from "./controls.js";
import { h } from "./preact.js";
import { isSecretCommand } from "./secrets.js";

/** @import {App} from "./app.js" */

/** @param {App} app */
export function chatCard(app) {
  const { place, session, unsent } = app;

  /** @param {string} text */
  async function say(text) {
    // The lines before it will be heard first, each once.
    const [line, number] = [{ text }, app.place.said.length + unsent.size];
    unsent.add(line);
    const refusal = await app.act("chat", `SAY ${text}`, () => app.place.said.length > number);
    unsent.delete(line);
    app.draw();
    return refusal;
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
  const aside = place.running && !place.seats(session.name);
  return card(
    "chat",
    "Chat",
    { id: "talk" },
    h(
      "div",
      { id: "chat", class: "latest-last", role: "log", "aria-labelledby": "chat-title", tabindex: 0 },
      h("div", null, lines, session.inTrouble && waiting),
    ),
    aside && h("p", { class: "quiet" }, "Until the match ends, only other spectators can hear you."),
    problem(app, "chat"),
    form(
      () => dropSecret(app, "message", "chat", isSecretCommand) || sendField(app, "message", say),
      {},
      h("input", { id: "message", class: "grow", "aria-label": "Message", placeholder: "Message", maxlength: 500, autocomplete: "off" }),
      h("button", null, "Send"),
    ),
  );
}
