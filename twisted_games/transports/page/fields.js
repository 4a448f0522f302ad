/**
 * The controls with which a player fills in a form. forms.js says what a form is.
 *
 * A form is drawn as its words, with a control in the place of each field, and one button.
 *
 * An open form takes room from the board. So forms are folded if the seat has several, or also has
 * moves to click on the board. Each then has a button that opens and closes it, one is open at a
 * time, and it closes when its move is made.
 *
 * What the player has entered is kept in a Draft, and not in the elements. So it survives when the
 * page is drawn again, when another form is opened, and while it is another's turn. If the game
 * changes what a field allows, the draft's value is moved to the nearest that is allowed. A value
 * that the player types is never changed like that: if it is wrong, the page says why.
 */

import { button, classes, form as formElement, trueOrAbsent } from "./controls.js";
import { fixedText, isInRange, nearestInRange, partsOf } from "./forms.js";
import { h } from "./preact.js";
import { isSecretMove } from "./secrets.js";

/** @import {FormPart} from "./forms.js" */
/** @import {Send} from "./match.js" */
/** @import {ChoiceField, Field, Form, NumberField} from "./types.js" */

/**
 * What forms need of the App.
 *
 * @typedef {object} FormOwner
 * @property {{isMyTurn: boolean}} place
 * @property {() => void} draw
 * @property {(at: string, text: string) => void} showProblem
 * @property {() => void} clearProblem
 */

/** A longer range than this is not spelt out, on the button that opens its form or in its box. */
const LONGEST_RANGE_SHOWN = 9;
/** A longer move than this is not spelt out on the button that sends it. */
const LONGEST_MOVE_SHOWN = 8;
/** A range with no more numbers than this has buttons that count, in place of a slider. */
const FEW_NUMBERS = 10;

/** One form, and what the player has entered in it. */
class Draft {
  /** The text of each field that the player has touched, by name. @type {Map<string, string>} */
  entered = new Map();

  /** @param {Form} form */
  constructor(form) {
    this.form = form;
  }

  get parts() {
    return partsOf(this.form);
  }

  /** The fields in which the player has a choice, in the template's order. */
  get openFields() {
    return this.parts.filter((part) => typeof part !== "string").filter(hasChoice);
  }

  /** The move that the form would send now. */
  get move() {
    const textOf = (/** @type {FormPart} */ part) =>
      typeof part === "string" ? part : (fixedText(part) ?? this.#tidyValue(part.name));
    return this.parts.map(textOf).join("");
  }

  /**
   * Give the text in a field. Until it is touched, that is its least number or its first choice.
   *
   * @param {string} name
   */
  value(name) {
    const field = this.form.fields[name];
    const entered = this.entered.get(name);
    if (entered !== undefined) return entered;
    if ("least" in field) return String(field.least);
    return "choices" in field ? field.choices[0] : "";
  }

  /**
   * A number may have been typed as "050".
   *
   * @param {string} name
   */
  #tidyValue(name) {
    const text = this.value(name).trim();
    return "least" in this.form.fields[name] ? String(Number(text)) : text;
  }

  /**
   * Take a newer form with the same template, and fit what was entered to it.
   *
   * @param {Form} form
   */
  update(form) {
    for (const [name, text] of this.entered) {
      const field = form.fields[name];
      if (JSON.stringify(field) === JSON.stringify(this.form.fields[name])) continue;
      // A box that is empty and has the focus is about to be typed in.
      if (text === "" && name === focusedFieldName()) continue;
      const fitted = fitTo(field, text);
      if (fitted === null) this.entered.delete(name);
      else this.entered.set(name, fitted);
    }
    this.form = form;
  }

  /** Empty the form. If a box has the focus, it is left blank, ready for the next move. */
  clear() {
    const focused = focusedFieldName();
    this.entered = new Map(focused ? [[focused, ""]] : []);
  }
}

/** @param {FormPart} part */
function hasChoice(part) {
  return fixedText(part) === null;
}

/**
 * Give the value of a field that is nearest to a text, or null if none is like it.
 *
 * @param {Field} field
 * @param {string} text
 */
function fitTo(field, text) {
  if ("choices" in field) return field.choices.includes(text) ? text : null;
  if (!("least" in field)) return text;
  return text === "" ? null : String(nearestInRange(field, Number(text) || 0));
}

/** Give the name of the field whose box has the focus, or "" if none has. */
function focusedFieldName() {
  return document.activeElement?.getAttribute("data-field") ?? "";
}

