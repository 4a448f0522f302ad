/** Makes a double tap, or Enter pressed twice, one action. */

/** What systems count as a double click. */
const MOMENT = 500;

const shield = /** @type {HTMLElement} */ (document.getElementById("shield"));
/** The click that is being handled. @type {MouseEvent | null} */
let click = null;
let keysWaitUntil = 0;
let timer = 0;

/** The player has just asked for something. A second tap there lands on a shield. */
export function holdOff() {
  if (click?.detail) {
    Object.assign(shield.style, { left: `${click.clientX}px`, top: `${click.clientY}px` });
    shield.hidden = false;
    clearTimeout(timer);
    timer = setTimeout(() => (shield.hidden = true), MOMENT);
  } else if (click) {
    keysWaitUntil = performance.now() + MOMENT;
  }
}

addEventListener(
  "click",
  (event) => {
    click = event;
    setTimeout(() => (click = null));
  },
  true,
);
addEventListener(
  "keydown",
  (event) => {
    const presses = ["Enter", " "].includes(event.key);
    if (!presses) keysWaitUntil = 0;
    const again = event.repeat || performance.now() < keysWaitUntil;
    if (presses && again && event.target instanceof HTMLButtonElement) event.preventDefault();
  },
  true,
);
shield.addEventListener("mousedown", (event) => event.preventDefault()); // The focus stays.
