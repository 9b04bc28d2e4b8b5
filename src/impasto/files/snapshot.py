"""A file's bytes as they were at one moment, so that its pixels, metadata and hash agree."""

import copy
import io
import os
import stat
from pathlib import Path

from impasto.errors import InputError
from impasto.files import vips

MAX_HELD_BYTES = 2**26


class Snapshot:
    """A file is read once and closed. One too large for that is read in parts, and must stay unchanged."""

    def __init__(self, path: Path) -> None:
        self.path = path
        status = path.stat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise InputError("it is a device or a pipe; name a file")
        self._stamp = self._stamp_of(status)
        self._held: bytes | None = None
        if status.st_size <= MAX_HELD_BYTES:
            held = path.read_bytes()
            self.check_unchanged()
            self._held = held

    @property
    def is_held(self) -> bool:
        return self._held is not None

    @staticmethod
    def _stamp_of(status: os.stat_result) -> tuple[int, int, int]:
        return status.st_ino, status.st_size, status.st_mtime_ns

    def check_unchanged(self) -> None:
        """Raise unless all that has been read so far came from the same bytes."""
        if self._held is None and self._stamp_of(self.path.stat()) != self._stamp:
            raise InputError("it changed while it was being read; run this again")

    def with_content(self, content: bytes) -> "Snapshot":
        """For a file that is packed inside this one."""
        inner = copy.copy(self)
        inner._held = content
        return inner

    def open(self) -> io.BufferedReader | io.BytesIO:
        return self.path.open("rb") if self._held is None else io.BytesIO(self._held)

    def read(self) -> bytes:
        return self.path.read_bytes() if self._held is None else self._held

    def load(self, **options: object) -> vips.Image:
        return vips.load(self.path if self._held is None else self._held, fail_on="error", **options)
