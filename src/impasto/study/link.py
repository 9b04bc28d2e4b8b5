"""The port and token of a study's link, kept so that the link outlives a restart.

They have a file of their own, because the votes may be published and the token must not be.
"""

import re
from pathlib import Path
from typing import NamedTuple, Self

from impasto.errors import InputError, os_reason
from impasto.files.staging import staged

MAX_PORT = 65535


class Link(NamedTuple):
    port: int
    token: str

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            found = re.fullmatch(rb"port (\d{1,5})\s+token ([\w-]+)\s*", path.read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {os_reason(error)}; delete it to get a new link") from error
        if not found or int(found[1]) > MAX_PORT:
            raise InputError(f"{path}: it does not hold a port and a token; delete it to get a new link")
        return cls(int(found[1]), found[2].decode())

    def write(self, path: Path) -> None:
        with staged(path) as draft:
            draft.touch(0o600)
            draft.write_bytes(f"port {self.port}\ntoken {self.token}\n".encode())
