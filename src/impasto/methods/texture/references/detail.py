"""A true detail: a sharp photograph of a part of the input, laid in place of invented texture."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from impasto.files.scan import Identity
from impasto.files.spool import Spooled
from impasto.methods.texture.references.camera import Camera, coordinates
from impasto.raster.geometry import Matrix, footprint, shift, stretch, warp
from impasto.raster.opencv import cv2
from impasto.raster.planes import Plane, Planes, as_rgb, to_planes
from impasto.raster.region import Region, Size

COARSE = 1.4  # Output pixels to one of the photograph's, past which the finest grain is still invented.
SAME = Size(1, 1)


def exposure_terms(colours: NDArray[Any], squares: NDArray[Any]) -> NDArray[np.float32]:
    """What a change of exposure, white balance and tone curve is a weighted sum of."""
    return np.concatenate([colours, squares, np.ones_like(colours[..., :1])], axis=-1)


def expose(colours: NDArray[np.float32], exposure: NDArray[np.float32]) -> NDArray[np.float32]:
    return exposure_terms(colours, colours**2) @ exposure


def _grain(planes: Planes, sigma: float) -> Planes:
    return planes - np.array([cv2.GaussianBlur(plane, (0, 0), sigma) for plane in planes])


def _size(image: NDArray[np.float32]) -> Size:
    return Size(image.shape[1], image.shape[0])


@dataclass(frozen=True, eq=False)
class Detail:
    name: str
    identity: Identity
    place: Region
    """The rectangle of the input around what is laid."""
    pixels: Spooled
    camera: Camera
    """From the output's pixels."""
    to_pixels: Matrix
    """From the camera's points."""
    coarseness: float
    """Output pixels to one of the photograph's."""
    exposure: NDArray[np.float32]
    light: NDArray[np.float32]
    """The gains that even out its lighting, on a coarser grid over the same area as the trust."""
    trust: Plane
    """From 0 to 1. It fades at the photograph's edges, and wherever that differs from the input."""
    to_trust: Matrix

    @property
    def is_coarse(self) -> bool:
        return self.coarseness > COARSE

    def weight(self, window: Region, grid: Size = SAME, output: Size = SAME) -> Plane:
        """The trust over a window of the output, or of a `grid` that covers an `output` of that size."""
        to_trust = self.to_trust @ stretch(grid, output) @ shift(window.left, window.top)
        return warp(self.trust, to_trust, window.size, border=cv2.BORDER_CONSTANT)

    def lay(self, planes: Planes, window: Region, uncovered: Plane, has_grain: bool) -> None:
        """Blend it into `planes`, which hold `window` of the output.

        `uncovered` is the share of them that no photograph gave. It is brought up to date.
        """
        reach = footprint(np.linalg.inv(self.to_trust), _size(self.trust).region.grown(1))
        part = reach & window
        if min(part.size) <= 0 or not (weight := self.weight(part)).any():
            return
        planes, uncovered = planes[:, *part.within(window)], uncovered[part.within(window)]
        true = self._colours(part)
        if self.is_coarse:
            true += _grain(planes, 0.35 * self.coarseness)
        # Two unrelated grains would partly cancel as they cross-fade, and so draw a smooth border.
        lost = has_grain * uncovered * (np.sqrt((1 - weight**2).clip(min=0)) - (1 - weight))
        restored = lost * _grain(planes, 2) if lost.any() else 0
        planes += weight * (true - planes) + restored
        uncovered *= 1 - weight

    def _colours(self, part: Region) -> Planes:
        size = self.pixels.layout.size
        places = coordinates(self.camera.points(part), self.to_pixels)
        columns, rows = (places[..., axis].clip(0, size[axis] - 1) for axis in (0, 1))
        bounds = Region(int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max()))
        needed = bounds.grown(5) & size.region
        colours = np.dstack(tuple(as_rgb(to_planes(self.pixels.read(needed)))))
        seen: NDArray[Any] = cv2.remap(
            colours,
            columns - needed.left,
            rows - needed.top,
            cv2.INTER_LANCZOS4,
            borderMode=cv2.BORDER_REPLICATE,
        )
        to_light = stretch(_size(self.trust), _size(self.light)) @ self.to_trust @ shift(part.left, part.top)
        return (expose(seen, self.exposure) * warp(self.light, to_light, part.size)).transpose(2, 0, 1)
