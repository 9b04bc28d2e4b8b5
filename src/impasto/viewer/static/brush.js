// Painting and erasing the protect mask. The server draws each stroke; here it only shows until that is done.

import { byId, element } from "/shared/ask.js";
import { onToolPress, stage } from "./canvas.js";
import { followDrag } from "./parts.js";
import { inTurn } from "./queue.js";
import { getBitmap, sendJson } from "./server.js";
import { state, update, watch } from "./state.js";

const TINT = "rgb(64 200 255)";
const OPACITY = 0.55;
const MAX_POINTS = 2000; // A longer stroke is sent in parts.
const MAX_UNDONE = 30;

const layer = element("canvas");
let loaded = { id: null, bitmap: null };
let strokes = []; // Those that `loaded` does not hold yet.

export const setMask = (mask) => update({ mask, earlierMasks: [...state.earlierMasks, state.mask].slice(-MAX_UNDONE) });

async function load(mask) {
  if (mask?.id !== loaded.id) loaded = { id: mask?.id, bitmap: mask && (await getBitmap(`/masks/${mask.id}`, { painting: state.painting.id })) };
}

function commit(stroke) {
  const { painting } = state;
  inTurn(async () => {
    try {
      const mask = await sendJson("/masks", { painting: painting.id, mask: state.mask?.id }, stroke);
      if (painting !== state.painting) return;
      setMask(mask);
      await load(mask);
    } finally {
      strokes = strokes.filter((each) => each !== stroke);
      stage.redraw();
    }
  });
}

export function drawMask(context, { left, top, width, height }) {
  Object.assign(layer, { width: context.canvas.width, height: context.canvas.height });
  const paint = Object.assign(layer.getContext("2d"), { strokeStyle: TINT, lineCap: "round", lineJoin: "round" });
  if (loaded.bitmap) paint.drawImage(loaded.bitmap, left, top, width, height);
  for (const stroke of strokes) {
    paint.globalCompositeOperation = stroke.erases ? "destination-out" : "source-over";
    paint.lineWidth = stroke.width * Math.max(width, height);
    paint.beginPath();
    for (const [x, y] of [stroke.points[0], ...stroke.points]) paint.lineTo(left + x * width, top + y * height);
    paint.stroke();
  }
  context.globalAlpha = OPACITY;
  context.drawImage(layer, 0, 0);
}

onToolPress("protect", (event) => {
  const { mode, width } = state.brush;
  if (mode === "move") return false;
  let stroke;
  const extend = (next) => {
    const { x, y } = stage.spot(next);
    stroke.points.push([x, y].map((share) => +Math.min(Math.max(share, -1), 2).toFixed(5)));
    stage.redraw();
    if (stroke.points.length < MAX_POINTS) return;
    commit(stroke);
    begin(next);
  };
  const begin = (first) => {
    stroke = { points: [], width: (width * devicePixelRatio) / Math.max(stage.picture.width, stage.picture.height), erases: mode === "eraser" };
    strokes.push(stroke);
    extend(first);
  };
  begin(event);
  followDrag(event, extend, () => commit(stroke));
  return true;
});

watch(["mask"], () => {
  inTurn(() => load(state.mask).then(() => stage.redraw()));
  byId("mask-name").textContent = state.mask ? `Protected by ${state.mask.name}` : "Nothing is invented where you paint, such as on a signature.";
  byId("clear-mask").ariaDisabled = !state.mask;
  byId("undo-mask").ariaDisabled = !state.earlierMasks.length;
});
watch(["brush", "tool"], () => {
  const { mode, width } = state.brush;
  for (const choice of document.querySelectorAll("[name=brush]")) choice.checked = choice.value === mode;
  byId("brush-width").value = width;
  const ring = `<circle cx="50%" cy="50%" r="${width / 2}" fill="none"`;
  const picture = `<svg xmlns="http://www.w3.org/2000/svg" width="${width + 4}" height="${width + 4}">${ring} stroke="black" stroke-width="3"/>${ring} stroke="white"/></svg>`;
  const cursor = `url("data:image/svg+xml,${encodeURIComponent(picture)}") ${width / 2 + 2} ${width / 2 + 2}, crosshair`;
  stage.canvas.style.cursor = state.tool === "protect" && mode !== "move" ? cursor : "";
});

for (const choice of document.querySelectorAll("[name=brush]")) choice.oninput = () => update({ brush: { ...state.brush, mode: choice.value } });
byId("brush-width").oninput = ({ target }) => update({ brush: { ...state.brush, width: +target.value } });
byId("clear-mask").onclick = () => inTurn(() => state.mask && setMask(null));
byId("undo-mask").onclick = () =>
  inTurn(() => state.earlierMasks.length && update({ mask: state.earlierMasks.at(-1), earlierMasks: state.earlierMasks.slice(0, -1) }));
