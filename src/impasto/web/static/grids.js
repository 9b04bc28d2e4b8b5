// The ways that a layer is cut into tiles.
//
// A grid is { across, down, offset, first, tile(column, row) }: a tile's sides on the screen, how far the first tile
// starts before the picture, the addresses to fetch before all others, and for each tile its address, with the best
// bitmap that has arrived and the part of that to draw.

const SHRINKS = [1, 2, 4, 8];
const NO_OFFSET = { x: 0, y: 0 };

/** Tiles that are rendered on demand. Each covers `span` blocks a side. A single block is only sent smaller. */
export function blockGrid({ address, fallback }, { tile: side, offset = NO_OFFSET }, zoom, tiles, span = 1) {
  const shrink = span > 1 ? 1 : (SHRINKS.findLast((each) => each * zoom <= 1) ?? 1);
  const tile = (column, row) => {
    const choices = [address, fallback].flatMap((source) => [shrink, ...SHRINKS].map((each) => source?.(column, row, each, span)));
    return { address: choices[0], bitmap: choices.reduce((found, choice) => found ?? tiles.get(choice), undefined) };
  };
  return { across: span * side * zoom, down: span * side * zoom, offset: { x: offset.x * zoom, y: offset.y * zoom }, first: [], tile };
}

/** A stored pyramid, { width, height, tile }, stretched over the picture. A coarser level stands in for a late tile. */
export function pyramidGrid({ address, pyramid }, picture, tiles) {
  const { width, height } = pyramid;
  const top = 2 ** Math.max(Math.ceil(Math.log2(Math.max(width, height) / pyramid.tile)), 0);
  const shrink = Math.min(2 ** Math.max(Math.floor(Math.log2(width / picture.width)), 0), top);
  const step = pyramid.tile * shrink;
  const tile = (column, row) => {
    const own = address(column, row, shrink);
    const [left, upper] = [column * step, row * step];
    for (let coarser = shrink; coarser <= top; coarser *= 2) {
      const span = pyramid.tile * coarser;
      const bitmap = tiles.get(address(Math.floor(left / span), Math.floor(upper / span), coarser));
      const part = [left % span, upper % span, Math.min(step, width - left), Math.min(step, height - upper)];
      if (bitmap) return { address: own, bitmap, part: part.map((length) => length / coarser) };
    }
    return { address: own };
  };
  const [across, down] = [(step * picture.width) / width, (step * picture.height) / height];
  return { across, down, offset: NO_OFFSET, first: [address(0, 0, top)], tile };
}
