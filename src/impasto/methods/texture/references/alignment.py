"""Fit a sharp photograph of a part of the input onto it: in place, in exposure, and only where they agree."""

import math
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from impasto.files import colour, vips
from impasto.files.picture import Picture
from impasto.files.scan import Scan
from impasto.methods.texture.references.detail import Detail, expose, exposure_terms
from impasto.raster.geometry import Matrix, footprint, from_cells, magnification, shift, stretch, warp
from impasto.raster.planes import LUMA, Pixels, as_rgb, pixel_size, read_planes, to_planes
from impasto.raster.region import Region, Size
from impasto.raster.resample import cubic, resample

Floats = NDArray[Any]
"""(height, width) or (height, width, 3), as OpenCV has them."""

MIN_MAGNIFICATION = 1.3
MIN_SIDE = 16  # Of the part that agrees, in input pixels. Smaller ones could agree by chance.
MIN_CORRELATION = 0.75
MAX_SAMPLES = 500**2  # A larger part is compared at a lower resolution.
OVERSAMPLING = 3
UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-6)


def _blur(image: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def _eroded(image: NDArray[Any], reach: int = 1) -> Floats:
    return cv2.erode(image.astype(np.float32), np.ones((3, 3)), iterations=reach)


def _relief(colours: Floats, sigma: float) -> Floats:
    """Luma without the slow changes that lighting makes."""
    luma = colours @ LUMA
    return luma - _blur(luma, sigma)


def _resized(image: vips.Image, factor: float) -> tuple[vips.Image, Matrix]:
    before = Size(image.width, image.height)
    after = before.shrunk(1 / factor)
    resized = image.resize(after.width / before.width, vscale=after.height / before.height, gap=0)
    return resized, stretch(before, after)


class _Comparison:
    """The picture's `part`, at one sample per `step` pixels, beside the photograph blurred to match."""

    def __init__(self, picture: Picture, part: Region, step: int, sharp: Pixels, to_sharp: Matrix) -> None:
        size, cells = pixel_size(picture.pixels), part.cells(step)
        samples = resample(partial(read_planes, picture.pixels), size, size, cells, step)
        self.seen = np.dstack(tuple(as_rgb(samples)))
        self._size = cells.size
        self._to_picture = from_cells(cells, step)

        density = magnification(to_sharp) * step
        shrunk, self._to_soft = _resized(vips.from_array(sharp), min(OVERSAMPLING / density, 1))
        self._density = min(density, OVERSAMPLING)
        kernel = cubic(np.arange(-2 * OVERSAMPLING, 2 * OVERSAMPLING + 1) / self._density)
        colours = np.dstack(tuple(as_rgb(to_planes(vips.to_array(shrunk)))))
        self._soft: Floats = cv2.sepFilter2D(colours, -1, *[kernel / kernel.sum()] * 2)
        self._fit = self._to_soft @ to_sharp @ self._to_picture
        self.exposure = np.eye(7, 3, dtype=np.float32)
        self.trust = np.ones(self.seen.shape[:2], np.float32)

    @property
    def to_sharp(self) -> Matrix:
        return np.linalg.solve(self._to_soft, self._fit) @ self.from_picture

    @property
    def from_picture(self) -> Matrix:
        return np.linalg.inv(self._to_picture)

    def refine(self) -> float:
        """Improve the place, the exposure and the trust in turn. Returns how well the two agree then."""
        self._judge()
        for sigma in (2.5, 1.2, 1.2):
            self._judge()
            self._move(sigma)
        return self._judge()

    def _move(self, sigma: float) -> None:
        """By the trusted detail that is finer than `sigma`."""
        soft = _relief(expose(self._soft, self.exposure), sigma * self._density)
        # Near the edge of the trust, the blur sees different things in the two.
        core = _eroded(self.trust > 0.5, reach=math.ceil(sigma))
        mask = warp(core, np.linalg.inv(self._fit), Size(*soft.shape[::-1]), border=cv2.BORDER_CONSTANT)
        start = (self._fit / self._fit[2, 2]).astype(np.float32)
        _, self._fit = cv2.findTransformECC(
            _relief(self.seen, sigma), soft, start, cv2.MOTION_HOMOGRAPHY, UNTIL, mask.astype(np.uint8), 1
        )

    def _judge(self) -> float:
        """Fit the exposure and the trust. Returns the correlation where there is trust."""
        view = warp(self._soft, self._fit, self._size)
        inside = _eroded(
            warp(np.ones_like(self._soft[..., 0]), self._fit, self._size, border=cv2.BORDER_CONSTANT) > 0.99
        )
        self._fit_exposure(view, inside * self.trust)
        ours, theirs = _relief(self.seen, 1.5), _relief(expose(view, self.exposure), 1.5)
        error, signal = (_blur(inside * each**2, 2.5) for each in (ours - theirs, ours))
        noise = np.quantile(error[inside > 0], 0.3) + 1e-6
        self.trust = inside * (2 - error / (0.25 * signal + 2.5 * noise)).clip(0, 1)
        products = [(self.trust * each).sum() for each in (ours * theirs, ours**2, theirs**2)]
        return products[0] / math.sqrt(products[1] * products[2] + 1e-12)

    def _fit_exposure(self, view: Floats, weights: Floats) -> None:
        """Robust least squares, drawn toward no change so that colours that the part lacks stay sensible."""
        terms = exposure_terms(view).reshape(weights.size, -1).astype(np.float64)
        wanted, caution = (self.seen - view).reshape(-1, 3), 2e-6 * np.eye(terms.shape[1])
        say = weights.ravel()
        for _ in range(3):
            weighted = terms.T * say / (say.sum() + 1)
            change = np.linalg.solve(weighted @ terms + caution, weighted @ wanted)
            misses = ((terms @ change - wanted) ** 2).sum(axis=1)
            say = weights.ravel() / (1 + misses / (2 * np.quantile(misses[say > 0], 0.5) + 1e-5)) ** 2
        self.exposure = (np.eye(*change.shape) + change).astype(np.float32)


def _part_shown(guess: Matrix, reference: Size, picture: Size) -> Region:
    return footprint(guess, reference.region).grown(2) & picture.region


def is_worth_aligning(guess: Matrix, reference: Size, picture: Size) -> bool:
    sharper = magnification(guess) <= 1 / MIN_MAGNIFICATION
    return sharper and min(_part_shown(guess, reference, picture).size) >= MIN_SIDE


def align(scan: Scan, guess: Matrix, picture: Picture, size: Size, room: int) -> Detail | None:
    """The detail that a scan gives a picture enlarged to `size`, or None if it shows something else.

    `guess` leads from the scan's pixels to the picture's. At most `room` of the scan's pixels are kept.
    """
    if scan.is_enlargement:
        return None
    source = pixel_size(picture.pixels)
    part = _part_shown(guess, scan.size, source)
    to_scan = np.linalg.inv(guess)
    shown = footprint(to_scan, part.grown(4)) & scan.size.region
    wanted = size.width / source.width / magnification(to_scan)
    # Each resampling costs some of the finest detail, so one that is close to the right size is spared it.
    factor = min(wanted if wanted < 0.75 else 1, math.sqrt(room / shown.size.area))
    image, to_sharp = _resized(colour.convert(scan.part(shown), picture.profile, is_16bit=True), factor)
    sharp, to_sharp = scan.pixels(image), to_sharp @ shift(-shown.left, -shown.top) @ to_scan

    finest = math.ceil(math.sqrt(part.size.area / MAX_SAMPLES))
    steps = [step for step in (8 * finest, 3 * finest) if min(part.size) >= 2 * MIN_SIDE * step]
    try:
        for step in (*steps, finest):
            comparison = _Comparison(picture, part, step, sharp, to_sharp)
            correlation = comparison.refine()
            to_sharp = comparison.to_sharp
    except (cv2.error, IndexError):  # The fit ran off, or left no overlap.
        return None
    if correlation < MIN_CORRELATION or comparison.trust.sum() < MIN_SIDE**2:
        return None
    from_output = stretch(size, source)
    return Detail(
        scan.name,
        scan.identity,
        sharp,
        to_sharp @ from_output,
        comparison.exposure,
        _blur(_eroded(comparison.trust), 0.6),
        comparison.from_picture @ from_output,
    )
