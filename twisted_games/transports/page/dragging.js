/**
 * Dragging a piece, by mouse or by finger. Grids, pictures and hands of cards all use this.
 *
 * A drag is another way to make two clicks: lifting a piece is the first, and dropping it is the
 * second. So a part of the view shows a held piece's targets just as it does after a click. The
 * part tells this module only what lies where, by a `Surface`, which each drawing replaces.
 *
 * There is at most one drag, and it goes through these phases:
 *
 *     pressed   the pointer is down on a piece, and may yet be only a tap
 *     held      the pointer has moved, and a copy of the piece follows it
 *     dropped   a move was sent, and the copy waits on its target for the server's answer
 *     over      the piece is back, as after Escape, but the pointer is still down
 *
 * The piece itself never leaves its place, and is only dimmed. Its copy lies outside of what Preact
 * draws, where no scrolling box can clip it. If the surface shows a new position, or leaves the
 * page as it does at a log-out, the copy is removed.
 */

/** @import {Point} from "./geometry.js" */

/** @typedef {{place: number, element: Element}} Spot A place, and an element that is in it. */

/**
 * What lifting and dropping mean. gestures.js has those of a board.
 *
 * @typedef {object} Handling
 * @property {(place: number) => void} lift
 * @property {(target: number, origin: number) => boolean} drop It tells whether a move was sent.
 * @property {() => void} putBack
 */

/** @typedef {(point: Point, root: HTMLElement) => Spot | null} Finder The point is on screen. */

/**
 * @typedef {object} Surface
 * @property {object} block What the surface shows. Each position has a new one.
 * @property {Handling} handling
 * @property {Finder} pieceAt It finds a piece that can be lifted.
 * @property {Finder} targetAt It finds where the held piece can be dropped.
 * @property {boolean} snaps Whether a dropped piece goes to the middle of its target.
 */

/** A pointer that moves further than this is dragging, and not tapping. */
export const DRAG_PIXELS = 8;
/** A dropped piece goes back if no new position has come by then. */
const ANSWER_MS = 1000;
/** A piece gets these from where it lies, so its copy must be given them. */
const PLACED_STYLES = ["font-size", "font-weight", "color", "background-color", "border-width"];

/** @type {WeakMap<Element, Surface>} */
const surfaces = new WeakMap();

/** @type {Drag | null} */
let drag = null;
/** Browsers may follow the end of a drag with a click, which must do nothing. */
let isClickUnwanted = false;

/**
 * Let the pieces in an element be dragged. Call this from the element's `ref`.
 *
 * @param {HTMLElement | null} element Preact gives null before each new `ref`, and at a removal.
 * @param {Surface} surface
 */
export function attachDragging(element, surface) {
  if (!element) {
    queueMicrotask(() => drag?.endIfStale());
    return;
  }
  if (!surfaces.has(element)) {
    element.addEventListener("pointerdown", (event) => onPress(event, element));
    element.addEventListener("touchmove", preventWhileOnPiece, { passive: false });
  }
  surfaces.set(element, surface);
  drag?.endIfStale();
}

/** Tell whether the pointer that is down began on a piece, and so must not pan a picture. */
export function isPointerOnPiece() {
  return drag !== null && drag.phase !== "dropped";
}

/** One press on a piece, and what comes of it. */
class Drag {
  /** @type {"pressed" | "held" | "dropped" | "over"} */
  phase = "pressed";
  #root;
  #block;
  #piece;
  #pressedAt;
  /** @type {HTMLElement | null} */
  #copy = null;
  /** The target that the piece is held over. @type {Element | undefined} */
  #hovered;

  /**
   * @param {HTMLElement} root The surface's element.
   * @param {Spot} piece
   * @param {PointerEvent} press
   */
  constructor(root, piece, press) {
    this.#root = root;
    this.#block = this.#surface.block;
    this.#piece = piece;
    this.#pressedAt = pointOf(press);
    this.pointerId = press.pointerId;
  }

