/**
 * Makes a picture's keyed pieces glide from where they were to where they are.
 *
 * A keyed piece keeps its element from one position to the next, and the element is always put
 * straight in its new place. An animation then adds an offset, which begins as the distance to the
 * old place and shrinks to nothing. The offsets of several animations add up. So a glide goes on
 * smoothly if the next position comes before it has ended, as it does when bots play.
 */

/** @typedef {{x: number, y: number, side: number}} Square A piece's middle, and its size. */

/** @type {KeyframeAnimationOptions} */
const TIMING = { duration: 450, easing: "ease-in-out", composite: "add" };
const PREFERS_STILLNESS = matchMedia("(prefers-reduced-motion: reduce)");

/** Where each piece was last put. @type {WeakMap<Element, Square>} */
const squares = new WeakMap();

/**
 * Note where a piece has been put, and let it glide there if it was elsewhere.
 *
 * @param {Element} element
 * @param {Square} to
 */
export function glideTo(element, to) {
  const from = squares.get(element) ?? to;
  squares.set(element, to);
  const isUnchanged = from.x === to.x && from.y === to.y && from.side === to.side;
  if (isUnchanged || PREFERS_STILLNESS.matches) return;

  // picture.css's --unit keeps the offset right if the picture is zoomed meanwhile.
  const across = `calc(${from.x - to.x} * var(--unit))`;
  const down = `calc(${from.y - to.y} * var(--unit))`;
  const start = { translate: `${across} ${down}`, scale: from.side / to.side };
  element.animate([start, { translate: "0px 0px", scale: 1 }], TIMING);
}
