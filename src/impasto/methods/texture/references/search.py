"""Find small close-ups in a picture by trying every place, size and turn.

A close-up of a twentieth of the width covers too few of the input's pixels to share landmarks with it.
So a very coarse disc from its middle is correlated with the whole picture. The likeliest places then go
through rounds, each of which fits fewer of them more finely.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.methods.texture.references.squares import (
    SIZE_STEP,
    Places,
    Pyramid,
    evened,
    grid,
    moved,
    resized,
    sampled,
    similarities,
)
from impasto.raster.geometry import Matrix, shift, stretch
from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels, Plane
from impasto.raster.region import Size

PATTERN = 40  # Samples a side that are kept of a close-up's central square.
SQUARE = 10  # That square's side while the whole picture is searched.
MIDDLE = (SQUARE - 1) / 2 * (1 + 1j)
DISC = np.hypot(*grid(SQUARE)[:2]).reshape(SQUARE, SQUARE) < 0.52
TURNS = np.exp(2j * np.pi * np.arange(24) / 24)
SMALLEST = 1 / 32  # The square of a 3:2 close-up that covers a twentieth of the picture's width.
LEAST_SIDE = 18  # In the picture's pixels. Fewer could agree by chance.
MOST_PLACES = 200_000  # At one size. It binds only a very tall picture.
PLACES_AT_ONCE = 2048
PEAKS = 1000  # At one size.
ROUNDS = ((2000, 11), (600, 13), (200, 16), (60, 20), (24, 24), (24, 24), (24, 24))
"""How many places each round fits, and with how many samples a side."""
DAMPING = 0.7  # Whole steps overshoot in a worn picture.
MIN_LIKENESS, MIN_IN_CROWD = 0.45, 0.6  # Nine in ten right places pass 0.6, and few wrong ones pass 0.52.
CLOSE = 0.1
CONTENDERS = 3

Pattern = NDArray[np.uint8]


class _Matches(NamedTuple):
    likeness: NDArray[np.float32]
    places: Places

    def best(self, count: int) -> "_Matches":
        order = np.argsort(-self.likeness)[:count]
        return _Matches(self.likeness[order], self.places[order])


def _full_range(grey: Plane) -> Plane:
    return (grey - grey.min()) * (255 / max(float(np.ptp(grey)), 1))


def pattern_of(sketch: Pixels) -> Pattern:
    side = min(sketch.shape[:2])
    top, left = ((length - side) // 2 for length in sketch.shape[:2])
    square = resized(sketch[top : top + side, left : left + side, 0], Size(PATTERN, PATTERN))
    return _full_range(square).round().astype(np.uint8)


def _square(pattern: Pattern, side: int) -> Plane:
    return evened(resized(pattern, Size(side, side))[None])[0]


def _discs(pattern: Pattern) -> Plane:
    """One row of unit length for each turn."""
    places = similarities(np.full(len(TURNS), MIDDLE), SQUARE / TURNS)
    discs = sampled(_square(pattern, SQUARE), places, SQUARE, cv2.INTER_CUBIC)[:, DISC]
    return discs / (np.linalg.norm(discs, axis=1, keepdims=True) + 1e-6)


def _peaks(level: Plane, discs: Sequence[Plane]) -> Iterator[_Matches]:
    """For each pattern, the places in a level that are more like it than their neighbours are."""
    height, width = level.shape
    # With the level's rows laid end to end, each sample of the disc is one run over all places.
    offsets = np.array([row * width + column for row, column in np.argwhere(DISC)])
    runs = np.lib.stride_tricks.sliding_window_view(level.ravel(), level.size - offsets[-1])
    products = np.zeros((len(discs), level.size), np.float32)
    for start in range(0, runs.shape[1], PLACES_AT_ONCE):
        patches = runs[offsets, start : start + PLACES_AT_ONCE]
        for own, turned in zip(products, discs, strict=True):
            own[start : start + patches.shape[1]] = (turned @ patches).max(axis=0)
    lengths = np.sqrt(cv2.filter2D(level * level, -1, DISC.astype(np.float32), anchor=(0, 0)).clip(min=0)) + 1
    for own, turned in zip(products, discs, strict=True):
        likeness = (own.reshape(height, width) / lengths)[: height - SQUARE + 1, : width - SQUARE + 1]
        peaks = np.flatnonzero(likeness == cv2.dilate(likeness, np.ones((3, 3))))
        tops, lefts = np.divmod(peaks[np.argsort(likeness.flat[peaks])[-PEAKS:]], likeness.shape[1])
        turns = TURNS[(turned @ runs[offsets[:, None], tops * width + lefts]).argmax(axis=0)]
        yield _Matches(likeness[tops, lefts], similarities(lefts + 1j * tops + MIDDLE, SQUARE * turns))


def _rough_matches(pyramid: Pyramid, patterns: Sequence[Pattern]) -> Iterator[_Matches]:
    size, discs = pyramid.size, [*map(_discs, patterns)]
    least = max(size.width * SMALLEST, LEAST_SIDE, SQUARE * math.sqrt(size.area / MOST_PLACES))
    found = [[_Matches(np.empty(0, np.float32), np.empty((0, 2, 3), np.float32))] for _ in patterns]
    for level in pyramid.levels[round(math.log(least / SQUARE, SIZE_STEP)) :]:
        if min(level.shape) >= SQUARE:
            back = stretch(Size(*level.shape[::-1]), size)
            for own, (likeness, places) in zip(found, _peaks(evened(level), discs), strict=True):
                own.append(_Matches(likeness, moved(places, back)))
    return (_Matches(*map(np.concatenate, zip(*own, strict=True))) for own in found)


def _fitted(pyramid: Pyramid, pattern: Pattern, places: Places, side: int) -> _Matches:
    """One Gauss-Newton step for all places at once, and the likeness that each can expect after it.

    The pattern's slopes serve every place, as in Baker and Matthews's inverse compositional method.
    """
    ours, theirs = _square(pattern, side), evened(pyramid.squares(places, side)).reshape(len(places), -1)
    down, across = (side * slope.ravel() for slope in np.gradient(ours))
    terms = np.vstack([across * grid(side), down * grid(side), ours.ravel()])
    products = theirs @ terms.T
    fit = products @ np.linalg.pinv(terms @ terms.T)
    explained, gain = np.abs((fit * products).sum(axis=1)) / ((theirs**2).sum(axis=1) + 1), fit[:, -1]
    steps = (DAMPING * fit[:, :-1] / gain.clip(min=0.3)[:, None]).reshape(-1, 2, 3)
    return _Matches(np.sqrt(explained) * np.sign(gain), places - places[..., :2] @ steps)


def _contenders(matches: _Matches) -> list[Places]:
    """The best place and any others that come close to it. A crowd of them is most often chance."""
    chosen: list[Places] = []
    for likeness, place in zip(*matches.best(len(matches.places)), strict=True):
        is_new = all(np.abs(place - each).max() > math.hypot(*each[:, 0]) / 4 for each in chosen)
        if is_new and likeness >= matches.likeness.max() - CLOSE:
            chosen.append(place)
    least = MIN_LIKENESS if len(chosen) <= CONTENDERS else MIN_IN_CROWD
    return chosen[:CONTENDERS] if matches.likeness.max() >= least else []


def _places(pyramid: Pyramid, pattern: Pattern, matches: _Matches) -> list[Places]:
    if not len(matches.places):
        return []
    for count, side in ROUNDS:
        matches = _fitted(pyramid, pattern, matches.best(count).places, side)
    return _contenders(matches)


def search(
    sketch: Pixels, picture: Size, close_ups: Sequence[tuple[Pattern, Size]]
) -> Iterator[list[Matrix]]:
    """For each close-up, a few guesses at the way from its pixels to the picture's, best first."""
    pyramid = Pyramid(_full_range(sketch[..., 0].astype(np.float32)))
    rough = _rough_matches(pyramid, [pattern for pattern, _ in close_ups])
    for (pattern, own), matches in zip(close_ups, rough, strict=True):
        centring = shift((1 - own.width) / 2, (1 - own.height) / 2)
        to_square = np.diag([1 / min(own), 1 / min(own), 1]) @ centring
        yield [
            stretch(pyramid.size, picture) @ np.vstack([place, (0, 0, 1)]) @ to_square
            for place in _places(pyramid, pattern, matches)
        ]
