"""The results that are compared: the same pictures, by each method."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from impasto.errors import InputError, require
from impasto.files.pairs import images_by_stem, split_label
from impasto.files.scan import open_scan
from impasto.raster.region import Size

Contest = tuple[str, str, str]
"""A picture and two methods."""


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
        left_out = sorted(set().union(*images.values()).difference(pictures))
        self.notices = [f"left out {picture}, which some methods lack" for picture in left_out]
        self.paths = {
            (picture, method): images[method][picture] for picture in pictures for method in folders
        }
        self.contests: list[Contest] = [
            (picture, *pair) for picture in pictures for pair in combinations(sorted(folders), 2)
        ]
        self.sizes: dict[str, Size] = {}
        self.hashes: dict[tuple[str, str], str] = {}
        for (picture, method), path in self.paths.items():
            scan = open_scan(path)
            self.hashes[picture, method] = scan.identity.sha256
            if scan.size != (size := self.sizes.setdefault(picture, scan.size)):
                raise InputError(
                    f"{path}: it is {scan.size} and another method's is {size}; make them one size"
                )
