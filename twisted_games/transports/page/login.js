/**
 * The key by which this browser stays logged in. All its tabs share it.
 *
 * A new password ends the key, and only the tab that asked is given the next one. The other
 * tabs must not take that for the end of the login, so that tab says when it is `changing`.
 */

import { browser, item, readList, writeList } from "./storage.js";

/** A tab that has been changing the password for longer was closed meanwhile. */
const LONGEST_CHANGE = 30000;
const BETWEEN_LOOKS = 100;

/** @returns {string} What LOGIN takes, or nothing. */
export function login() {
  return readList("login").join(":");
}

/** @returns {string} The name of the key's account, or nothing. */
export function owner() {
  return readList("login")[0] ?? "";
}

/** @param {string} name
 * @param {string} key */
export function keep(name, key) {
  writeList("login", [name, key]);
}

/** @template T
 * @param {() => Promise<T>} change It asks the server for a new password. */
export async function changing(change) {
  const mark = item("changing");
  browser[mark] = String(Date.now());
  const result = await change();
  delete browser[mark];
  return result;
}

export function isChanging() {
  return Math.abs(Date.now() - Number(browser[item("changing")])) < LONGEST_CHANGE;
}

/** Wait until no tab is changing the password. */
export async function settled() {
  while (isChanging()) await new Promise((resolve) => setTimeout(resolve, BETWEEN_LOOKS));
}

/** @param {() => void} changed Another tab has logged in.
 * @param {AbortSignal} signal */
export function watch(changed, signal) {
  addEventListener("storage", ({ key }) => key === item("login") && changed(), { signal });
}
