"""A true detail: a sharp photograph of a part of the input, laid in place of invented texture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from impasto.files.scan import Identity
from impasto.raster.geometry import Matrix, footprint, magnification, shift, stretch, warp
from impasto.raster.planes import Pixels, Planes, as_rgb, pixel_size, read_planes
from impasto.raster.region import Region, Size

COARSE = 1.4  # Output pixels to one of the photograph's, past which the finest grain is still invented.
SAME = Size(1, 1)


def exposure_terms(colours: NDArray[np.float32]) -> NDArray[np.float32]:
    """What a change of exposure, white balance and tone curve is a weighted sum of."""
    return np.dstack([colours, colours**2, np.ones_like(colours[..., 0])])


def expose(colours: NDArray[np.float32], exposure: NDArray[np.float32]) -> NDArray[np.float32]:
    return exposure_terms(colours) @ exposure


def _grain(planes: Planes, sigma: float) -> Planes:
    return planes - np.array([cv2.GaussianBlur(plane, (0, 0), sigma) for plane in planes])


@dataclass(frozen=True, eq=False)
class Detail:
    name: str
    identity: Identity
    pixels: Pixels
    to_pixels: Matrix
    """From the output's pixels."""
    exposure: NDArray[np.float32]
    trust: NDArray[np.float32]
    """From 0 to 1. It fades at the photograph's edges, and wherever that differs from the input."""
    to_trust: Matrix

    @property
    def is_coarse(self) -> bool:
        return 1 / magnification(self.to_pixels) > COARSE

    def weight(self, window: Region, grid: Size = SAME, output: Size = SAME) -> NDArray[np.float32]:
        """The trust over a window of the output, or of a `grid` that covers an `output` of that size."""
        to_trust = self.to_trust @ stretch(grid, output) @ shift(window.left, window.top)
        return warp(self.trust, to_trust, window.size, border=cv2.BORDER_CONSTANT)

    def lay(self, planes: Planes, window: Region) -> None:
        """Blend it into `planes`, which hold `window` of the output."""
        needed = footprint(self.to_pixels, window).grown(5) & pixel_size(self.pixels).region
        if min(needed.size) <= 0 or not (weight := self.weight(window)).any():
            return
        colours = expose(np.dstack(tuple(as_rgb(read_planes(self.pixels, needed)))), self.exposure)
        to_colours = shift(-needed.left, -needed.top) @ self.to_pixels @ shift(window.left, window.top)
        true = warp(colours, to_colours, window.size, cv2.INTER_LANCZOS4).transpose(2, 0, 1)
        coarseness = 1 / magnification(self.to_pixels)
        if coarseness > COARSE:
            true += _grain(planes, 0.35 * coarseness)
        # Two unrelated grains would partly cancel as they cross-fade, and so draw a smooth border.
        lost = np.sqrt((1 - weight**2).clip(min=0)) - (1 - weight)
        planes += weight * (true - planes) + lost * _grain(planes, 2)
