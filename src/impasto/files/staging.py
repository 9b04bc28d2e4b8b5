"""Files and folders that appear under their name only when they are complete.

A draft lies in a hidden folder beside its destination, with a lock that its process holds. The system
releases the lock when the process ends, so a folder whose lock can be taken has been abandoned.
"""

import hashlib
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from impasto.errors import OutputError, os_reason
from impasto.files.room import is_out_of_room

LOCK = "lock"


def real_path(path: Path) -> Path:
    """Where a name leads. Unlike `Path.resolve`, it does not raise on a looping link."""
    return Path(os.path.realpath(path))


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / LOCK, timeout=0)


def _clear_others(own: Path, pattern: str, destination: Path) -> None:
    """Remove abandoned drafts, and give way to a live one. A draft whose state is unknown is left alone."""
    for folder in set(own.parent.glob(pattern)) - {own}:
        try:
            with _lock(folder):
                pass
        except Timeout:
            raise OutputError(
                f"{destination}: another run is writing it; wait for that, or choose another name"
            ) from None
        except OSError:
            continue
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def draft_folder(destination: Path) -> Iterator[Path]:
    """A private folder beside where `destination` leads. It is removed with whatever is left in it."""
    place = real_path(destination)
    prefix = f".impasto-{hashlib.sha256(os.fsencode(place.name.casefold())).hexdigest()[:16]}"
    folder = place.with_name(f"{prefix}-{secrets.token_hex(4)}.part")
    try:
        with ExitStack() as stack:
            folder.mkdir(parents=True)
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            with suppress(OSError):  # Some drives have no locks. Other runs then leave the draft alone.
                stack.enter_context(_lock(folder))
            with suppress(OSError):  # Some have no modes.
                folder.chmod(folder.stat().st_mode & ~0o077)
            _clear_others(folder, f"{prefix}-*.part", destination)
            yield folder
    except OSError as error:
        remedy = "check the disk's free space" if is_out_of_room(error) else "choose another place for it"
        raise OutputError(f"{destination}: {os_reason(error)}; {remedy}") from error


def inherit_access(draft: Path, older: Path) -> None:
    """Give a draft the owner, group and mode of what it replaces, as far as the system allows."""
    try:
        status = older.stat()
    except FileNotFoundError:
        return
    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(status.st_mode))


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """A draft that takes the place of `destination` if the block ends without an error.

    A symbolic link is written through, as other programs do.
    """
    with draft_folder(destination) as folder:
        draft, place = folder / "draft", real_path(destination)
        yield draft
        if draft.is_file():
            with draft.open("r+b") as file:
                os.fsync(file.fileno())  # Or a power cut could leave the name on an empty file.
        inherit_access(draft, place)
        draft.replace(place)


def write_whole(destination: Path, content: bytes) -> None:
    with staged(destination) as draft:
        draft.write_bytes(content)


def write_new(destination: Path, content: bytes) -> None:
    """Write a file, unless one with other content has its name."""
    taken = os.path.lexists(destination)
    if taken and not (destination.is_file() and destination.read_bytes() == content):
        raise OutputError(f"{destination}: another file has that name; move it, or choose another place")
    write_whole(destination, content)
