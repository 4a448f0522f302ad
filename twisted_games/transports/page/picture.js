/**
 * A picture: a board that is no grid, played by taps, by dragging, or by the arrow keys and Enter.
 *
 * Its canvas has three things:
 *
 * - The items, which items.js draws. Screen readers get the picture's text in their place.
 * - A mark around each item that can be clicked now.
 * - An invisible button in the middle of each of those, for the keyboard and for screen readers.
 *
 * A tap need not hit a button. It goes to the nearest item that can be clicked, so that a thin line
 * is as easy to tap as a large shape. The items' different moves are the picture's places, and
 * gestures.js turns clicks on places into moves. Items that have the same move are one place.
 *
 * Where a move takes several clicks, what stands on its first place can be dragged. That is a piece
 * that has the place's move or lies on an item that has it, or else a circle that has it.
 *
 * The page is drawn far more often than a picture changes. So all that depends only on the picture,
 * its scene, is worked out once. Preact skips the elements that it has seen before.
 */

import { classes, trueOrAbsent } from "./controls.js";
import { attachDragging, middleOf } from "./dragging.js";
import { distanceTo, tappedFigure } from "./geometry.js";
import { Clicks, spelledGestures } from "./gestures.js";
import { CANVAS_SIDE, drawMark, Painter } from "./items.js";
import { imageAddress, isAllowed, moveTabStop } from "./pieces.js";
import { h } from "./preact.js";
import { attachZoom, zoomAround, zoomButtons, zoomOf } from "./zoom.js";

/** @import {Spot, Surface} from "./dragging.js" */
/** @import {Point} from "./geometry.js" */
/** @import {Drawing, Item} from "./items.js" */
/** @import {Element as Drawable} from "./preact.js" */
/** @import {Drawn, Gesture, Play} from "./types.js" */
/** @import {Extent} from "./zoom.js" */

/**
 * @typedef {object} Picture
 * @property {{width: number, height: number, items: Item[], background?: string}} picture
 * @property {string} text
 */

/**
 * A drawing, with the number of its place and its label. The place is -1 if the item has no move.
 *
 * @typedef {Drawing & {place: number, label: string}} SceneItem
 */

/** @typedef {Extent & {items: SceneItem[], places: string[]}} Scene */

/** A picture can be zoomed if a line of its text is less high than this. */
const SMALLEST_TEXT_PIXELS = 10;
/** It can also be zoomed if a piece, or an item with a move, is smaller than this. */
const SMALLEST_TARGET_PIXELS = 18;

/** How far each key moves the focus in reading order. @type {Record<string, number>} */
const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
/** The way that each key moves the focus down the picture. @type {Record<string, number>} */
const KEY_DIRECTIONS = { ArrowUp: -1, ArrowDown: 1 };

/** @type {WeakMap<Picture, Scene>} */
const scenes = new WeakMap();

/**
 * Draw a picture, and say which moves can be made on it.
 *
 * @param {Picture} block
 * @param {Play} play
 * @param {string} id It tells this picture from the other parts of the view.
 * @returns {Drawn}
 */
export function drawPicture(block, play, id) {
  const scene = scenes.get(block) ?? makeScene(block, play.game);
  scenes.set(block, scene);
  const board = new PictureBoard(block, scene, play, id);
  return { element: board.draw(), moves: board.clicks.moves };
}

/**
 * @param {Picture} block
 * @param {string} game
 * @returns {Scene}
 */
function makeScene({ picture }, game) {
  const scale = CANVAS_SIDE / Math.max(picture.width, picture.height);
  const painter = new Painter(scale, game);
  const moves = picture.items.flatMap((item) => item.move || []);
  const places = [...new Set(moves)].sort();
  const placesByMove = new Map(places.map((move, place) => [move, place]));
  const labelled = picture.items.filter((item) => item.label);
  const labelsByMove = new Map(labelled.map((item) => [item.move, item.label]));

  const items = picture.items.map((item, index) => {
    const { move = "" } = item;
    const drawing = painter.draw(item, index);
    const ownName = drawing.name && drawing.name !== move ? `${move}, ${drawing.name}` : move;
    const label = item.label || labelsByMove.get(move) || ownName;
    return { ...drawing, place: placesByMove.get(move) ?? -1, label };
  });
  const details = items.filter((item) => leastScaleOf(item) > 0);
  return {
    width: picture.width * scale,
    height: picture.height * scale,
    leastScale: Math.max(0, ...details.map(leastScaleOf)),
    details: details.map((item) => item.figure),
    items,
    places,
  };
}

