"""Random numbers that depend on a position and a seed, and on nothing else."""

import numpy as np
from numpy.typing import NDArray

from impasto.raster.region import Region


def _scramble(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's output function."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def noise(region: Region, depth: int, seed: int) -> NDArray[np.float32]:
    """(rows, columns, depth) values, uniform between −1 and 1."""
    state = np.array([seed % 2**64], np.uint64)
    for axis in (region.rows, region.columns, range(depth)):
        state = _scramble(state)[..., None] + np.array(axis).astype(np.uint64)
    return ((_scramble(state[0]) >> 40) / 2**23 - 1).astype(np.float32)