/** A seat's forms in one match. */
export class Forms {
  /** Every form that the seat has had, by `keysOf`. @type {Map<string, Draft>} */
  #drafts = new Map();
  /** The forms of the seat's latest turn. @type {Draft[]} */
  #current = [];
  #areFolded = false;
  /** The folded form that the player has opened. @type {Draft | null} */
  #chosen = null;
  #id;
  #labelPrefix;

  /**
   * @param {string} id The id of the open form's element.
   * @param {string} labelPrefix It tells screen readers whose form this is, if several are shown.
   */
  constructor(id, labelPrefix = "") {
    this.#id = id;
    this.#labelPrefix = labelPrefix;
  }

  /** @returns {Draft | undefined} */
  get #open() {
    if (!this.#areFolded) return this.#current[0];
    return this.#current.find((draft) => draft === this.#chosen);
  }

  /**
   * Take the forms of the seat's turn. They stay, switched off, while it is another's turn.
   *
   * @param {Form[]} forms
   * @param {boolean} hasMovesOnBoard
   */
  update(forms, hasMovesOnBoard) {
    this.#areFolded = forms.length > 1 || hasMovesOnBoard;
    const keys = keysOf(forms);
    this.#current = forms.map((form, index) => {
      const draft = this.#drafts.get(keys[index]) ?? new Draft(form);
      this.#drafts.set(keys[index], draft);
      draft.update(form);
      return draft;
    });
  }

  /**
   * Put the focus in the open form's first box, if it has one. Unless the player has entered a
   * value there, the box is left blank, so that a stray Enter does not send its least number.
   *
   * @param {FormOwner} app
   */
  focus(app) {
    const draft = this.#open;
    const box = document.querySelector(`#${this.#id} [data-field]`);
    if (!draft || !(box instanceof HTMLInputElement)) return;
    box.focus({ preventScroll: true });
    const name = focusedFieldName();
    if (name && !draft.entered.has(name)) draft.entered.set(name, "");
    app.draw();
  }

  /** Close a folded form. */
  close() {
    this.#chosen = null;
  }

  /**
   * Draw the buttons of folded forms. Each says only its form's first word, if that is enough to
   * tell it from the others. The only form that begins with no word is "Other move".
   *
   * @param {FormOwner} app
   */
  drawOpeners(app) {
    if (!this.#areFolded) return [];
    const verbs = this.#current.map(verbOf);
    return this.#current.map((draft, index) => {
      const isOpen = draft === this.#open;
      const toggle = () => {
        this.#chosen = isOpen ? null : draft;
        app.clearProblem();
      };
      const verb = verbs[index];
      const isEnough = verbs.indexOf(verb) === verbs.lastIndexOf(verb);
      const text = isEnough ? `${verb || "Other move"}…` : summaryOf(draft);
      const props = { key: `form ${index}`, class: "opener", "aria-expanded": isOpen };
      return button(text, toggle, props);
    });
  }

  /**
   * Draw the form that is open, if the seat has any.
   *
   * @param {FormOwner} app
   * @param {Send} send
   * @param {(text: string) => void} explainEmpty It is given what to say about an empty field.
   */
  drawOpenForm(app, send, explainEmpty) {
    const draft = this.#open;
    if (!draft) return null;
    const isOff = !app.place.isMyTurn;
    const props = {
      key: `form ${draft.form.form}`,
      id: this.#id,
      class: classes("row move-form", isOff && "off"),
      "aria-label": this.#labelPrefix + summaryOf(draft),
      // The page explains a wrong value itself, where it shows the server's refusals.
      novalidate: true,
    };
    const buttonProps = { class: "primary", "aria-disabled": trueOrAbsent(isOff) };
    return formElement(
      () => submit(app, draft, send, explainEmpty),
      props,
      draft.parts.map((part) => drawPart(app, draft, part)),
      h("button", buttonProps, sendingText(draft)),
    );
  }
}

/**
 * A form is known by its template. Forms that have the same template are numbered.
 *
 * @param {Form[]} forms
 */
function keysOf(forms) {
  return forms.map(({ form: template }, index) => {
    const alikeBefore = forms.slice(0, index).filter((other) => other.form === template);
    return `${alikeBefore.length} ${template}`;
  });
}

// Words.

/**
 * Describe a form in brief, as in "offer 1–3 … for …".
 *
 * @param {Draft} draft
 */
function summaryOf({ parts }) {
  const words = parts.map((part) => {
    if (typeof part === "string" || !hasChoice(part)) return fixedText(part);
    const range = "least" in part.field ? rangeOf(part.field) : "…";
    return range.length > LONGEST_RANGE_SHOWN ? "…" : range;
  });
  return words.join("");
}

/** @param {NumberField} field */
function rangeOf({ least, most }) {
  return `${least}–${most}`;
}

