"""Find the images in a folder."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from impasto.errors import InputError, os_reason
from impasto.files.decode import SUFFIXES, decoder_for

CAMERA_RAW = (".arw", ".cr2", ".dng", ".nef", ".nrw", ".pef", ".3fr", ".iiq")  # TIFFs that open as a preview.


def is_image(path: Path) -> bool:
    """By name, so that a damaged image is reported rather than passed over, or else by content."""
    if SUFFIXES.fullmatch(path.suffix):
        return True
    with suppress(OSError):
        return path.suffix.lower() not in CAMERA_RAW and decoder_for(path) is not None
    return False


def is_tile_folder(folder: Path) -> bool:
    if folder.name.endswith("_files"):
        return folder.with_name(folder.name.removesuffix("_files") + ".dzi").is_file()
    return (folder / "info.json").is_file() and (folder / "full").is_dir()


def images_in(folder: Path) -> Iterator[Path]:
    """Images in a folder and its subfolders, sorted. Hidden files and tile sets are passed over."""
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {os_reason(error)}; give a folder of images") from error
    for path in entries:
        if path.is_dir():
            if not path.is_symlink() and not is_tile_folder(path):
                yield from images_in(path)
        elif path.is_file() and is_image(path):
            yield path
