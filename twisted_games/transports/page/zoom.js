/**
 * Zooming and panning a picture whose details are too small for the screen.
 *
 * A picture's frame holds a window, and the window shows some or all of the canvas. The zoom is how
 * many times larger the canvas is than when all of it fits. The centre is the point of the canvas
 * that is in the middle of the window, as fractions of the canvas's width and height.
 *
 * One finger or the mouse drags the canvas, and two fingers pinch it. Both are the same rule: the
 * point that was between the pointers stays between them. A press on a piece that can be
 * dragged is left to dragging.js, unless a second finger joins it.
 *
 * These change many times a second, so they are written straight to the elements, and the page is
 * not drawn again. Each frame's element has one `Zoom` for as long as it is on the page. That is
 * how the zoom survives a move.
 */

import { button } from "./controls.js";
import { DRAG_PIXELS, isPointerOnPiece, middleOf } from "./dragging.js";
import { distanceTo } from "./geometry.js";
import { h } from "./preact.js";

/** @import {Figure, Point} from "./geometry.js" */

/**
 * @typedef {object} Extent
 * @property {number} width The canvas's width, in its own units.
 * @property {number} height
 * @property {number} leastScale The pixels for each unit at which every detail is large enough.
 * @property {Figure[]} details What the buttons must not cover.
 */

const MOST_ZOOM = 8;
const BUTTON_FACTOR = 1.6;
/** Turning a wheel by this many pixels doubles or halves the zoom. */
const WHEEL_PIXELS = 200;
/** The side of a button that zooms, with the gap around it. */
const BUTTON_PIXELS = 36;

/** @type {WeakMap<Element, Zoom>} */
const zooms = new WeakMap();

/**
 * Give a frame its zoom if it has none, and tell that zoom what the frame now shows.
 *
 * @param {HTMLElement} frame
 * @param {Extent} extent
 */
export function attachZoom(frame, extent) {
  const zoom = zooms.get(frame) ?? new Zoom(frame);
  zooms.set(frame, zoom);
  zoom.setExtent(extent);
}

/**
 * Find the zoom of the picture in which an event happened.
 *
 * @param {Event} event
 */
export function zoomOf(event) {
  return zoomAround(/** @type {Element} */ (event.currentTarget));
}

/**
 * Find the zoom of the picture to which an element belongs.
 *
 * @param {Element} element
 */
export function zoomAround(element) {
  const frame = element.closest(".picture");
  return /** @type {Zoom} */ (frame && zooms.get(frame));
}

/** Draw the buttons that zoom. picture.css shows them only in a frame that can be zoomed. */
export function zoomButtons() {
  /**
   * @param {string} sign
   * @param {string} name
   * @param {number} factor
   */
  function zoomButton(sign, name, factor) {
    return button(sign, () => {}, {
      "aria-label": name,
      title: name,
      onClick: (event) => zoomOf(event).zoomBy(factor),
    });
  }
  return h(
    "div",
    { class: "zoom-buttons" },
    zoomButton("+", "Zoom in", BUTTON_FACTOR),
    zoomButton("−", "Zoom out", 1 / BUTTON_FACTOR),
  );
}

/** The zoom of one picture, and the pointers that are down on it. */
class Zoom {
  #frame;
  #window;
  #canvas;
  /** @type {Extent} */
  #extent = { width: 1, height: 1, leastScale: 0, details: [] };
  #zoom = 1;
  /** @type {Point} */
  #centre = [0.5, 0.5];
  /** Where each pointer that is down was last seen on the screen. @type {Map<number, Point>} */
  #pointers = new Map();
  /** Where the latest press began, on the screen. @type {Point} */
  pressedAt = [0, 0];
  /** Whether the latest press became a drag or a pinch, and so is no tap. */
  hasDragged = false;

  /** @param {HTMLElement} frame */
  constructor(frame) {
    this.#frame = frame;
    this.#window = /** @type {HTMLElement} */ (frame.querySelector(".window"));
    this.#canvas = /** @type {HTMLElement} */ (frame.querySelector(".canvas"));
    this.#window.addEventListener("pointerdown", (event) => this.#onPointerDown(event));
    this.#window.addEventListener("pointermove", (event) => this.#onPointerMove(event));
    this.#window.addEventListener("pointerup", (event) => this.#onPointerGone(event));
    this.#window.addEventListener("pointercancel", (event) => this.#onPointerGone(event));
    this.#window.addEventListener("pointerleave", (event) => this.#onPointerGone(event));
    this.#window.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    new ResizeObserver(() => this.#fitFrame()).observe(frame);
  }

  /** @param {Extent} extent */
  setExtent(extent) {
    const old = this.#extent;
    if (extent === old) return;
    this.#extent = extent;
    const hasNewShape = old.width !== extent.width || old.height !== extent.height;
    if (hasNewShape) this.#zoom = 1;
    this.#fitFrame();
  }

  /**
   * Convert a point on the screen to the canvas's units, and give the size of a pixel in them.
   *
   * @param {Point} point
   */
  locate([x, y]) {
    const box = this.#canvas.getBoundingClientRect();
    const pixel = this.#extent.width / box.width;
    return { point: [(x - box.left) * pixel, (y - box.top) * pixel], pixel };
  }

