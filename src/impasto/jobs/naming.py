"""Which files a command means, and what their outputs are called."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from impasto.errors import InputError, OptionError, PassedOver, require
from impasto.files import formats
from impasto.files.folders import Report, images_in, is_folder, is_tile_folder
from impasto.files.staging import real_path
from impasto.files.tilesets import tiles_of
from impasto.jobs.provenance import read_record
from impasto.options import FOR_ONE_PICTURE, Options
from impasto.options.layout import DEFAULT_SCALE, papers

KEPT_FORMATS = (formats.JPEG, formats.PNG, formats.TIFF)  # The others cannot be written, or not large.


class Assignment(NamedTuple):
    source: Path
    destination: Path
    size: int = 0
    """Its place in a range of print sizes."""


def _suffix(source: Path, options: Options) -> str:
    own = formats.by_suffix(source)
    chosen = own if own and own in KEPT_FORMATS else formats.PNG
    if name := options["format"]:
        chosen = formats.by_name(name)
    if chosen == own:
        return source.suffix
    return "" if chosen == formats.IIIF else chosen.suffixes[0]


def _mark(options: Options) -> str:
    """What tells an output from the input beside it."""
    if sizes := papers(options):
        mark = "-print" if len(sizes) == 1 else ""  # Each of a range is marked by its size.
    elif options["width"] or options["height"]:
        mark = "-large"
    else:
        mark = f"-{options['scale'] or DEFAULT_SCALE:g}x"
    return f"{mark}-proof" if options["region"] else mark


def _beside(source: Path, options: Options) -> Path:
    return source.with_name(source.stem + _mark(options) + _suffix(source, options))


def _sources(inputs: Sequence[Path], folder: Path | None, report: Report) -> Iterator[tuple[Path, Path]]:
    """Each image, with the subfolder that its output goes to."""

    def report_foreign(path: Path, error: InputError) -> None:
        if not (isinstance(error, PassedOver) and read_record(path)):  # An earlier result can be a PDF.
            report(path, error)

    several = sum(is_folder(path) for path in inputs) > 1
    for path in inputs:
        if not is_folder(path):
            yield path, Path()
            continue
        outputs = real_path(folder) if folder and real_path(path) in real_path(folder).parents else None
        try:
            images = images_in(path, report_foreign)
        except InputError as error:
            report(path, error)
            continue
        for image in images:
            if outputs not in real_path(image).parents and not read_record(image):
                yield image, Path(real_path(path).name if several else "", image.parent.relative_to(path))


def _key(path: Path) -> str:
    """Names that some file system would take for the same."""
    return unicodedata.normalize("NFC", os.path.abspath(path)).casefold()  # noqa: PTH100 - links stay apart


def _numbered(stem: str) -> Iterator[str]:
    """`stem`, `stem-2`, `stem-3` and so on."""
    yield stem
    yield from (f"{stem}-{number}" for number in count(2))


def unused_name(source: Path, folder: Path, options: Options) -> Path:
    """The usual name for a result, in a folder, with a number if that is taken."""
    usual = folder / _beside(source, options).name
    names = map(usual.with_stem, _numbered(usual.stem))
    return next(name for name in names if not (name.exists() or tiles_of(name).exists()))


def _told_apart(wanted: list[Assignment], options: Options) -> list[Assignment]:
    """Add the input's own suffix, and then a number, to the names that collide and to no others."""
    counts = Counter(_key(destination) for _, destination, _ in wanted)
    taken = {key for key, uses in counts.items() if uses == 1}
    assignments = []
    for source, destination, size in wanted:
        if counts[_key(destination)] > 1:
            suffix = _suffix(source, options)
            stem = f"{destination.name.removesuffix(suffix)}-{source.suffix[1:].lower()}"
            names = (destination.with_name(name + suffix) for name in _numbered(stem))
            destination = next(name for name in names if _key(name) not in taken)
            taken.add(_key(destination))
        assignments.append(Assignment(source, destination, size))
    return assignments


def _in_each_size(source: Path, destination: Path, options: Options) -> list[Assignment]:
    if len(sizes := papers(options)) < 2:
        return [Assignment(source, destination)]
    suffix = destination.suffix if formats.by_suffix(destination) else ""
    names = (f"{destination.name.removesuffix(suffix)}-{size}{suffix}" for size in sizes)
    return [Assignment(source, destination.with_name(name), number) for number, name in enumerate(names)]


def _is_folder_name(output: str) -> bool:
    return output.endswith(("/", os.sep)) or (is_folder(output) and not is_tile_folder(Path(output)))


def assign(inputs: Sequence[Path], output: str | None, options: Options, report: Report) -> list[Assignment]:
    """An output for each print size of each image among files and folders.

    `output` names one file's result, or else a folder. Without it, results go beside their inputs.
    `report` is told of what cannot be read in the folders.
    """
    if options["proof"]:
        require(
            len(inputs) == 1 and not is_folder(inputs[0]), "--proof belongs to one picture; name only one"
        )
        return _in_each_size(inputs[0], Path(options["proof"]), options)
    if output and not _is_folder_name(output):
        if len(inputs) == 1 and not is_folder(inputs[0]):
            return _in_each_size(inputs[0], Path(output), options)
        if formats.by_suffix(Path(output)) or os.path.isfile(output):  # noqa: PTH113 - it never raises
            raise OptionError(f"{output}: several pictures need a folder to go to, not a file; name a folder")
    folder = Path(output) if output else None
    wanted: dict[Path, Assignment] = {}
    for source, subfolder in _sources(inputs, folder, report):
        destination = _beside(source, options)
        if folder and real_path(folder / subfolder) != real_path(source.parent):
            destination = folder / subfolder / (source.stem + _suffix(source, options))
        wanted.setdefault(real_path(source), Assignment(source, destination))
    for name, option in FOR_ONE_PICTURE.items():
        if len(wanted) > 1 and not option.is_default(options.get(name)):
            raise OptionError(f"{option.spelling} belongs to one picture; name only one")
    sized = [each for source, name, _ in wanted.values() for each in _in_each_size(source, name, options)]
    return _told_apart(sized, options)
