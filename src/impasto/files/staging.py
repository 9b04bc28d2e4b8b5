"""Files and folders that appear under their name only when they are complete."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from impasto.errors import OutputError, os_reason


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def scratch_beside(destination: Path) -> Iterator[Path]:
    """An unused hidden path in the destination's folder. Whatever is left there is removed."""
    prefix = f".impasto-{hashlib.sha256(os.fsencode(destination.name)).hexdigest()[:16]}"
    scratch = destination.with_name(f"{prefix}-{secrets.token_hex(4)}.part")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in destination.parent.glob(f"{prefix}-*.part"):  # By a process that was killed.
            remove(abandoned)
        try:
            yield scratch
        finally:
            remove(scratch)
    except OSError as error:
        raise OutputError(f"{destination}: {os_reason(error)}; choose another place for it") from error


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """A draft that takes the place of `destination` if the block ends without an error."""
    if destination.is_symlink():  # Write through it, as other programs do.
        destination = destination.resolve()
    with scratch_beside(destination) as draft:
        yield draft
        if draft.is_file():
            with draft.open("r+b") as file:
                os.fsync(file.fileno())  # Or a power cut could leave the name on an empty file.
        draft.replace(destination)


def write_whole(destination: Path, content: bytes) -> None:
    with staged(destination) as draft:
        draft.write_bytes(content)


def write_new(destination: Path, content: bytes) -> None:
    """Write a file, unless one with other content has its name."""
    if destination.exists() and not (destination.is_file() and destination.read_bytes() == content):
        raise OutputError(f"{destination}: another file has that name; move it, or choose another place")
    write_whole(destination, content)
