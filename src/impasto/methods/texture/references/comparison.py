"""Compare a part of the input with a photograph of it, and fit the camera, the colours and the trust."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from impasto.files import vips
from impasto.files.picture import Picture
from impasto.methods.texture.references.camera import LENS_SPREAD, Camera, coordinates, motions
from impasto.methods.texture.references.detail import expose, exposure_terms
from impasto.raster.geometry import Matrix, from_cells, stretch
from impasto.raster.opencv import cv2
from impasto.raster.planes import LUMA, Pixels, as_rgb, pixel_size, read_planes, to_planes
from impasto.raster.region import Region, Size
from impasto.raster.resample import cubic, resample

Floats = NDArray[Any]
"""(height, width) or (height, width, 3), as OpenCV has them."""

MIN_SIDE = 16  # Of the part that agrees, in input pixels. Smaller ones could agree by chance.
MIN_CORRELATION = 0.55  # It is this low where a JPEG has spoiled faint detail.
MIN_WEAKEST = 0.35  # True places pass 0.45, and a copy whose lines stray by two pixels stays under 0.2.
MIN_SIGNIFICANCE = 20  # Look-alikes in mirrored paintings reach 16, and few true places stay under 25.
DIRECTIONS = 12
FITTED_SAMPLES = 30_000  # Enough for a dozen unknowns.
OVERSAMPLING = 3
LIGHT_CELLS, FINEST_LIGHT = 24, 3  # Along the longer side, and a cell's least side in samples.
UNBLURRED, COLOUR_BLUR = 0.1, 2  # In samples.
MAX_MOVES = 12
SETTLED = 0.01  # In samples.


class RanOffError(Exception):
    """The fit has left no overlap, or has turned the photograph into something that no camera gives."""


def _blur(image: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def _eroded(image: NDArray[Any]) -> Floats:
    return cv2.erode(image.astype(np.float32), np.ones((3, 3)))


def _relief(image: Floats, mask: Floats, sigma: float) -> Floats:
    """Without the slow changes that lighting makes, and unaffected by what is outside the mask."""
    return image - _blur(image * mask, sigma) / (_blur(mask, sigma) + 1e-6)


def _slopes(image: Floats) -> list[Floats]:
    return [cv2.Sobel(image, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))]


def _correlation(ours: Floats, theirs: Floats, weights: Floats) -> float:
    products = [float((weights * each).sum()) for each in (ours * theirs, ours**2, theirs**2)]
    return products[0] / math.sqrt(products[1] * products[2] + 1e-12)


def _some(weights: Floats, most: int = FITTED_SAMPLES) -> NDArray[np.intp]:
    """Evenly spread places where they are not 0."""
    places = np.flatnonzero(weights)
    if len(places) < MIN_SIDE**2 / 4:
        raise RanOffError
    return places[:: math.ceil(len(places) / most)]


def resized(image: vips.Image, factor: float) -> tuple[vips.Image, Matrix]:
    before = Size(image.width, image.height)
    after = before.shrunk(1 / factor)
    result = image.resize(after.width / before.width, vscale=after.height / before.height, gap=0)
    return result, stretch(before, after)


class Comparison:
    """The picture's `part`, at one sample per `step` pixels, beside the photograph blurred to match."""

    def __init__(
        self, picture: Picture, part: Region, step: int, camera: Camera, sharp: Pixels, to_sharp: Matrix
    ) -> None:
        """`to_sharp` leads from the camera's points to the pixels of `sharp`."""
        size, cells = pixel_size(picture.pixels), part.cells(step)
        samples = resample(partial(read_planes, picture.pixels), size, size, cells, step)
        self._seen = np.dstack(tuple(as_rgb(samples)))
        self._size = cells.size
        self.from_picture = np.linalg.inv(from_cells(cells, step))
        self._camera = camera.of(from_cells(cells, step))

        density = self._camera.density * to_sharp[0, 0]
        shrunk, to_soft = resized(vips.from_array(sharp), min(OVERSAMPLING / density, 1))
        kernel = cubic(np.arange(-2 * OVERSAMPLING, 2 * OVERSAMPLING + 1) / min(density, OVERSAMPLING))
        colours = np.dstack(tuple(as_rgb(to_planes(vips.to_array(shrunk)))))
        self._soft: Floats = cv2.sepFilter2D(colours, -1, *[kernel / kernel.sum()] * 2)
        self._to_soft = to_soft @ to_sharp

        self.exposure = np.eye(7, 3, dtype=np.float32)
        grid = self._size.shrunk(max(max(self._size) / LIGHT_CELLS, FINEST_LIGHT))
        self.light: Floats = np.ones((grid.height, grid.width, 3), np.float32)
        self.trust = np.ones(self._seen.shape[:2], np.float32)
        self._reliefs = self.trust, self.trust

    @property
    def camera(self) -> Camera:
        return self._camera.of(self.from_picture)

    def refine(self) -> None:
        """Improve the place, the light and the trust in turn."""
        for sigma in (2.5, 1.2, 1.2, 1.2) if self._size.area < FITTED_SAMPLES else (2.5, 1.2):
            self._judge()
            self._move(sigma)
        self._judge()

    def match_colours(self) -> None:
        """The last step, for what is trusted.

        Both sides are blurred, or colours that a JPEG has smeared would pass for duller ones. The light then
        follows the picture closely, so that no join can show.
        """
        view, _ = self._view(self._camera.points(self._size.region), self._soft)
        self.light = np.ones_like(self.light)  # It has made up for the duller colours.
        exposed = self._fit_colours(view, self.trust, COLOUR_BLUR)
        self.light = cv2.resize(self.light, self._size.shrunk(FINEST_LIGHT))
        self._fit_light(exposed, self.trust)

    def _view(self, points: Floats, image: Floats) -> tuple[Floats, Floats]:
        """An image like `_soft` at each sample, and a mask of the samples that lie well inside it."""
        places, (height, width) = coordinates(points, self._to_soft), image.shape[:2]
        inside = _eroded(cv2.inRange(places, (0, 0), (width - 1, height - 1)) > 0)
        return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), inside

    def _move(self, sigma: float) -> None:
        """Gauss-Newton steps of the camera, by the trusted detail that is finer than `sigma`."""
        luma = expose(self._soft, self.exposure) @ LUMA
        slopes = [slope * np.float32(self._to_soft[axis, axis]) for axis, slope in enumerate(_slopes(luma))]
        packed, light = np.dstack([luma, *slopes]), cv2.resize(self.light @ LUMA, self._size)[..., None]
        trusted, seen = _eroded(self.trust > 0.5), self._seen @ LUMA
        for _ in range(MAX_MOVES):
            points = self._camera.points(self._size.region)
            view, inside = self._view(points, packed)
            mask = inside * trusted
            some = _some(mask)
            reliefs = _relief(np.dstack([seen, view * light]), mask[..., None].repeat(4, axis=2), sigma)
            ours, theirs, across, down = reliefs.reshape(-1, 4)[some].T
            ways = motions(points.flat[some])
            effects = np.vstack([ways.real * across + ways.imag * down, theirs]).astype(np.float64)
            misses = ours - theirs
            variance = np.median(misses**2) + 1e-8
            weighted = effects / (1 + misses**2 / (8 * variance))
            # A lens is taken to be usual as far as the samples cannot tell. Neighbours' errors are alike.
            caution = np.concatenate([np.full(8, 1e-9), 8 * variance / LENS_SPREAD**2, [1e-9]])
            pull = caution * np.concatenate([np.zeros(8), self._camera.lens, [0]])
            change = np.linalg.solve(weighted @ effects.T + np.diag(caution), weighted @ misses - pull)[:-1]
            self._camera = self._camera.changed(change)
            if not self._camera.is_plausible:
                raise RanOffError
            if np.abs(change @ ways).max() < SETTLED * self._camera.density:
                break

    def _judge(self) -> None:
        """Fit the exposure, the light and the trust."""
        view, inside = self._view(self._camera.points(self._size.region), self._soft)
        lit = self._fit_colours(view, inside * self.trust, UNBLURRED) * cv2.resize(self.light, self._size)
        ours, theirs = (_relief(each @ LUMA, inside, 1.5) for each in (self._seen, lit))
        error, signal = (_blur(inside * each**2, 2.5) for each in (ours - theirs, ours))
        noise = np.quantile(error[inside > 0], 0.3) + 1e-6
        self.trust = inside * (2 - error / (0.25 * signal + 2.5 * noise)).clip(0, 1)
        self._reliefs = ours, theirs

    @property
    def agrees(self) -> bool:
        """Closely, in every direction, and far beyond chance."""
        if self.trust.sum() < MIN_SIDE**2 or _correlation(*self._reliefs, self.trust) < MIN_CORRELATION:
            return False
        weights = _eroded(self.trust)
        weakest = self._weakest_correlation(weights)
        significance = math.atanh(0.999 * weakest) * math.sqrt(weights.sum())
        return weakest >= MIN_WEAKEST and significance >= MIN_SIGNIFICANCE

    def _weakest_correlation(self, weights: Floats) -> float:
        """Of their slopes, in the direction in which they agree least.

        One straight edge is much like another. Only the right place also matches along it.
        """
        slopes = [_slopes(_blur(each, 0.6)) for each in self._reliefs]
        correlations = []
        for angle in np.linspace(0, math.pi, DIRECTIONS, endpoint=False).tolist():
            pair = [math.cos(angle) * across + math.sin(angle) * down for across, down in slopes]
            ours, theirs = (each / np.sqrt(_blur(each**2, 2) + 1e-7) for each in pair)
            correlations.append(_correlation(ours, theirs, weights))
        return min(correlations)

    def _fit_colours(self, view: Floats, weights: Floats, sigma: float) -> Floats:
        """The exposure and the light in turn. Returns the view under that exposure."""
        for _ in range(2):
            self._fit_exposure(view, weights, sigma)
            exposed = expose(view, self.exposure)
            for _ in range(3):  # Each pass reaches further into the corners.
                self._fit_light(exposed, weights)
        return exposed

    def _fit_exposure(self, view: Floats, weights: Floats, sigma: float) -> None:
        """Robust least squares, drawn toward no change so that colours that the part lacks stay sensible."""
        some, unlit = _some(weights, FITTED_SAMPLES // 4), self._seen / cv2.resize(self.light, self._size)
        share = _blur(weights, sigma).reshape(-1, 1)[some]
        given, squares, wanted = (
            _blur(each * weights[..., None], sigma).reshape(-1, 3)[some] / share
            for each in (view, view**2, unlit - view)
        )
        # Terms for uneven light are fitted too and then dropped, or it would pass for a loss of contrast.
        y, x = (
            2 * index / length - 1
            for index, length in zip(np.unravel_index(some, weights.shape), weights.shape, strict=True)
        )
        shading = np.column_stack([x, y, x * x, x * y, y * y, (x * x + y * y) ** 2])
        uneven = (shading - shading.mean(axis=0)) * (given @ LUMA)[:, None]
        terms = np.hstack([exposure_terms(given, squares), uneven])
        say, caution = weights.flat[some], 2e-6 * np.eye(terms.shape[1])
        for _ in range(3):
            weighted = terms.T * say / (say.sum() + 1)
            change = np.linalg.solve(weighted @ terms + caution, weighted @ wanted)
            misses = ((terms @ change - wanted) ** 2).sum(axis=1)
            say = weights.flat[some] / (1 + misses / (2 * np.median(misses) + 1e-5)) ** 2
        self.exposure = (np.eye(*self.exposure.shape) + change[: len(self.exposure)]).astype(np.float32)

    def _fit_light(self, exposed: Floats, weights: Floats) -> None:
        """Smooth gains for what the exposure leaves over, such as a lens's dark corners or a lamp's side."""
        ours, theirs = (
            _blur(
                cv2.resize(each * weights[..., None], self.light.shape[1::-1], interpolation=cv2.INTER_AREA),
                1.2,
            )
            for each in (self._seen, exposed.clip(min=0) * cv2.resize(self.light, self._size))
        )
        self.light = (self.light * (ours + 1e-3) / (theirs + 1e-3)).clip(0.25, 4)

    @property
    def weight(self) -> Floats:
        """The trust, drawn back from its edges and softened."""
        return _blur(_eroded(self.trust), 0.6)
