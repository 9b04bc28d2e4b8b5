"""Simulated copies that have more pixels than detail: book scans, blown-up copies and dithered ones."""

import math

import numpy as np
from PIL import Image

from impasto.raster.opencv import cv2

ANGLES = {"cyan": 15, "magenta": 75, "yellow": 0, "black": 45}
BLACK_SHARE = 0.6  # Of the grey that the three colours would make together.
FINENESS = 3  # Samples of the page to a pixel of the scan.


def _inked(
    cover: np.ndarray, size: tuple[int, int], period: float, angle: float, phase: np.ndarray
) -> np.ndarray:
    """From 0 to 1 over a page of this size: round dots that grow until they cover the share asked for."""
    waves = np.cos(np.linspace(0, math.pi, 64))
    thresholds = np.quantile(waves[:, None] + waves, np.linspace(1, 0, 256)).astype(np.float32)
    thresholds[[0, -1]] = 3, -3
    levels = cv2.resize(cover, size, interpolation=cv2.INTER_CUBIC).clip(0, 1) * 255 + 0.5
    turns = np.radians([angle, angle + 90])
    across = np.exp(2j * math.pi * (np.outer(np.arange(size[0]), np.cos(turns)) / period + phase))
    down = np.exp(2j * math.pi * np.outer(np.arange(size[1]), np.sin(turns)) / period)
    spots = (
        np.hstack([down.real, -down.imag]).astype("f") @ np.hstack([across.real, across.imag]).astype("f").T
    )
    return ((spots - cv2.LUT(levels.astype(np.uint8), thresholds)) * (period / 5) + 0.5).clip(0, 1)


def book_scan(image: Image.Image, dots: float, lines: float, ppi: float, seed: int = 0) -> Image.Image:
    """Printed `dots` wide with a screen of so many `lines` to the inch, and scanned. Grey takes one ink.

    The screens are turned by up to 2°, and each ink is out of register by up to a third of a dot.
    """
    random, period = np.random.default_rng(seed), ppi / lines
    width, height = (round(dots * period * side / image.width) for side in image.size)
    light = np.atleast_3d(np.asarray(image, np.float32) / 255)
    black = (1 - light.max(axis=2)) * (BLACK_SHARE if image.mode == "RGB" else 1)
    covers = {"black": black}
    if image.mode == "RGB":
        covers |= zip(ANGLES, 1 - light.transpose(2, 0, 1) / (1 - black), strict=False)
    turn, bare = random.uniform(-2, 2), {}
    for ink, cover in covers.items():
        slip = np.column_stack([np.eye(2), random.uniform(-1, 1, 2) / 3 * image.width / dots])
        moved = cv2.warpAffine(
            cover, slip, image.size, flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REPLICATE
        )
        page = FINENESS * width, FINENESS * height
        bare[ink] = 1 - _inked(moved, page, FINENESS * period, ANGLES[ink] + turn, random.random(2))
    paper, blur = bare.pop("black"), FINENESS * random.uniform(0.3, 0.6)
    seen = [
        cv2.resize(
            cv2.GaussianBlur(paper * each, (0, 0), blur), (width, height), interpolation=cv2.INTER_AREA
        )
        for each in bare.values() or [1]
    ]
    levels = 255 * np.dstack(seen) + random.normal(0, 2, (height, width, len(seen)))
    return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8).squeeze())


def blown_up(image: Image.Image, factor: float, kernel: str) -> Image.Image:
    size = round(image.width * factor), round(image.height * factor)
    return image.resize(size, Image.Resampling[kernel.upper()])


def dithered(image: Image.Image, colours: int | None = None) -> Image.Image:
    """By Floyd and Steinberg's method, to so many of its own colours or else to the web's 216."""
    return (image.quantize(palette=image.quantize(colours)) if colours else image.convert("P")).convert("RGB")
