"""HFT and ESR on a folder of photographs such as Set5: luma PSNR, with and without noise on the input."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

import impasto
from impasto.evaluation.comparison import shrink
from impasto.evaluation.pixel import psnr
from impasto.files.pairs import pairs_in
from impasto.methods.selfsimilar import epitomic
from impasto.raster.planes import to_planes

FIXED_WEIGHT = 0.6  # About the mean of w on photographs.


class WithoutEpitome(epitomic.EpitomicSearch):
    """The same examples, but one set of candidates for all patches, and a fixed w."""

    count: int

    def __init__(self, *given: Any) -> None:
        pixels, kernel, settings, seed = given
        examples = epitomic._examples(pixels, settings.patch, kernel, np.random.default_rng(seed))
        shapes, highs = (epitomic.listed(each)[: self.count] for each in examples)
        self.epitome, self._shapes, self._highs = self, shapes, settings.epitomic_gain * highs

    def most_probable(self, shapes: NDArray[Any]) -> tuple[None, float]:
        return None, FIXED_WEIGHT

    def _nearest(self, shapes: NDArray[Any], _places: None) -> NDArray[Any]:
        halves, parts = (self._shapes**2).sum(axis=1) / 2, np.array_split(shapes, len(shapes) // 256 + 1)
        return np.concatenate([(part @ self._shapes.T - halves).argmax(axis=1) for part in parts])


def without_epitome(count: int) -> AbstractContextManager[Any]:
    search = type("Search", (WithoutEpitome,), {"count": count})
    return patch("impasto.methods.selfsimilar.render.EpitomicSearch", search)


def using(method: str, **settings: float) -> impasto.Upscaler:
    return impasto.Upscaler(method=method, self_similarity=impasto.SelfSimilarity(**settings))


ROWS = {
    "Bicubic": (impasto.Upscaler(method="bicubic"), nullcontext()),
    "Bicubic and back-projection": (using("hft", gain=0), nullcontext()),
    "HFT, gain 1": (using("hft", gain=1), nullcontext()),
    "ESR, both gains 1": (using("esr", gain=1), nullcontext()),
    "HFT, gain ½": (using("hft"), nullcontext()),
    "ESR, both gains ½": (using("esr", epitomic_gain=0.5), nullcontext()),
    "ESR, gains ½ and 1": (using("esr"), nullcontext()),
    "No epitome: 256 random candidates": (using("esr"), without_epitome(256)),
    "No epitome: all 16,000 examples": (using("esr"), without_epitome(epitomic.EXAMPLES)),
}
COLUMNS = list(product((0, 5, 10), (3, 4)))


def score(upscaler: impasto.Upscaler, folder: Path, noise: float, scale: int) -> float:
    random, scores = np.random.default_rng(0), []
    for pair in pairs_in(folder):
        truth, small = shrink(pair, scale)
        noisy = (small + random.normal(0, noise, small.shape)).round().clip(0, 255).astype(np.uint8)
        result = to_planes(upscaler.upscale(noisy, scale))
        scores.append(psnr(*(each[:, scale:-scale, scale:-scale] for each in (result, truth))))
    return fmean(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print("| |", *(f"{scale}×, σ = {noise} |" for noise, scale in COLUMNS))
    for name, (upscaler, change) in ROWS.items():
        with change:
            scores = [score(upscaler, folder, *column) for column in COLUMNS]
        print(f"| {name} |", *(f"{each:.2f} |" for each in scores), flush=True)


if __name__ == "__main__":
    main()
