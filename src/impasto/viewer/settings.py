"""What the page has set, and the options that say the same."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from impasto.errors import OptionError, require
from impasto.option import Option
from impasto.viewer.form import FOR_FILE, FOR_SITE, SITE

_SENT = TypeAdapter(dict[str, bool | int | float | str | tuple[int, ...]])


def _number(option: Option, text: str) -> Any:
    try:
        return option.type(text)
    except ValueError:
        kind = "a whole number" if option.type is int else "a number"
        raise OptionError(f"{option.spelling} must be {kind}, not {text!r}") from None


def _value(option: Option, sent: Any) -> Any:
    """Text is read as the command line reads it. A file is a number, so the page cannot name any other."""
    if option.names_input:
        is_known = isinstance(sent, tuple if option.multiple else int)
        require(is_known or (option.name, sent) == ("profile", "srgb"), f"{option.spelling}: add its file")
        return sent
    if option.type is bool:
        return bool(sent)
    if option.type is str:
        return str(sent)
    if option.multiple:
        return tuple(_number(option, word) for word in str(sent).split())
    return _number(option, str(sent))


@dataclass(frozen=True)
class Settings(Mapping[str, Any]):
    """The number of the input, and options by name. `Upscaler` checks their values."""

    input: int
    _pairs: tuple[tuple[str, Any], ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            sent = _SENT.validate_json(text)
        except ValidationError:
            raise OptionError("the settings cannot be read; reload the page") from None
        if not isinstance(number := sent.pop("input", None), int):
            raise OptionError("choose a painting first")
        is_site = sent.get("format") == SITE
        offered = {"format": FOR_FILE["format"], **FOR_SITE} if is_site else FOR_FILE
        marks = {"proof": True} if not is_site and sent.pop("proof", False) else {}
        for name in sent.keys() - offered.keys():
            raise OptionError(f"the viewer has no setting {name!r} for that format")
        values = {name: _value(option, sent[name]) for name, option in offered.items() if name in sent}
        return cls(number, tuple((values | marks).items()))

    def __getitem__(self, name: str) -> Any:
        return dict(self._pairs)[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self._pairs)

    def __len__(self) -> int:
        return len(self._pairs)

    def without(self, *names: str) -> Self:
        return type(self)(self.input, tuple(pair for pair in self._pairs if pair[0] not in names))

    def without_reference(self, number: int) -> Self:
        others = tuple(each for each in self["references"] if each != number)
        return type(self)(self.input, tuple({**self, "references": others}.items()))

    def _naming_files(self) -> dict[str, Any]:
        names = [name for name, option in FOR_FILE.items() if option.names_input]
        return {name: value for name, value in self._pairs if name in names and not isinstance(value, str)}

    @property
    def files(self) -> list[int]:
        named = self._naming_files().items()
        return [self.input, *(number for name, value in named for number in FOR_FILE[name].values(value))]

    def options(self, path_of: Callable[[int], Path]) -> dict[str, Any]:
        return dict(self._pairs) | {
            name: tuple(map(path_of, value)) if isinstance(value, tuple) else path_of(value)
            for name, value in self._naming_files().items()
        }
