"""Truths and their references in a folder, paired by name."""

import re
from pathlib import Path
from typing import NamedTuple

from impasto.errors import InputError
from impasto.files.folders import images_in

_NAMINGS = (  # A truth's path without its suffix, and its references', best first.
    (r"(.*)_0", [rf"\1_{level}" for level in range(1, 6)]),  # CUFED5
    (r"(?:(.*)(/))?truth", [r"\1\2detail", r"\1\2reference"]),
    (r"(.*)", [r"\1_ref", r"\1-ref"]),
)


class Pair(NamedTuple):
    name: str
    stem: str
    """The truth's path within the folder, without its suffix."""
    truth: Path
    reference: Path | None


def split_label(spec: str) -> tuple[str, str]:
    """The parts of `NAME=PATH`. The name is empty if there is none, or if the whole is a path that exists."""
    name, equals, path = spec.partition("=")
    return (name, path) if equals and not Path(spec).exists() else ("", spec)


def images_by_stem(folder: Path) -> dict[str, Path]:
    """Each image under its path within the folder, without the suffix."""
    images: dict[str, Path] = {}
    for path in images_in(folder):
        stem = path.relative_to(folder).with_suffix("").as_posix()
        if images.setdefault(stem, path) != path:
            raise InputError(f"{images[stem]} and {path.name} differ in suffix only; rename or remove one")
    return images


def pairs_in(folder: Path) -> list[Pair]:
    """`a_0` goes with `a_1`, `a/truth` with `a/detail`, and `a` with `a_ref`. Other images stand alone."""
    images = images_by_stem(folder)
    pairs, references = {}, set()
    for stem, path in images.items():
        pairs[stem] = Pair(stem, stem, path, None)
        for pattern, templates in _NAMINGS:
            match = re.fullmatch(pattern, stem)
            if match and (found := [name for name in map(match.expand, templates) if name in images]):
                pairs[stem] = Pair(match[1] or stem, stem, path, images[found[0]])
                references.update(found)
                break
    if not pairs:
        raise InputError(f"{folder}: it holds no images")
    return [pair for stem, pair in pairs.items() if stem not in references]
