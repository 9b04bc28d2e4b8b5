"""ESR's match: through an epitome of the smoothed input, to patches from anywhere in it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.selfsimilar.bands import CONTRAST_FLOOR, Patches, listed, normalised, smoothed
from impasto.methods.selfsimilar.epitome import Epitome
from impasto.methods.selfsimilar.settings import SelfSimilarity
from impasto.raster.planes import Pixels, Plane, as_grey, pixel_size, read_planes
from impasto.raster.region import Size
from impasto.raster.resample import resize
from impasto.raster.sampling import tiles

TILE = 128
SHRINKS = (1, 0.8, 0.64)  # The input at smaller sizes shows the same edges in other phases.
DRAWS = 64_000
EXAMPLES = 16_000  # Kept of those, with a leaning to contrast.
LESSONS = 5_000  # Those of the examples that the epitome is learned from.
LEAST_VARIANCE = 1  # As large as a patch's own. With less, posteriors near 1 silence the local match.
MAX_BAND = 1  # The strongest that a high band may be, against its patch.
PLAIN = 1.5 * CONTRAST_FLOOR  # A patch with less contrast is mostly noise, and is left to the local search.


def _draw(pixels: Pixels, side: int, kernel: Plane, random: np.random.Generator) -> NDArray[np.float32]:
    """(2, count, side, side): random patches of the smoothed input, and their high bands."""
    parts = list(product(tiles(pixel_size(pixels), TILE), SHRINKS))
    drawn = []
    for tile, shrink in parts:
        length = max(round(len(tile.rows) * shrink), 1)
        luma = resize(as_grey(read_planes(pixels, tile)), Size(length, length))[0]
        luma = np.pad(luma, (0, max(side - length, 0)), mode="edge")
        smooth = smoothed(luma, kernel)
        windows = sliding_window_view(np.stack([smooth, luma - smooth]), (side, side), axis=(1, 2))
        drawn.append(windows[:, *random.integers(windows.shape[1], size=(2, DRAWS // len(parts)))])
    return np.concatenate(drawn, axis=1)


def _examples(
    pixels: Pixels, side: int, kernel: Plane, random: np.random.Generator
) -> tuple[Patches, Patches]:
    """Patches at unit contrast, and their high bands, in all eight orientations and both signs."""
    drawn = _draw(pixels, side, kernel, random)
    leaning = drawn[0].std(axis=(1, 2)).astype(np.float64) ** 0.3 + 1e-9
    both = drawn[:, random.choice(len(leaning), EXAMPLES, p=leaning / leaning.sum())]
    changes: Sequence[Callable[..., NDArray[np.float32]]] = (
        np.negative,
        partial(np.flip, axis=2),
        partial(np.flip, axis=3),
        np.matrix_transpose,
    )
    for bit, change in enumerate(changes):
        chosen = np.arange(EXAMPLES) >> bit & 1 == 1
        both[:, chosen] = change(both[:, chosen])
    smooth, high = both.transpose(0, 2, 3, 1)
    shapes, contrast = normalised(smooth)
    # Hatching that smooths away has almost no contrast, and its band would be scaled up without limit.
    return shapes, high / np.maximum(contrast, high.std(axis=(0, 1)) / MAX_BAND)


class EpitomicSearch:
    def __init__(self, pixels: Pixels, kernel: Plane, settings: SelfSimilarity, seed: int) -> None:
        side = settings.patch
        shapes, highs = map(listed, _examples(pixels, side, kernel, np.random.default_rng(seed)))
        self.epitome = Epitome.fit_patches(
            shapes[:LESSONS].reshape(-1, side, side, 1),
            size=settings.epitome,
            iterations=settings.iterations,
            least_variance=LEAST_VARIANCE,
            seed=seed,
        )
        posteriors = np.ascontiguousarray(self.epitome.posterior(shapes).reshape(len(shapes), -1).T)
        candidates = np.argpartition(posteriors, -settings.candidates, axis=1)[:, -settings.candidates :]
        self._candidates, self._highs = candidates, settings.epitomic_gain * highs
        # The product of these with (patch, 1) is largest for the least squared difference.
        halves = (shapes**2).sum(axis=1, keepdims=True) / 2
        self._shapes = np.hstack([shapes, -halves])[candidates].swapaxes(1, 2).copy()

    def blend(self, patches: Plane, bands: Plane) -> None:
        """Turn the local high `bands` of `listed` patches without means into w F_st,E + (1 − w) F_st."""
        contrast = np.sqrt(np.einsum("nd,nd->n", patches, patches) / patches.shape[1] + CONTRAST_FLOOR**2)
        busy = np.flatnonzero(contrast > PLAIN)
        if not len(busy):
            return
        shapes = patches.take(busy, axis=0)
        shapes /= contrast[busy, None]
        places, weights = self.epitome.most_probable(shapes)
        chosen, shares = np.zeros(len(patches), np.intp), np.zeros(len(patches), np.float32)
        chosen[busy], shares[busy] = self._nearest(shapes, places), weights
        found = self._highs.take(chosen, axis=0)
        found *= (shares * contrast)[:, None]
        bands *= (1 - shares)[:, None]
        bands += found

    def _nearest(self, shapes: Plane, places: NDArray[np.intp]) -> NDArray[np.intp]:
        """Among the candidates of each patch's place, the one with the least squared difference."""
        order = places.astype(np.uint16).argsort(kind="stable")
        shapes = np.hstack([shapes, np.ones_like(shapes[:, :1])]).take(order, axis=0)
        ranks = np.empty_like(places)
        bounds = places[order].searchsorted(np.arange(len(self._shapes) + 1)).tolist()
        for place, (start, stop) in enumerate(pairwise(bounds)):
            if start < stop:
                ranks[order[start:stop]] = (shapes[start:stop] @ self._shapes[place]).argmax(axis=1)
        return self._candidates[places, ranks]
