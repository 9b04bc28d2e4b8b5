"""The files that the viewer was given: on the command line, or dropped on the page."""

import re
import shutil
from collections.abc import AsyncIterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from fastapi.concurrency import run_in_threadpool

from impasto.errors import OutputError, os_reason, printable, require
from impasto.files.scan import open_scan

MAX_FILES = 200
MAX_NAME_BYTES = 180


@dataclass(frozen=True)
class File:
    id: int
    path: Path
    typed: str
    """What stands for it in a command line."""

    @property
    def name(self) -> str:
        return printable(self.path.absolute().name)


def _harmless(name: str) -> str:
    """The last part of a name, which any file system can hold and which is neither hidden nor an option."""
    name = re.sub(r'[\0-\x1f\x7f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1])
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").lstrip(". -") or "picture"


class Files:
    """The page knows them by number, so it cannot name any other."""

    def __init__(self, uploads: Path) -> None:
        self._uploads = uploads
        self._files: dict[int, File] = {}
        self._numbers = count(1)

    def __getitem__(self, number: int) -> File:
        require(number in self._files, "the viewer does not have that file; drop it in again")
        return self._files[number]

    def add(self, path: Path) -> File:
        if not path.is_dir():
            open_scan(path)
        typed = f"./{path}" if str(path).startswith("-") else str(path)
        file = File(next(self._numbers), path, typed)
        return self._files.setdefault(file.id, file)

    async def receive(self, name: str, content: AsyncIterator[bytes]) -> File:
        require(len(self._files) < MAX_FILES, f"the viewer holds {MAX_FILES} files; start it again for more")
        number, name = next(self._numbers), _harmless(name)
        path = self._uploads / str(number) / name
        try:
            path.parent.mkdir()
            with path.open("wb") as file:
                async for chunk in content:
                    file.write(chunk)
            await run_in_threadpool(open_scan, path)
            return self._files.setdefault(number, File(number, path, name))
        except OSError as error:
            raise OutputError(f"{name}: {os_reason(error)}; free some room for temporary files") from error
        finally:
            if number not in self._files:
                shutil.rmtree(path.parent, ignore_errors=True)

    def tidy(self, message: str) -> str:
        """Without the temporary folders, which mean nothing to the user."""
        return printable(re.sub(rf"{re.escape(str(self._uploads))}[/\\]\d+[/\\]", "", message))
