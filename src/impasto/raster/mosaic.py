"""An image whose tiles are computed when first read, and remembered for a while."""

import math
import threading
from collections import OrderedDict
from concurrent.futures import Future

import numpy as np

from impasto.host import count_threads
from impasto.raster.planes import Planes, Reader
from impasto.raster.region import Region, Size
from impasto.raster.tile_store import StoredTile, TileStore

AHEAD = 2  # How many tiles beyond its own region a thread may compute.


class Mosaic:
    """Tiles lie on a fixed grid, so what a region holds never depends on what was read before.

    Any number of threads may read. If they go through the image in reading order, in squares whose side is
    at most `window`, no tile is computed twice. Tiles that do not fit in `memory` bytes wait in a file.
    """

    def __init__(self, size: Size, side: int, compute: Reader, window: float, memory: int) -> None:
        self.size = size
        self._side = side
        self._compute = compute
        span = math.ceil(window / side) + 1
        self._count = span * (math.ceil(size.width / side) + AHEAD + count_threads() * (span - 1))
        self._store = TileStore(memory)
        self._kept: OrderedDict[Region, StoredTile] = OrderedDict()
        self._under_way: dict[Region, Future[StoredTile]] = {}
        self._lock = threading.Lock()

    def read(self, region: Region, channels: slice = slice(None)) -> Planes:
        tiles = [square & self.size.region for square in region.squares(self._side)]
        # Claim every free tile before waiting on any, so that threads share the work instead of queueing.
        futures = [self._claim(tile) for tile in tiles]
        for left in range(tiles[-1].right, self.size.width, self._side)[:AHEAD]:
            if all(future.done() for future in futures):
                break
            # Rather than wait, compute a tile that the next blocks will need.
            self._claim(tiles[-1]._replace(left=left, right=left + self._side) & self.size.region)
        stored = [future.result() for future in futures]
        depth = len(range(stored[0].depth)[channels])
        result = np.empty((depth, len(region.rows), len(region.columns)), np.float32)
        for tile, values in zip(tiles, stored, strict=True):
            overlap = tile & region
            values.read(overlap.shifted(-tile.left, -tile.top), channels, result[:, *overlap.within(region)])
        return result

    def _claim(self, tile: Region) -> Future[StoredTile]:
        future: Future[StoredTile] = Future()
        with self._lock:
            if tile in self._kept:
                self._kept.move_to_end(tile)
                future.set_result(self._kept[tile])
                return future
            if tile in self._under_way:
                return self._under_way[tile]
            self._under_way[tile] = future
        try:
            future.set_result(self._keep(tile, self._compute(tile)))
        except BaseException as error:
            future.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._under_way[tile]
        return future

    def _keep(self, tile: Region, planes: Planes) -> StoredTile:
        with self._lock:
            while len(self._kept) >= self._count and not self._store.has_room_for(planes):
                self._kept.popitem(last=False)
        stored = self._store.add(planes)
        with self._lock:
            self._kept[tile] = stored
        return stored
