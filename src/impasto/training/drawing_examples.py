"""What the drawing network and the wear estimator learn from: a small worn picture, and its truth."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from impasto.errors import InputError
from impasto.files.scan import open_scan
from impasto.methods.texture.model import setting
from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels, Planes, to_pixels, to_planes
from impasto.raster.region import Size
from impasto.raster.wear import CLEAN, Wear
from impasto.training.graphics import graphic
from impasto.training.random_wear import random_wear
from impasto.training.recipe import Stage

KEPT_CROPS = 1024  # Decoding one costs more than learning from it. At the default size these take 1.8 GB.
RECOLOURED = 0.3
GREY = 0.04
MONOCHROME = 0.25


def _decoded(path: Path) -> Pixels:
    return to_pixels(open_scan(path).rgb())


def _busy_square(pixels: Pixels, side: int, random: np.random.Generator) -> Pixels:
    """The one of two squares that has more edges, since calm paint teaches little about drawing."""
    corners = random.integers(np.subtract(pixels.shape[:2], side - 1), size=(2, 2))
    squares = [pixels[top : top + side, left : left + side] for top, left in corners]
    return max(squares, key=lambda square: np.diff(square[::8, ::8, 1].astype(np.float32)).std())


def _recoloured(truth: Pixels, random: np.random.Generator) -> Pixels:
    """Most paintings are brown, and the networks must draw posters too."""
    saturation = 0 if random.random() < GREY / RECOLOURED else random.uniform(0.7, 1.8)
    mixing = saturation * np.eye(3)[random.permutation(3)] + (1 - saturation) / 3
    return np.asarray(cv2.transform(truth, random.uniform(0.6, 1.25) * mixing))


def _monochrome(truth: Pixels, random: np.random.Generator) -> Pixels:
    """Grey or sepia. Compression also removes fine colour, and its lack must not count as proof of that."""
    tint = 1 + random.choice([0, 1]) * random.normal(0, 0.08, (3, 1))
    return np.asarray(cv2.transform(truth, tint * np.full((3, 3), 1 / 3)))


def _misjudged(wear: Wear, random: np.random.Generator) -> Wear:
    """About as far off as an estimate is, so that the network also looks for itself."""
    softness, compression, noise = random.normal(0, (0.12, 0.15, 0.3))
    return Wear(
        wear.softness + softness,
        wear.compression * np.exp(compression),
        max(wear.noise * np.exp(noise) + random.normal(0, 0.1), 0),
    )


class DrawingExamples:
    def __init__(self, stage: Stage, factor: int) -> None:
        self._stage, self._factor = stage, factor
        self._read = lru_cache(KEPT_CROPS)(_decoded)

    def __reduce__(self) -> tuple[Any, ...]:
        """Each worker keeps crops of its own."""
        return DrawingExamples, (self._stage, self._factor)

    def __call__(
        self, truth_path: Path, reference_path: Path, random: np.random.Generator
    ) -> dict[str, Planes]:
        # A reference is as sharp as its truth, so it serves as another.
        stage, truth = self._stage, self._truth((truth_path, reference_path)[random.integers(2)], random)
        size = Size(stage.window, stage.window).shrunk(self._factor)
        if random.random() < stage.damaged:
            small, wear = random_wear(truth, size, random)
        else:
            small, wear = np.asarray(PIL.Image.fromarray(truth).resize(size)), CLEAN
        told = _misjudged(wear, random) if wear and stage.trains == "upscaler" else wear
        return {"small": to_planes(small), "truth": to_planes(truth), "settings": setting(*told)}

    def _truth(self, path: Path, random: np.random.Generator) -> Pixels:
        stage, pixels = self._stage, self._read(path)
        if min(pixels.shape[:2]) < stage.window:
            raise InputError(f"{path}: too small for a window of {stage.window}; cut larger pairs")
        side = round(stage.window * stage.random_scale(self._factor, random) / self._factor)
        square = PIL.Image.fromarray(_busy_square(pixels, min(side, *pixels.shape[:2]), random))
        truth = np.asarray(square.resize((stage.window, stage.window)))
        if random.random() < 0.5:
            truth = np.ascontiguousarray(truth.swapaxes(0, 1))
        if stage.trains == "estimator" and random.random() < MONOCHROME:
            return _monochrome(truth, random)
        if random.random() < stage.synthetic:
            return graphic(truth, random)
        return _recoloured(truth, random) if random.random() < RECOLOURED else truth
