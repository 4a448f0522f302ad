/**
 * A room's chat.
 *
 * A game may change who hears a player while that player is typing. In Werewolf, a line begun for
 * the other wolves at night must not reach the village at dawn. So the text in the box has a Draft,
 * which holds the seats that it is meant for:
 *
 * - The draft takes the seats that hear when the typing begins, and drops each that stops hearing.
 * - The line is sent with /ASIDE and those seats. The server refuses it if anyone else would hear.
 * - A refused line comes back into the box with the same draft, so Send is refused again. A second
 *   Enter or tap thus gives no secret away. A separate button sends it to the wider audience.
 */

import {
  button,
  card,
  discardSecret,
  field,
  form,
  problemLine,
  sendField,
  typedIn,
} from "./controls.js";
import { h } from "./preact.js";
import { isSecretCommand } from "./secrets.js";
import { onLogOut } from "./storage.js";
import { joinNames } from "./words.js";

/** @import {App} from "./app.js" */
/** @import {ChatLog} from "./chat_log.js" */
/** @import {Place} from "./place.js" */

const MORE_HEARERS = {
  code: "more_hearers",
  message: "Not sent: more players would hear this now than when you began it.",
};

/** The kinds of input that can begin a line. Enter and Undo are input too, and begin none. */
const TEXT_INPUT_TYPES = ["insertText", "insertCompositionText", "insertFromPaste"];
const LONGEST_LINE = 500;

/** Who one line of chat is meant for. */
class Draft {
  /** Whether the line has come back because more players would have heard it. */
  wasHeldBack = false;
  /** The seats that it is for, or null for the whole room. @type {number[] | null} */
  #seats = null;
  /** The match whose seats those are. */
  #match = "";

  /**
   * Narrow the audience to those who also hear the player now. It never widens.
   *
   * @param {Place} place
   */
  narrowTo({ hearers, match }) {
    // A player who may not chat at all has begun no secret for anyone.
    if (!hearers?.length) return;
    if (this.#seats === null) {
      this.#seats = hearers;
      this.#match = match;
    } else if (match === this.#match) {
      this.#seats = this.#seats.filter((seat) => hearers.includes(seat));
    }
  }

  /**
   * In another match, other people may have the seats that the line is for.
   *
   * @param {Place} place
   */
  isForAnotherMatch({ match }) {
    return this.#seats !== null && match !== this.#match;
  }

  /** @param {string} text */
  commandFor(text) {
    return this.#seats ? `/ASIDE ${this.#seats.join(",")} ${text}` : `SAY ${text}`;
  }
}

/** The draft of the line that is in the box. */
let draft = new Draft();
onLogOut(() => {
  draft = new Draft();
});

/**
 * Draw the chat. The page is drawn after every event, so this also keeps the draft up to date.
 *
 * @param {App} app
 */
export function chatCard(app) {
  const { place, session } = app;
  const isTyping = Boolean(field("message")?.value);
  if (isTyping) draft.narrowTo(place);

  const hearersProps = { id: "hearers", class: hearersClass(place), "aria-live": "polite" };
  const logProps = {
    id: "chat",
    class: "latest-last",
    role: "log",
    "aria-labelledby": "chat-title",
    tabindex: 0,
  };
  const lines = h("div", null, chatLines(place.chat), session.isUnresponsive && unsentLines(app));
  return card(
    "chat",
    "Chat",
    { id: "talk" },
    h("div", logProps, lines),
    problemLine(app, "chat"),
    isTyping && draft.wasHeldBack && sendToMoreButton(app),
    h("p", hearersProps, describeHearers(place, session.name)),
    form(() => submit(app), {}, messageBox(app), h("button", null, "Send")),
  );
}

/** @param {ChatLog} chat */
function chatLines({ lines, count }) {
  // A line keeps its key when older ones are dropped, so screen readers do not read it again.
  const firstKey = count - lines.length;
  return lines.map(({ from, text, aside }, index) => {
    const asideMark = aside && h("span", { class: "quiet" }, " (aside)");
    const speaker = h("strong", null, h("bdi", null, from), asideMark, ": ");
    return h("p", { key: firstKey + index }, speaker, h("bdi", null, text));
  });
}

