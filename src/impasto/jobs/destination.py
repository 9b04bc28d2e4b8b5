"""Whether an output may be written where it was asked for."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from impasto.errors import InputError, OutputError, os_reason
from impasto.files import formats
from impasto.files.folders import is_tile_folder
from impasto.files.scan import Source, paths_among
from impasto.files.tilesets import tiles_of
from impasto.jobs.provenance import Record, read_record, same_job


def _file_id(path: Path) -> tuple[int, int] | None:
    """What two names of one file share, whatever their spelling or links."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


class Originals:
    """Files that no output may replace, and the folders that hold them."""

    def __init__(self, sources: Iterable[Source | None]) -> None:
        paths = paths_among(sources)
        folders = {folder for path in paths for folder in path.resolve().parents}
        self._ids = set(map(_file_id, (*paths, *folders))) - {None}

    def __contains__(self, path: Path) -> bool:
        return _file_id(path) in self._ids


def _check_replaceable(place: Path, format: formats.Format, originals: Originals) -> None:
    if place.is_dir() and not (format.tiled and is_tile_folder(place)):
        raise OutputError(f"{place}: a folder has that name; choose another name or remove the folder")
    if place in originals:
        raise OutputError(f"{place}: it is, or holds, an input or a reference; choose another name")
    if place.exists() and not (place.is_file() or place.is_dir()):
        raise OutputError(f"{place}: it is a device or a pipe; name a file")


def check_destination(
    destination: Path, format: formats.Format, record: Record, originals: Originals, *, overwrite: bool
) -> bool:
    """Raise if it may not be written. Otherwise, say whether the result of `record` is there already."""
    places = [destination, tiles_of(destination)] if format == formats.DEEP_ZOOM else [destination]
    try:
        for place in places:
            _check_replaceable(place, format, originals)
        folder = next(parent for parent in destination.resolve().parents if parent.exists())
    except OSError as error:
        raise OutputError(f"{destination}: {os_reason(error)}; choose another name") from error
    taken = [place for place in places if os.path.lexists(place)]
    if taken and not overwrite:
        with suppress(InputError):
            if taken == places and same_job(read_record(destination) or {}, record):
                return True
        raise OutputError(
            f"{taken[0]}: it exists and is not this job's result; rename it or pass --overwrite"
        )
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise OutputError(f"{destination}: {folder} is not a folder that can be written; choose another")
    return False
