"""Distinctive spots of an image, by which a reference is recognised as a view of the input itself."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.raster.geometry import Matrix, stretch
from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels
from impasto.raster.region import Size

INPUT_PIXELS = (100_000, 1_200_000)
OUTPUT_PIXELS_PER_SAMPLE = 256  # Keeps the search to a small, fixed share of a job.
MIN_AGREEING = 4
DEPTH = 128


class Landmarks(NamedTuple):
    spots: NDArray[np.float32]
    """(n, 4): column, row and size in the image's own pixels, and direction in degrees."""
    descriptors: NDArray[np.uint8]
    """(n, DEPTH), from SIFT."""


def input_area(output: Size) -> float:
    return float(np.clip(output.area / OUTPUT_PIXELS_PER_SAMPLE, *INPUT_PIXELS))


def find_landmarks(sketch: Pixels, size: Size) -> Landmarks:
    """From the `sketch` of an image of this size."""
    # Stretched to the full range, so that exposure hardly counts.
    grey = cv2.normalize(sketch[..., 0], None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    sift = cv2.SIFT.create(contrastThreshold=0.008, enable_precise_upscale=True)
    points, descriptors = sift.detectAndCompute(grey, None)
    back = stretch(Size(*grey.shape[::-1]), size)
    spots = np.array([(*point.pt, point.size, point.angle) for point in points]).reshape(-1, 4)
    spots = spots * (back[0, 0], back[1, 1], back[0, 0], 1) + (*back[:2, 2], 0, 0)
    return Landmarks(
        spots.astype(np.float32), np.array(descriptors if points else [], np.uint8).reshape(-1, DEPTH)
    )


def _pairs(reference: Landmarks, picture: Landmarks) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Spots that resemble each other clearly more than any other (Lowe 2004)."""
    ours, theirs = (each.descriptors.astype(np.float32) for each in (reference, picture))
    likeness = ours @ theirs.T  # Descriptors all have a length of about 512.
    rows, best = np.arange(len(ours)), likeness.argmax(axis=1)
    first = 512**2 - likeness[rows, best]
    likeness[rows, best] = 0
    clear = first < 0.8**2 * (512**2 - likeness.max(axis=1))
    return reference.spots[clear], picture.spots[best[clear]]


def locate(reference: Landmarks, picture: Landmarks) -> Matrix | None:
    """A guess at the way from a reference's pixels to the picture's, if their landmarks agree on one."""
    if min(len(reference.spots), len(picture.spots)) < MIN_AGREEING:
        return None
    ours, theirs = _pairs(reference, picture)
    # Each pair alone implies a turn and a magnification, here as one complex number.
    turns = theirs[:, 2] / ours[:, 2] * np.exp(1j * np.radians(theirs[:, 3] - ours[:, 3]))
    source, target = (spots[:, 0] + 1j * spots[:, 1] for spots in (ours, theirs))
    spans = target - target[:, None]
    agree = np.abs(turns / turns[:, None] - 1) < 0.35
    agree &= np.abs(turns[:, None] * (source - source[:, None]) - spans) <= 0.25 * np.abs(spans)
    chosen = agree[agree.sum(axis=1).argmax()] if len(turns) else []
    if len(set(target[chosen].tolist())) < MIN_AGREEING:
        return None
    tolerance = 0.75 * float(np.median(theirs[chosen, 2]))
    similarity, _ = cv2.estimateAffinePartial2D(
        ours[chosen, :2], theirs[chosen, :2], ransacReprojThreshold=tolerance
    )
    return None if similarity is None else np.vstack([similarity, (0, 0, 1)])
