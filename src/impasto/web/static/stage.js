// Shows the same spot of a large picture in one or more panes. Lengths are in the screen's own pixels.
//
// A scene is { size, tile, backdrop, panes }. A pane is { label, layers }. A layer is
// { address(column, row, shrink), from, to, opacity, fallback, pyramid }, and covers that fraction of its pane's width.
// A scene whose layers are all pyramids has no `tile`; see grids.js.

import { element } from "./ask.js";
import { followGestures } from "./gestures.js";
import { blockGrid, pyramidGrid } from "./grids.js";
import { Tiles } from "./tiles.js";

const MAX_ZOOM = 8;
const MAX_TILES = 80; // Further out, only the backdrop is shown.
const GAP = 6;
const SLIVER = 1e-6; // Rounding must not add a tile past the edge.

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Stage extends EventTarget {
  zoom = 1;
  centre = { x: 0.5, y: 0.5 }; // As fractions of the picture, so that a new size keeps the spot.
  scene = null;
  #frame = 0;

  constructor(canvas, { zooms, onFault }) {
    super();
    Object.assign(this, { canvas, zooms, tiles: new Tiles(() => this.redraw(), onFault) });
    this.labels = element("div", { className: "labels" });
    canvas.after(this.labels);
    new ResizeObserver(() => this.redraw()).observe(canvas);
    followGestures(this);
  }

  show(scene) {
    this.scene = scene;
    this.labels.replaceChildren(...scene.panes.map(({ label }) => element("div", {}, element("span", {}, label))));
    this.tiles.retry();
    this.redraw();
  }

  pan(right, down) {
    if (!this.scene) return;
    const { width, height } = this.scene.size;
    this.centre = { x: this.centre.x - right / this.zoom / width, y: this.centre.y - down / this.zoom / height };
    this.redraw();
  }

  /** Zooms no further out than fits, and keeps a point of the canvas still. */
  zoomTo(zoom, about) {
    if (!this.scene || !this.zooms) return;
    const { width, height } = this.#boxes()[0];
    const fitting = Math.min(width / this.scene.size.width, height / this.scene.size.height, 1);
    const [right, down] = about ? [(about.x % (width + GAP)) - width / 2, (about.y % (height + GAP)) - height / 2] : [0, 0];
    this.pan(-right, -down);
    this.zoom = clamp(zoom, fitting, MAX_ZOOM);
    this.pan(right, down);
    this.dispatchEvent(new CustomEvent("zoomed", { detail: { fits: this.zoom === fitting } }));
  }

  redraw() {
    this.canvas.ariaBusy = "true";
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.scene) this.#draw();
    });
  }

  #boxes() {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (width !== this.canvas.width || height !== this.canvas.height) Object.assign(this.canvas, { width, height });
    const count = this.scene.panes.length;
    const columns = count <= 3 ? (width >= height ? count : 1) : Math.ceil(Math.sqrt(count));
    this.labels.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
    const [across, down] = [(width + GAP) / columns, (height + GAP) / Math.ceil(count / columns)].map(Math.floor);
    return this.scene.panes.map((_, place) => ({
      left: (place % columns) * across,
      top: Math.floor(place / columns) * down,
      width: across - GAP,
      height: down - GAP,
    }));
  }

  #draw() {
    const { size, panes } = this.scene;
    const boxes = this.#boxes();
    const [width, height] = [size.width * this.zoom, size.height * this.zoom];
    const [halfX, halfY] = [boxes[0].width / width, boxes[0].height / height].map((seen) => Math.min(seen, 1) / 2);
    this.centre = { x: clamp(this.centre.x, halfX, 1 - halfX), y: clamp(this.centre.y, halfY, 1 - halfY) };

    const context = this.canvas.getContext("2d");
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    const inView = (axis) => Math.ceil(Math.min(boxes[0][axis] / this.zoom, size[axis]) / this.scene.tile);
    const tooFar = this.zooms && "tile" in this.scene && inView("width") * inView("height") * panes.length > MAX_TILES;
    const wanted = panes.flatMap(({ layers }, place) => {
      const box = boxes[place];
      const left = Math.round(box.left + box.width / 2 - this.centre.x * width);
      const top = Math.round(box.top + box.height / 2 - this.centre.y * height);
      return layers.flatMap((layer) => this.#drawLayer(context, layer, box, { left, top, width, height }, tooFar));
    });
    const pending = this.tiles.want(wanted.sort((a, b) => a.distance - b.distance).map(({ address }) => address));
    this.canvas.ariaBusy = String(pending > 0);
    this.dispatchEvent(new CustomEvent("drawn", { detail: { pending, tooFar } }));
  }

  /** Draws what has arrived, and returns all the tiles that the layer needs. */
  #drawLayer(context, layer, box, picture, tooFar) {
    const { from = 0, to = 1, opacity = 1, pyramid } = layer;
    const [left, right] = [from, to].map((share) => Math.round(box.left + share * box.width));
    context.save();
    context.beginPath();
    context.rect(left, box.top, right - left, box.height);
    context.clip();
    context.imageSmoothingQuality = "high";
    if (this.scene.backdrop && opacity === 1) {
      context.drawImage(this.scene.backdrop, picture.left, picture.top, picture.width, picture.height);
    }
    context.globalAlpha = opacity;
    context.imageSmoothingEnabled = this.zoom < 2 || Boolean(pyramid);

    const grid = pyramid ? pyramidGrid(layer, picture, this.tiles) : blockGrid(layer, this.scene.tile, this.zoom, this.tiles);
    const spans = (start, stop, origin, length, side) => {
      const found = [];
      for (let index = Math.max(Math.floor((start - origin) / side), 0); index * side < Math.min(stop - origin, length - SLIVER); index++) {
        const [first, last] = [index * side, Math.min((index + 1) * side, length)].map(Math.round);
        found.push({ index, start: origin + first, length: last - first });
      }
      return tooFar || start === stop ? [] : found;
    };
    const wanted = grid.first.map((address) => ({ address, distance: -1 }));
    for (const row of spans(box.top, box.top + box.height, picture.top, picture.height, grid.down)) {
      for (const column of spans(left, right, picture.left, picture.width, grid.across)) {
        const place = [column.start, row.start, column.length, row.length];
        const { address, bitmap, part = [] } = grid.tile(column.index, row.index);
        if (bitmap && opacity === 1) context.clearRect(...place);
        if (bitmap) context.drawImage(bitmap, ...part, ...place);
        const offset = [column.start + (grid.across - box.width) / 2 - box.left, row.start + (grid.down - box.height) / 2 - box.top];
        wanted.push({ address, distance: Math.hypot(...offset) });
      }
    }
    context.restore();
    return wanted;
  }
}
