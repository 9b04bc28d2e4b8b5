"""The speed targets: whole processes, beside Real-ESRGAN in the same run."""

import argparse
import shlex
import tempfile
from pathlib import Path

from harness import IMPASTO, Pictures, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="a command that takes INPUT OUTPUT --scale N --model x4plus|compact")
    parser.add_argument("--painting", type=Path, help="a scan to use in place of the simulated painting")
    parser.add_argument("--repeats", type=int, default=5, help="runs to take the median of, but for x4plus")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        pictures, output = Pictures(Path(folder), options.painting), Path(folder, "out.jpg")
        races = [
            ((800, 600), 8, "x4plus", {"one reference": ["--ref", pictures.reference], "no reference": []}),
            ((800, 600), 8, "compact", {"--texture 0": ["--texture=0"]}),
            ((100, 75), 8, "compact", {"no reference": [], "one reference": ["--ref", pictures.reference]}),
            ((256, 256), 4, "x4plus", {"--method esr": ["--method=esr"]}),
        ]
        for size, scale, model, jobs in races:
            source = pictures.source(*size)
            peer = [*shlex.split(options.peer), source, output, "--scale", scale, "--model", model]
            rival = measure(peer, options.repeats if model == "compact" else 1)
            print(f"{rival}  {model}, {source.stem} at {scale}×", flush=True)
            for name, words in jobs.items():
                job = [*IMPASTO, "upscale", source, "-o", output, "--overwrite", "--scale", scale, *words]
                cost = measure(job, options.repeats)
                print(f"{cost}    {name}: {rival.seconds / cost.seconds:.2f}× as fast", flush=True)
        print(f"{measure([*IMPASTO, '--help'], options.repeats)}  --help")


if __name__ == "__main__":
    main()
