"""An image whose tiles are computed when first read, and remembered for a while."""

import threading
from collections import OrderedDict
from concurrent.futures import Future

import numpy as np

from impasto.raster.planes import Planes, Reader
from impasto.raster.region import Region, Size


class Mosaic:
    """Tiles lie on a fixed grid, so what a region holds never depends on what was read before.

    Any number of threads may read. At most `memory` bytes of tiles are kept.
    """

    def __init__(self, size: Size, side: int, compute: Reader, memory: int) -> None:
        self.size = size
        self._side = side
        self._compute = compute
        self._room = memory
        self._kept: OrderedDict[Region, Planes] = OrderedDict()
        self._under_way: dict[Region, Future[Planes]] = {}
        self._lock = threading.Lock()

    def read(self, region: Region) -> Planes:
        """The region's values, which the caller must not change."""
        tiles = [square & self.size.region for square in region.squares(self._side)]
        # Claim every free tile before waiting on any, so that threads share the work instead of queueing.
        futures = [self._claim(tile) for tile in tiles]
        values = [future.result() for future in futures]
        if len(tiles) == 1:
            return values[0][:, *region.within(tiles[0])]
        result = np.empty((len(values[0]), len(region.rows), len(region.columns)), np.float32)
        for tile, planes in zip(tiles, values, strict=True):
            overlap = tile & region
            result[:, *overlap.within(region)] = planes[:, *overlap.within(tile)]
        return result

    def _claim(self, tile: Region) -> Future[Planes]:
        future: Future[Planes] = Future()
        with self._lock:
            if tile in self._kept:
                self._kept.move_to_end(tile)
                future.set_result(self._kept[tile])
                return future
            if tile in self._under_way:
                return self._under_way[tile]
            self._under_way[tile] = future
        try:
            planes = self._compute(tile)
            self._keep(tile, planes)
            future.set_result(planes)
        except BaseException as error:
            future.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._under_way[tile]
        return future

    def _keep(self, tile: Region, planes: Planes) -> None:
        with self._lock:
            self._kept[tile] = planes
            self._room -= planes.nbytes
            while self._room < 0:
                self._room += self._kept.popitem(last=False)[1].nbytes
