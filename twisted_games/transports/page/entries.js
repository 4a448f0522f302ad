/** A list of rooms or queues, in which each entry has a title, a line of detail and its buttons. */

import { h } from "./preact.js";

/** @import {Child} from "./preact.js" */

/**
 * Draw one entry of a list.
 *
 * @param {string} key
 * @param {Child} title
 * @param {Child} detail
 * @param {Child} controls
 */
export function entry(key, title, detail, controls) {
  const text = h("span", null, h("strong", null, title), h("span", { class: "quiet" }, detail));
  return h("li", { key }, text, h("div", { class: "row" }, controls));
}

/**
 * Draw a list of entries.
 *
 * @param {string} id
 * @param {Child[]} entries
 */
export function entryList(id, entries) {
  return h("ul", { id, class: "room-list" }, entries);
}
