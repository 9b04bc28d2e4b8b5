// Lines that are drawn over the picture. Their points are fractions of it.

export const cornersOf = ({ left, top, width, height }) => [
  { x: left, y: top },
  { x: left + width, y: top },
  { x: left + width, y: top + height },
  { x: left, y: top + height },
];

function pathOf(points, { left, top, width, height }, path = new Path2D()) {
  points.forEach(({ x, y }, place) => path[place ? "lineTo" : "moveTo"](left + x * width, top + y * height));
  path.closePath();
  return path;
}

/** White on black, which shows on any colour. */
export function drawOutline(context, picture, points, dashes = []) {
  const path = pathOf(points, picture);
  Object.assign(context, { strokeStyle: "#000a", lineWidth: 1.5 * devicePixelRatio }).stroke(path);
  context.setLineDash(dashes.map((length) => length * devicePixelRatio));
  Object.assign(context, { strokeStyle: "#fff" }).stroke(path);
}

/** Dims all that lies outside. */
export function drawKept(context, picture, points) {
  const whole = pathOf(cornersOf({ left: 0, top: 0, width: 1, height: 1 }), picture);
  Object.assign(context, { fillStyle: "#000a" }).fill(pathOf(points, picture, whole), "evenodd");
  drawOutline(context, picture, points);
}