  /**
   * Tell whether a point on the screen is in the window.
   *
   * @param {Point} point
   */
  shows([x, y]) {
    const { left, right, top, bottom } = this.#window.getBoundingClientRect();
    return left < x && x < right && top < y && y < bottom;
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const middle = middleOf(this.#window);
    this.#carry(middle, middle, factor);
  }

  /**
   * Pan to an element if its middle is out of sight.
   *
   * @param {Element} element
   */
  reveal(element) {
    const middle = middleOf(element);
    if (!this.shows(middle)) this.#carry(middle, middleOf(this.#window), 1);
  }

  get #canZoom() {
    return this.#frame.hasAttribute("data-zoom");
  }

  /** Decide whether this frame needs zooming, and where its buttons go. */
  #fitFrame() {
    const { width, height, leastScale } = this.#extent;
    const scaleAcross = this.#frame.clientWidth / width;
    const scaleDown = this.#frame.clientHeight / height;
    const scale = Math.min(scaleAcross, scaleDown);
    if (this.#zoom === 1 && scale >= leastScale) this.#frame.removeAttribute("data-zoom");
    else if (this.#isCornerFree(scale)) this.#frame.setAttribute("data-zoom", "corner");
    else this.#frame.setAttribute("data-zoom", scaleAcross > scaleDown ? "beside" : "below");
    this.#show();
  }

  /**
   * Tell whether the buttons can lie over the frame's bottom right corner, and so take no room.
   *
   * @param {number} scale The pixels for each unit, when the whole canvas fits the frame.
   */
  #isCornerFree(scale) {
    const { width, height, details } = this.#extent;
    const right = (width + this.#frame.clientWidth / scale) / 2;
    const bottom = (height + this.#frame.clientHeight / scale) / 2;
    const radius = BUTTON_PIXELS / 2 / scale;
    const lower = [right - radius, bottom - radius];
    const upper = [right - radius, bottom - 3 * radius];
    return details.every(
      (figure) => distanceTo(figure, lower) > radius && distanceTo(figure, upper) > radius,
    );
  }

  /** @param {PointerEvent} event */
  #onPointerDown(event) {
    if (event.button !== 0) return;
    if (event.isPrimary) this.#pointers.clear();
    this.pressedAt = [event.clientX, event.clientY];
    this.#pointers.set(event.pointerId, this.pressedAt);
    this.hasDragged = this.#pointers.size > 1;
  }

  /** @param {PointerEvent} event */
  #onPointerMove({ pointerId, clientX, clientY }) {
    if (!this.#pointers.has(pointerId)) return;
    const [startX, startY] = this.pressedAt;
    this.hasDragged ||= Math.hypot(clientX - startX, clientY - startY) > DRAG_PIXELS;
    if (!this.hasDragged || !this.#canZoom) return;

    const before = this.#grip();
    this.#pointers.set(pointerId, [clientX, clientY]);
    if (isPointerOnPiece()) return;
    this.#window.setPointerCapture(pointerId);
    const after = this.#grip();
    this.#carry(before.middle, after.middle, before.spread ? after.spread / before.spread : 1);
  }

  /** @param {PointerEvent} event */
  #onPointerGone({ pointerId }) {
    this.#pointers.delete(pointerId);
  }

  /**
   * A pinch on a touchpad arrives as a wheel's turn with the Control key down.
   *
   * @param {WheelEvent} event
   */
  #onWheel(event) {
    if (!event.ctrlKey || !this.#canZoom) return;
    event.preventDefault();
    const pointer = [event.clientX, event.clientY];
    this.#carry(pointer, pointer, 2 ** (-event.deltaY / WHEEL_PIXELS));
  }

  /** Give the point between the pointers, and how far apart they are. */
  #grip() {
    const [first, second = first] = this.#pointers.values();
    return {
      middle: [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2],
      spread: Math.hypot(first[0] - second[0], first[1] - second[1]),
    };
  }

  /**
   * Multiply the zoom, and bring what was at one point of the screen to another.
   *
   * @param {Point} from
   * @param {Point} to
   * @param {number} factor
   */
  #carry(from, to, factor) {
    const zoom = clamp(this.#zoom * factor, 1, MOST_ZOOM);
    const growth = zoom / this.#zoom;
    const middle = middleOf(this.#window);
    const { width, height } = this.#canvas.getBoundingClientRect();
    this.#centre = [width, height].map((length, axis) => {
      const held = this.#centre[axis] + (from[axis] - middle[axis]) / length;
      return held - (to[axis] - middle[axis]) / (length * growth);
    });
    this.#zoom = zoom;
    this.#show();
  }

  /** Keep the canvas from leaving the window, and put it in its place. */
  #show() {
    const { width, height } = this.#extent;
    const { clientWidth, clientHeight } = this.#window;
    const scale = this.#zoom * Math.min(clientWidth / width, clientHeight / height);
    if (!scale) return; // The picture is hidden.
    const fractionsInSight = [clientWidth / (width * scale), clientHeight / (height * scale)];
    this.#centre = fractionsInSight.map((fraction, axis) => {
      const margin = Math.min(fraction, 1) / 2;
      return clamp(this.#centre[axis], margin, 1 - margin);
    });
    const [x, y] = this.#centre;
    this.#canvas.style.setProperty("--zoom", String(this.#zoom));
    this.#canvas.style.translate = `${-100 * x}% ${-100 * y}%`;
  }
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}
