/**
 * Where a picture's items lie, and which of them a tap is meant for.
 *
 * Every item is reduced to one kind of figure: some points, joined by straight edges and thickened
 * by a radius. A circle is one point with a radius, and a line's radius is half of its width. A
 * polygon, a text and a square piece are closed, so their insides belong to them too.
 */

/** @typedef {number[]} Point Its x and y, with y growing downward. */

/**
 * @typedef {object} Figure
 * @property {Point[]} points
 * @property {number} radius
 * @property {boolean} isClosed
 * @property {Point} centre
 * @property {number[]} span Its width and its height.
 * @property {number} thickness The width of the largest circle around the centre that fits in it.
 */

/** A thinner figure than this takes taps from around it, as if it were this thick. */
const FINGER_PIXELS = 44;
/** A tap this near to a thin figure is meant for it, even if the tap is inside a thick one. */
const NEAR_PIXELS = 8;

/**
 * Make the figure of a circle.
 *
 * @param {Point} centre
 * @param {number} radius
 * @returns {Figure}
 */
export function roundFigure(centre, radius) {
  const thickness = 2 * radius;
  const span = [thickness, thickness];
  return { points: [centre], radius, isClosed: false, centre, span, thickness };
}

/**
 * Make the figure of a line. Its centre is half way along its middle edge.
 *
 * @param {Point[]} points
 * @param {number} width
 * @returns {Figure}
 */
export function lineFigure(points, width) {
  const middle = Math.floor(points.length / 2);
  const centre = average(points.slice(middle - 1, middle + 1));
  const span = spanOf(points).map((length) => length + width);
  return { points, radius: width / 2, isClosed: false, centre, span, thickness: width };
}

/**
 * Make the figure of a polygon.
 *
 * @param {Point[]} points
 * @returns {Figure}
 */
export function closedFigure(points) {
  const centre = average(points);
  const thickness = 2 * distanceToEdges(centre, [...points, points[0]]);
  return { points, radius: 0, isClosed: true, centre, span: spanOf(points), thickness };
}

/**
 * Make the figure of an upright rectangle.
 *
 * @param {Point} centre
 * @param {number} width
 * @param {number} height
 */
export function boxFigure([x, y], width, height) {
  return closedFigure([
    [x - width / 2, y - height / 2],
    [x + width / 2, y - height / 2],
    [x + width / 2, y + height / 2],
    [x - width / 2, y + height / 2],
  ]);
}

/**
 * Find the figure that a tap is meant for. The nearest wins, and of equally near ones the last,
 * which lies on top.
 *
 * @param {Figure[]} figures
 * @param {Point} tap
 * @param {number} pixel The size of one of the screen's pixels, in the figures' units.
 * @returns {number} The figure's index, or -1 if none is near enough.
 */
export function tappedFigure(figures, tap, pixel) {
  let winner = -1;
  let shortest = Infinity;
  figures.forEach((figure, index) => {
    const distance = distanceTo(figure, tap) / pixel;
    const reach = Math.max(0, (FINGER_PIXELS - figure.thickness / pixel) / 2);
    if (distance > reach) return;
    const countedDistance = reach > 0 ? distance : NEAR_PIXELS;
    if (countedDistance > shortest) return;
    winner = index;
    shortest = countedDistance;
  });
  return winner;
}

/**
 * Measure how far a point is from a figure. It is 0 for a point inside.
 *
 * @param {Figure} figure
 * @param {Point} point
 */
export function distanceTo({ points, radius, isClosed }, point) {
  const corners = isClosed ? [...points, points[0]] : points;
  if (isClosed && isInside(point, corners)) return 0;
  return Math.max(0, distanceToEdges(point, corners) - radius);
}

/** @param {Point[]} points */
function spanOf(points) {
  return [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]).sort((a, b) => a - b);
    return values[values.length - 1] - values[0];
  });
}

/** @param {Point[]} points */
function average(points) {
  return [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
}

/**
 * @param {Point} point
 * @param {Point[]} corners
 */
function distanceToEdges(point, corners) {
  return corners.reduce((shortest, corner, index) => {
    const next = corners[index + 1] ?? corner;
    return Math.min(shortest, distanceToEdge(point, corner, next));
  }, Infinity);
}

/**
 * @param {Point} point
 * @param {Point} start
 * @param {Point} end
 */
function distanceToEdge([x, y], [startX, startY], [endX, endY]) {
  const across = endX - startX;
  const down = endY - startY;
  const squaredLength = across ** 2 + down ** 2;
  // The edge's nearest point is this fraction of the way along it.
  const projected = ((x - startX) * across + (y - startY) * down) / (squaredLength || 1);
  const fraction = Math.min(Math.max(projected, 0), 1);
  return Math.hypot(startX + fraction * across - x, startY + fraction * down - y);
}

/**
 * A point is inside if a ray from it to the right crosses an odd number of edges.
 *
 * @param {Point} point
 * @param {Point[]} corners The last is the same as the first.
 */
function isInside([x, y], corners) {
  const crossed = corners.slice(1).filter(([endX, endY], index) => {
    const [startX, startY] = corners[index];
    const startsBelow = startY > y;
    const endsBelow = endY > y;
    if (startsBelow === endsBelow) return false;
    return x < startX + ((y - startY) / (endY - startY)) * (endX - startX);
  });
  return crossed.length % 2 === 1;
}
