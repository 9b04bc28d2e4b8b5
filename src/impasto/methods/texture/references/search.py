"""Find small close-ups in a picture by trying every place, size and turn.

A close-up of a twentieth of the width covers too few of the input's pixels to share landmarks with it.
So a coarse disc from its middle is correlated with the whole picture, and the best places are fitted finely.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.raster.geometry import Matrix, shift, stretch, warp
from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels, Plane
from impasto.raster.region import Size

PATTERN = 40  # Samples a side that are kept of a close-up's central square.
SQUARE = 14  # That square's side while the whole picture is searched.
RADIUS = 6
TURNS = np.linspace(0, 2 * math.pi, 28, endpoint=False)
SIZE_STEP = 1.12
SMALLEST = 1 / 32  # The square of a 3:2 close-up that covers a twentieth of the picture's width.
LEAST_SIDE = 18  # In the picture's pixels. Fewer could agree by chance.
MOST_PLACES = 400_000  # At one size. It binds only a very tall picture.
PLACES_AT_ONCE = 8192
FITTED = 32
MIN_LIKENESS = 0.62
CLOSE = 0.1
CONTENDERS = 4
DISC = [
    (y, x) for y, x in np.ndindex(2 * RADIUS + 1, 2 * RADIUS + 1) if math.hypot(x - RADIUS, y - RADIUS) < 6.5
]
UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-3)

Pattern = NDArray[np.uint8]


class _Match(NamedTuple):
    likeness: float
    side: float
    """Of the square, in the picture's pixels."""
    to_picture: Matrix
    """From the square, whose centre is 0 and whose side is 1."""


def _resized(plane: NDArray[np.generic], size: Size) -> Plane:
    resized = cv2.resize(plane.astype(np.float32, copy=False), size, interpolation=cv2.INTER_AREA)
    return np.asarray(resized, np.float32)


def _full_range(grey: Plane) -> Plane:
    return (grey - grey.min()) * (255 / max(float(np.ptp(grey)), 1))


def pattern_of(sketch: Pixels) -> Pattern:
    side = min(sketch.shape[:2])
    top, left = ((length - side) // 2 for length in sketch.shape[:2])
    square = _resized(sketch[top : top + side, left : left + side, 0], Size(PATTERN, PATTERN))
    return _full_range(square).round().astype(np.uint8)


def _evened(grey: Plane) -> Plane:
    """Fine detail at one strength everywhere, so that neither light nor a single edge decides a match."""
    band = cv2.GaussianBlur(grey, (0, 0), 0.65) - cv2.GaussianBlur(grey, (0, 0), 1.8)
    return band / np.sqrt(cv2.GaussianBlur(band * band, (0, 0), 2) + 0.02)


def _from_square(side: int) -> Matrix:
    """To the samples of an array that holds it."""
    return shift((side - 1) / 2, (side - 1) / 2) @ np.diag([side, side, 1])


def _turn(angle: float, scale: float = 1) -> Matrix:
    cosine, sine = scale * math.cos(angle), scale * math.sin(angle)
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])


def _discs(pattern: Pattern) -> Plane:
    """One row of unit length for each turn."""
    square, size = _evened(_resized(pattern, Size(SQUARE, SQUARE))), Size(2 * RADIUS + 1, 2 * RADIUS + 1)
    to_square = (_from_square(SQUARE) @ _turn(-turn, 1 / SQUARE) @ shift(-RADIUS, -RADIUS) for turn in TURNS)
    discs = np.array([warp(square, each, size, cv2.INTER_CUBIC)[*np.transpose(DISC)] for each in to_square])
    return discs / (np.linalg.norm(discs, axis=1, keepdims=True) + 1e-6)


def _patches(level: Plane, top: int, rows: int) -> Plane:
    """One column for each place in some rows."""
    width = level.shape[1] - 2 * RADIUS
    return np.array([level[top + y : top + y + rows, x : x + width] for y, x in DISC]).reshape(len(DISC), -1)


