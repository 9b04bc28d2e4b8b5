"""Build a data set by PaintHD's recipe (§4 of the paper).

The result is two folders, `train` and `validation`, of crops named as in CUFED5: `NAME_0.png` is a truth
and `NAME_1.png` its reference. A compact set holds only the truths, as WebP.
`dataset.json` says what became of each scan.
"""

import json
import re
import zlib
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from impasto.errors import InputError, OptionError, OutputError, require
from impasto.files import vips
from impasto.files.folders import images_in
from impasto.files.scan import open_scan
from impasto.files.sizes import file_key, read_sizes
from impasto.files.staging import staged
from impasto.raster.planes import to_pixels
from impasto.raster.region import Region, Size
from impasto.training.survey import Painting, survey

FORMAT = 2
MANIFEST_BYTES = 400  # At most, for each pair and each scan.
QUALITIES = range(40, 99, 2)
MANIFEST = "dataset.json"
SPLITS = ("train", "validation")

Track = Callable[[Sequence[Any], str], Iterable[Any]]


@dataclass(frozen=True)
class Selection:
    crop: int = 768
    pairs: int = 20
    """The most pairs taken from one painting."""
    min_ppi: float = 0
    keep: int | None = None
    """The most paintings kept, finest first."""
    validation: int | None = None
    """How many paintings are kept aside. By default one for every twenty that are trained on."""
    hold_out: tuple[str, ...] = ()
    seed: int = 0
    megabytes: float | None = None
    """The most that a compact set may take."""


