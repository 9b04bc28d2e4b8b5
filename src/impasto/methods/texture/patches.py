"""How an image is cut into patches, and what is known about each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.raster.planes import Planes
from impasto.raster.region import Region

Levels = Sequence[Planes]
"""Maps of one area, each at half the size of the one before."""


@dataclass(frozen=True)
class Patching:
    """Lengths other than `cell` count cells, the pixels of the level at which matching is done.

    Output patch (i, j) starts at cell (i, j) × `stride`. Reference patches start every `step` cells.
    """

    cell: int
    side: int
    stride: int
    step: int
    context: int
    """Cells around a patch that its descriptor also sees."""
    focus: int
    """Cells across which its shape is described."""
    emphasis: float = 1
    """How much that shape counts in a match."""

    def covering(self, region: Region) -> Region:
        """The output patches that touch a region of pixels."""
        cells = region.cells(self.cell)
        overlap = self.side - self.stride
        return cells._replace(left=cells.left - overlap, top=cells.top - overlap).cells(self.stride)

    def seen_by(self, patches: Region) -> Region:
        """The cells that the descriptors of these output patches see."""
        cells = patches.scaled(self.stride)
        overlap = self.side - self.stride
        return cells._replace(right=cells.right + overlap, bottom=cells.bottom + overlap).grown(self.context)


class Descriptors(NamedTuple):
    """A grid of patches, as matching sees them."""

    vectors: NDArray[np.float32]
    """(rows, columns, depth). Patches that look alike lie close together."""

    amplitude: NDArray[np.float32]
    """(rows, columns). Texture is scaled by the ratio of this between a patch and its match."""

    roughness: NDArray[np.float32]
    """(rows, columns). The logarithm of the finest detail that the input has there."""

    slack: NDArray[np.float32]
    """(rows, columns). How many cells a match may be off, for want of any shape to line up."""


class Matches(NamedTuple):
    """M in Eq. 1: for a grid of output patches, the atlas cell where each one's match starts."""

    patches: Region
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    gains: NDArray[np.float32]
