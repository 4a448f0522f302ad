/** The controls that all screens use. Text only ever goes in as text. */

import { h } from "./preact.js";

/** @import {App} from "./app.js"
 * @import {Child, Props} from "./preact.js" */

/** One that is `off` keeps its place and its focus, and does nothing.
 * @param {Child} text
 * @param {() => unknown} action
 * @param {Props & {off?: boolean}} props */
export function button(text, action, { off = false, ...props } = {}) {
  const onClick = () => off || action();
  return h("button", { type: "button", "aria-disabled": off || undefined, onClick, ...props }, text);
}

/** @param {(form: HTMLFormElement) => unknown} action
 * @param {Props} props
 * @param {...Child} children */
export function form(action, props, ...children) {
  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    event.preventDefault();
    action(/** @type {HTMLFormElement} */ (event.currentTarget));
  }
  return h("form", { class: "row", onSubmit, ...props }, children);
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement | null} */ (document.getElementById(id));
}

/** Empty a field, so that Enter again sends nothing. A refusal gives its text back.
 * @param {App} app
 * @param {string} id
 * @param {(text: string) => Promise<{code: string} | null>} send */
export async function sendField(app, id, send) {
  const [input, text] = [field(id), field(id)?.value.trim()];
  if (!input || !text) return;
  input.value = "";
  const refusal = await send(text);
  if (refusal && !input.value) {
    input.value = text;
    if (input === document.activeElement) input.select();
  } else if (refusal && refusal.code !== "dropped") {
    app.addNote(`Not sent: ${text}`);
    app.draw();
  }
}

/** Empty a field that holds a password, and say why. Returns whether it did.
 * @param {App} app
 * @param {string} id
 * @param {string} at
 * @param {(text: string) => boolean} isSecret */
export function dropSecret(app, id, at, isSecret) {
  const input = field(id);
  if (!input || !isSecret(input.value.trim())) return false;
  input.value = "";
  app.complain(at, "That looks like a password, so it was not sent.");
  return true;
}

/** It is there while empty too, or screen readers would miss its first words.
 * @param {App} app
 * @param {...string} at */
export function problem({ problem }, ...at) {
  return h("p", { class: "problem", role: "alert" }, at.includes(problem.at) && withWholeFlags(problem.text));
}

/** A browser would break a line after the hyphens of a command-line flag.
 * @param {string} text */
export function withWholeFlags(text) {
  const parts = text.split(/(--[a-z][a-z-]*)/);
  return parts.map((part, index) => (index % 2 ? h("span", { class: "flag" }, part) : part));
}

/** @param {App} app
 * @param {string} label
 * @param {string} verb
 * @param {() => void} typed */
export function nameForm(app, label, verb, typed = () => {}) {
  if (app.session.account) return null;
  const input = h("input", {
    id: "name",
    autocomplete: "nickname",
    placeholder: app.session.name,
    value: app.wantedName,
    onInput({ currentTarget }) {
      app.wantedName = currentTarget.value;
      app.complain("", "");
      typed();
    },
  });
  const controls = [h("label", { class: "grow" }, label, input), h("button", null, verb)];
  return [form(() => app.takeName(), {}, controls), problem(app, "name")];
}

/** @param {string} id
 * @param {string} title
 * @param {Props} props
 * @param {...Child} children */
export function card(id, title, props, ...children) {
  return h(
    "section",
    { class: "card", "aria-labelledby": `${id}-title`, ...props },
    h("h2", { id: `${id}-title`, tabindex: -1 }, title),
    children,
  );
}
