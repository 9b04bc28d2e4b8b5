"""Score results that are already on disk."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from impasto.errors import InputError
from impasto.evaluation.measures import Measures, Scores
from impasto.files.pairs import images_by_stem, pairs_in
from impasto.files.scan import open_scan
from impasto.raster.planes import Planes

MAX_PIXELS = 100 * 10**6


def read_rgb(path: Path) -> Planes:
    return open_scan(path, MAX_PIXELS).rgb()


class ResultFolder:
    """Finds each truth's result under the truth's name, or that name with a tool's tag, as in `a_out`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._images = images_by_stem(folder)
        self._tagged: dict[str, list[Path]] = {}
        for stem, path in self._images.items():
            for index, letter in enumerate(stem):
                if letter in "-_":
                    self._tagged.setdefault(stem[:index], []).append(path)

    def find(self, *names: str) -> Path:
        exact = [self._images[name] for name in names if name in self._images][:1]
        found = exact or next((self._tagged[name] for name in names if name in self._tagged), [])
        if len(found) != 1:
            fault = f"{len(found)} results could be" if found else "no result is there"
            raise InputError(
                f"{self._folder}: {fault} for {names[-1]}; name each result as its truth is named"
            )
        return found[0]


def pair_results(results: Path, truths: Path) -> Mapping[str, tuple[Path, Path]]:
    """Each truth in a folder with its result, under the truth's name."""
    folder = ResultFolder(results)
    pairs = {pair.name: (folder.find(pair.stem, pair.name), pair.truth) for pair in pairs_in(truths)}
    for path, uses in Counter(result for result, _ in pairs.values()).items():
        if uses > 1:
            raise InputError(f"{path}: its name fits {uses} truths; name each result as its truth is named")
    return pairs


def score_file(result: Path, truth: Path, measures: Measures) -> Scores:
    return measures(read_rgb(result), read_rgb(truth), str(result))
