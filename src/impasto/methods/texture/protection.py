"""A mask that keeps invented texture off a part of the picture."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from impasto.errors import InputError
from impasto.files.decode import MAX_HELD_PIXELS
from impasto.files.scan import Identity, Source, open_scan
from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels, Planes, pixel_size
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample_pixels, source_of

FADE = 24  # Output pixels.
TOLERANCE = 0.02  # Of the mask's shape against the picture's.
STRAY = 0.01  # A smaller share of transparent pixels is an accident of editing.


def fits(mask: Size, picture: Size) -> bool:
    height = mask.width * picture.height / picture.width
    return abs(mask.height - height) <= TOLERANCE * height + 1


def _is_black_and_white(lightness: Pixels) -> bool:
    """Whether it is drawn in both, and in little else."""
    white = np.iinfo(lightness.dtype).max
    dark, light = np.mean(lightness < white // 4), np.mean(lightness > white - white // 4)
    return bool(min(dark, light) > 0.001 and dark + light > 0.9)


def _protected(pixels: Pixels) -> Pixels:
    """What is light or, if the mask is a shape of any colour on a transparent ground, that shape."""
    lightness = pixels[..., : 3 if pixels.shape[2] >= 3 else 1].max(axis=2, keepdims=True)
    if pixels.shape[2] % 2:
        return lightness
    alpha = pixels[..., -1:]
    visible = lightness[alpha > 0]
    if 0 < visible.size <= (1 - STRAY) * alpha.size and not _is_black_and_white(visible):
        return alpha.copy()
    return np.minimum(lightness, alpha)


@dataclass(frozen=True, eq=False)
class Protection:
    identity: Identity
    mask: Pixels

    @classmethod
    def read(cls, source: Source, picture: Size) -> Self:
        scan = open_scan(source, MAX_HELD_PIXELS)
        if not fits(scan.size, picture):
            raise InputError(
                f"{scan.name}: a mask of {scan.size} does not fit {picture}; draw it over the input"
            )
        return cls(scan.identity, _protected(scan.pixels()))

    def weight(self, window: Region, size: Size) -> Planes | None:
        """From 0 to 1 over a window of an output of this size, or None where it is all 0.

        It fades outside the mask, so that what is protected stays wholly so and has no hard border.
        """
        around = window.grown(FADE)
        if not self.mask[source_of(pixel_size(self.mask), size, around).slices].any():
            return None
        weight = resample_pixels(self.mask, size, around)[0].clip(0, 1)
        side = FADE + 1, FADE + 1
        faded = np.asarray(cv2.blur(cv2.dilate(weight, np.ones(side, np.uint8)), side), np.float32)
        return faded[None, *window.within(around)]
