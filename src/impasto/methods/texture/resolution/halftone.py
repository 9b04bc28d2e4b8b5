"""Find the screen of a printed picture.

Each ink is a square lattice of dots, and so a sharp peak in the spectrum. Canvas and hatching can be
lattices too, but no picture has two of one spacing at 15° or 30° to each other unless it was printed.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from impasto.methods.texture.resolution.spectrum import Spectrum
from impasto.raster.opencv import cv2
from impasto.raster.planes import to_planes

RULINGS = (0.1, 0.65)  # Dots to a pixel. Coarser dots are meant to be seen, and finer ones are dithering.
PROMINENCE = 40  # How many times a peak's power exceeds that around it.
MAX_PEAKS = 12
HARMONICS = np.add.outer(np.arange(-4, 5), 1j * np.arange(-4, 5))
ROSETTE = 2 * math.sin(math.radians(15))  # The beat between two inks at 30°, in cycles a dot.
LEAST_SHARE = 0.25  # Of the power that would be removed, the peaks hold this much.

# Dots to a pixel of real detail, in a sharp plate and a soft one. With fewer, the inks' rosettes would show.
DOTS = (1.6, 2)
COARSE, FINE = (0.14, 0.2), (0.3, 0.36)  # Cycles a dot. Two dots to a pixel can hold only the first.
FINE_SHARES = (0.05, 0.2)  # The fine band's power over the coarse one's, in a soft plate and a sharp one.

# A screen of one ink has no second lattice to vouch for it, so it must be plain to see.
ONE_INK_PROMINENCE = 300
ONE_INK_CONTRAST = 0.2  # The dots' standard deviation, before a scanner's blur.
SCANNER_BLUR = 0.65  # Its σ in pixels, at worst.
ONE_INK_TINT = 0.02  # How far the colours stray from the line between ink and paper.


class Screen(NamedTuple):
    step: float
    """How many pixels stand for one of real detail."""
    softness: float
    """From 0 to 1: how little the plate holds of the finest detail that its dots could show."""


class _Lattice(NamedTuple):
    frequency: complex
    variance: float
    prominence: float

    def lies_at(self, *angles: float) -> bool:
        """In degrees, on a page that may have been scanned a little askew."""
        return any(abs(math.degrees(cmath.phase(self.frequency)) - angle) < 7.5 for angle in angles)

    def prints_with(self, other: "_Lattice") -> bool:
        """Whether they could be two inks. One that is too fine for the scan shows at an alias."""
        ratios = [(other.frequency - alias) / self.frequency for alias in (0, 1, 1j)]
        turns = [math.degrees(cmath.phase(ratio)) for ratio in ratios if abs(abs(ratio) - 1) < 0.06]
        misses = [abs(abs(math.remainder(turn, 90)) - angle) for turn in turns for angle in (15, 30)]
        return any(miss < 3 for miss in misses) and not self.has_harmonic(other)

    def has_harmonic(self, other: "_Lattice") -> bool:
        """The aliases of hard dots' harmonics can lie anywhere, and are no second ink."""
        gaps = self.frequency * HARMONICS - other.frequency
        return bool(np.abs(gaps - gaps.round()).min() < 0.002)


def _lattices(spectrum: Spectrum) -> list[_Lattice]:
    """The strongest first."""
    power, frequencies = spectrum.luma + spectrum.chroma, spectrum.frequencies
    prominence = power / np.exp(cv2.blur(np.log(power), (13, 13)))
    is_peak = (power == cv2.dilate(power, np.ones((7, 7)))) & (prominence > PROMINENCE)
    is_peak &= np.abs(frequencies) > RULINGS[0]

    def lattice(row: int, column: int) -> _Lattice:
        peak = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
        centre = complex(np.average(frequencies[peak], weights=power[peak]))
        return _Lattice(centre, float(power[peak].sum() / power.size), float(prominence[row, column]))

    return [lattice(*place) for place in np.argwhere(is_peak)[np.argsort(-power[is_peak])[:MAX_PEAKS]]]


def _share(variance: float, spectrum: Spectrum, lowest: float) -> float:
    return variance / float(np.mean((spectrum.luma + spectrum.chroma) * spectrum.ring(lowest, 1)))


def _is_one_ink(lattice: _Lattice, spectrum: Spectrum) -> bool:
    ruling = abs(lattice.frequency)
    contrast = ONE_INK_CONTRAST * math.exp(-2 * (math.pi * SCANNER_BLUR * ruling) ** 2)
    planes = to_planes(spectrum.parts[::5, ::5])
    spreads = np.linalg.eigvalsh(np.atleast_2d(np.cov(planes.reshape(len(planes), -1))))
    return (
        lattice.lies_at(45)
        and lattice.prominence > ONE_INK_PROMINENCE
        and lattice.variance > contrast**2
        and _share(lattice.variance, spectrum, ruling / 4) > LEAST_SHARE  # Not a coarse pattern's harmonic.
        and bool(spreads[:-1].sum() < ONE_INK_TINT**2)
    )


def _softness(spectrum: Spectrum, ruling: float) -> float:
    rings = [spectrum.luma[spectrum.ring(low * ruling, high * ruling)] for low, high in (COARSE, FINE)]
    if not all(map(len, rings)):
        return 0
    coarse, fine = map(np.median, rings)
    return round(float(np.interp(np.log(fine / coarse), np.log(FINE_SHARES), (1, 0))), 1)


def find_screen(spectrum: Spectrum) -> Screen | None:
    lattices = _lattices(spectrum)
    if not lattices:
        return None
    # The darkest ink lies diagonally, where a fine screen is least likely to show at an alias.
    inks = [lattices[0], *(each for each in lattices if each.prints_with(lattices[0]))]
    main = next((ink for ink in inks if ink.lies_at(45) and ink.variance > inks[0].variance / 10), inks[0])
    ruling = abs(main.frequency)
    is_printed = any(map(main.prints_with, lattices)) or _is_one_ink(main, spectrum)
    # A screen that a web site's shrinking has all but removed leaves a faint trace among real detail.
    stands_out = _share(sum(each.variance for each in lattices), spectrum, 0.4 * ruling) > LEAST_SHARE
    if not (is_printed and stands_out and ruling < RULINGS[1]):
        return None
    if main.lies_at(30, 60):  # No ink lies so. These are the rosettes, which outlast the dots in a blur.
        ruling /= ROSETTE
    softness = _softness(spectrum, ruling)
    return Screen(float(np.interp(softness, (0, 1), DOTS)) / ruling, softness)
