// Cropping by a box or by four corners. Both are four handles on the whole painting, in its pixels.

import { byId, element } from "/shared/ask.js";
import { clamp } from "/shared/stage.js";
import { onToolPress, stage } from "./canvas.js";
import { cornersOf, drawKept } from "./outline.js";
import { followDrag } from "./parts.js";
import { setOptions, state, update, watch } from "./state.js";

const NAMES = ["Top left", "Top right", "Bottom right", "Bottom left"];
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST_SIDE = 4;

let dragged = null; // The points while they move. The job changes only when they come to rest.

function kind() {
  const { crop, corners } = state.options;
  return corners ? "corners" : crop === "auto" ? "auto" : crop ? "box" : "none";
}

function points() {
  const numbers = (text) => text.split(",").map(Number);
  if (dragged) return dragged;
  if (kind() === "corners") return NAMES.map((_, place) => numbers(state.options.corners).slice(2 * place)).map(([x, y]) => ({ x, y }));
  const [left, top, width, height] = kind() === "box" ? numbers(state.options.crop) : [0, 0, ...Object.values(state.painting.size)];
  return cornersOf({ left, top, width, height });
}

function boxAround(some) {
  const [xs, ys] = ["x", "y"].map((axis) => some.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) - left, height: Math.max(...ys) - top };
}

function commit(some, as = kind()) {
  const box = boxAround(some);
  dragged = null;
  stage.redraw();
  if (Math.min(box.width, box.height) < LEAST_SIDE) return;
  if (as === "corners") setOptions({ crop: "", corners: some.flatMap(({ x, y }) => [x, y]).join() });
  else setOptions({ crop: Object.values(box).join(), corners: "" });
}

function inside({ x, y }) {
  const { width, height } = state.painting.size;
  return { x: clamp(Math.round(x), 0, width), y: clamp(Math.round(y), 0, height) };
}

function pixelAt(event) {
  const [{ x, y }, { width, height }] = [stage.spot(event), state.painting.size];
  return inside({ x: x * width, y: y * height });
}

const withCorner = (some, place, point) => (kind() === "corners" ? some.with(place, point) : cornersOf(boxAround([point, some[(place + 2) % 4]])));

function shifted(some, right, down) {
  const [box, size] = [boxAround(some), state.painting.size];
  const left = clamp(box.left + right, 0, size.width - box.width);
  return cornersOf({ ...box, left, top: clamp(box.top + down, 0, size.height - box.height) });
}

function drag(event, pointsAt) {
  const move = (next) => {
    dragged = pointsAt(pixelAt(next));
    stage.redraw();
  };
  followDrag(event, move, () => dragged && commit(dragged));
}

const handles = NAMES.map((name, place) => {
  const handle = element("button", { type: "button", className: "handle", ariaLabel: `${name} corner`, hidden: true });
  handle.onpointerdown = (event) => {
    const before = points();
    drag(event, (point) => withCorner(before, place, point));
  };
  handle.onkeydown = (event) => {
    if (!(event.key in NUDGES)) return;
    const [right, down] = NUDGES[event.key].map((sign) => sign * (event.shiftKey ? 10 : 1));
    const { x, y } = points()[place];
    commit(withCorner(points(), place, inside({ x: x + right, y: y + down })));
    event.preventDefault();
  };
  return handle;
});
byId("canvas").after(...handles);

export function drawCrop(context, picture) {
  const { width, height } = state.painting.size;
  const shares = points().map(({ x, y }) => ({ x: x / width, y: y / height }));
  drawKept(context, picture, shares);
  shares.forEach(({ x, y }, place) => {
    const [left, top] = [picture.left + x * picture.width, picture.top + y * picture.height].map((length) => `${length / devicePixelRatio}px`);
    Object.assign(handles[place].style, { left, top });
  });
}

// Inside a box, a drag moves it. Elsewhere, or while it is still the whole painting, a drag draws a new one.
onToolPress("crop", (event) => {
  if (kind() !== "box" || !stage.fitted) return false;
  const [before, start] = [points(), pixelAt(event)];
  const [box, size] = [boxAround(before), state.painting.size];
  const isInside = start.x > box.left && start.x < box.left + box.width && start.y > box.top && start.y < box.top + box.height;
  const moves = isInside && (box.width < size.width || box.height < size.height);
  drag(event, (point) => (moves ? shifted(before, point.x - start.x, point.y - start.y) : cornersOf(boxAround([start, point]))));
  return true;
});

for (const choice of document.querySelectorAll("[name=crop]")) {
  // On a click, so that choosing the same kind again brings its handles back.
  choice.onclick = () => {
    const isDrawn = ["box", "corners"].includes(choice.value);
    if (isDrawn) commit(points(), choice.value);
    else setOptions({ crop: choice.value === "auto" ? "auto" : "", corners: "" });
    update({ tool: isDrawn ? "crop" : null, view: null });
  };
}
watch(["options", "tool"], () => {
  for (const choice of document.querySelectorAll("[name=crop]")) choice.checked = choice.value === kind();
  for (const handle of handles) handle.hidden = state.tool !== "crop";
  byId("crop-hint").textContent = kind() === "corners" ? "Drag each handle to a corner of the painting." : "Drag a box, or its corners.";
  byId("adjust-crop").hidden = !["box", "corners"].includes(kind());
});