/** @param {App} app */
function unsentLines(app) {
  return [...app.unsentChat].map(({ text }) =>
    h("p", { class: "quiet" }, "Not sent yet: ", h("bdi", null, text)),
  );
}

// Who hears the player.

/**
 * Give the names of the others who hear the player, or null for the whole room.
 *
 * @param {Place} place
 */
function otherHearers({ hearers, seat, start }) {
  if (!hearers || !start) return null;
  return hearers.filter((hearer) => hearer !== seat).map((hearer) => start.players[hearer]);
}

/**
 * @param {Place} place
 * @param {string} ownName
 */
function describeHearers(place, ownName) {
  if (place.isRunning && !place.hasSeat(ownName)) {
    return "Until the match ends, only other spectators can hear you.";
  }
  const others = otherHearers(place);
  if (others === null) {
    return place.hearersHaveChanged ? "Everyone hears you now." : "Everyone in the room hears you.";
  }
  if (!others.length) return "Nobody hears you now.";
  return `Only ${joinNames(others)} ${others.length > 1 ? "hear" : "hears"} you now.`;
}

/** @param {Place} place */
function hearersClass(place) {
  if (place.hearers) return "few";
  return place.hearersHaveChanged ? "changed" : "quiet";
}

// Typing and sending.

/** @param {App} app */
function messageBox(app) {
  /**
   * A new line is begun by typing into an empty box, or over all that is there.
   *
   * @param {InputEvent & {currentTarget: HTMLInputElement}} event
   */
  function onBeforeInput({ inputType, currentTarget: box }) {
    const replacesAll = box.selectionStart === 0 && box.selectionEnd === box.value.length;
    if (replacesAll && TEXT_INPUT_TYPES.includes(inputType)) {
      const { wasHeldBack } = draft;
      draft = new Draft();
      if (wasHeldBack) app.clearProblem();
    }
    draft.narrowTo(app.place);
  }
  return h("input", {
    id: "message",
    class: "grow",
    "aria-label": "Message",
    placeholder: "Message",
    maxlength: LONGEST_LINE,
    autocomplete: "off",
    onBeforeInput,
  });
}

/** @param {App} app */
function sendToMoreButton(app) {
  function sendToMore() {
    draft = new Draft();
    submit(app);
  }
  const others = otherHearers(app.place);
  const audience = others === null ? "everyone" : joinNames(others);
  return audience !== "" && button(`Send it to ${audience}`, sendToMore);
}

/** @param {App} app */
async function submit(app) {
  // After a click on Send, further typing would otherwise reach the game as moves.
  field("message")?.focus();
  if (isSecretCommand(typedIn("message"))) {
    discardSecret(app, "message", "chat");
    return;
  }
  await sendField(app, "message", (text) => sendWithDraft(app, text));
  app.draw();
}

/**
 * Send the line that has just been taken from the box, and return its refusal if it has one.
 *
 * @param {App} app
 * @param {string} text
 */
async function sendWithDraft(app, text) {
  const sent = draft;
  sent.narrowTo(app.place);
  draft = new Draft();

  const refusal = sent.isForAnotherMatch(app.place)
    ? MORE_HEARERS
    : await sendOnce(app, text, sent.commandFor(text));
  if (refusal?.code === MORE_HEARERS.code) {
    sent.wasHeldBack = true;
    app.showProblem("chat", MORE_HEARERS.message);
  }
  // `sendField` puts a refused line back into an empty box, and it is still for the same seats.
  if (refusal && !field("message")?.value) draft = sent;
  return refusal;
}

/**
 * A player may say the same words twice, so a line is recognised after a drop by its number. It has
 * arrived once the log has more of the player's lines than were sent before it.
 *
 * @param {App} app
 * @param {string} text
 * @param {string} command
 */
async function sendOnce(app, text, command) {
  const linesBefore = app.place.chat.ownCount + app.unsentChat.size;
  const line = { text };
  app.unsentChat.add(line);
  const refusal = await app.act("chat", command, () => app.place.chat.ownCount > linesBefore);
  app.unsentChat.delete(line);
  return refusal;
}
