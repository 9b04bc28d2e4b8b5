"""Find the step that damage leaves in a JPEG whose blocks are all there.

A block's mean is coded as a change from the block before. So one wrong value shifts every later block, from
the middle of one row of blocks onward. A real edge does not drop by exactly one row of blocks in that way.
"""

import numpy as np
from numpy.typing import NDArray

MIN_JUMP = 4  # In levels from 0 to 255.
MIN_COLUMNS, MIN_SIDE = 20, 4  # In all, and on each side of the step.
MOST, FEW = 0.8, 0.2  # The shares of the columns that jump where the step runs, and where it does not.


def _jumps(rows: NDArray[np.float32], block: int) -> NDArray[np.float32]:
    """Across each border between rows of blocks, beyond the slope on either side. Chroma smears by a row."""
    borders = np.arange(block, len(rows) - 3, block)
    far_above, above, below, far_below = (rows[borders + offset] for offset in (-3, -2, 1, 2))
    return below - above - (above - far_above) - (far_below - below)


def first_step(rows: NDArray[np.float32], block: int) -> int | None:
    """The row from which the colours are shifted, if any.

    `rows` is the picture averaged across into a few columns, and a row of blocks is `block` pixels high.
    """
    count, jumps = rows.shape[1], _jumps(rows, block)
    if count < MIN_COLUMNS or len(jumps) < 2:
        return None
    flags = np.concatenate([jumps > MIN_JUMP, jumps < -MIN_JUMP], axis=2)
    sums, columns = flags.cumsum(axis=1), np.arange(MIN_SIDE, count - MIN_SIDE + 1)
    left = sums[:, columns - 1] / columns[:, None]
    right = (sums[:, -1:] - sums[:, columns - 1]) / (count - columns[:, None])
    is_step = (np.minimum(right[:-1], left[1:]) >= MOST) & (np.maximum(left[:-1], right[1:]) <= FEW)
    found = np.flatnonzero(is_step.any(axis=(1, 2)))
    return block * (int(found[0]) + 1) if len(found) else None