/**
 * Give the pixels for each of the canvas's units that an item needs, to be read or tapped. Mere
 * decoration needs none.
 *
 * @param {SceneItem} item
 */
function leastScaleOf({ kind, figure, place }) {
  if (kind === "text") return SMALLEST_TEXT_PIXELS / figure.span[1];
  const isTarget = place >= 0 || kind === "piece";
  return isTarget ? SMALLEST_TARGET_PIXELS / Math.max(...figure.span) : 0;
}

/**
 * @param {string[]} places
 * @param {Play} play
 * @returns {Gesture[]}
 */
function findGestures(places, play) {
  const single = places.flatMap((move, place) =>
    isAllowed(play, move) ? [{ move, path: [place], suffix: "" }] : [],
  );
  const found = new Set(single.map((gesture) => gesture.move));
  const otherMoves = play.moves.filter((move) => !found.has(move));
  return [...single, ...spelledGestures(places, otherMoves)];
}

/** One picture, with what can be clicked in it now. Each drawing of the page makes a new one. */
class PictureBoard {
  /**
   * @param {Picture} block
   * @param {Scene} scene
   * @param {Play} play
   * @param {string} id
   */
  constructor(block, scene, play, id) {
    this.block = block;
    this.scene = scene;
    this.play = play;
    this.id = id;
    // The owner includes the places, so that a pick lapses when their numbers change.
    const owner = `${id} ${JSON.stringify(scene.places)}`;
    this.clicks = new Clicks(findGestures(scene.places, play), play, owner);
    this.clickable = scene.items.filter((item) => this.#stateOf(item));
    this.focusedKey = document.activeElement?.getAttribute("data-item");
    this.buttonItems = this.#findButtonItems();
  }

  /**
   * Tell what a click on an item would do, or give "" if it cannot be clicked.
   *
   * @param {SceneItem} item
   */
  #stateOf({ place }) {
    const { path, targets, starts } = this.clicks;
    if (targets.has(place)) return "next";
    if (path.includes(place)) return "chosen";
    if (!starts.has(place)) return "";
    return path.length ? "other" : "next";
  }

