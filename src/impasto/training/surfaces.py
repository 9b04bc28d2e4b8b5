"""Learn a prior: typical swatches of each surface, and how to tell the surfaces apart."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.errors import InputError
from impasto.files import vips
from impasto.files.scan import open_scan
from impasto.methods.texture.index import k_means
from impasto.methods.texture.prior import Prior, evidence
from impasto.raster.planes import Pixels, Planes, as_grey, as_luma_chroma, size_of, to_pixels
from impasto.raster.region import Region, Size
from impasto.raster.resample import resize
from impasto.training.batches import Pairs
from impasto.training.examples import surface_of
from impasto.training.networks import Networks
from impasto.training.recipe import PriorSettings, Recipe
from impasto.training.swatches import synthesise

MAX_CROPS = 2000
SCALES = (3, 10)
STRAIGHT = 0.2  # The share of a window's slopes that may lie in lines right across it, as a frame's do.
FLAT = 0.3
# These have grain and no relief, so any line or speck in a window of them is the drawing, or dirt.
FLAT_SURFACES = ("paper", "print")
STRONGEST_GRAIN = 4 / 255
CALM = 0.07  # The share of their windows, from the least marked up, that shows their grain alone.


class _Window(NamedTuple):
    crop: Path
    region: Region
    traits: NDArray[np.float64]
    marks: float


def _is_paint(window: Planes) -> bool:
    """Rather than a frame, a margin or a blank."""
    coarse = resize(window, Size(*(side // 4 for side in size_of(window))))[1]
    slopes = [np.diff(plane) for plane in (coarse, coarse.T)]
    straight = any(np.mean(each.mean(axis=0) ** 2) >= STRAIGHT * np.mean(each**2) for each in slopes)
    return not straight and np.mean(np.abs(slopes[0]) < 2e-4) < FLAT


def _traits(window: Planes) -> NDArray[np.float64]:
    """How strong a window's grain is, how even, and how it is shared among sizes, directions and chroma."""
    size = size_of(window)
    grain = as_luma_chroma(window - resize(resize(window, Size(size.width // 8, size.height // 8)), size))

    def levels(band: Planes) -> Planes:
        return np.log(resize(band[None] ** 2, Size(8, 8)).clip(min=0) + 4e-6) / 2

    bands, luma = [], grain[0]
    for _ in range(3):
        for step in ((0, 1), (1, 0), (1, 1), (1, -1)):
            sides = np.roll(luma, step, (0, 1)) + np.roll(luma, np.negative(step), (0, 1))
            bands.append(levels(sides / 2 - luma).mean())
        luma = resize(luma[None], Size(*[len(luma) // 2] * 2))[0]
    strength = np.mean(bands)
    shares = np.array([*bands, *(levels(plane).mean() for plane in grain[1:])]) - strength
    return np.array([2 * strength, 2 * levels(grain[0]).std(), *shares])


def _marks(window: Planes) -> float:
    """How far a window is from bare grain, in which no few pixels and no one frequency stand out."""
    luma, size = as_grey(window), size_of(window)
    grain = (luma - resize(resize(luma, size.shrunk(16)), size))[0]
    power = resize(np.abs(np.fft.fft2(np.diff(np.diff(grain).T)))[None] ** 2, Size(16, 16))
    peaks = (np.mean(each**2) / (np.mean(each) ** 2 + 1e-20) for each in (grain.astype(float) ** 2, power))
    return float(np.log(math.prod(peaks) + 1e-6) + 3 * np.log(max(grain.std() / STRONGEST_GRAIN, 1)))


def _window(crop: Path, region: Region, planes: Planes) -> _Window:
    return _Window(crop, region, _traits(planes), _marks(planes))


def _typical(windows: Sequence[_Window], count: int, random: np.random.Generator) -> list[_Window]:
    """The window nearest to each centre that k-means finds."""
    traits = np.array([window.traits for window in windows])
    centres = k_means(traits, traits[random.permutation(len(traits))[:count]], iterations=20)
    return [windows[place] for place in np.linalg.norm(traits[:, None] - centres, axis=2).argmin(axis=0)]


def _samples(
    surface: str, windows: Sequence[_Window], count: int, random: np.random.Generator
) -> list[_Window]:
    if surface not in FLAT_SURFACES:
        return _typical(windows, count, random)
    ranked = sorted(windows, key=lambda window: window.marks)
    return _typical(ranked[: math.ceil(CALM * len(ranked))], math.ceil(count / 2), random)


def discriminant(examples: dict[str, list[NDArray[np.float32]]]) -> dict[str, list[float]]:
    """Fisher's linear weights for each class, on vectors that end in a constant 1.

    All classes count as equally likely, since users' pictures are not mostly oils as the scans are.
    """
    vectors = {name: np.array(found)[:, :-1] for name, found in examples.items()}
    within = np.vstack([each - each.mean(axis=0) for each in vectors.values()])
    spread = within.T @ within / len(within)
    spread += np.diag(0.02 * spread.diagonal() + 1e-6)
    weights = {}
    for name, each in vectors.items():
        slopes = np.linalg.solve(spread, each.mean(axis=0))
        weights[name] = [*slopes.tolist(), float(-slopes @ each.mean(axis=0) / 2)]
    return weights


def _survey(
    pairs: Pairs, settings: PriorSettings, deadline: float, random: np.random.Generator
) -> tuple[dict[str, list[_Window]], dict[str, list[NDArray[np.float32]]]]:
    """By surface: windows of paint, and the evidence that their crops give when shrunk."""
    windows: dict[str, list[_Window]] = {}
    examples: dict[str, list[NDArray[np.float32]]] = {}
    for place in random.permutation(len(pairs))[:MAX_CROPS]:
        crop = pairs[place][0]
        surface, planes = surface_of(crop, settings), open_scan(crop).rgb()
        size, scale = size_of(planes), np.exp(random.uniform(*np.log(SCALES)))
        squares = size.region.squares(min(settings.side, *size) // 16 * 16)
        whole = [square for square in squares if square & size.region == square]
        if paint := [square for square in whole if _is_paint(planes[:, *square.slices])]:
            found = [_window(crop, square, planes[:, *square.slices]) for square in paint]
            windows.setdefault(surface, []).extend(found)
            small = to_pixels(resize(planes, size.shrunk(scale)))
            examples.setdefault(surface, []).append(evidence(small))
        if windows and time.monotonic() > deadline:
            break
    if not windows:
        raise InputError("no crop shows enough paint to learn a prior from; set prior.swatches=0")
    return windows, examples


def learn_prior(
    pairs: Pairs, recipe: Recipe, networks: Networks, seconds: float, progress: Callable[[float], object]
) -> Prior:
    assert networks.vgg
    settings, random, began = recipe.prior, np.random.default_rng(recipe.seed), time.monotonic()
    windows, examples = _survey(pairs, settings, began + seconds / 3, random)
    kept = {name: sheet for name, sheet in networks.prior.sheets.items() if name in settings.keep}
    samples = [
        (name, each)
        for name in sorted(windows.keys() - kept.keys())
        for each in _samples(name, windows[name], settings.swatches, random)
    ]
    swatches: dict[str, list[Pixels]] = {}
    for number, (surface, window) in enumerate(samples):
        progress(number / len(samples))
        sample = open_scan(window.crop).rgb(window.region)
        deadline = began + seconds * (1 + 2 * (number + 1) / len(samples)) / 3
        iterations = 0 if surface in FLAT_SURFACES else settings.iterations
        swatch = synthesise(sample, networks.vgg, networks.hardware, iterations, deadline, random)
        swatches.setdefault(surface, []).append(swatch)
    sheets = {name: kept[name] for name in sorted(kept.keys() & windows.keys())} | {
        surface: vips.from_array(np.vstack(own)).pngsave_buffer(filter="all", keep="none")
        for surface, own in swatches.items()
    }
    return Prior(sheets, discriminant({surface: examples[surface] for surface in sheets}))
