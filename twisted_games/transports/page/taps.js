/**
 * Makes a double tap, or Enter pressed twice, count as one action.
 *
 * The server often answers between the two taps, and the page changes under the finger. The second
 * tap would then make another move, or kick the next player in the list. Disabling the button does
 * not help, because it is a different control that gets the tap.
 *
 * So after an action by pointer, a small invisible element, the shield, covers the place of the tap
 * for a moment. The rest of the page stays usable. After an action by keyboard, Enter and Space
 * press no button for a moment, or until another key or a new value shows that the player has moved
 * on. Nor does Enter send a move's form, whose fields have just gone back to their first values.
 *
 * The room's menu and the sheet of rules are popovers, which lie over the board. Closing one counts
 * as an action. The browser closes one at a tap outside it, and would then give that tap to
 * whatever is there, so this module stops it.
 */

/** This is what most systems count as a double click. */
const DOUBLE_TAP_MS = 500;
const PRESSING_KEYS = ["Enter", " "];

const shield = /** @type {HTMLElement} */ (document.getElementById("shield"));
let shieldTimer = 0;
/** The click that is being handled now, if any. @type {MouseEvent | null} */
let currentClick = null;
let keysIgnoredUntil = 0;
/** Whether the latest press was outside an open popover. */
let isClosingPopover = false;

/** Guard against a repeat of the click that is being handled. Outside a click it does nothing. */
export function ignoreSecondTap() {
  if (!currentClick) return;
  // A key that presses a button makes a click too, but one that counts no presses of the mouse.
  const isByKeyboard = currentClick.detail === 0;
  if (isByKeyboard) keysIgnoredUntil = performance.now() + DOUBLE_TAP_MS;
  else raiseShield(currentClick);
}

/**
 * Let no tap reach an element in its first moment, since a tap that is on its way was meant for
 * what the element has replaced. Give this as the element's `ref`.
 *
 * @param {HTMLElement | null} element
 */
export function ignoreFirstTaps(element) {
  element?.animate({ pointerEvents: ["none", "none"] }, DOUBLE_TAP_MS);
}

/** @param {MouseEvent} click */
function raiseShield(click) {
  shield.style.left = `${click.clientX}px`;
  shield.style.top = `${click.clientY}px`;
  shield.hidden = false;
  clearTimeout(shieldTimer);
  shieldTimer = setTimeout(() => {
    shield.hidden = true;
  }, DOUBLE_TAP_MS);
}

/** @param {PointerEvent} event */
function onPress(event) {
  const isOpen = document.querySelector(":popover-open") !== null;
  const { target } = event;
  const isInside = target instanceof Element && target.closest("[popover], [popovertarget]");
  isClosingPopover = isOpen && !isInside;
  // Nor may the press begin a drag.
  if (isClosingPopover) event.stopPropagation();
}

/** @param {MouseEvent} event */
function onClick(event) {
  currentClick = event;
  setTimeout(() => {
    currentClick = null;
  });
  const isByPointer = event.detail > 0;
  if (isClosingPopover && isByPointer) {
    event.preventDefault();
    event.stopPropagation();
    ignoreSecondTap();
  }
}

/** @param {Event} event */
function onPopoverToggle(event) {
  if (event instanceof ToggleEvent && event.newState === "closed") ignoreSecondTap();
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (!PRESSING_KEYS.includes(event.key)) {
    stopIgnoringKeys();
    return;
  }
  const isRepeat = event.repeat || performance.now() < keysIgnoredUntil;
  if (isRepeat && wouldAct(event)) event.preventDefault();
}

/**
 * Tell whether Enter or Space would press a button or send a move's form.
 *
 * @param {KeyboardEvent} event
 */
function wouldAct({ key, target }) {
  if (target instanceof HTMLButtonElement) return true;
  return key === "Enter" && target instanceof Element && target.matches(".move-form *");
}

function stopIgnoringKeys() {
  keysIgnoredUntil = 0;
}

// These capture, so that they run before the handlers of the page's controls.
addEventListener("pointerdown", onPress, { capture: true });
addEventListener("click", onClick, { capture: true });
addEventListener("beforetoggle", onPopoverToggle, { capture: true });
addEventListener("keydown", onKeyDown, { capture: true });
addEventListener("input", stopIgnoringKeys, { capture: true });
// A tap on the shield must not take the focus away.
shield.addEventListener("mousedown", (event) => event.preventDefault());
