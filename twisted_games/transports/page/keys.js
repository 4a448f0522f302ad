/**
 * Makes moves of one character by their keys.
 *
 * The key clicks the button or the tile that has it as `data-key`, preferring one in the same case.
 * A move with neither, such as a board's column, is sent directly.
 *
 * A player who has just used the chat is likely to go on typing, wherever the focus is. So keys
 * make no moves from then until the player clicks, or moves the focus, somewhere else.
 *
 * The host may start a match while a guest is typing their name. The box for the name then goes,
 * but the keys make no moves until the guest pauses, clicks, or presses Enter or Tab.
 */

const NAME_PAUSE_MS = 1500;
const KEYS_ENDING_A_NAME = ["Enter", "Tab"];

/** It makes the legal move that is this key, if there is one. @type {(key: string) => void} */
let playKey = () => {};
let wasChatUsedLast = false;
/** When the last key of an unfinished name was pressed. */
let nameTypedAt = -Infinity;

/**
 * Say what to do with a key that no control has.
 *
 * @param {(key: string) => void} handler
 */
export function onOtherKeys(handler) {
  playKey = handler;
}

/** Tell whether what the player types now is meant for the chat, or for some other text box. */
export function isTyping() {
  return wasChatUsedLast || isTypingName() || document.activeElement instanceof HTMLInputElement;
}

function isTypingName() {
  return performance.now() - nameTypedAt < NAME_PAUSE_MS;
}

function endName() {
  nameTypedAt = -Infinity;
}

/** @param {Event} event */
function onInput({ target }) {
  if (target instanceof Element && target.matches("#room #name")) nameTypedAt = performance.now();
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const { key } = event;
  if (KEYS_ENDING_A_NAME.includes(key)) endName();
  if (isTypingName()) nameTypedAt = performance.now();
  if (!isMeantForGame(event)) return;

  const controls = [...document.querySelectorAll("#game [data-key]")];
  const keyOf = (/** @type {Element} */ control) => control.getAttribute("data-key") ?? "";
  const exact = controls.find((control) => keyOf(control) === key);
  const inAnyCase = controls.find((control) => keyOf(control).toLowerCase() === key.toLowerCase());
  const target = exact ?? inAnyCase;
  if (target instanceof HTMLElement) target.click();
  else playKey(key);
}

/** @param {KeyboardEvent} event */
function isMeantForGame(event) {
  // Only a player in a running match has #moves, and a phone's other tabs hide the game's card.
  const isGameInView = document.querySelector("#game:has(#moves)")?.checkVisibility() ?? false;
  const isCovered = document.querySelector(":popover-open") !== null;
  const isChoosing = event.target instanceof HTMLSelectElement;
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  return isGameInView && !isCovered && !isTyping() && !isChoosing && !isShortcut && !event.repeat;
}

/** @param {Event} event */
function noteWhatIsUsed({ target }) {
  wasChatUsedLast = target instanceof Element && target.closest("#talk") !== null;
}

addEventListener("keydown", onKeyDown);
addEventListener("input", onInput);
addEventListener("pointerdown", endName);
addEventListener("pointerdown", noteWhatIsUsed);
addEventListener("focusin", noteWhatIsUsed);
