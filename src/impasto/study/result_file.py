"""One method's result for one picture, which must stay the same while people vote on it."""

from functools import lru_cache
from pathlib import Path

from impasto.errors import InputError
from impasto.files.scan import Scan, open_scan
from impasto.raster.region import Region

OPEN_RESULTS = 16

Stamp = tuple[int, ...]
"""What any writing of a file changes. It is empty for a file that is gone."""


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(OPEN_RESULTS)
def _decoded(path: Path, _version: Stamp) -> Scan:
    scan = open_scan(path)
    scan.pixels(scan.part(Region(0, 0, 1, 1)))
    return scan


class ResultFile:
    def __init__(self, path: Path) -> None:
        self.path, self._verified = path, _stamp(path)
        scan = open_scan(path)
        self.size, self.sha256 = scan.size, scan.identity.sha256

    def check(self) -> None:
        """Raise unless it has the bytes that it had at the start. It is read again only if it was written."""
        if (stamp := _stamp(self.path)) == self._verified:
            return
        if open_scan(self.path).identity.sha256 != self.sha256:
            raise InputError(
                f"{self.path}: it has changed since the study started, and gets no votes until it is put back"
            )
        self._verified = stamp

    def decoded(self) -> Scan:
        self.check()
        return _decoded(self.path, self._verified)
