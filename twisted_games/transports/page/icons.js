/**
 * The page's icons.
 *
 * Each is one SVG path on a square of 24 units, drawn as a line in the colour and size of the text
 * around it. Screen readers skip icons, so a control that shows no words needs an `aria-label`.
 */

import { h } from "./preact.js";

/**
 * Give the path of a circle.
 *
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function circle(x, y, radius) {
  const half = `a${radius} ${radius} 0 0 0`;
  return `M${x - radius} ${y}${half} ${2 * radius} 0${half} ${-2 * radius} 0`;
}

const RING = circle(12, 12, 9);
const SPEAKER = "M3.5 9.5h3.5l4.5-4v13l-4.5-4h-3.5z";

const PATHS = {
  account: `${circle(12, 8, 3.8)}M4.5 20.5c.5-7.5 14.5-7.5 15 0`,
  back: "M15 5l-7 7 7 7",
  bell: "M4.5 17.5l1.7-3v-4.5c0-8 11.6-8 11.6 0v4.5l1.7 3zM10.5 21h3",
  chat: "M6.5 4.5h11q3 0 3 3v6q0 3-3 3h-5.5l-5 4v-4q-3.5 0-3.5-3v-6q0-3 3-3",
  check: "M4.5 12.5l5 5 10-11",
  clock: `${RING}M12 7v5.5l3.5 2`,
  close: "M6 6l12 12M18 6l-12 12",
  computer: `M4.5 8.5h15v11h-15zM12 8.5v-3M9 12.5v2M15 12.5v2${circle(12, 4, 1)}`,
  copy: "M9 9h11v11.5h-11zM5.5 15h-1.5v-11.5h11v2",
  draw: `${RING}M8 10h8M8 14h8`,
  first: "M18 5l-7 7 7 7M6.5 5v14",
  flag: "M5.5 21v-17h13.5l-3 4.5 3 4.5h-13.5",
  forward: "M9 5l7 7-7 7",
  friend: `${circle(9.5, 8, 3.6)}M2.5 20.5c.5-7.5 13.5-7.5 14 0M19 7.5v6M16 10.5h6`,
  help: `${RING}M9.3 9.5c.3-3.3 5.4-3.3 5.4 0c0 2-2.7 2-2.7 4M12 17v.1`,
  keyboard: "M2.5 6h19v12.5h-19zM6.5 10h.1M10.2 10h.1M13.8 10h.1M17.5 10h.1M8 14.5h8",
  last: "M6 5l7 7-7 7M17.5 5v14",
  leave: "M10.5 4h-6v16h6M10 12h10.5M16.5 8l4 4-4 4",
  more: `${circle(5, 12, 1)}${circle(12, 12, 1)}${circle(19, 12, 1)}`,
  muted: `${SPEAKER}M16 9.5l5 5M21 9.5l-5 5`,
  people: `${circle(9, 8, 3.4)}M2.5 20c.5-7 12.5-7 13 0M16 5c3.5.5 3.5 5.5 0 6M18 15q3.3 1.3 3.5 5`,
  replay: "M4.3 9a8.3 8.3 0 1 1-.3 5M3.8 4.3v4.7h4.7M10.8 9.3l4.2 2.7-4.2 2.7z",
  share: "M12 15v-11.5M8 7.5l4-4 4 4M5 12v8.5h14v-8.5",
  sound: `${SPEAKER}M15.3 9.3q2 2.7 0 5.4M18.3 6.3q4.5 5.7 0 11.4`,
  trophy: "M7 3.5h10v6c0 7-10 7-10 0zM7 6h-4q0 5 4 5M17 6h4q0 5-4 5M12 15v5.5M8 20.5h8",
  undo: "M8.5 4.5l-4.5 4.5 4.5 4.5M4 9h10.5c7.5 0 7.5 10.5 0 10.5h-4.5",
};

/** @typedef {keyof typeof PATHS} IconName */

/**
 * Draw an icon.
 *
 * @param {IconName} name
 */
export function icon(name) {
  const props = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true };
  return h("svg", props, h("path", { d: PATHS[name] }));
}