  /**
   * Give the class of an item's mark, or "" if it has none. Of the pieces that can move, only those
   * that gestures.js points out are marked.
   *
   * @param {SceneItem} item
   */
  #markOf(item) {
    const state = this.#stateOf(item);
    const isPlain = state !== "chosen" && !this.clicks.isHinted(item.place);
    return isPlain && this.#pieceOn(item) ? "" : state;
  }

  /** @param {SceneItem} item */
  #keyOf({ place, label }) {
    return `${this.id}/${this.scene.places[place]}/${label}`;
  }

  /**
   * List the items that get buttons, in reading order. Items with the same move and label share
   * one. The button that has the focus stays after its move is made, so that the focus stays too.
   */
  #findButtonItems() {
    const wanted = this.scene.items.filter(
      (item) => item.place >= 0 && (this.#stateOf(item) || this.#keyOf(item) === this.focusedKey),
    );
    const byKey = new Map(wanted.map((item) => [this.#keyOf(item), item]));
    return [...byKey.values()].sort((a, b) => {
      const [aX, aY] = a.figure.centre;
      const [bX, bY] = b.figure.centre;
      return Math.round(aY) - Math.round(bY) || aX - bX;
    });
  }

  // Dragging.

  /** @returns {Surface} */
  #surface() {
    return {
      block: this.block,
      handling: this.clicks,
      snaps: true,
      pieceAt: (point, frame) => this.#pieceAt(frame, point),
      targetAt: (point, frame) => this.#targetAt(frame, point),
    };
  }

  /**
   * Find what a drag from an item would carry, if one can begin there.
   *
   * @param {SceneItem} item
   */
  #pieceOn(item) {
    if (!this.clicks.canLift(item.place)) return undefined;
    if (item.kind === "piece") return item;
    const pieces = this.scene.items.filter(
      ({ kind, place, figure }) =>
        kind === "piece" &&
        (place < 0 ? distanceTo(item.figure, figure.centre) === 0 : place === item.place),
    );
    return pieces.at(-1) ?? (item.kind === "circle" ? item : undefined);
  }

  /**
   * @param {HTMLElement} frame
   * @param {Point} point It is on the screen.
   * @returns {Spot | null}
   */
  #pieceAt(frame, point) {
    const press = zoomAround(frame).locate(point);
    const item = zoomAround(frame).shows(point) && this.#itemAt(press);
    const piece = item && this.#pieceOn(item);
    // A press on a large place, far from its piece, pans the picture or scrolls the page.
    if (!piece || tappedFigure([piece.figure], press.point, press.pixel) < 0) return null;
    const drawn = frame.querySelector(`[data-index="${this.scene.items.indexOf(piece)}"]`);
    return drawn && { place: item.place, element: drawn.firstElementChild ?? drawn };
  }

  /**
   * @param {HTMLElement} frame
   * @param {Point} point It is on the screen.
   * @returns {Spot | null}
   */
  #targetAt(frame, point) {
    const item = zoomAround(frame).shows(point) && this.#itemAt(zoomAround(frame).locate(point));
    if (!item || !this.clicks.canDrop(item.place)) return null;
    const element = frame.querySelector(`[data-item="${CSS.escape(this.#keyOf(item))}"]`);
    return element && { place: item.place, element };
  }

  // Clicks and keys.

  /** @param {MouseEvent} event */
  #onClick(event) {
    const zoom = zoomOf(event);
    const isByPointer = event.detail > 0;
    if (isByPointer && zoom.hasDragged) return;
    const item = this.#pressedItem(event) ?? this.#itemAt(zoom.locate(zoom.pressedAt));
    this.clicks.click(item?.place ?? -1);
  }

  /**
   * Find the item whose button a key or a screen reader pressed. A screen reader may imitate a tap,
   * which it aims at the very middle of the button.
   *
   * @param {MouseEvent} event
   */
  #pressedItem({ target, detail, clientX, clientY }) {
    if (!(target instanceof HTMLButtonElement)) return undefined;
    const [x, y] = middleOf(target);
    if (detail > 0 && Math.hypot(clientX - x, clientY - y) > 2) return undefined;
    return this.buttonItems.find((item) => this.#keyOf(item) === target.dataset.item);
  }

  /**
   * Find the item that a tap is meant for.
   *
   * @param {{point: Point, pixel: number}} tap
   */
  #itemAt({ point, pixel }) {
    const figures = this.clickable.map((item) => item.figure);
    const nearest = this.clickable[tappedFigure(figures, point, pixel)];
    if (!nearest || distanceTo(nearest.figure, point) === 0) return nearest;
    // A tap right on a piece that cannot move is not meant for the piece beside it.
    const isOnNeighbour = this.scene.items.some(
      (item) =>
        item.kind === nearest.kind &&
        item.place >= 0 &&
        !this.#stateOf(item) &&
        distanceTo(item.figure, point) === 0,
    );
    return isOnNeighbour ? undefined : nearest;
  }

  /** @param {MouseEvent} event */
  #onMouseMove(event) {
    const item = this.#itemAt(zoomOf(event).locate([event.clientX, event.clientY]));
    const pictureWindow = /** @type {HTMLElement} */ (event.currentTarget);
    pictureWindow.style.cursor = item ? "pointer" : "";
    pictureWindow.title = item?.label ?? "";
  }

  /**
   * Left and right go through the buttons in reading order, so they reach every one.
   *
   * @param {KeyboardEvent} event
   * @param {number} index
   */
  #onKeyDown(event, index) {
    const { key, target } = event;
    if (key === "Escape") this.clicks.putBack();
    if (!(target instanceof HTMLElement)) return;
    let wanted;
    if (Object.hasOwn(KEY_STEPS, key)) wanted = index + KEY_STEPS[key];
    else if (Object.hasOwn(KEY_DIRECTIONS, key)) wanted = this.#nearest(index, KEY_DIRECTIONS[key]);
    else return;
    event.preventDefault();
    const buttons = target.parentElement?.querySelectorAll("button") ?? [];
    moveTabStop(target, buttons[Math.min(Math.max(wanted, 0), buttons.length - 1)]);
  }

  /**
   * Find the nearest button above or below another, or else that one itself.
   *
   * @param {number} index
   * @param {number} direction It is -1 for above, and 1 for below.
   */
  #nearest(index, direction) {
    const centres = this.buttonItems.map((item) => item.figure.centre);
    const [fromX, fromY] = centres[index];
    const distances = centres.map(([x, y]) => {
      const ahead = (y - fromY) * direction;
      // A step to the side counts double, so that the focus goes straight where it can.
      return ahead >= 1 ? ahead + 2 * Math.abs(x - fromX) : Infinity;
    });
    const shortest = Math.min(...distances);
    return shortest === Infinity ? index : distances.indexOf(shortest);
  }

  // Drawing.

  draw() {
    const { width, height } = this.scene;
    const frameProps = {
      key: this.id,
      class: "picture",
      style: { "--canvas-width": width, "--canvas-height": height },
      role: "group",
      "aria-label": "Board",
      ref: (/** @type {HTMLElement | null} */ frame) => {
        if (frame) attachZoom(frame, this.scene);
        attachDragging(frame, this.#surface());
      },
    };
    const windowProps = {
      class: "window",
      onClick: (/** @type {MouseEvent} */ event) => this.#onClick(event),
      onMouseMove: (/** @type {MouseEvent} */ event) => this.#onMouseMove(event),
    };
    const canvas = h(
      "div",
      { class: "canvas" },
      h("div", { class: "items", role: "img", "aria-label": this.block.text || "Drawing" }, [
        this.#drawBackground(),
        ...this.#drawItems(),
      ]),
      h("div", { class: "item-buttons" }, this.#drawButtons()),
    );
    return h("div", frameProps, h("div", windowProps, canvas), zoomButtons());
  }

  #drawBackground() {
    const { background } = this.block.picture;
    if (!background) return null;
    const src = imageAddress(this.play.game, background);
    return h("img", { key: "background", class: "background", src, alt: "" });
  }

  /** Pieces are HTML, so each run of shapes between them is an SVG layer of its own. */
  #drawItems() {
    /** @type {(Drawable | Drawable[])[]} */
    const layers = [];
    /** @param {Drawable} shape */
    function addShape(shape) {
      const layer = layers.at(-1);
      if (Array.isArray(layer)) layer.push(shape);
      else layers.push([shape]);
    }

    const marksAbove = this.#marksAbove();
    this.scene.items.forEach((item, index) => {
      // A line's mark is a wider line, so it must lie beneath.
      const lineState = item.kind === "line" && this.#markOf(item);
      if (lineState) addShape(drawMark(item, lineState, index));
      if (item.kind === "piece") layers.push(item.element);
      else addShape(item.element);
      marksAbove.get(item)?.forEach(addShape);
    });
    return layers.map((layer, index) =>
      Array.isArray(layer) ? this.#drawLayer(`layer ${index}`, layer) : layer,
    );
  }

  /**
   * @param {string} key
   * @param {Drawable[]} shapes
   */
  #drawLayer(key, shapes) {
    const viewBox = `0 0 ${this.scene.width} ${this.scene.height}`;
    return h("svg", { key, class: "layer", viewBox, "aria-hidden": true }, shapes);
  }

  /**
   * Draw the marks of all but lines, and give them by the item just above which they lie.
   *
   * That is the last clickable item of their kind. So the hexes of a map do not hide each other's
   * marks, and the marks do not hide the roads and towns that come later.
   */
  #marksAbove() {
    // A text that shares its move with a shape is that shape's caption, and needs no mark.
    const shapes = this.clickable.filter((item) => item.kind !== "text");
    const placesOfShapes = new Set(shapes.map((item) => item.place));
    const marked = this.clickable
      .filter(({ kind, place }) => (kind === "text" ? !placesOfShapes.has(place) : kind !== "line"))
      .filter((item) => this.#markOf(item));
    const lastOfKind = new Map(marked.map((item) => [item.kind, item]));
    return new Map(
      [...lastOfKind.values()].map((last) => {
        const alike = marked.filter((item) => item.kind === last.kind);
        const marks = alike.map((item, index) => drawMark(item, this.#markOf(item), index));
        return [last, marks];
      }),
    );
  }

  /** Tab reaches the button that has the focus, or else the first. */
  #drawButtons() {
    const keys = this.buttonItems.map((item) => this.#keyOf(item));
    const tabStop = Math.max(0, keys.indexOf(this.focusedKey ?? ""));
    return this.buttonItems.map((item, index) => {
      const { place, figure } = item;
      const [x, y] = figure.centre;
      return h("button", {
        key: keys[index],
        type: "button",
        class: classes(
          this.clicks.isOpen(place) && "open",
          this.clicks.targets.has(place) && "target",
        ),
        style: { "--x": x, "--y": y, "--side": figure.thickness },
        tabindex: index === tabStop ? 0 : -1,
        "data-item": keys[index],
        "aria-label": item.label,
        "aria-disabled": trueOrAbsent(!this.#stateOf(item)),
        "aria-pressed": trueOrAbsent(this.clicks.path.includes(place)),
        onKeyDown: (event) => this.#onKeyDown(event, index),
        onFocus: revealFocus,
      });
    });
  }
}

/**
 * Pan to a button that the keyboard has reached.
 *
 * @param {FocusEvent} event
 */
function revealFocus(event) {
  const focused = /** @type {Element} */ (event.currentTarget);
  if (focused.matches(":focus-visible")) zoomOf(event).reveal(focused);
}
