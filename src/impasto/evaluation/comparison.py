"""Shrink scans, enlarge them again by several methods, and score each: the paper's Table 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from impasto.errors import InputError, OptionError
from impasto.evaluation.measures import Measures, Scores, mean_scores
from impasto.evaluation.results import ResultFolder, read_rgb
from impasto.files import vips
from impasto.files.pairs import Pair, split_label
from impasto.files.staging import write_new
from impasto.options import Progress
from impasto.options.method import METHODS
from impasto.raster.planes import Pixels, Planes, size_of, to_pixels, to_planes
from impasto.raster.region import Size
from impasto.raster.resample import resize
from impasto.upscaler import Upscaler

CROP = 224
MAX_SHOWN = 24  # The page holds its crops, and would grow too large to send or open.

Method = Callable[[Pair, Pixels, int], Planes]
"""From a pair, its shrunken truth and the factor, to the enlargement."""


@dataclass
class Comparison:
    scans: int
    scores: dict[str, dict[int, Scores]] = field(default_factory=dict)
    """Means by method and factor."""
    crops: dict[tuple[int, str], list[tuple[str, Pixels]]] = field(default_factory=dict)
    """By factor and scan, the middle of the reference, of each result and of the truth, with captions."""


def shrink(pair: Pair, scale: int) -> tuple[Planes, Pixels]:
    """The truth, cropped to a multiple of the factor, and the input made from it."""
    truth = read_rgb(pair.truth)
    small = Size(*(side // scale for side in size_of(truth)))
    if not small.area:
        raise InputError(
            f"{pair.truth}: {size_of(truth)} is too small to shrink {scale}×; remove it from the folder"
        )
    truth = truth[:, *small.region.scaled(scale).slices]
    return truth, to_pixels(resize(truth, small))


def write_inputs(pairs: Sequence[Pair], scales: Sequence[int], folder: Path) -> None:
    """The shrunken scans, for other tools to enlarge."""
    for scale in scales:
        for pair in pairs:
            write_new(
                folder / f"{scale}x" / f"{pair.name}.png",
                vips.from_array(shrink(pair, scale)[1]).pngsave_buffer(),
            )


def _own_method(method: str, model: Path | None, references: Sequence[Path]) -> Method:
    def enlarge(pair: Pair, small: Pixels, scale: int) -> Planes:
        chosen = references or ([pair.reference] if pair.reference else [])
        return to_planes(
            Upscaler(chosen if method == "texture" else (), method=method, model=model).upscale(small, scale)
        )

    return enlarge


def _stored_method(folder: Path, pairs: Sequence[Pair], scales: Sequence[int]) -> Method:
    paths: dict[tuple[Pair, int], Path] = {}
    for scale in scales:  # Found now, so that a gap stops the run before its work.
        subfolder = folder / f"{scale}x"
        results = ResultFolder(subfolder if subfolder.is_dir() or len(scales) > 1 else folder)
        paths |= {(pair, scale): results.find(pair.stem, pair.name) for pair in pairs}
    return lambda pair, _small, scale: read_rgb(paths[pair, scale])


def _name_of(path: Path) -> str:
    """A dot may be part of a version, as in `esrgan-v0.3`, so only a model file's own suffix goes."""
    return path.absolute().name.removesuffix(".impasto")


def parse_methods(
    specs: Sequence[str], pairs: Sequence[Pair], scales: Sequence[int], references: Sequence[Path]
) -> dict[str, Method]:
    """Each spec is a method, a model file or a folder of results, after an optional `NAME=`."""
    methods = {}
    for spec in specs:
        label, target = split_label(spec)
        label = label or _name_of(Path(target))
        if label in methods:
            raise OptionError(f"two methods are called {label}; write NAME=PATH to tell them apart")
        if target in METHODS:
            methods[label] = _own_method(target, None, references)
        elif Path(target).is_file():
            methods[label] = _own_method("texture", Path(target), references)
        elif Path(target).is_dir():
            methods[label] = _stored_method(Path(target), pairs, scales)
        else:
            raise OptionError(
                f"unknown method {target!r}; use {', '.join(METHODS)}, a model file or a folder of results"
            )
    return methods


def _middle(planes: Planes) -> Pixels:
    left, top = (max(side - CROP, 0) // 2 for side in size_of(planes))
    return to_pixels(planes[:, top : top + CROP, left : left + CROP])


def compare(
    pairs: Sequence[Pair],
    methods: dict[str, Method],
    scales: Sequence[int],
    references: Sequence[Path],
    measures: Measures,
    progress: Progress,
) -> Comparison:
    """`references`, if there are any, take the place of each pair's own."""
    comparison = Comparison(len(pairs), {label: {} for label in methods})
    shown = {pairs[place * len(pairs) // MAX_SHOWN] for place in range(MAX_SHOWN)}
    for round_number, scale in enumerate(scales):
        rows: dict[str, list[Scores]] = {label: [] for label in methods}
        for number, pair in enumerate(pairs):
            truth, small = shrink(pair, scale)
            crops = []
            for label, method in methods.items():
                result = method(pair, small, scale)
                rows[label].append(measures(result, truth, f"{label}'s result for {pair.name}"))
                crops.append((label, _middle(result)))
            if pair in shown:
                reference = references[0] if references else pair.reference
                lead = [("reference", _middle(read_rgb(reference)))] if reference else []
                comparison.crops[scale, pair.name] = [*lead, *crops, ("truth", _middle(truth))]
            progress((round_number + (number + 1) / len(pairs)) / len(scales))
        for label, scores in rows.items():
            comparison.scores[label][scale] = mean_scores(scores)
    return comparison
