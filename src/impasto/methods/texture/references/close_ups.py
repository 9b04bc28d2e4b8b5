"""Which references show a part of the picture itself, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from impasto.files.picture import Picture
from impasto.files.scan import Identity, Scan, Source, open_scan
from impasto.files.spool import Spool
from impasto.methods.texture.references.alignment import align, is_sharper
from impasto.methods.texture.references.detail import Detail
from impasto.methods.texture.references.landmarks import Landmarks, find_landmarks, input_area, locate
from impasto.methods.texture.references.reference import sketch
from impasto.methods.texture.references.search import Pattern, search
from impasto.raster.geometry import Matrix
from impasto.raster.region import Size

SEARCHED_PIXELS = 1_200_000  # Enough for the smallest close-up to fill a pattern.

NOT_FOUND = "not found in the picture"
NOT_SHARPER = "not much sharper than the picture"
DISAGREES = "too unlike the nearest match in the picture"
REPEATED = "like more than one part of the picture"
ENLARGED = "an enlargement, not a photograph"


class Offer(Protocol):
    """A reference, as far as it is known without opening it."""

    @property
    def source(self) -> Source: ...
    @property
    def identity(self) -> Identity: ...
    @property
    def size(self) -> Size: ...
    @property
    def landmarks(self) -> Landmarks: ...
    @property
    def pattern(self) -> Pattern: ...


class CloseUps(NamedTuple):
    details: tuple[Detail, ...]
    """Sharpest last."""
    misses: tuple[tuple[Identity, str], ...]
    """Each of the other offers, and why it was not placed."""


@dataclass(frozen=True)
class _Fitter:
    picture: Picture
    size: Size
    spool: Spool

    def __call__(self, offer: Offer, guess: Matrix | None) -> Detail | str:
        if guess is None:
            return NOT_FOUND
        if not is_sharper(guess, offer.size):
            return NOT_SHARPER
        scan = open_scan(offer.source)
        if scan.is_enlargement:
            return ENLARGED
        return align(scan, guess, self.picture, self.size, self.spool) or DISAGREES

    def among(self, offer: Offer, guesses: list[Matrix]) -> Detail | str:
        """It is placed only if all the guesses that hold up end in one place."""
        outcomes = [self(offer, guess) for guess in guesses]
        details = [each for each in outcomes if isinstance(each, Detail)]
        if not details:
            return ENLARGED if ENLARGED in outcomes else NOT_FOUND
        spread = np.ptp([detail.place for detail in details], axis=0).max()
        return details[0] if spread < min(details[0].place.size) / 4 else REPEATED


def place(offers: Sequence[Offer], searched: int, scan: Scan, picture: Picture, size: Size) -> CloseUps:
    """For an output of `size`. The first `searched` offers are searched for if their landmarks fail."""
    fit = _Fitter(picture, size, Spool())
    marks = find_landmarks(sketch(scan, input_area(size)), scan.size)
    outcomes = [
        NOT_SHARPER
        if offer.identity.sha256 == scan.identity.sha256
        else fit(offer, locate(offer.landmarks, marks))
        for offer in offers
    ]
    if lost := [number for number, each in enumerate(outcomes[:searched]) if each in (NOT_FOUND, DISAGREES)]:
        grey = sketch(scan, min(scan.size.area, SEARCHED_PIXELS))
        guesses = search(grey, scan.size, [(offers[number].pattern, offers[number].size) for number in lost])
        for number, own in zip(lost, guesses, strict=True):
            outcomes[number] = fit.among(offers[number], own)
    details = sorted(
        (each for each in outcomes if isinstance(each, Detail)), key=lambda each: -each.coarseness
    )
    misses = [
        (offer.identity, each) for offer, each in zip(offers, outcomes, strict=True) if isinstance(each, str)
    ]
    return CloseUps(tuple(details), tuple(misses))