def _likeness(level: Plane, discs: Plane) -> Plane:
    """For each pattern and place, at its best turn."""
    height, width = (length - 2 * RADIUS for length in level.shape)
    found, step = np.empty((len(discs), height, width), np.float32), max(PLACES_AT_ONCE // width, 1)
    for top in range(0, height, step):
        patches = _patches(level, top, min(step, height - top))
        lengths = np.sqrt(np.einsum("dp,dp->p", patches, patches)) + 1
        for plane, turned in zip(found, discs, strict=True):
            plane[top : top + step] = ((turned @ patches).max(axis=0) / lengths).reshape(-1, width)
    return found


def _sides(size: Size) -> Iterator[float]:
    side = max(size.width * SMALLEST, LEAST_SIDE, SQUARE * math.sqrt(size.area / MOST_PLACES))
    while side <= min(size):
        yield side
        side *= SIZE_STEP


def _rough_matches(grey: Plane, side: float, discs: Plane) -> Iterator[tuple[int, _Match]]:
    """The best few places of each pattern, at one size."""
    size = Size(*grey.shape[::-1])
    small = size.shrunk(side / SQUARE)
    level, back = _evened(_resized(grey, small)), stretch(small, size)
    for number, plane in enumerate(_likeness(level, discs)):
        peaks = np.flatnonzero(plane == cv2.dilate(plane, np.ones((5, 5))))
        for peak in peaks[np.argsort(plane.flat[peaks])[-FITTED // 3 :]]:
            top, left = divmod(peak, plane.shape[1])
            turn = TURNS[(discs[number] @ level[top:, left:][*np.transpose(DISC)]).argmax()]
            to_picture = back @ shift(left + RADIUS, top + RADIUS) @ _turn(turn, SQUARE)
            yield number, _Match(plane[top, left], side, to_picture)


def _fitted(grey: Plane, pattern: Pattern, match: _Match) -> _Match:
    side, margin = min(round(match.side), 32), 5
    # Sampled finely and then averaged, as the pattern was.
    size, fine = Size(side + 2 * margin, side + 2 * margin), math.ceil(match.side / side)
    dense = Size(*(fine * length for length in size))
    to_picture = match.to_picture @ np.linalg.inv(shift(margin, margin) @ _from_square(side))
    around = _resized(warp(grey, to_picture @ stretch(dense, size), dense, cv2.INTER_CUBIC), size)
    square, start = _resized(pattern, Size(side, side)), shift(margin, margin)[:2].astype(np.float32)
    try:
        likeness, moved = cv2.findTransformECC(
            _evened(square), _evened(around), start, cv2.MOTION_AFFINE, UNTIL, np.ones(size, np.uint8), 1
        )
    except cv2.error:  # It ran off.
        return match._replace(likeness=0)
    return _Match(likeness, match.side, to_picture @ np.vstack([moved, (0, 0, 1)]) @ _from_square(side))


def _contenders(matches: list[_Match]) -> list[_Match]:
    """The best match, and those in other places that come close to it."""
    chosen: list[_Match] = []
    for match in sorted(matches, key=lambda match: -match.likeness):
        least = max(MIN_LIKENESS, chosen[0].likeness - CLOSE if chosen else 0)
        is_new = all(np.abs(match.to_picture - each.to_picture).max() > each.side / 4 for each in chosen)
        if match.likeness >= least and is_new:
            chosen.append(match)
    return chosen[:CONTENDERS]


def search(
    sketch: Pixels, picture: Size, close_ups: Sequence[tuple[Pattern, Size]]
) -> Iterator[list[Matrix]]:
    """For each close-up, a few guesses at the way from its pixels to the picture's, best first."""
    grey = _full_range(sketch[..., 0].astype(np.float32))
    size = Size(*grey.shape[::-1])
    discs = np.array([_discs(pattern) for pattern, _ in close_ups])
    rough = defaultdict(list)
    for side in _sides(size):
        for number, match in _rough_matches(grey, side, discs):
            rough[number].append(match)
    for number, (pattern, own) in enumerate(close_ups):
        likeliest = sorted(rough[number], key=lambda match: match.likeness)[-FITTED:]
        best = _contenders([_fitted(grey, pattern, match) for match in likeliest])
        to_square = _turn(0, 1 / min(own)) @ shift((1 - own.width) / 2, (1 - own.height) / 2)
        yield [stretch(size, picture) @ match.to_picture @ to_square for match in best]
