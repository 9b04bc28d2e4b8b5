"""Whole processes for each method, source of texture, factor, format and interface, to find the worst gap."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from harness import IMPASTO, Pictures, measure

SCALES = (2, 4, 8, 16)
IN_MEMORY = """import sys, numpy, PIL.Image, impasto
source, reference = (numpy.asarray(PIL.Image.open(path)) for path in sys.argv[1:])
impasto.upscale(source, 8, [reference])"""


def row(name: str, commands: Sequence[Sequence[object]]) -> None:
    costs = [measure(command) for command in commands]
    print(f"| {name} |", *(f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB |" for cost in costs), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("references", type=Path, help="a folder of sharp images")
    parser.add_argument("--painting", type=Path, help="a scan to use in place of the simulated painting")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pictures = Pictures(folder, options.painting)
        source, one = pictures.source(400, 300), ["--ref", pictures.reference]

        def upscale(*words: object, output: str = "out.jpg", inputs: Path = source) -> list[object]:
            return [*IMPASTO, "upscale", inputs, "-o", folder / output, "--overwrite", *words]

        row("A folder, first run, at 2×", [upscale("--ref", options.references, "--scale=2")])
        ways: dict[str, list[object]] = {
            "No reference": [],
            "One reference": [*one],
            "A folder": ["--ref", options.references],
            "`--texture 0`": ["--texture=0"],
        }
        ways |= {f"`--method {method}`": ["--method", method] for method in ("bicubic", "hft", "esr")}
        print("| 400×300 to JPEG |", *(f"{scale}× |" for scale in SCALES))
        for way, words in ways.items():
            row(way, [upscale(*words, "--scale", scale) for scale in SCALES])

        print("| At 8× with one reference | |")
        for format in ("png", "tiff", "webp", "avif", "dzi"):
            row(format, [upscale(*one, output=f"out.{format}")])
        row("iiif", [upscale(*one, "--format=iiif", "--base-url=https://example.org", output="iiif")])
        row("Python, on arrays", [[sys.executable, "-c", IN_MEMORY, source, pictures.reference]])
        (folder / "batch").mkdir()
        for number in range(8):
            shutil.copy(source, folder / "batch" / f"{number}.png")
        row("A batch of 8", [upscale(*one, "--format=jpeg", output="batches", inputs=folder / "batch")])


if __name__ == "__main__":
    main()
