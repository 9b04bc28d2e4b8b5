"""800×600 to an 8× JPEG with one 1024² reference, whole process, beside another upscaler."""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from harness import IMPASTO, Pictures, measure

IN_MEMORY = """import sys, numpy, PIL.Image, impasto
source, reference = (numpy.asarray(PIL.Image.open(path)) for path in sys.argv[1:])
impasto.upscale(source, 8, [reference])"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "peers", nargs="*", metavar="PEER", help="a command that takes INPUT OUTPUT --scale 8"
    )
    parser.add_argument("--painting", type=Path, help="a scan to use in place of the simulated painting")
    parser.add_argument("--repeats", type=int, default=5, help="runs of Impasto to take the median of")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        pictures = Pictures(Path(folder), options.painting)
        source, output = pictures.source(800, 600), Path(folder, "out.jpg")
        upscale = [*IMPASTO, "upscale", "-o", output, "--overwrite", "--ref", pictures.reference]
        headline = measure([*upscale, source], options.repeats)
        print(f"{headline}  impasto", flush=True)
        for peer in options.peers:
            cost = measure([*shlex.split(peer), source, output, "--scale", 8])
            print(f"{cost}  {peer}: impasto is {cost.seconds / headline.seconds:.1f}× as fast", flush=True)
        others = {
            "--texture 0": [*upscale, source, "--texture=0"],
            "--scale 16": [*upscale, source, "--scale=16"],
            "--scale 2": [*upscale, source, "--scale=2"],
            "a 100×75 thumbnail": [*upscale, pictures.source(100, 75)],
            "impasto.upscale on arrays": [sys.executable, "-c", IN_MEMORY, source, pictures.reference],
            "--help": [*IMPASTO, "--help"],
        }
        for name, command in others.items():
            print(f"{measure(command, options.repeats)}  {name}", flush=True)


if __name__ == "__main__":
    main()
