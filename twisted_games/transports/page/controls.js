/**
 * The controls and small parts that several screens use.
 *
 * Text only ever enters the page as text, never as markup, because players and games write much of
 * it. Most text boxes keep their own value: the page reads it from the element when it needs it.
 */

import { LOBBY } from "./address.js";
import { h } from "./preact.js";

/** @import {App} from "./app.js" */
/** @import {Child, Props} from "./preact.js" */
/** @import {Game} from "./types.js" */

/** The props of a `card` that stands alone in the middle of the page. */
export const NARROW_CARD = { class: "card narrow" };

/**
 * Join the names of classes, leaving out those that are false or empty.
 *
 * @param {...unknown} names
 */
export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

/**
 * Give the value of an attribute that is either "true" or absent. Preact would write "false".
 *
 * @param {boolean} isSet
 */
export function trueOrAbsent(isSet) {
  return isSet ? true : undefined;
}

/**
 * Draw a button. One that is `off` does nothing, but unlike a disabled one it keeps the focus.
 *
 * @param {Child} text
 * @param {() => unknown} action
 * @param {Props & {off?: boolean}} props
 */
export function button(text, action, { off = false, ...props } = {}) {
  function onClick() {
    if (!off) action();
  }
  return h(
    "button",
    { type: "button", "aria-disabled": trueOrAbsent(off), onClick, ...props },
    text,
  );
}

/**
 * Wrap an action so that it runs only if the player says yes to a question.
 *
 * @param {string} question
 * @param {() => unknown} action
 */
export function confirmed(question, action) {
  return () => {
    if (confirm(question)) action();
  };
}

/**
 * Draw a link that looks like a button.
 *
 * @param {Child} text
 * @param {string} href
 * @param {Props} props
 */
export function linkButton(text, href, props = {}) {
  return h("a", { class: "button", href, ...props }, text);
}

/**
 * Draw a row that holds a link to the lobby, and then any other controls.
 *
 * @param {...Child} controls
 */
export function backToLobby(...controls) {
  return h("div", { class: "row" }, linkButton("Back to the lobby", LOBBY), controls);
}

/**
 * Draw a form that calls `action` in place of loading another page.
 *
 * @param {(form: HTMLFormElement) => unknown} action
 * @param {Props} props
 * @param {...Child} children
 */
export function form(action, props, ...children) {
  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    event.preventDefault();
    action(/** @type {HTMLFormElement} */ (event.currentTarget));
  }
  return h("form", { class: "row", onSubmit, ...props }, children);
}

/**
 * Draw a box with a title.
 *
 * @param {string} id The title's id is made from it. A screen's first card is "screen", and its
 *   title gets the focus when the screen opens.
 * @param {string} title
 * @param {Props} props
 * @param {...Child} children
 */
export function card(id, title, props, ...children) {
  return h(
    "section",
    { class: "card", "aria-labelledby": `${id}-title`, ...props },
    h("h2", { id: `${id}-title`, tabindex: -1 }, title),
    children,
  );
}

/**
 * Draw the App's problem, if it belongs at one of these places. The element is there even while it
 * is empty, or screen readers would miss its first words.
 *
 * @param {App} app
 * @param {...string} places
 */
export function problemLine({ problem }, ...places) {
  const isHere = places.includes(problem.at);
  return h("p", { class: "problem", role: "alert" }, isHere && withWholeFlags(problem.text));
}

/**
 * Mark each command-line flag in a text, so that no line breaks after its hyphens.
 *
 * @param {string} text
 */
export function withWholeFlags(text) {
  // Because the pattern has a group, every second part is a flag.
  const parts = text.split(/(--[a-z][a-z-]*)/);
  return parts.map((part, index) => (index % 2 ? h("span", { class: "flag" }, part) : part));
}

// Text boxes.

/**
 * Find the input that has this id, if it is on the page.
 *
 * @param {string} id
 */
export function field(id) {
  return /** @type {HTMLInputElement | null} */ (document.getElementById(id));
}

/**
 * Give what is typed in a box, without spaces at its ends. A missing box counts as empty.
 *
 * @param {string} id
 */
export function typedIn(id) {
  return field(id)?.value.trim() ?? "";
}

/**
 * Send what is typed in a box. The box is emptied at once, so that a second Enter sends nothing. If
 * the text is refused, it comes back into the box or, if that is in use again, into a note.
 *
 * @param {App} app
 * @param {string} id
 * @param {(text: string) => Promise<{code: string} | null>} send It gives the refusal, if any.
 */
export async function sendField(app, id, send) {
  const input = field(id);
  const text = typedIn(id);
  if (!input || !text) return;
  input.value = "";
  const refusal = await send(text);
  if (!refusal) return;
  if (!input.value) {
    input.value = text;
    if (input === document.activeElement) input.select();
  } else if (refusal.code !== "dropped") {
    // `App.act` has already made a note of a command that was dropped.
    app.addNote(`Not sent: ${text}`);
    app.draw();
  }
}

/**
 * Empty a box that holds a password, and say why. See secrets.js.
 *
 * @param {App} app
 * @param {string} id
 * @param {string} at Where the problem is shown.
 */
export function discardSecret(app, id, at) {
  const input = field(id);
  if (input) input.value = "";
  app.showProblem(at, "That looks like a password, so it was not sent.");
}

/**
 * Draw the form in which a guest chooses a name. A player who is logged in gets none.
 *
 * @param {App} app
 * @param {string} label
 * @param {string} buttonText
 * @param {() => void} onTyped It is called after each change to the text.
 */
export function nameForm(app, label, buttonText, onTyped = () => {}) {
  if (app.session.isLoggedIn) return null;
  const input = h("input", {
    id: "name",
    autocomplete: "nickname",
    placeholder: app.session.name,
    value: app.wantedName,
    onInput({ currentTarget }) {
      app.wantedName = currentTarget.value;
      app.clearProblem();
      onTyped();
    },
  });
  const controls = [h("label", { class: "grow" }, label, input), h("button", null, buttonText)];
  return [form(() => app.claimName(), {}, controls), problemLine(app, "name")];
}

// A game's rules.

/**
 * Draw a game's rules as paragraphs. They come from a docstring, so its lines are joined, except
 * before an item of a list.
 *
 * @param {Game} game
 */
export function ruleParagraphs({ rules, description }) {
  const paragraphs = (rules ?? description).split(/\n\s*\n/);
  const breakWithinText = /\n(?!\s*([-*•]|\d+\.) )\s*/g;
  return paragraphs.map((text) => h("p", null, text.replace(breakWithinText, " ")));
}

/**
 * Draw a button, and the sheet of a game's rules that it opens.
 *
 * @param {Game} game
 * @param {Child} buttonText
 */
export function ruleSheet(game, buttonText) {
  const title = `Rules of ${game.title ?? game.game}`;
  return [
    h("button", { type: "button", popovertarget: "sheet", "aria-label": "Rules" }, buttonText),
    h(
      "div",
      { id: "sheet", popover: "auto", role: "dialog", "aria-label": title, tabindex: 0 },
      h("h3", null, title),
      ruleParagraphs(game),
      h("button", { type: "button", popovertarget: "sheet" }, "Close"),
    ),
  ];
}
