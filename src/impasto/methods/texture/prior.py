"""The texture that a model brings with it, for pictures that come with no reference."""

import io
import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import Literal, get_args

import numpy as np
import PIL.Image

from impasto.errors import ModelError, require
from impasto.files.scan import Identity
from impasto.methods.texture.looks import JUDGED_SCALE, Looks, look, parts_of
from impasto.methods.texture.references.reference import Reference
from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels, Planes, as_rgb, to_pixels, to_planes

Surface = Literal["canvas", "panel", "paper", "print"]
SURFACES: tuple[str, ...] = get_args(Surface)
"""From rough to smooth."""
JUDGED_QUALITY = 75


def _cut(sheet: bytes) -> list[Pixels]:
    pixels = np.asarray(PIL.Image.open(io.BytesIO(sheet), formats=["PNG"]).convert("RGB"))
    return np.vsplit(pixels, len(pixels) // pixels.shape[1])


def _as_jpeg(planes: Planes) -> Planes:
    _, file = cv2.imencode(
        ".jpg", to_pixels(as_rgb(planes)[::-1]), [cv2.IMWRITE_JPEG_QUALITY, JUDGED_QUALITY]
    )
    return to_planes(np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR), np.uint8))[::-1]


def evidence(pixels: Pixels) -> Looks:
    """What a picture's surface is judged by. All are compressed first, or a JPEG would seem smoother."""
    seen = np.mean(look(np.stack([_as_jpeg(part) for part in parts_of(pixels)])), axis=0)
    return np.array([*seen, 1], np.float32)


def migrated_weights(weights: Mapping[str, Sequence[float]]) -> dict[str, list[float]]:
    """Format 1 also weighed the logarithm of the factor, just before the constant."""
    return {
        surface: [*looks, constant + math.log(JUDGED_SCALE) * factor]
        for surface, (*looks, factor, constant) in weights.items()
    }


@dataclass(frozen=True)
class Prior:
    sheets: Mapping[str, bytes]
    """For each surface, a PNG of square synthetic swatches, one below the other."""
    weights: Mapping[str, Sequence[float]]
    """For each surface, how much each piece of `evidence` speaks for it."""

    def check(self, surface: str) -> None:
        known = ["auto", *self.sheets]
        require(surface in known, f"the model has no surface {surface!r}; use {' or '.join(known)}")

    def surface_of(self, pixels: Pixels) -> str:
        found = evidence(pixels)
        return max(self.sheets, key=lambda surface: float(found @ np.array(self.weights[surface])))

    def swatches(self, surface: str) -> Reference:
        """Its own and the smoother surfaces': a canvas has smooth passages, but paper has no ridges."""
        sheets = [self.sheets[name] for name in SURFACES[SURFACES.index(surface) :] if name in self.sheets]
        try:
            with ThreadPoolExecutor() as decoders:
                parts = tuple(chain.from_iterable(decoders.map(_cut, sheets)))
        except (OSError, ValueError, ArithmeticError, PIL.Image.DecompressionBombError) as error:
            raise ModelError(f"the model's {surface} is damaged; get a whole copy") from error
        return Reference(Identity(surface, ""), (), 1, f"the built-in {surface}", None, parts)
