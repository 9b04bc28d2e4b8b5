"""Jobs of every shape: wide, large, many, in part, with a map, and by ESR. The scroll is in gigapixel.py."""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import tifffile
from harness import IMPASTO, Cost, Pictures, measure, typical
from PIL import Image


class Jobs:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options, self.pictures = folder, options, Pictures(folder, options.painting)

    def cost(
        self, source: Path, *words: object, output: str = "out.jpg", runs: int = 1, old: bool = False
    ) -> Cost:
        """With `old`, in the checkout that is compared with."""
        impasto = ["env", f"PYTHONPATH={self.options.baseline / 'src'}", *IMPASTO] if old else IMPASTO
        command = [*impasto, "upscale", source, "-o", f"{self.folder}/{output}", "--overwrite", *words]
        return typical([measure(command) for _ in range(runs)])

    def compared(self, name: str, source: Path, *words: object, output: str = "out.jpg") -> str:
        cost = self.cost(source, *words, output=output)
        if not self.options.baseline:
            return f"{cost}  {name}"
        old = self.cost(source, *words, output=output, old=True)
        return f"{cost}  {name}: {old.processor / cost.processor:.2f}× as fast as the baseline (at least 2)"


def eight(jobs: Jobs) -> Iterator[str]:
    for size in ((800, 600), (100, 75)):
        source = jobs.pictures.source(*size)
        worn = source.with_suffix(".jpg")
        Image.open(source).save(worn, quality=70)
        yield f"{jobs.cost(source)}  {source.stem} at 8×, no reference, first run"
        yield f"{jobs.cost(source, runs=3)}  the same, once its surface is cached"
        yield f"{jobs.cost(worn, runs=3)}  the same as a worn JPEG"
        yield f"{jobs.cost(source, '--ref', jobs.pictures.reference, runs=3)}  with one reference"


def wide(jobs: Jobs) -> Iterator[str]:
    shapes = [jobs.pictures.source(1200, 3000), jobs.pictures.source(4500, 800)]
    for scale in (2, 4, 8):
        tall, broad = (jobs.cost(each, "--scale", scale, "--ref", jobs.pictures.reference) for each in shapes)
        ratio = broad.processor / tall.processor
        yield f"{broad}  4500×800 at {scale}×: {ratio:.2f}× 1200×3000 (at most 1.2)"


def large(jobs: Jobs) -> Iterator[str]:
    small, big = (
        jobs.cost(jobs.pictures.source(*size), "--scale=2", "--ref", jobs.pictures.reference)
        for size in ((1936, 1291), (6123, 4083))
    )
    ratio = big.processor / small.processor / 10
    yield f"{big}  25 megapixels at 2×: {ratio:.2f}× 2.5 megapixels, by the pixel (at most 1.2, in 1 GB)"


def sources(jobs: Jobs) -> Iterator[str]:
    source = jobs.pictures.source(800, 600)
    plain, mapped = (
        jobs.cost(source, *words, runs=3) for words in ([], ["--sources", jobs.folder / "map.png"])
    )
    yield f"{mapped}  --sources: {mapped.processor / plain.processor:.2f}× the job (at most 1.2)"


def batch(jobs: Jobs) -> Iterator[str]:
    random, folder = np.random.default_rng(0), jobs.folder / "batch"
    folder.mkdir()
    painting = Image.open(jobs.pictures.source(800, 600))
    for number in range(200):
        width = round(60 * 6 ** random.random())
        picture = painting.resize((width, round(0.75 * width)), Image.Resampling.BICUBIC)
        picture.save(
            folder / f"{number}.{'jpg' if number % 2 else 'png'}", quality=int(random.integers(60, 96))
        )
    words = "--print=6x8cm", "--format=jpeg", "--ref", jobs.pictures.reference
    yield jobs.compared("200 files of mixed sizes", folder, *words, output="prints/")


def part(jobs: Jobs) -> Iterator[str]:
    path = jobs.folder / "large.tif"
    row = np.tile(np.asarray(Image.open(jobs.pictures.source(1000, 500))) * np.uint16(257), (1, 10, 1))
    with tifffile.TiffWriter(path) as file:  # In parts, since a child's peak starts at its parent's.
        file.write(
            (row.tobytes() for _ in range(20)), shape=(10_000, 10_000, 3), dtype="uint16", rowsperstrip=500
        )
    for words, target in (("--dry-run", "1 s and 500 MB"), ("--region=9300,9300,500,500", "500 MB")):
        cost = jobs.cost(path, "--scale=2", words, output="out.tif")
        yield f"{cost}  100 megapixels in 16 bits, {words} (at most {target})"


def esr(jobs: Jobs) -> Iterator[str]:
    for scale, size in ((8, (400, 300)), (16, (200, 150))):
        source = jobs.pictures.source(*size)
        yield jobs.compared(f"ESR, {source.stem} at {scale}×", source, "--method=esr", "--scale", scale)


ROWS: dict[str, Callable[[Jobs], Iterator[str]]] = {
    row.__name__: row for row in (eight, sources, part, esr, batch, wide, large)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--painting", type=Path, help="a scan to use in place of the simulated painting")
    parser.add_argument("--baseline", type=Path, help="an earlier checkout, to compare batch and esr with")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no row is called {unknown.pop()}")

    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        jobs = Jobs(Path(folder), options)
        print("Wall time, processor time and peak memory. Ratios are of processor time.")
        for name in options.rows or ROWS:
            for line in ROWS[name](jobs):
                print(f"{name:8}{line}", flush=True)


if __name__ == "__main__":
    main()
