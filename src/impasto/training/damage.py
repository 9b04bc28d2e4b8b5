"""Shrink a painting as web sites do."""

import numpy as np
import PIL.Image
from PIL.ImageFilter import UnsharpMask

from impasto.methods.texture.model import WORST_QUALITY
from impasto.raster.compression import CAREFUL, MAX_QUALITY, compressed
from impasto.raster.planes import Pixels, Planes, to_pixels
from impasto.raster.region import Size

SHARPENED = 0.6
SUBSAMPLED = 0.8


def for_the_web(truth: Planes, size: Size, random: np.random.Generator) -> tuple[Pixels, int]:
    """The pixels, and their JPEG quality."""
    quality = min(int(random.triangular(WORST_QUALITY, 80, MAX_QUALITY + 5)), MAX_QUALITY)
    image = PIL.Image.fromarray(to_pixels(truth))
    if quality <= CAREFUL and random.random() < SHARPENED:
        sharpening = UnsharpMask(random.uniform(0.5, 1), int(random.integers(20, 100)), 0)
        image = image.resize(size, PIL.Image.Resampling.LANCZOS).filter(sharpening)
    else:
        image = image.resize(size, PIL.Image.Resampling.BICUBIC)
    return compressed(np.asarray(image), quality, subsampled=random.random() < SUBSAMPLED), quality
