"""Judge a picture's wear, once, from parts that are spread over all of it."""

import math

import numpy as np

from impasto.methods.texture.model import Network
from impasto.raster.planes import (
    Pixels,
    Planes,
    as_grey,
    as_rgb,
    pixel_size,
    read_planes,
    to_pixels,
    to_planes,
)
from impasto.raster.sampling import tiles
from impasto.raster.wear import CLEAN, Wear, quality_of

SIDE = 56  # Of a part, as in training.
LEAST_SIDE = 16
TELLING = 1 / 255  # A part whose luma bends less than this, such as a smooth gradient, counts for less.
DOUBT = 1  # In log-odds. A clean picture that is repaired loses more than a lightly worn one that is not.


def _evidence(part: Planes) -> float:
    """How much a part can tell, from 0 to 1. A flat border tells nothing, but looks compressed."""
    luma = as_grey(part)[0]
    bends = [np.abs(np.diff(plane, 2)) for plane in (luma, luma.T)]
    varied = math.prod(np.mean(each.max(axis=1) > TELLING / 2) for each in bends)
    return float(min(bends[0].mean() / TELLING, 1) * varied**2 * luma.size / SIDE**2)


def estimate_wear(estimator: Network, pixels: Pixels) -> Wear:
    size = pixel_size(pixels)
    if min(size) < LEAST_SIDE:
        return CLEAN
    parts = [as_rgb(read_planes(pixels, part)) for part in tiles(size, SIDE)]
    weights = [_evidence(part) for part in parts]
    if not any(weights):
        return CLEAN
    # The estimator has only seen 8 bits, and would take the smoothness of 16 for compression.
    estimates = [estimator(to_planes(to_pixels(part))).ravel() for part in parts]
    softness, compression, noise, odds = np.average(estimates, axis=0, weights=weights).tolist()
    # Rounded, so that processors which differ in their last bits agree on the result.
    measures = (round(each, 2) for each in (softness, max(compression, 0), max(noise, 0)))
    return Wear(*measures) if (odds - DOUBT) * sum(weights) > DOUBT else CLEAN


def jpeg_quality(wear: Wear) -> int | None:
    """Roughly that of a JPEG which is as harmed, if there is compression worth naming."""
    return 5 * round(quality_of(wear.compression) / 5) if wear.compression > 0.3 else None


def described(wear: Wear) -> str:
    """What is worth telling a user, such as `blur and compression like JPEG 75`."""
    found = {
        "blur": wear.softness > 0.2,
        "sharpening": wear.softness < -0.15,
        "noise": wear.noise > 0.3,
        f"compression like JPEG {jpeg_quality(wear)}": jpeg_quality(wear),
    }
    return " and ".join(name for name, is_found in found.items() if is_found) or "slight wear"
