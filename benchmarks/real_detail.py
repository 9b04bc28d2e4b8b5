"""How book scans and blown-up copies fare, and whether real pictures are mistaken for them.

    python benchmarks/real_detail.py alarms FOLDER...
    python benchmarks/real_detail.py quality FOLDER --keep results

`alarms` lists each picture that is taken to have less detail than pixels, at several sizes and with several
kinds of wear. `quality` shrinks the middle 768 pixels of each scan to 96, makes copies of that, enlarges each
to 768 again, and prints its DISTS from the scan at a third of the size. It needs the `eval` extra.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from copies import blown_up, book_scan, dithered
from PIL import Image

import impasto
from impasto.files.metadata import Metadata
from impasto.files.picture import Picture
from impasto.methods.texture.resolution.real_detail import RealDetail, find_real_detail
from impasto.raster.planes import Planes, to_planes
from impasto.raster.region import Size
from impasto.raster.resample import resize
from impasto.raster.wear import compressed

SIDES = (1600, 800, 400, 200, 96)
SIDE, SMALL = 768, 96
SCREENS = [(lines, ppi) for ppi in (300, 400, 600) for lines in (133, 150, 175)]
BICUBIC = Image.Resampling.BICUBIC


def pictures(folders: Sequence[Path], pattern: str) -> Iterator[tuple[str, Image.Image]]:
    for folder in folders:
        for path in sorted(folder.rglob(pattern)):
            if path.suffix.lower() in Image.registered_extensions():
                yield str(path.relative_to(folder.parent).with_suffix("")), Image.open(path).convert("RGB")


def middle(image: Image.Image, side: int) -> Image.Image:
    width, height = (min(side, length) for length in image.size)
    left, top = (image.width - width) // 2, (image.height - height) // 2
    return image.crop((left, top, left + width, top + height))


def jpeg(image: Image.Image, quality: int) -> Image.Image:
    return compressed(image, "JPEG", quality=quality)


def real_detail(image: Image.Image) -> RealDetail | None:
    return find_real_detail(Picture(np.atleast_3d(np.asarray(image)), None, None, Metadata()))


def honest_copies(image: Image.Image) -> Iterator[tuple[str, Image.Image]]:
    """None of these has been blown up, screened or dithered."""
    yield "whole", image
    crop = middle(image, 400)
    yield "a crop", crop
    yield "a crop in grey", crop.convert("L")
    yield "a crop as JPEG 30", jpeg(crop, 30)
    yield "a crop as WebP 50", compressed(crop, "WEBP", quality=50)
    yield "a crop as JPEG 50, shrunk", blown_up(jpeg(crop, 50), 0.85, "lanczos")
    for side in SIDES:
        if side < max(image.size):
            image = blown_up(image, side / max(image.size), "lanczos")
            yield f"{side} pixels", image
            if side in (800, 200):
                yield f"{side} pixels as JPEG 70", jpeg(image, 70)


def alarms(scans: Iterator[tuple[str, Image.Image]]) -> None:
    costs, count = [], 0
    for name, scan in scans:
        count += 1
        for kind, image in honest_copies(scan):
            began = time.process_time()
            if found := real_detail(image):
                print(f"{name}, {kind}, {image.width}×{image.height}: {found}", flush=True)
            costs.append(None if found else time.process_time() - began)
    clear = [cost for cost in costs if cost is not None]
    print(f"{len(costs) - len(clear)} of {len(costs)} copies of {count} pictures were not left alone.")
    print(f"The others took a median of {1000 * np.median(clear):.0f} ms of processor time.")


def copies_of(truth: Image.Image, number: int) -> Iterator[tuple[str, Image.Image]]:
    small, screen = truth.resize((SMALL, SMALL), BICUBIC), SCREENS[number * 4 % len(SCREENS)]
    yield "clean", small
    for kernel in ("bicubic", "lanczos", "nearest"):
        yield kernel, (copy := blown_up(small, 3, kernel))
        for quality in (90, 75):
            yield f"{kernel}, JPEG {quality}", jpeg(copy, quality)
    yield "book scan", book_scan(small, 2 * SMALL, *screen, seed=number)
    sharp = truth.resize((4 * SMALL, 4 * SMALL), BICUBIC)
    yield "book scan of a sharp plate", book_scan(sharp, 2 * SMALL, *screen, seed=number)
    yield "dithered at 1.5 times the size", dithered(truth.resize((SMALL * 3 // 2,) * 2, BICUBIC))


def afar() -> Callable[[Image.Image, Image.Image], float]:
    from impasto.evaluation.perceptual import Perceptual

    def third(image: Image.Image) -> Planes:
        return resize(to_planes(np.asarray(image)), Size(*image.size).shrunk(3)).clip(0, 1)

    dists = Perceptual("vgg16").dists
    return lambda result, truth: dists(third(result), third(truth))


def quality(scans: Iterator[tuple[str, Image.Image]], repair: float, keep: Path | None) -> None:
    upscaler, distance, rows = impasto.Upscaler(repair=repair), afar(), defaultdict(list)
    truths = [(name, middle(scan, SIDE)) for name, scan in scans if min(scan.size) >= SIDE]
    for number, (name, truth) in enumerate(truths):
        for kind, image in copies_of(truth, number):
            # As a print, since a scan can have more pixels than the result.
            result = upscaler.upscale(image, print_size=f"{SIDE / 100}x{SIDE / 100}in", ppi=100)
            rows[kind].append((distance(result, truth), real_detail(image) is not None))
            if keep:
                keep.mkdir(parents=True, exist_ok=True)
                result.save(keep / f"{name.replace('/', '-')} {kind}.png", compress_level=1)
    print("| Input | Found | Distance |")
    for kind, row in rows.items():
        distances, found = zip(*row, strict=True)
        print(f"| {kind} | {sum(found)} of {len(found)} | {np.mean(distances):.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=("alarms", "quality"))
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--files", default="*", help="a pattern for the names of the files to use")
    parser.add_argument("--repair", type=float, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the enlargements")
    options = parser.parse_args()
    scans = pictures(options.folders, options.files)
    if options.measure == "alarms":
        alarms(scans)
    else:
        quality(scans, options.repair, options.keep)


if __name__ == "__main__":
    main()
