"""The results that are compared: the same pictures, by each method."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

from impasto.errors import InputError, printable, require
from impasto.files.pairs import images_by_stem, split_label
from impasto.raster.region import Size
from impasto.study.result_file import ResultFile

Contest = tuple[str, str, str]
"""A picture and two methods."""
Result = tuple[str, str]
"""A picture and a method."""
Hashes = Mapping[Result, str]


def _name_and_folder(spec: str) -> tuple[str, Path]:
    name, folder = split_label(spec)
    return name or Path(folder).resolve().name, Path(folder)


class Entries:
    def __init__(self, specs: Sequence[str]) -> None:
        """Each spec is a folder, after an optional `NAME=`."""
        folders = dict(map(_name_and_folder, specs))
        require(len(specs) > 1, "a study compares methods; give a folder of results for each of two or more")
        require(len(folders) == len(specs), "two folders have one name; write NAME=FOLDER to tell them apart")
        images = {method: images_by_stem(folder) for method, folder in folders.items()}
        pictures = sorted(set.intersection(*map(set, images.values())))
        if not pictures:
            raise InputError(f"{', '.join(specs)}: no picture is in all of them; give its results one name")
        for name in (*folders, *pictures):
            require(printable(name) == name, f"{name}: the name has characters that are not text; rename it")
        left_out = sorted(set().union(*images.values()).difference(pictures))
        self.notices = [f"left out {picture}, which some methods lack" for picture in left_out]
        self.contests: list[Contest] = [
            (picture, *pair) for picture in pictures for pair in combinations(sorted(folders), 2)
        ]
        self.files = {
            (picture, method): ResultFile(images[method][picture])
            for picture in pictures
            for method in folders
        }
        self.hashes: Hashes = {result: file.sha256 for result, file in self.files.items()}
        self.sizes: dict[str, Size] = {}
        for (picture, _), file in self.files.items():
            if file.size != (size := self.sizes.setdefault(picture, file.size)):
                raise InputError(
                    f"{file.path}: it is {file.size} and another method's is {size}; make them one size"
                )
