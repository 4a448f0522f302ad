/**
 * What a form means. A form is a family of moves that is too large to list, such as
 * "raise {amount}". Its template has literal words and fields, and a field is a number from a
 * range, one of some choices, or free text. A filling is the template with a value in each field.
 *
 * Nothing here lists a form's fillings. The controls that fill one in are in fields.js.
 */

/** @import {Field, Form, NumberField} from "./types.js" */

/** @typedef {string | {name: string, field: Field}} FormPart Literal text, or a field. */

/** A doubled brace stands for one brace, as in Python. The group keeps these in a split. */
const BRACES = /(\{\{|\}\}|\{[^{}]+\})/;
const LEADING_NUMBER = /^(0|-?[1-9]\d{0,15})/;

/**
 * Cut a form's template into its literal texts and its fields.
 *
 * @param {Form} form
 */
export function partsOf({ form: template, fields }) {
  /** @type {FormPart[]} */
  const parts = [];
  let literal = "";
  for (const token of template.split(BRACES)) {
    if (token === "{{" || token === "}}") {
      literal += token[0];
    } else if (token.startsWith("{")) {
      const name = token.slice(1, -1);
      parts.push(literal, { name, field: fields[name] });
      literal = "";
    } else {
      literal += token;
    }
  }
  return [...parts, literal].filter((part) => part !== "");
}

/**
 * Tell whether a number is one of a field's. A range may be wider than the largest exact number,
 * so distances within it are measured as BigInts.
 *
 * @param {NumberField} field
 * @param {number} number
 */
export function isInRange({ least, most, step }, number) {
  if (!Number.isInteger(number) || number < least || number > most) return false;
  return (BigInt(number) - BigInt(least)) % BigInt(step) === 0n;
}

/**
 * Tell whether a move is a filling of any of these forms, apart from case.
 *
 * @param {Form[]} forms
 * @param {string} move
 */
export function isFilling(forms, move) {
  return forms.some((form) => fills(form, move.toLowerCase()));
}

/**
 * A choice may begin like another, and free text may end anywhere. So this matches the parts one
 * by one, and keeps every place in the text that they can reach.
 *
 * @param {Form} form
 * @param {string} text It is in small letters.
 */
function fills(form, text) {
  let reached = [0];
  for (const part of partsOf(form)) {
    const ends = reached.flatMap((start) =>
      lengthsAtStart(part, text.slice(start)).map((length) => start + length),
    );
    reached = [...new Set(ends)];
  }
  return reached.includes(text.length);
}

/**
 * Give the length of each value of a part with which a text begins.
 *
 * @param {FormPart} part
 * @param {string} text
 */
function lengthsAtStart(part, text) {
  const field = typeof part === "string" ? { choices: [part] } : part.field;
  if ("choices" in field) {
    const choices = field.choices.map((choice) => choice.toLowerCase());
    return choices.filter((choice) => text.startsWith(choice)).map((choice) => choice.length);
  }
  if ("least" in field) {
    const digits = LEADING_NUMBER.exec(text)?.[0] ?? "";
    return lengthsUpTo(digits).filter((length) => isInRange(field, Number(text.slice(0, length))));
  }
  // Free text neither begins nor ends with a space.
  if (text.startsWith(" ")) return [];
  return lengthsUpTo(text).filter((length) => text[length - 1] !== " ");
}

/** @param {string} text */
function lengthsUpTo(text) {
  return Array.from({ length: text.length }, (_, index) => index + 1);
}

/**
 * Give the number of a field that is nearest to any number.
 *
 * @param {NumberField} field
 * @param {number} number
 */
export function nearestInRange({ least, most, step }, number) {
  const clamped = Math.round(Math.min(Math.max(number, least), most));
  const beyondStep = Number((BigInt(clamped) - BigInt(least)) % BigInt(step));
  const below = clamped - beyondStep;
  return beyondStep * 2 < step ? below : below + step;
}

/**
 * Give the text of a part that leaves the player no choice, or null if it leaves one.
 *
 * @param {FormPart} part
 */
export function fixedText(part) {
  if (typeof part === "string") return part;
  const { field } = part;
  if ("choices" in field && field.choices.length === 1) return field.choices[0];
  if ("least" in field && field.least === field.most) return String(field.least);
  return null;
}
