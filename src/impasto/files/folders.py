"""Find the images in a folder."""

import os
import re
import stat
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from impasto.errors import InputError, PassedOver, os_reason
from impasto.files.signatures import START_BYTES, SUFFIXES, UnreadableFormatError, decoder_for

HOUSEKEEPING = re.compile(
    r"@(eaDir|Recycle|Recently-Snapshot|Transcode|sharebin|tmp|__thumb)|[#~](recycle|snapshot)s?"
    r"|\$Recycle\.Bin|Recycle[dr]|System Volume Information|Found\.\d{3}|lost\+found"
    r"|__MACOSX|Network Trash Folder|Temporary Items|CaptureOne|.*\.(lrdata|lrcat-data)",
    re.IGNORECASE,
)
"""Where systems, network drives and photo catalogues keep thumbnails, snapshots and deleted files."""

Report = Callable[[Path, InputError], object]


def is_folder(path: Path | str) -> bool:
    """Unlike `Path.is_dir`, it does not raise for a name that is too long, or a place that is closed."""
    return os.path.isdir(path)  # noqa: PTH112


def _has_image_content(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return decoder_for(path, file.read(START_BYTES)) is not None
    except OSError:
        return False


def is_image(path: Path) -> bool:
    """By name, so that a damaged image is reported rather than passed over, or else by content.

    A picture in a format that cannot be read raises `UnreadableFormatError`.
    """
    return bool(SUFFIXES.fullmatch(path.suffix)) or _has_image_content(path)


def is_tile_folder(folder: Path) -> bool:
    if folder.name.endswith("_files"):
        return folder.with_name(folder.name.removesuffix("_files") + ".dzi").is_file()
    return (folder / "info.json").is_file() and (folder / "full").is_dir()


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    """By a dot, or by the attribute that Windows and macOS have for it."""
    if entry.name.startswith("."):
        return True
    status = entry.stat(follow_symlinks=False)
    on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    return bool(on_windows or getattr(status, "st_flags", 0) & stat.UF_HIDDEN)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: Path(entry.name))


def _images(entries: list[os.DirEntry[str]], report: Report) -> Iterator[Path]:
    for entry in entries:
        path = Path(entry.path)
        try:
            if HOUSEKEEPING.fullmatch(entry.name) or _is_hidden(entry):
                continue
            if entry.is_dir(follow_symlinks=False) and not is_tile_folder(path):
                yield from _images(_entries(path), report)
            elif path.is_file() and is_image(path):
                yield path
            elif entry.is_symlink() and not path.exists() and SUFFIXES.fullmatch(path.suffix):
                report(path, InputError(f"{path}: the link leads nowhere; repair it, or remove it"))
        except UnreadableFormatError as error:
            report(path, PassedOver(f"{path}: passed over, since {error}"))
        except OSError as error:
            report(path, InputError(f"{path}: {os_reason(error)}; make it readable, or move it"))


def _warn(_: Path, error: InputError) -> None:
    warnings.warn(str(error), stacklevel=1)


def images_in(folder: Path, report: Report = _warn) -> Iterator[Path]:
    """Images in a folder and its subfolders, sorted, without hidden files, housekeeping and tile sets.

    `report` is told of each subfolder that cannot be read, and of each picture in a format that cannot.
    """
    try:
        return _images(_entries(folder), report)
    except OSError as error:
        raise InputError(f"{folder}: {os_reason(error)}; give a folder of images") from error
