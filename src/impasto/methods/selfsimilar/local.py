"""HFT's match: the nearest patch of the smoothed picture, close to the same spot."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.selfsimilar.bands import Patches, cut
from impasto.raster.opencv import cv2
from impasto.raster.planes import Plane


class LocalSearch:
    def __init__(self, smooth: Plane, high: Plane, side: int, search: int) -> None:
        self._smooth, self._side, self._search = smooth, side, search
        self._high = sliding_window_view(high, (side, side))
        means, squares = (_box(each, side) for each in (smooth, smooth**2))
        self._halves: Plane = np.float32(0.5) * (squares - means * means / np.float32(side**2))

    def high_band(self, patches: Patches, tops: NDArray[np.intp], lefts: NDArray[np.intp]) -> Plane:
        """F_st in the paper, `listed`, for patches without their means whose own spots are these."""
        side, span = self._side, 2 * self._search + 1
        tops, lefts = tops - self._search, lefts - self._search
        around = cut(self._smooth, tops, lefts, side + span - 1)
        candidates = sliding_window_view(around, (side, side), axis=(0, 1))
        # Half the squared distance, but for a term that all candidates share.
        distances = cut(self._halves, tops, lefts, span)
        distances -= np.einsum("ijn,yxnij->yxn", patches, candidates)
        down, across = np.divmod(_least(distances.reshape(span**2, -1)), span)
        rows, columns = tops.repeat(len(lefts)) + down, np.tile(lefts, len(tops)) + across
        return self._high[rows, columns].reshape(len(rows), -1)


def _least(values: Plane) -> NDArray[np.intp]:
    """`argmin` down the columns, which NumPy itself is slow at."""
    ranks = np.arange(len(values), 0, -1, dtype=np.uint16)[:, None]
    return len(values) - ((values == values.min(axis=0)) * ranks).max(axis=0).astype(np.intp)


def _box(plane: Plane, side: int) -> Plane:
    """The sum of the patch that starts at each pixel."""
    ones = np.ones(side, np.float32)
    return np.asarray(cv2.sepFilter2D(plane, -1, ones, ones, anchor=(0, 0)), np.float32)