def crop_pairs(size: Size, side: int, count: int, random: np.random.Generator) -> list[tuple[Region, Region]]:
    """Crops from a centred grid, each with another as its reference. None overlaps any other."""
    columns, rows = size.width // side, size.height // side
    left, top = size.width % side // 2, size.height % side // 2
    chosen = random.permutation(rows * columns)[: max(count, 2)]
    corners = [(left + int(index) % columns * side, top + int(index) // columns * side) for index in chosen]
    crops = [Region(x, y, x + side, y + side) for x, y in corners]
    return list(zip(crops, crops[1:] + crops[:1], strict=True))[:count]


def _reason_to_drop(painting: Painting, kept: Sequence[Painting], selection: Selection) -> str | None:
    if (painting.size.width // selection.crop) * (painting.size.height // selection.crop) < 2:
        return "too small: it must hold two crops"
    if original := next(filter(painting.resembles, kept), None):
        return f"duplicate: of {original.file}"
    if selection.min_ppi and (painting.ppi or 0) < selection.min_ppi:
        return f"too coarse: {f'{painting.ppi:.0f} ppi' if painting.ppi else 'its physical size is unknown'}"
    if selection.keep and len(kept) >= selection.keep:
        return "outranked: finer scans fill the set"
    return None


def _chance(painting: Painting, seed: int) -> np.random.Generator:
    """By name, so that adding scans leaves the others' crops and splits as they were."""
    return np.random.default_rng([seed, zlib.crc32(painting.file.encode())])


def _held_out(kept: Sequence[Painting], selection: Selection) -> set[Painting]:
    named = set()
    for name in selection.hold_out:
        found = {each for each in kept if file_key(name) in map(file_key, (each.file, Path(each.file).stem))}
        if not found:
            raise OptionError(f"cannot hold out {name}: no usable painting has that name")
        named |= found
    count = selection.validation if selection.validation is not None else len(named) or -(-len(kept) // 21)
    if max(count, len(named)) >= len(kept):
        raise OptionError(f"{len(kept)} usable paintings leave none to train on; add scans or hold out fewer")
    others = sorted(set(kept) - named, key=lambda painting: _chance(painting, selection.seed).random())
    return named | set(others[: max(count - len(named), 0)])


def _compact(crop: vips.Image, room: float) -> bytes:
    """The best WebP that fits in so many bytes, or else the smallest that is still worth learning from."""
    encoded = cache(
        lambda quality: crop.webpsave_buffer(Q=quality, effort=2, smart_subsample=True, keep="none")
    )
    return encoded(QUALITIES[max(bisect(QUALITIES, room, key=lambda quality: len(encoded(quality))) - 1, 0)])


class _Cutter:
    """Writes the crops of one painting after another, keeping a compact set within its size."""

    def __init__(self, kept: Sequence[Painting], dropped: int, selection: Selection) -> None:
        side, seed = selection.crop, selection.seed
        self.pairs = {
            each: crop_pairs(each.size, side, selection.pairs, _chance(each, seed)) for each in kept
        }
        self._left = sum(map(len, self.pairs.values()))
        reserved = MANIFEST_BYTES * (self._left + len(kept) + dropped)
        self._room = None if selection.megabytes is None else selection.megabytes * 10**6 - reserved

    def cut(self, source: Path, painting: Painting, prefix: Path) -> None:
        scan = open_scan(source)

        def crop(region: Region) -> vips.Image:
            return vips.from_array(to_pixels(scan.rgb(region)))

        # Each reference is the next pair's truth, so the last one is worth keeping.
        lossless = lru_cache(1)(lambda region: crop(region).pngsave_buffer(compression=1, filter="up"))
        for number, pair in enumerate(self.pairs[painting]):
            if self._room is None:
                for role, region in enumerate(pair):
                    Path(f"{prefix}-{number:03}_{role}.png").write_bytes(lossless(region))
            else:
                content = _compact(crop(pair[0]), self._room / self._left)
                self._room -= Path(f"{prefix}-{number:03}_0.webp").write_bytes(content)
                self._left -= 1
                require(
                    self._room >= 0, "the crops do not fit; raise --megabytes, or lower --pairs or --crop"
                )


def _select(
    folder: Path, sizes_file: Path | None, selection: Selection, track: Track
) -> tuple[list[Painting], dict[str, str]]:
    """The paintings to use, finest first, and the reason why each other file was dropped."""
    sizes = read_sizes(sizes_file) if sizes_file else {}
    paintings, dropped = [], {}

    def drop(path: Path, error: InputError) -> None:
        dropped[path.relative_to(folder).as_posix()] = f"unreadable: {str(error).removeprefix(f'{path}: ')}"

    for path in track(list(images_in(folder, drop)), "Surveying"):
        try:
            paintings.append(survey(folder, path, sizes))
        except InputError as error:
            drop(path, error)
    if sizes_file and paintings and not any(painting.ppi for painting in paintings):
        raise InputError(f"{sizes_file}: it gives a size for none of the scans; check its file names")

    kept: list[Painting] = []
    for painting in sorted(paintings, key=lambda painting: painting.rank):
        if reason := _reason_to_drop(painting, kept, selection):
            dropped[painting.file] = reason
        else:
            kept.append(painting)
    if not kept:
        raise InputError(f"{folder}: no usable scans ({count_reasons(dropped) or 'it holds no images'})")
    return kept, dropped


def plain_name(stem: str) -> str:
    """What stands for a painting in the names of its crops."""
    return re.sub(r"[^0-9A-Za-z]+", "-", stem)[:60]


def count_reasons(dropped: dict[str, str]) -> str:
    counts = Counter(reason.partition(":")[0] for reason in dropped.values())
    return ", ".join(f"{count} {reason}" for reason, count in counts.most_common())


def build_dataset(
    folder: Path,
    destination: Path,
    sizes_file: Path | None = None,
    selection: Selection = Selection(),
    track: Track = lambda items, _label: items,
) -> dict[str, Any]:
    """Write the data set and return its manifest. One scan is open at a time."""
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise OutputError(f"{destination}: it exists and is not empty; name a new folder")
    require(selection.megabytes is None or selection.pairs > 1, "a compact set needs --pairs of 2 or more")
    kept, dropped = _select(folder, sizes_file, selection, track)
    held_out = _held_out(kept, selection)
    cutter, records = _Cutter(kept, len(dropped), selection), []
    with staged(destination.resolve()) as draft:
        for split in SPLITS:
            (draft / split).mkdir(parents=True)
        for rank, painting in enumerate(track(kept, "Cutting")):
            split = SPLITS[painting in held_out]
            name = f"{rank:05}-{plain_name(Path(painting.file).stem)}"
            cutter.cut(folder / painting.file, painting, draft / split / name)
            pairs = cutter.pairs[painting]
            ppi = painting.ppi and round(painting.ppi, 1)
            records.append({"file": painting.file, "name": name, "split": split, "ppi": ppi, "pairs": pairs})
        manifest = {
            "format": FORMAT,
            "selection": asdict(selection),
            "paintings": records,
            "dropped": dropped,
        }
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    return manifest
