"""Tell a lack of room on a disk from other faults, and say which disk it is."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from impasto.errors import OutputError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_out_of_room(error: BaseException) -> bool:
    """libvips gives no error number, but its message quotes the system's."""
    return any(os.strerror(number) in str(error) for number in NO_ROOM)


@contextmanager
def temporary_room() -> Iterator[None]:
    """For work that writes to the temporary folder and nowhere else."""
    try:
        yield
    except Exception as error:
        if not is_out_of_room(error):
            raise
        folder = os.environ.get("TMPDIR") or tempfile.gettempdir()
        raise OutputError(
            f"{folder}: the temporary folder is full; free some room there, or set TMPDIR to another folder"
        ) from error
