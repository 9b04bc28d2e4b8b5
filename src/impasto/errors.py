"""Impasto's errors. Each message is one line that names the cause and, where there is one, the remedy."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager


class ImpastoError(Exception):
    """Base of every error that Impasto raises on purpose."""


class InputError(ImpastoError):
    """A file or array is missing, damaged or unusable."""


class PassedOver(InputError):
    """A picture that was found in a folder is in a format that cannot be read. It fails no batch."""


class OptionError(ImpastoError, ValueError):
    """A setting is out of range or contradicts another."""


class OutputError(ImpastoError):
    """The result cannot be written where or how it was asked for."""


class NameTaken(OutputError):
    """Something other than this job's result has the output's name, and `overwrite` was not given."""


class ModelError(ImpastoError):
    """A model cannot be loaded or run."""


class RenderError(ImpastoError):
    """A part of the picture could not be rendered, here or on a cluster."""


class Cancelled(BaseException):
    """Ends a job in any thread as Ctrl-C would in the main one. It never reaches a caller."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise OptionError(otherwise)


def printable(text: str) -> str:
    """File names and metadata can hold line breaks and terminal escapes."""
    return "".join("?" if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)


def os_reason(error: OSError) -> str:
    """The system's own words, to go inside a sentence."""
    return (error.strerror or str(error)).lower()


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a missing optional package into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImpastoError(
            f'this needs {error.name}; in Impasto\'s folder, run: pip install ".[{extra}]"'
        ) from error