/**
 * Give the form's first word with a capital, or "" if it does not begin with a word.
 *
 * @param {Draft} draft
 */
function verbOf({ parts }) {
  const word = /^\p{L}{2,}/u.exec(fixedText(parts[0]) ?? "")?.[0];
  return word ? word[0].toUpperCase() + word.slice(1) : "";
}

/**
 * Give the text of a form's button. Several fields with no verb say little, so then it shows the
 * move that they make, as in "Play 3x5".
 *
 * @param {Draft} draft
 */
function sendingText(draft) {
  const { openFields, move } = draft;
  const isComplete = openFields.every(({ name, field }) => isValid(field, draft.value(name)));
  const showsMove = openFields.length > 1 && isComplete && move.length <= LONGEST_MOVE_SHOWN;
  return verbOf(draft) || (showsMove ? `Play ${move}` : "Play");
}

/** @param {string} name */
function labelOf(name) {
  return name.replaceAll("_", " ");
}

// Fields.

/**
 * @param {FormOwner} app
 * @param {Draft} draft
 * @param {FormPart} part
 */
function drawPart(app, draft, part) {
  if (typeof part === "string" || !hasChoice(part)) return drawWords(draft, part);
  const { name, field } = part;
  /** @param {string} text */
  function enter(text) {
    draft.entered.set(name, text);
    app.clearProblem();
  }
  const isLone = draft.openFields.length === 1;
  const control = { name, text: draft.value(name), enter, isLone };
  const element = drawControl(field, control);
  if (isLone) return element;
  // Each control has its name as its label already, so screen readers can skip the caption.
  const caption = h("span", { class: "caption", "aria-hidden": true }, labelOf(name));
  return h("span", { key: name, class: "captioned" }, caption, element);
}

/**
 * @param {Field} field
 * @param {Control} control
 */
function drawControl(field, control) {
  if ("least" in field) return numberField(field, control);
  return "choices" in field ? picker(field, control) : textBox(control);
}

/**
 * Draw a part that leaves the player no choice.
 *
 * @param {Draft} draft
 * @param {FormPart} part
 */
function drawWords(draft, part) {
  const words = fixedText(part)?.trim();
  const isVerb = part === draft.parts[0] && words?.toLowerCase() === verbOf(draft).toLowerCase();
  // Before a lone field, the verb would only repeat the button.
  if (isVerb && draft.parts.length === 2) return null;
  return words ? h("bdi", { class: classes("words", isVerb && "verb") }, words) : null;
}

/**
 * @typedef {object} Control
 * @property {string} name
 * @property {string} text
 * @property {(text: string) => void} enter
 * @property {boolean} isLone The form's only field has no caption, so its box has a placeholder.
 */

/**
 * Draw a box for a number, with a slider or, if there are few numbers, between − and +.
 *
 * @param {NumberField} field
 * @param {Control} control
 */
function numberField(field, control) {
  const box = numberBox(field, control);
  const key = control.name;
  const hasFew = (field.most - field.least) / field.step < FEW_NUMBERS;
  if (!hasFew) return h("span", { key, class: "number" }, slider(field, control), box);
  const less = countingButton(field, control, -1);
  const more = countingButton(field, control, 1);
  return h("span", { key, class: "number short" }, less, box, more);
}

/**
 * @param {NumberField} field
 * @param {Control} control
 */
function slider(field, { name, text, enter }) {
  const nearest = (/** @type {string} */ typed) => fitTo(field, typed) ?? String(field.least);
  return h("input", {
    type: "range",
    ...limitsOf(field),
    value: nearest(text),
    "aria-label": `${labelOf(name)} slider`,
    onInput: ({ currentTarget }) => enter(nearest(currentTarget.value)),
  });
}

/**
 * In an empty box, both buttons give the least number.
 *
 * @param {NumberField} field
 * @param {Control} control
 * @param {1 | -1} direction
 */
function countingButton(field, { name, text, enter }, direction) {
  const wanted = text === "" ? field.least : Number(text) + direction * field.step;
  const next = String(nearestInRange(field, wanted));
  const label = `${direction > 0 ? "Increase" : "Decrease"} ${labelOf(name)}`;
  const props = { class: "counting", "aria-label": label, off: next === text };
  return button(direction > 0 ? "+" : "−", () => enter(next), props);
}

/**
 * @param {NumberField} field
 * @param {Control} control
 */
