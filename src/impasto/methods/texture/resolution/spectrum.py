"""What most of a picture holds at each frequency, from a few parts of it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from impasto.raster.planes import LUMA, Pixels, Plane, pixel_size, to_planes

SIDE = 192
PARTS = 3  # The most along each side.


def _starts(length: int, side: int) -> list[int]:
    count = min(math.ceil(length / side), PARTS)
    middles = (np.arange(count) + 0.5) * length / count
    return [int(start) for start in (middles - side / 2).clip(0, length - side)]


def _quadrant(powers: list[Plane]) -> Plane:
    """The median over the parts, or that at a right angle to it where that is less."""
    power = np.sort(powers, axis=0)[len(powers) // 2]
    count = power.shape[1]
    return np.minimum(power[:count], power[-np.arange(count)].T) + np.float32(1e-10)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Power from 0 to ½ cycle a pixel, down and across, with the variance as its mean.

    Only what most parts show, in two directions at right angles, is counted. That leaves out hatching,
    a frame, and a pattern on one dress.
    """

    parts: Pixels
    """One below the other."""
    luma: Plane
    chroma: Plane

    @classmethod
    def of(cls, pixels: Pixels) -> Self:
        width, height = pixel_size(pixels)
        side = min(SIDE, width, height) // 2 * 2
        parts = [
            pixels[top : top + side, left : left + side]
            for top in _starts(height, side)
            for left in _starts(width, side)
        ]
        taper = np.hanning(side + 2)[1:-1].astype(np.float32)
        window = np.outer(taper, taper) / (taper @ taper)
        lumas, chromas = [], []
        for planes in map(to_planes, parts):
            planes -= planes.mean(axis=(1, 2), keepdims=True)
            waves = np.fft.rfft2(planes * window)
            luma = np.tensordot(LUMA, waves, 1) if len(waves) > 1 else waves[0]
            lumas.append(np.abs(luma) ** 2)
            chromas.append(np.mean(np.abs(waves - luma) ** 2, axis=0))
        return cls(np.vstack(parts), _quadrant(lumas), _quadrant(chromas))

    @property
    def frequencies(self) -> NDArray[np.complex128]:
        """In cycles a pixel: across in the real part, and down in the imaginary one."""
        steps = np.linspace(0, 0.5, len(self.luma))
        return steps + 1j * steps[:, None]

    def ring(self, low: float, high: float) -> NDArray[np.bool]:
        radii = np.abs(self.frequencies)
        return (radii > low) & (radii < high)
