"""Judge a picture's wear, once, from parts that are spread over all of it."""

import numpy as np

from impasto.methods.texture.model import Network
from impasto.raster.planes import Pixels, as_grey, as_rgb, pixel_size, read_planes, to_pixels, to_planes
from impasto.raster.sampling import tiles
from impasto.raster.wear import CLEAN, Wear, quality_of

SIDE = 56  # Of a part, as in training.
LEAST_SIDE = 16
TELLING = (
    2 / 255
)  # A part whose neighbouring pixels differ less than this, such as a border, counts for less.


def estimate_wear(estimator: Network, pixels: Pixels) -> Wear:
    size = pixel_size(pixels)
    if min(size) < LEAST_SIDE:
        return CLEAN
    # The estimator has only seen 8 bits, and would take the smoothness of 16 for compression.
    parts = [as_rgb(to_planes(to_pixels(read_planes(pixels, part)))) for part in tiles(size, SIDE)]
    weights = [min(np.abs(np.diff(as_grey(part))).mean() / TELLING, 1) for part in parts]
    if not any(weights):
        return CLEAN
    estimates = [estimator(part).ravel() for part in parts]
    softness, compression, noise, odds = np.average(estimates, axis=0, weights=weights).tolist()
    # Rounded, so that processors which differ in their last bits agree on the record.
    measures = (round(each, 2) for each in (softness, max(compression, 0), max(noise, 0)))
    return Wear(*measures) if odds > 0 else CLEAN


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
