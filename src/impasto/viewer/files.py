"""The files that the viewer was given: on the command line, or added on the page."""

import hashlib
import re
import shutil
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from fastapi.concurrency import run_in_threadpool

from impasto.errors import OutputError, os_reason, printable, require
from impasto.files.staging import staged

MAX_UPLOADS = 200
MAX_NAME_BYTES = 180
KEPT = "impasto-inputs"


def _sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@dataclass(frozen=True)
class File:
    id: int
    path: Path
    store: Path | None = None
    """The folder for a lasting copy, if this one goes when the viewer stops."""

    @property
    def name(self) -> str:
        return printable(self.path.absolute().name)

    def listed(self) -> dict[str, Any]:
        return {"id": self.id, "name": self.name, "folder": self.path.is_dir()}

    @cached_property
    def _digest(self) -> str:
        return _sha256(self.path)

    @property
    def lasting_path(self) -> Path:
        """For a command. A copy keeps its name, which outputs record, in a folder named by its content."""
        return (self.store / self._digest[:10] / self.path.name if self.store else self.path).absolute()

    @property
    def is_kept(self) -> bool:
        return not self.store or self.lasting_path.is_file()

    def keep(self) -> None:
        if not self.is_kept:
            with staged(self.lasting_path) as draft:
                shutil.copyfile(self.path, draft)


def _harmless(name: str) -> str:
    """The last part of a name, which any file system can hold and which is neither hidden nor an option."""
    name = re.sub(r'[\0-\x1f\x7f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1])
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").lstrip(". -") or "picture"


class Files:
    """The page knows them by number, so it cannot name any other."""

    def __init__(self, temporary: Path, exports: Path) -> None:
        self._temporary, self._store = temporary, exports / KEPT
        self._files: dict[int, File] = {}
        self._numbers, self._uploads = count(1), 0

    def __getitem__(self, number: int) -> File:
        require(number in self._files, "the viewer does not have that file; add it again")
        return self._files[number]

    def path_of(self, number: int) -> Path:
        return self[number].path

    def add(self, path: Path) -> File:
        file = File(next(self._numbers), path)
        return self._files.setdefault(file.id, file)

    @contextmanager
    def new(self, name: str) -> Iterator[File]:
        """A temporary file to write. It is listed only if the block ends without an error."""
        number, name = next(self._numbers), _harmless(name)
        file = File(number, self._temporary / str(number) / name, self._store)
        try:
            file.path.parent.mkdir()
            yield file
            self._files[number] = file
        except OSError as error:
            raise OutputError(f"{name}: {os_reason(error)}; free some room for temporary files") from error
        finally:
            if number not in self._files:
                shutil.rmtree(file.path.parent, ignore_errors=True)

    async def receive(
        self, name: str, content: AsyncIterator[bytes], inspect: Callable[[Path], dict[str, Any]]
    ) -> dict[str, Any]:
        """Its listing, with what `inspect` finds. That refuses the file by raising."""
        require(self._uploads < MAX_UPLOADS, f"the viewer holds {MAX_UPLOADS} files; start it again for more")
        with self.new(name) as file:
            with file.path.open("wb") as written:
                async for chunk in content:
                    written.write(chunk)
            found = await run_in_threadpool(inspect, file.path)
        self._uploads += 1
        return file.listed() | found

    def tidy(self, message: str) -> str:
        """Without the temporary folders, which mean nothing to the user."""
        return printable(re.sub(rf"{re.escape(str(self._temporary))}[/\\]\d+[/\\]", "", message))
