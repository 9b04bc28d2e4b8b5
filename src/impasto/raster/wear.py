"""Wear: what resizing, sharpening and compression have done to a picture on its way to its user."""

import io
import math
from typing import NamedTuple

import numpy as np
import PIL.Image

from impasto.raster.planes import Pixels

BLUR_LOSS = math.pi**2 / 8  # The softness that a Gaussian blur causes, for each squared pixel of its σ.
NOISE_UNIT = 4  # Levels of 255.


class Wear(NamedTuple):
    """Each measure is 0 for a clean bicubic shrink, and about 1 where the wear is heavy."""

    softness: float = 0
    """The logarithm of the contrast lost by stripes with a period of four pixels. Sharpening is negative."""
    compression: float = 0
    """As `compression_at` gives it for a JPEG. Other codecs count as the JPEG that does as much harm."""
    noise: float = 0
    """Its standard deviation, in `NOISE_UNIT`s."""

    def __bool__(self) -> bool:
        return any(self)


CLEAN = Wear()


def compression_at(quality: float) -> float:
    """The root of the factor by which libjpeg scales its quantisation steps at a quality: 1 at 50."""
    return math.sqrt(2 - quality / 50 if quality >= 50 else 50 / quality)


def quality_of(compression: float) -> int:
    return round(100 - 50 * compression**2 if compression <= 1 else 50 / compression**2)


def compressed(image: PIL.Image.Image, codec: str, **settings: int) -> PIL.Image.Image:
    """An RGB image after a round trip through one of Pillow's lossy formats."""
    file = io.BytesIO()
    image.save(file, codec, **settings)
    return PIL.Image.open(file).convert("RGB")


def worn(pixels: Pixels, wear: Wear) -> Pixels:
    """8-bit RGB with about this softness and compression."""
    if not wear:
        return pixels
    # Three taps, whose response at a period of four pixels is the middle one.
    middle = max(math.exp(-wear.softness), 0.4)
    planes = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge").astype(np.float32)
    for _ in range(2):
        planes = (middle * planes[1:-1] + (1 - middle) / 2 * (planes[:-2] + planes[2:])).swapaxes(0, 1)
    image = PIL.Image.fromarray(planes.round().clip(0, 255).astype(np.uint8))
    return np.asarray(compressed(image, "JPEG", quality=quality_of(wear.compression)))
