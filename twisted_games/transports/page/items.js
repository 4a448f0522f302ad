/**
 * The five kinds of item in a picture: how each is drawn, and the figure that it covers.
 *
 * Authors choose their own units, and browsers draw very small and very large fonts badly. So every
 * length is first converted to the units of a canvas whose longer side is 1,000.
 *
 * Polygons, lines, circles and texts become SVG. A placed piece is the same HTML as in a row or a
 * grid, and picture.css positions it. Pieces and circles can be dragged, so their elements have
 * their item's number as `data-index`.
 */

import { boxFigure, closedFigure, lineFigure, roundFigure } from "./geometry.js";
import { glideTo } from "./gliding.js";
import { cssColour, face, spokenName } from "./pieces.js";
import { h } from "./preact.js";

/** @import {Figure, Point} from "./geometry.js" */
/** @import {Element} from "./preact.js" */
/** @import {Piece} from "./types.js" */

/** @typedef {{fill?: string, stroke?: string, width?: number}} Paint */
/** @typedef {Paint & {polygon: Point[]}} Polygon */
/** @typedef {Paint & {line: Point[]}} Line */
/** @typedef {Paint & {circle: Point, radius: number}} Circle */
/** @typedef {{text: string, at: Point, size: number, colour?: string}} Text */
/** @typedef {{piece: Piece, at: Point, size: number, key?: string}} Placed */
/** @typedef {(Polygon | Line | Circle | Text | Placed) & {move?: string, label?: string}} Item */

/**
 * @typedef {object} Drawing
 * @property {"polygon" | "line" | "circle" | "text" | "piece"} kind
 * @property {Element} element
 * @property {Figure} figure
 * @property {string} [name] What a screen reader can call the item if it has no label.
 */

/** The length of the canvas's longer side. */
export const CANVAS_SIDE = 1000;
/** The width of a line or an outline that is given none, on the canvas. */
const DEFAULT_WIDTH = 5;
/** About how wide a character is, as a fraction of its font's size. */
const CHARACTER_WIDTH = 0.62;
const ROUND_SHAPES = ["disc", "crown", "ring"];
const CARD_SHAPES = ["card", "back"];
/** A card's width, as a fraction of its height. */
const CARD_WIDTH = 0.7;

/** Draws the items of one picture. */
export class Painter {
  #scale;
  #game;
  /** The keys of the pieces that have been drawn. @type {Set<string>} */
  #usedKeys = new Set();

  /**
   * @param {number} scale The length of one of the author's units on the canvas.
   * @param {string} game The game whose images the pieces use.
   */
  constructor(scale, game) {
    this.#scale = scale;
    this.#game = game;
  }

  /**
   * @param {Item} item
   * @param {number} index
   * @returns {Drawing}
   */
  draw(item, index) {
    if ("polygon" in item) return this.#polygon(item, index);
    if ("line" in item) return this.#line(item, index);
    if ("circle" in item) return this.#circle(item, index);
    if ("piece" in item) return this.#placed(item, index);
    return this.#text(item, index);
  }

  /** @param {Point} point */
  #onCanvas([x, y]) {
    return [x * this.#scale, y * this.#scale];
  }

  /** @param {Paint} paint */
  #widthOf({ width }) {
    return width ? width * this.#scale : DEFAULT_WIDTH;
  }

  /**
   * A filled shape has an outline only if it is given a stroke or a width.
   *
   * @param {Paint} paint
   */
  #styleOf(paint) {
    const hasOutline = paint.stroke || paint.width || !paint.fill;
    return {
      fill: paint.fill ? cssColour(paint.fill) : "none",
      stroke: hasOutline ? cssColour(paint.stroke) : "none",
      "stroke-width": `${this.#widthOf(paint)}px`,
    };
  }

  /**
   * @param {Polygon} item
   * @param {number} key
   * @returns {Drawing}
   */
  #polygon(item, key) {
    const points = item.polygon.map((point) => this.#onCanvas(point));
    const element = h("polygon", { key, points: points.join(" "), style: this.#styleOf(item) });
    return { kind: "polygon", element, figure: closedFigure(points) };
  }

  /**
   * @param {Line} item
   * @param {number} key
   * @returns {Drawing}
   */
  #line(item, key) {
    const points = item.line.map((point) => this.#onCanvas(point));
    const element = h("polyline", { key, points: points.join(" "), style: this.#styleOf(item) });
    return { kind: "line", element, figure: lineFigure(points, this.#widthOf(item)) };
  }

  /**
   * @param {Circle} item
   * @param {number} key
   * @returns {Drawing}
   */
  #circle(item, key) {
    const [cx, cy] = this.#onCanvas(item.circle);
    const r = item.radius * this.#scale;
    const element = h("circle", { key, "data-index": key, cx, cy, r, style: this.#styleOf(item) });
    return { kind: "circle", element, figure: roundFigure([cx, cy], r) };
  }

  /**
   * @param {Text} item
   * @param {number} key
   * @returns {Drawing}
   */
  #text({ text, at, size, colour }, key) {
    const [x, y] = this.#onCanvas(at);
    const height = size * this.#scale;
    const style = { fill: cssColour(colour), "font-size": `${height}px` };
    const width = height * (CHARACTER_WIDTH * [...text].length + 0.4);
    const figure = boxFigure([x, y], width, height * 1.2);
    return { kind: "text", element: h("text", { key, x, y, style }, text), figure, name: text };
  }

  /**
   * @param {Placed} item
   * @param {number} index
   * @returns {Drawing}
   */
  #placed({ piece, at, size, key }, index) {
    const [x, y] = this.#onCanvas(at);
    const side = size * this.#scale;
    // Of pieces that have the same key, only the first glides.
    const glides = key !== undefined && !this.#usedKeys.has(key);
    if (glides) this.#usedKeys.add(key);
    const props = {
      key: glides ? `keyed ${key}` : `piece ${index}`,
      class: "placed",
      style: { "--x": x, "--y": y, "--side": side },
      "data-index": index,
      ref: (/** @type {HTMLElement | null} */ placed) => {
        if (placed && glides) glideTo(placed, { x, y, side });
      },
    };
    const element = h("span", props, face(piece, this.#game));
    const figure = pieceFigure(piece, [x, y], side);
    return { kind: "piece", element, figure, name: spokenName(piece) };
  }
}

/**
 * @param {Piece} piece
 * @param {Point} centre
 * @param {number} side
 */
function pieceFigure({ shape = "tile" }, centre, side) {
  if (ROUND_SHAPES.includes(shape)) return roundFigure(centre, side / 2);
  return boxFigure(centre, CARD_SHAPES.includes(shape) ? side * CARD_WIDTH : side, side);
}

/**
 * Draw the mark of an item that can be clicked. It is a bright line within a dark one, so that it
 * shows on any colour. picture.css has the colours, and the widths in the screen's pixels.
 *
 * @param {Drawing} drawing
 * @param {string} state The mark's class.
 * @param {number} index
 */
export function drawMark({ kind, figure }, state, index) {
  const { points, radius, centre } = figure;
  /** @param {string} layer */
  function outline(layer) {
    if (points.length === 1) {
      return h("circle", { class: layer, cx: centre[0], cy: centre[1], r: radius });
    }
    return h(kind === "line" ? "polyline" : "polygon", { class: layer, points: points.join(" ") });
  }
  const style = { "--around": kind === "line" ? figure.thickness : 0 };
  const props = { key: `${kind} mark ${index}`, class: `mark of-${kind} ${state}`, style };
  return h("g", props, outline("dark"), outline("bright"));
}
