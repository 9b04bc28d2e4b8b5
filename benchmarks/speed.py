"""The speed targets: whole processes, beside Real-ESRGAN in the same run."""

import argparse
import shlex
import tempfile
from pathlib import Path

from harness import IMPASTO, Pictures, measure, typical


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="a command that takes INPUT OUTPUT --scale N --model x4plus|compact")
    parser.add_argument("--painting", type=Path, help="a scan to use in place of the simulated painting")
    parser.add_argument("--repeats", type=int, default=4, help="runs on each side of the peer's")
    options = parser.parse_args()
    runs = range(options.repeats)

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
            upscale = [*IMPASTO, "upscale", source, "-o", output, "--overwrite", "--scale", scale]
            # Before the peer and after it, since a shared machine's speed drifts.
            costs = {name: [measure([*upscale, *words]) for _ in runs] for name, words in jobs.items()}
            rival = typical([measure(peer) for _ in range(1 if model == "x4plus" else 2 * len(runs))])
            print(f"{rival}  {model}, {source.stem} at {scale}×", flush=True)
            for name, words in jobs.items():
                cost = typical(costs[name] + [measure([*upscale, *words]) for _ in runs])
                print(f"{cost}    {name}: {rival.seconds / cost.seconds:.2f}× as fast", flush=True)
        print(f"{typical([measure([*IMPASTO, '--help']) for _ in runs])}  --help")


if __name__ == "__main__":
    main()
