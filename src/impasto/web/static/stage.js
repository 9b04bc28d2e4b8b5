// Shows the same spot of a large picture in one or more panes. Lengths are in the screen's own pixels.
//
// A scene is { size, tile, offset, backdrop, panes, padding, leastZoom, decorate(context, picture) }, of which only
// `size` and `panes` are needed. A pane is { label, layers }. A layer is
// { address(column, row, shrink, span), from, to, opacity, fallback, pyramid, isSampled }, and covers that fraction of
// its pane's width. Without an address it shows only the backdrop. Pyramids need no `tile`; see grids.js.

import { element } from "./ask.js";
import { followGestures } from "./gestures.js";
import { blockGrid, pyramidGrid } from "./grids.js";
import { Tiles } from "./tiles.js";

const MAX_ZOOM = 8;
const MAX_TILES = 80; // Further out, only the backdrop is shown.
const MAX_UNSAMPLED = 200; // Further out, a layer that can be sampled comes in larger tiles,
const SAMPLED_TILES = 32; // of which about this many are in view.
const GAP = 6;
const SLIVER = 1e-6; // Rounding must not add a tile past the edge.

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function clipped(context, { left, top, width, height }, draw) {
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  const result = draw();
  context.restore();
  return result;
}

/** The tiles along one side that show between two places, for a picture of some length that starts at `origin`. */
function runs(start, stop, origin, length, side, offset) {
  const found = [];
  const end = Math.min(stop - origin, length - SLIVER) + offset;
  for (let index = Math.max(Math.floor((start - origin + offset) / side), 0); index * side < end; index++) {
    const [first, last] = [index, index + 1].map((edge) => Math.round(clamp(edge * side - offset, 0, length)));
    found.push({ index, start: origin + first, length: last - first });
  }
  return found;
}

export class Stage extends EventTarget {
  zoom = 1;
  centre = { x: 0.5, y: 0.5 }; // As fractions of the picture, so that a new size keeps the spot.
  fitted = false; // Whether the whole picture stays in view when it or the window changes.
  picture = null; // Where it was last drawn in the first pane.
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

  /** Without a scene it waits for one, and keeps what it has drawn. */
  show(scene) {
    this.scene = scene;
    if (!scene) return this.redraw();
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

  /** Keeps a point of the canvas still. A zoom of 0 fits the picture. */
  zoomTo(zoom, about) {
    if (!this.scene || !this.zooms) return;
    const { width, height } = this.#boxes()[0];
    const least = Math.min(this.#fitting(), this.scene.leastZoom ?? 1);
    const [right, down] = about ? [(about.x % (width + GAP)) - width / 2, (about.y % (height + GAP)) - height / 2] : [0, 0];
    this.fitted = zoom === 0 || (zoom < least && least === this.#fitting());
    this.pan(-right, -down);
    this.zoom = this.fitted ? this.#fitting() : clamp(zoom, least, MAX_ZOOM);
    this.pan(right, down);
  }

  /** Where a pointer is, in fractions of the picture. */
  spot({ clientX, clientY }) {
    const [{ x, y }, { left, top, width, height }] = [this.canvas.getBoundingClientRect(), this.picture];
    return { x: ((clientX - x) * devicePixelRatio - left) / width, y: ((clientY - y) * devicePixelRatio - top) / height };
  }

  redraw() {
    this.canvas.ariaBusy = "true";
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.scene) this.#draw();
    });
  }

  #fitting() {
    const [box, { size, padding = 0 }] = [this.#boxes()[0], this.scene];
    return Math.min(...["width", "height"].map((axis) => Math.max(box[axis] - 2 * padding, 1) / size[axis]), 1);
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
    if (this.fitted) this.zoom = this.#fitting();
    const [width, height] = [size.width * this.zoom, size.height * this.zoom];
    const seen = (axis) => (boxes[0][axis] - 2 * (this.scene.padding ?? 0)) / (size[axis] * this.zoom);
    const [halfX, halfY] = ["width", "height"].map((axis) => clamp(seen(axis), 0, 1) / 2);
    this.centre = { x: clamp(this.centre.x, halfX, 1 - halfX), y: clamp(this.centre.y, halfY, 1 - halfY) };

    const context = this.canvas.getContext("2d");
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    const inView = (axis) => Math.ceil(Math.min(boxes[0][axis] / this.zoom, size[axis]) / this.scene.tile);
    const blocks = inView("width") * inView("height") * panes.length;
    const tooFar = this.zooms && "tile" in this.scene && blocks > MAX_TILES;
    const span = blocks > MAX_UNSAMPLED ? 2 ** Math.ceil(Math.log2(blocks / SAMPLED_TILES) / 2) : 1;
    const wanted = panes.flatMap(({ layers }, place) => {
      const box = boxes[place];
      const left = Math.round(box.left + box.width / 2 - this.centre.x * width);
      const top = Math.round(box.top + box.height / 2 - this.centre.y * height);
      const picture = { left, top, width, height };
      if (place === 0) this.picture = picture;
      const spanOf = ({ address, isSampled }) => (isSampled ? span : address && !tooFar ? 1 : 0);
      const tiles = layers.flatMap((layer) => this.#drawLayer(context, layer, box, picture, spanOf(layer)));
      clipped(context, box, () => this.scene.decorate?.(context, picture));
      return tiles;
    });
    const pending = this.tiles.want(wanted.sort((a, b) => a.distance - b.distance).map(({ address }) => address));
    this.canvas.ariaBusy = String(pending > 0);
    this.dispatchEvent(new CustomEvent("drawn", { detail: { pending, tooFar } }));
  }

  /** Draws what has arrived, and returns all the tiles that the layer needs. With a span of 0 it needs none. */
  #drawLayer(context, layer, box, picture, span) {
    const { from = 0, to = 1, opacity = 1, pyramid } = layer;
    const [left, right] = [from, to].map((share) => Math.round(box.left + share * box.width));
    return clipped(context, { ...box, left, width: right - left }, () => {
      context.imageSmoothingQuality = "high";
      if (this.scene.backdrop && opacity === 1) {
        context.drawImage(this.scene.backdrop, picture.left, picture.top, picture.width, picture.height);
      }
      if (!span || left === right) return [];
      context.globalAlpha = opacity;
      context.imageSmoothingEnabled = (this.zoom < 2 && span === 1) || Boolean(pyramid);

      const grid = pyramid ? pyramidGrid(layer, picture, this.tiles) : blockGrid(layer, this.scene, this.zoom, this.tiles, span);
      const wanted = grid.first.map((address) => ({ address, distance: -1 }));
      for (const row of runs(box.top, box.top + box.height, picture.top, picture.height, grid.down, grid.offset.y)) {
        for (const column of runs(left, right, picture.left, picture.width, grid.across, grid.offset.x)) {
          const place = [column.start, row.start, column.length, row.length];
          const { address, bitmap, part = [] } = grid.tile(column.index, row.index);
          if (bitmap && opacity === 1) context.clearRect(...place);
          if (bitmap) context.drawImage(bitmap, ...part, ...place);
          const offset = [column.start + (grid.across - box.width) / 2 - box.left, row.start + (grid.down - box.height) / 2 - box.top];
          wanted.push({ address, distance: Math.hypot(...offset) });
        }
      }
      return wanted;
    });
  }
}
