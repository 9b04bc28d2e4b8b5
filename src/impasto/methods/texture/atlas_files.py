"""Prepared references that wait in files, so that they need not be prepared again."""

import hashlib
import os
import platform
import tempfile
import weakref
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np
import PIL
import platformdirs

from impasto.methods.texture.preparation import Prepared
from impasto.raster.opencv import cv2
from impasto.version import __version__

CACHE_BYTES = 2**28
SPILLED_BYTES = 2**30
SPILLED_FILES = 100  # Some systems let a process have only 256 open.


def _save(file: IO[bytes], prepared: Prepared) -> None:
    np.savez(file, *prepared[:-1], *prepared.levels)


def _load(file: IO[bytes]) -> Prepared:
    """It unpickles nothing, and the zip's checksums reveal any damage."""
    with np.load(file, allow_pickle=False) as archive:
        arrays = [archive[f"arr_{number}"] for number in range(len(archive))]
    return Prepared._make([*arrays[: len(Prepared._fields) - 1], arrays[len(Prepared._fields) - 1 :]])


@cache
def _installation() -> str:
    """All but the model and the key that could change the last bit of an atlas."""
    import onnxruntime  # Only now, since `runtime` must be the first to import it.

    package = Path(__file__).parents[2]
    code = sorted([*package.glob("methods/texture/*.py"), *package.glob("raster/*.py")])
    versions = [each.__version__ for each in (np, PIL, cv2, onnxruntime)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in code)).hexdigest()
    return repr([__version__, digest, versions, onnxruntime.get_device(), platform.node()])


class AtlasCache:
    """The built-in surfaces, in the user's cache folder. Without that folder, it only keeps nothing."""

    def __init__(self, model: str) -> None:
        self._model = model

    def _path(self, key: str) -> Path:
        name = hashlib.sha256(repr([_installation(), self._model, key]).encode()).hexdigest()[:32]
        return platformdirs.user_cache_path("impasto") / "atlases" / f"{name}.npz"

    def get(self, key: str) -> Prepared | None:
        try:
            with (path := self._path(key)).open("rb") as file:
                prepared = _load(file)
        except Exception:  # A damaged zip surfaces as almost any type.
            return None
        with suppress(OSError):
            os.utime(path)
        return prepared

    def put(self, key: str, prepared: Prepared) -> None:
        with suppress(OSError, RuntimeError):  # The second is for a user with no home folder.
            folder = (path := self._path(key)).parent
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
            handle, draft = tempfile.mkstemp(".npz", dir=folder)
            try:
                with os.fdopen(handle, "wb") as file:
                    _save(file, prepared)
                Path(draft).replace(path)
            finally:
                Path(draft).unlink(missing_ok=True)
            room = CACHE_BYTES
            for each in sorted(folder.glob("*.npz"), key=lambda each: -each.stat().st_mtime):
                if (room := room - each.stat().st_size) < 0:
                    each.unlink()


class SpilledAtlases:
    """Those that a long batch may come back to. Their files have no name, so they go with the process."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[IO[bytes], int]] = {}
        weakref.finalize(self, _close_all, self._files)

    def get(self, key: str) -> Prepared | None:
        if key not in self._files:
            return None
        file, _ = self._files[key] = self._files.pop(key)
        file.seek(0)
        return _load(file)

    def put(self, key: str, prepared: Prepared) -> None:
        if key in self._files:
            return
        with suppress(OSError), ExitStack() as unless_saved:
            file = unless_saved.enter_context(tempfile.TemporaryFile())
            _save(file, prepared)
            file.flush()
            self._files[key] = file, file.tell()
            unless_saved.pop_all()
        while (
            len(self._files) > SPILLED_FILES or sum(size for _, size in self._files.values()) > SPILLED_BYTES
        ):
            self._files.pop(next(iter(self._files)))[0].close()


def _close_all(files: dict[str, tuple[IO[bytes], int]]) -> None:
    for file, _ in files.values():
        file.close()
