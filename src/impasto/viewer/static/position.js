// Dragging the sheet over a picture that fills it, to choose what is cut.

import { clamp } from "/shared/stage.js";
import { onToolPress, stage } from "./canvas.js";
import { cornersOf, drawKept } from "./outline.js";
import { followDrag } from "./parts.js";
import { setOptions, state } from "./state.js";

let dragged = null; // The anchor's share while it moves.

const anchor = () => dragged ?? parseFloat(state.options.anchor ?? "50") / 100;

export function drawPosition(context, picture) {
  const { width, height } = state.shown.layout.kept;
  drawKept(context, picture, cornersOf({ left: anchor() * (1 - width), top: anchor() * (1 - height), width, height }));
}

onToolPress("position", (event) => {
  const { width, height } = state.shown.layout.kept;
  const [axis, spare] = width < height ? ["x", 1 - width] : ["y", 1 - height];
  const [before, start] = [anchor(), stage.spot(event)[axis]];
  const move = (next) => {
    dragged = clamp(before + (stage.spot(next)[axis] - start) / spare, 0, 1);
    stage.redraw();
  };
  const end = () => {
    if (dragged !== null) setOptions({ anchor: `${+(100 * dragged).toFixed(1)}%` });
    dragged = null;
  };
  if (spare > 0) followDrag(event, move, end);
  return true;
});
