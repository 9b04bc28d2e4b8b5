"""Shrink a picture as cameras, editors and web sites do, each time in another way."""

import math

import numpy as np
import PIL.Image
from PIL.Image import Resampling
from PIL.ImageFilter import GaussianBlur, UnsharpMask

from impasto.raster.planes import Pixels
from impasto.raster.region import Size
from impasto.raster.wear import BLUR_LOSS, NOISE_UNIT, Wear, compressed, compression_at

# Each kernel's softness, against bicubic's.
KERNELS = {Resampling.BICUBIC: 0, Resampling.LANCZOS: -0.07, Resampling.BILINEAR: 0.15, Resampling.BOX: 0.04}

# The share of pictures that go through each step.
BLURRED = 0.45
SAVED_TWICE = 0.25
SHARPENED = 0.3
NOISY = 0.3
CODECS = {"JPEG": 0.62, "WEBP": 0.18, "AVIF": 0.05, None: 0.15}


def _resized(
    image: PIL.Image.Image, size: Size, random: np.random.Generator
) -> tuple[PIL.Image.Image, float]:
    """With the softness that this adds."""
    # A box keeps the drawing in place only where it averages several pixels.
    kernels = [each for each in KERNELS if each != Resampling.BOX or image.width % size.width == 0]
    kernel = kernels[random.integers(len(kernels))]
    return image.resize(size, kernel), KERNELS[kernel]


def _saved(image: PIL.Image.Image, random: np.random.Generator) -> tuple[PIL.Image.Image, float]:
    """With the compression that this adds."""
    codec = list(CODECS)[random.choice(len(CODECS), p=list(CODECS.values()))]
    quality = int(random.triangular(15, 85, 99))
    match codec:
        case "JPEG":
            settings = {"quality": quality, "subsampling": 2 if random.random() < 0.75 else 0}
        case "WEBP":
            settings = {"quality": quality, "method": 2}
        case "AVIF":
            settings = {"quality": max(quality - 18, 10), "speed": 9, "max_threads": 1}
        case _:
            return image, 0
    return compressed(image, codec, **settings), compression_at(quality)


def random_wear(truth: Pixels, size: Size, random: np.random.Generator) -> tuple[Pixels, Wear]:
    """8-bit RGB at `size`, and the wear that it has been given."""
    image, softness, compression, noise = PIL.Image.fromarray(truth), 0.0, 0.0, 0.0
    if random.random() < BLURRED:
        sigma = random.triangular(0, 0.4, 1)
        image = image.filter(GaussianBlur(sigma * image.width / size.width))
        softness += BLUR_LOSS * sigma**2
    if random.random() < SAVED_TWICE:
        ratio = random.uniform(0.8, 1.7)
        image, added = _resized(image, size.shrunk(1 / ratio), random)
        image, compression = _saved(image, random)
        softness += (added + 0.07) / ratio**2
        compression /= ratio
    image, added = _resized(image, size, random)
    softness += added
    if random.random() < SHARPENED:
        radius, amount = random.uniform(0.5, 1.3), random.uniform(0.15, 1.1)
        image = image.filter(UnsharpMask(radius, round(100 * amount), 0))
        softness -= math.log(1 + amount * (1 - math.exp(-BLUR_LOSS * radius**2)))
    if random.random() < NOISY:
        noise = random.triangular(0.1, 0.3, 1.8)
        speckle = random.normal(0, NOISE_UNIT * noise, (size.height, size.width, random.choice([1, 3])))
        image = PIL.Image.fromarray((np.asarray(image) + speckle).round().clip(0, 255).astype(np.uint8))
    image, added = _saved(image, random)
    return np.asarray(image), Wear(softness, math.hypot(compression, added), noise)