  get #surface() {
    return /** @type {Surface} */ (surfaces.get(this.#root));
  }

  /** @param {PointerEvent} event */
  follow(event) {
    const point = pointOf(event);
    const distance = Math.hypot(point[0] - this.#pressedAt[0], point[1] - this.#pressedAt[1]);
    if (this.phase === "pressed" && distance > DRAG_PIXELS) this.#lift(event.pointerType);
    if (this.phase !== "held") return;
    this.#showCopyAt(point);
    this.#hover(this.#surface.targetAt(point, this.#root)?.element);
  }

  /** @param {Point} point */
  release(point) {
    if (this.phase !== "held") return;
    const { handling, snaps } = this.#surface;
    const target = this.#surface.targetAt(point, this.#root);
    if (!target) {
      this.putBack();
      return;
    }
    if (snaps) this.#showCopyAt(middleOf(target.element));
    if (handling.drop(target.place, this.#piece.place)) this.#awaitAnswer();
    else this.end();
  }

  putBack() {
    const wasHeld = this.phase === "held";
    this.end();
    if (wasHeld) this.#surface.handling.putBack();
  }

  endIfStale() {
    if (this.#root.isConnected && this.#surface.block === this.#block) return;
    if (this.phase === "dropped") {
      // The player has carried the piece there, so it must not slide there again.
      for (const animation of this.#root.getAnimations({ subtree: true })) animation.finish();
    }
    this.end();
  }

  /** Remove all that shows the drag. */
  end() {
    if (this.phase === "dropped" && drag === this) drag = null;
    if (this.#copy) this.#piece.element.removeAttribute("data-lifted");
    this.phase = "over";
    this.#copy?.remove();
    this.#copy = null;
    this.#hover(undefined);
  }

  /** @param {string} pointerType */
  #lift(pointerType) {
    this.phase = "held";
    this.#copy = copyOf(this.#piece.element);
    this.#copy.dataset.heldBy = pointerType;
    document.body.append(this.#copy);
    this.#piece.element.setAttribute("data-lifted", "");
    this.#surface.handling.lift(this.#piece.place);
  }

  #awaitAnswer() {
    this.phase = "dropped";
    this.#copy?.removeAttribute("data-held-by");
    this.#hover(undefined);
    setTimeout(() => this.end(), ANSWER_MS);
  }

  /** @param {Point} point */
  #showCopyAt([x, y]) {
    this.#copy?.style.setProperty("left", `${x}px`);
    this.#copy?.style.setProperty("top", `${y}px`);
  }

  /** @param {Element | undefined} target */
  #hover(target) {
    this.#hovered?.removeAttribute("data-hovered");
    target?.setAttribute("data-hovered", "");
    this.#hovered = target;
  }
}

// The copy.

/**
 * Make a box of a piece's size with a copy of it inside. pieces.css positions the box.
 *
 * @param {Element} piece
 */
function copyOf(piece) {
  const { width, height } = piece.getBoundingClientRect();
  const box = document.createElement("div");
  box.className = "carried";
  box.setAttribute("aria-hidden", "true");
  box.style.setProperty("--size", `${width}px`);
  box.style.height = `${height}px`;
  box.append(piece instanceof SVGGraphicsElement ? copyOfShape(piece) : copyOfFace(piece));
  return box;
}

/** @param {Element} face */
function copyOfFace(face) {
  const copy = /** @type {HTMLElement} */ (face.cloneNode(true));
  const style = getComputedStyle(face);
  for (const name of PLACED_STYLES) copy.style.setProperty(name, style.getPropertyValue(name));
  return copy;
}

/** @param {SVGGraphicsElement} shape */
function copyOfShape(shape) {
  const { x, y, width, height } = shape.getBBox();
  const drawing = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  drawing.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  drawing.append(shape.cloneNode(true));
  return drawing;
}

// Points on the screen.

/** @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  return [clientX, clientY];
}

/**
 * Give the point on the screen that is in the middle of an element.
 *
 * @param {Element} element
 */
export function middleOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [left + width / 2, top + height / 2];
}

/**
 * Find the topmost element at a point on the screen that matches a selector.
 *
 * @param {Point} point
 * @param {string} selector
 */
export function elementAt([x, y], selector) {
  return document.elementsFromPoint(x, y).find((element) => element.matches(selector));
}

// Events.

/**
 * @param {PointerEvent} event
 * @param {HTMLElement} root
 */
function onPress(event, root) {
  if (event.button !== 0 || !event.isPrimary) return;
  const piece = surfaces.get(root)?.pieceAt(pointOf(event), root);
  if (piece) drag = new Drag(root, piece, event);
}

/**
 * A finger on a piece neither scrolls the page nor, by a long press, opens a menu. CSS's
 * `touch-action` cannot do the first, since a picture's pieces are found by their distance.
 *
 * @param {Event} event
 */
function preventWhileOnPiece(event) {
  if (isPointerOnPiece() && event.cancelable) event.preventDefault();
}

/** A second finger begins a pinch, and the browser may take a pointer for itself. */
function abandon() {
  drag?.putBack();
  drag = null;
}

function onAnyPress() {
  isClickUnwanted = false;
  abandon();
}

/** @param {PointerEvent} event */
function onMove(event) {
  if (event.pointerId === drag?.pointerId) drag.follow(event);
}

/** @param {PointerEvent} event */
function onRelease(event) {
  if (event.pointerId !== drag?.pointerId) return;
  isClickUnwanted = drag.phase !== "pressed";
  drag.release(pointOf(event));
  if (isPointerOnPiece()) drag = null;
}

/** @param {MouseEvent} event */
function onClick(event) {
  const isByPointer = event.detail > 0;
  if (isClickUnwanted && isByPointer) event.stopPropagation();
  isClickUnwanted = false;
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (event.key === "Escape" && drag?.phase === "held") drag.putBack();
}

// These capture, so that they run before the handlers of the page's controls.
addEventListener("pointerdown", onAnyPress, { capture: true });
addEventListener("click", onClick, { capture: true });
addEventListener("pointermove", onMove);
addEventListener("pointerup", onRelease);
addEventListener("pointercancel", abandon);
addEventListener("contextmenu", preventWhileOnPiece);
addEventListener("keydown", onKeyDown);
