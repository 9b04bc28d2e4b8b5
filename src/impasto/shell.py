"""What differs between the shells of Windows and those of other systems."""

import glob
import re
import shlex
import sys
from collections.abc import Iterable


def is_windows() -> bool:
    return sys.platform == "win32"


def _in_double_quotes(word: str) -> str:
    """As both cmd and PowerShell read it. A backslash before the closing quote would escape that."""
    if re.fullmatch(r"[\w./\\:+-]+", word):
        return word
    return '"' + re.sub(r"(\\+)$", r"\1\1", word).replace('"', '""') + '"'


def command_line(words: Iterable[str]) -> str:
    """A command that the user can paste into this system's shell."""
    return " ".join(map(_in_double_quotes, words)) if is_windows() else shlex.join(words)


def _matches(word: str) -> list[str]:
    if not re.search(r"[*?]", word):
        return []
    # Brackets are ordinary letters in a Windows name, and neither `*` nor `?` can be in one.
    return sorted(glob.glob(word.replace("[", "[[]")))  # noqa: PTH207 - a pattern may be absolute


def with_wildcards_expanded(words: list[str]) -> list[str]:
    """Windows's shells leave this to each program. A pattern that matches nothing stays as it is."""
    return [name for word in words for name in _matches(word) or [word]] if is_windows() else words
