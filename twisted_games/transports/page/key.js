/** The key by which this browser stays logged in. All its tabs share it. */

import { browser, readList } from "./storage.js";

const ITEM = `login ${location.pathname}`;

/** @returns {string} What LOGIN takes, or nothing. */
export function login() {
  return readList(ITEM).join(":");
}

/** @param {string} name
 * @param {string} key */
export function keep(name, key) {
  browser[ITEM] = JSON.stringify([name, key]);
}

/** @param {string} ended Another tab may have a newer one by now. */
export function forget(ended = login()) {
  if (ended === login()) delete browser[ITEM];
}

/** @param {() => void} changed Another tab has logged in, or out. */
export function watch(changed) {
  addEventListener("storage", ({ key }) => key === ITEM && changed());
}
