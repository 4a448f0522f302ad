/**
 * What the browser keeps. Where it forbids that, things last as long as the page.
 *
 * Logging out must leave nothing for the next person at the computer, yet a tab may be
 * closed, frozen or busy at that moment. So the browser counts its log-outs, and the time
 * between two of them is an epoch. Whatever is kept belongs to one epoch:
 *
 * - An item that the tabs share has the epoch in its key. A tab that has not yet heard of
 *   a log-out can therefore neither read nor overwrite the next person's items.
 * - A tab's own storage, and each entry of its history (see address.js), is marked with it.
 *
 * A tab that finds itself behind deletes the items of its epoch, and calls each listener
 * of `onLogOut`. It looks when it loads, when it is shown, and when the count changes.
 */

/** @typedef {"login" | "changing" | "seats" | "lapsed" | "kicks" | "mine"} Kind */

/** @type {Kind[]} */
const KINDS = ["login", "changing", "seats", "lapsed", "kicks", "mine"];
const EPOCH = `epoch ${location.pathname}`;

/** @param {"localStorage" | "sessionStorage"} kind
 * @returns {Record<string, string | undefined>} */
function open(kind) {
  try {
    return window[kind] ?? {};
  } catch {
    return {};
  }
}

export const browser = open("localStorage");
export const tab = open("sessionStorage");

/** The epoch that this tab is in. */
export let epoch = Number(tab[EPOCH]) || 0;

/** @type {(() => void)[]} */
const listeners = [];

/** The key in `browser` of one of this epoch's items.
 * @param {Kind} kind */
export function item(kind) {
  const key = `${kind} ${location.pathname}`;
  return epoch ? `${key} ${epoch}` : key;
}

/** @param {Kind} kind
 * @returns {any[]} */
export function readList(kind) {
  try {
    const list = JSON.parse(browser[item(kind)] ?? "[]");
    return Array.isArray(list) ? list : [];
  } catch {
    return [];
  }
}

/** @param {Kind} kind
 * @param {unknown[]} list */
export function writeList(kind, list) {
  browser[item(kind)] = JSON.stringify(list);
}

/** @param {() => void} listener It must drop all that it holds of the person who has gone. */
export function onLogOut(listener) {
  listeners.push(listener);
}

/** Log out in every tab. Tabs that do so at the same moment agree on the next epoch. */
export function endEpoch() {
  if (browsersEpoch() === epoch) {
    delete browser.name;
    browser[EPOCH] = String(epoch + 1);
  }
  catchUp();
}

function browsersEpoch() {
  return Number(browser[EPOCH]) || 0;
}

function catchUp() {
  if (browsersEpoch() === epoch) return;
  for (const kind of KINDS) delete browser[item(kind)];
  for (const key of ["token", "aside", "unanswered"]) delete tab[key];
  epoch = browsersEpoch();
  tab[EPOCH] = String(epoch);
  for (const listener of listeners) listener();
}

// Version 0.1 kept the end of a refused key here.
delete browser[`refused ${location.pathname}`];
catchUp();
addEventListener("storage", catchUp);
addEventListener("pageshow", catchUp);
document.addEventListener("visibilitychange", catchUp);
