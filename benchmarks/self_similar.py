"""HFT and ESR on a folder of photographs such as Set5: luma PSNR, with and without noise on the input."""

import argparse
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

import impasto
from impasto.evaluation.comparison import shrink
from impasto.evaluation.pixel import psnr
from impasto.files.pairs import pairs_in
from impasto.raster.planes import to_planes

METHODS = {
    "Bicubic": impasto.Upscaler(method="bicubic"),
    "Bicubic and back-projection": impasto.Upscaler(
        method="hft", self_similarity=impasto.SelfSimilarity(gain=0)
    ),
    "HFT": impasto.Upscaler(method="hft"),
    "ESR": impasto.Upscaler(method="esr"),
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
    for name, upscaler in METHODS.items():
        print(f"| {name} |", *(f"{score(upscaler, folder, *column):.2f} |" for column in COLUMNS), flush=True)


if __name__ == "__main__":
    main()
