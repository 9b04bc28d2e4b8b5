"""One gigapixel at 16× into each streaming format, against a job a tenth that size, and as a wide scroll."""

import argparse
import tempfile
from pathlib import Path

from harness import IMPASTO, Pictures, measure

SCALE = 16
JOBS = {"a tenth": (632, 632), "square": (2000, 2000), "scroll": (8944, 447)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suffixes", nargs="*", default=["jpg", "png", "tif", "dzi"])
    parser.add_argument("--painting", type=Path, help="a scan to use in place of the simulated painting")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        pictures = Pictures(Path(folder), options.painting)
        for suffix in options.suffixes:
            rates = []
            for name, (width, height) in JOBS.items():
                if suffix == "jpg" and width * SCALE > 65_500:
                    continue
                with tempfile.TemporaryDirectory() as outputs:
                    job = ["upscale", pictures.source(width, height), "-o", Path(outputs, f"out.{suffix}")]
                    cost = measure([*IMPASTO, *job, "--ref", pictures.reference, "--scale", SCALE])
                rates.append(width * height * SCALE**2 / cost.seconds / 1e6)
                print(
                    f"{suffix} {name:8}{cost} {rates[-1]:5.1f} MP/s {rates[-1] / rates[0]:5.0%}", flush=True
                )


if __name__ == "__main__":
    main()