function numberBox(field, { name, text, enter, isLone }) {
  const range = rangeOf(field);
  const hint = range.length > LONGEST_RANGE_SHOWN ? "number" : range;
  const placeholder = isLone ? hint : undefined;
  const texts = [String(field.least), String(field.most), placeholder ?? ""];
  return h("input", {
    type: "number",
    ...limitsOf(field),
    value: text,
    placeholder,
    // Some phones' keypads have no minus sign.
    inputmode: field.least < 0 ? undefined : "numeric",
    enterkeyhint: "send",
    style: { "--digits": Math.max(...texts.map((shown) => shown.length)) },
    "aria-label": labelOf(name),
    "data-field": name,
    onInput: ({ currentTarget }) => enter(currentTarget.value),
    onFocus: selectAll,
  });
}

/** @param {NumberField} field */
function limitsOf({ least, most, step }) {
  return { min: least, max: most, step };
}

/**
 * What is typed next replaces the number that is there.
 *
 * @param {FocusEvent} event
 */
function selectAll({ target }) {
  if (target instanceof HTMLInputElement) target.select();
}

/**
 * @param {ChoiceField} field
 * @param {Control} control
 */
function picker({ choices }, { name, text, enter }) {
  const options = choices.map((choice) => h("option", { key: choice, value: choice }, choice));
  return h(
    "select",
    {
      key: name,
      value: text,
      "aria-label": labelOf(name),
      onInput: ({ currentTarget }) => enter(currentTarget.value),
      onKeyDown: submitOnEnter,
    },
    options,
  );
}

/**
 * Browsers do this by themselves in a box, but not in a picker. An Enter that taps.js has cancelled
 * is a repeat, and sends nothing.
 *
 * @param {KeyboardEvent} event
 */
function submitOnEnter(event) {
  if (event.key !== "Enter" || !(event.target instanceof HTMLSelectElement)) return;
  if (event.defaultPrevented) return;
  event.preventDefault();
  const sender = event.target.form?.querySelector(".primary");
  if (sender instanceof HTMLElement) sender.click();
}

/** @param {Control} control */
function textBox({ name, text, enter, isLone }) {
  return h("input", {
    key: name,
    class: "grow",
    value: text,
    placeholder: isLone ? `Type the ${labelOf(name)}` : undefined,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
    enterkeyhint: "send",
    "aria-label": labelOf(name),
    "data-field": name,
    onInput: ({ currentTarget }) => enter(currentTarget.value),
  });
}

// Sending.

/**
 * Send the form's move, or say why not.
 *
 * @param {FormOwner} app
 * @param {Draft} draft
 * @param {Send} send
 * @param {(text: string) => void} explainEmpty
 */
function submit(app, draft, send, explainEmpty) {
  const wrong = draft.openFields.find(({ name, field }) => !isValid(field, draft.value(name)));
  if (holdsSecret(draft)) {
    draft.clear();
    app.showProblem("move", "That looks like a password, so it was not sent.");
  } else if (wrong && draft.value(wrong.name).trim() === "") {
    explainEmpty(whatIsAllowed(wrong));
  } else if (wrong) {
    app.showProblem("move", whatIsAllowed(wrong));
  } else if (app.place.isMyTurn) {
    sendDraft(app, draft, send);
  } else {
    app.showProblem("move", "It is not your move.");
  }
}

/**
 * @param {Field} field
 * @param {string} text
 */
function isValid(field, text) {
  if (text.trim() === "") return false;
  return "least" in field ? isInRange(field, Number(text)) : true;
}

/** @param {{name: string, field: Field}} part */
function whatIsAllowed({ name, field }) {
  if (!("least" in field)) return `Type the ${labelOf(name)} first.`;
  const steps = field.step > 1 ? `, in steps of ${field.step}` : "";
  return `Choose a whole number from ${field.least} to ${field.most}${steps}.`;
}

/**
 * Only free text can be a password. See secrets.js.
 *
 * @param {Draft} draft
 */
function holdsSecret(draft) {
  const texts = draft.openFields
    .filter(({ field }) => !("least" in field || "choices" in field))
    .map(({ name }) => draft.value(name).trim());
  return texts.some((text) => isSecretMove(text, []));
}

/**
 * The form is emptied at once, so that the next move can be typed. If the move is refused, its
 * values come back, unless the player has entered others meanwhile.
 *
 * @param {FormOwner} app
 * @param {Draft} draft
 * @param {Send} send
 */
async function sendDraft(app, draft, send) {
  const { move, entered, form } = draft;
  draft.clear();
  const refusal = await send(move);
  const isUntouched = [...draft.entered.values()].every((text) => text === "");
  if (!refusal || !isUntouched) return;

  // The values were entered for the form as it was then.
  const latestForm = draft.form;
  draft.form = form;
  draft.entered = entered;
  draft.update(latestForm);
  app.draw();
}
