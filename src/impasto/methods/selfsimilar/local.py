"""HFT's match: the nearest patch of the smoothed picture, close to the same spot."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.selfsimilar.bands import Patches, cut, dot
from impasto.raster.planes import Plane


class LocalSearch:
    def __init__(self, smooth: Plane, high: Plane, side: int, search: int) -> None:
        self._smooth, self._side, self._search = smooth, side, search
        self._high = sliding_window_view(high, (side, side))
        means, squares = (_box(each, side) for each in (smooth, smooth**2))
        self._energy = squares - means**2 / np.float32(side**2)

    def high_band(self, patches: Patches, tops: NDArray[np.intp], lefts: NDArray[np.intp]) -> Patches:
        """F_st in the paper, for patches without their means whose own spots are at these tops and lefts."""
        side, span = self._side, 2 * self._search + 1
        tops, lefts = tops - self._search, lefts - self._search
        around = cut(self._smooth, tops, lefts, side + span - 1)
        products = [dot(patches, around[y : y + side, x : x + side]) for y, x in np.ndindex(span, span)]
        # The squared distance, but for a term that all candidates share.
        distances = cut(self._energy, tops, lefts, span).reshape(span**2, -1) - 2 * np.array(products)
        down, across = np.divmod(distances.argmin(axis=0), span)
        rows, columns = tops.repeat(len(lefts)) + down, np.tile(lefts, len(tops)) + across
        return self._high[rows, columns].transpose(1, 2, 0)


def _box(plane: Plane, side: int) -> Plane:
    """The sum of the patch that starts at each pixel."""
    rows = sliding_window_view(plane, side, axis=0).sum(axis=-1)
    return sliding_window_view(np.ascontiguousarray(rows.T), side, axis=0).sum(axis=-1).T.copy()
