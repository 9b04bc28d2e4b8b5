// Dragging, pinching, the wheel and the keyboard, for a stage.

const STEP = 120;
const PANS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export function followGestures(stage) {
  const { canvas } = stage;
  const fingers = new Map();
  const place = (event) => ({ x: event.offsetX * devicePixelRatio, y: event.offsetY * devicePixelRatio });

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, place(event));
  });
  canvas.addEventListener("lostpointercapture", (event) => fingers.delete(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    const [before, now] = [fingers.get(event.pointerId), place(event)];
    if (!before) return;
    const other = [...fingers.values()].find((finger) => finger !== before);
    fingers.set(event.pointerId, now);
    if (!other) return stage.pan(now.x - before.x, now.y - before.y);
    const spread = (finger) => Math.hypot(finger.x - other.x, finger.y - other.y) + 1;
    stage.zoomTo((stage.zoom * spread(now)) / spread(before), other);
  });

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (stage.zooms) stage.zoomTo(stage.zoom * 2 ** (-event.deltaY / (event.ctrlKey ? 80 : 400)), place(event));
    else stage.pan(-event.deltaX, -event.deltaY);
  });

  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const zoom = { "+": stage.zoom * 2, "=": stage.zoom * 2, "-": stage.zoom / 2, 0: 0, 1: 1 }[event.key];
    if (event.key in PANS) stage.pan(...PANS[event.key].map((sign) => sign * STEP * (event.shiftKey ? 5 : 1)));
    else if (zoom !== undefined) stage.zoomTo(zoom);
    else return;
    event.preventDefault();
  });
}
