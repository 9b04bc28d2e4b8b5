"""Whether an output may be written where it was asked for."""

import os
from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from impasto.errors import InputError, NameTaken, OutputError, os_reason
from impasto.files import tilesets
from impasto.files.formats import Format
from impasto.files.scan import Source, paths_among
from impasto.files.staging import real_path
from impasto.jobs.provenance import Record, read_record, same_job


def _file_id(path: Path) -> Hashable:
    """What two names of one file share, whatever their spelling or links."""
    try:
        status = path.stat()
    except OSError:
        return None
    # Some network and cloud drives report inode 0 for every file.
    return (status.st_dev, status.st_ino) if status.st_ino else str(real_path(path)).casefold()


class Originals:
    """Files that no output may replace, and the folders that hold them."""

    def __init__(self, sources: Iterable[Source | None]) -> None:
        paths = paths_among(sources)
        folders = {folder for path in paths for folder in real_path(path).parents}
        self._ids = set(map(_file_id, (*paths, *folders))) - {None}

    def __contains__(self, path: Path) -> bool:
        return _file_id(path) in self._ids


def _check_name(place: Path) -> Path:
    """Let the system reject a name that is too long, or a looping link. Returns the nearest folder."""
    folder = next(parent for parent in place.parents if os.path.lexists(parent))
    for part in place.relative_to(folder).parts:
        with suppress(FileNotFoundError, NotADirectoryError):
            (folder / part).stat()
    return folder


def _check_kind(place: Path, name: Path, originals: Originals, *, holds_tiles: bool) -> None:
    if place.is_dir() and not holds_tiles:
        raise OutputError(f"{name}: a folder has that name; choose another name or remove the folder")
    if place in originals:
        raise OutputError(f"{name}: it is, or holds, an input or a reference; choose another name")
    if place.is_file() and holds_tiles:
        raise OutputError(f"{name}: a file has the name that the folder of tiles needs; choose another name")
    if place.exists() and not (place.is_file() or place.is_dir()):
        raise OutputError(f"{name}: it is a device or a pipe; name a file")


def _holds(destination: Path, record: Record) -> bool:
    try:
        return same_job(read_record(destination) or {}, record)
    except InputError:
        return False


def _check(destination: Path, format: Format, record: Record, originals: Originals, overwrite: bool) -> bool:
    places = tilesets.places_of(destination, format)
    names = [*places[:-1], destination]
    for place, name in zip(places, names, strict=True):
        folder = _check_name(place)
        _check_kind(place, name, originals, holds_tiles=format.tiled and place == places[0])
    is_own = not overwrite and _holds(destination, record)
    if is_own and (not format.tiled or tilesets.is_whole(places, format)):
        return True
    if format.tiled:
        tilesets.check_only_tiles(places, format, names[0])
    if os.path.lexists(destination) and not (overwrite or is_own):
        raise NameTaken(
            f"{destination}: it exists and is not this job's result; rename it or pass --overwrite"
        )
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise OutputError(f"{destination}: {folder} is not a folder that can be written; choose another")
    return False


def check_destination(
    destination: Path, format: Format, record: Record, originals: Originals, *, overwrite: bool
) -> bool:
    """Raise if it may not be written. Otherwise, say whether all of this job's result is there already."""
    try:
        return _check(destination, format, record, originals, overwrite)
    except OSError as error:
        raise OutputError(f"{destination}: {os_reason(error)}; choose another name") from error
