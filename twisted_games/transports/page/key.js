/** The key by which this browser stays logged in. All its tabs share it. */

import { browser, readList } from "./storage.js";

const ITEM = `login ${location.pathname}`;
/** The end of the last key that the server refused. */
const REFUSED = `refused ${location.pathname}`;

/** @returns {string} What LOGIN takes, or nothing. */
export function login() {
  const kept = readList(ITEM).join(":");
  return kept.slice(-12) === browser[REFUSED] ? "" : kept;
}

/** @param {string} name
 * @param {string} key */
export function keep(name, key) {
  browser[ITEM] = JSON.stringify([name, key]);
}

/** @param {string} ended Another tab may have a newer one by now. */
export function forget(ended = login()) {
  if ([ended, ""].includes(login())) delete browser[ITEM];
}

/** Deleting it could delete a newer one, of which this tab has not heard yet.
 * @param {string} refused */
export function disown(refused) {
  browser[REFUSED] = refused.slice(-12);
}

/** @param {() => void} changed Another tab has logged in, or out. */
export function watch(changed) {
  addEventListener("storage", ({ key }) => key === ITEM && changed());
}
