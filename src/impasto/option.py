"""What a declaration in `impasto.options` can say, and what follows from it for one value."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

from impasto.errors import OptionError, require


def _listed(value: Any) -> list[Any]:
    """A text or an array can be iterated over, and still is one value."""
    is_one = isinstance(value, str | bytes) or hasattr(type(value), "__array_interface__")
    return list(value) if isinstance(value, Iterable) and not is_one else [value]


@dataclass(frozen=True)
class Option:
    help: str
    default: Any = None
    _: KW_ONLY
    name: str = ""
    """Its keyword in Python, which `options.declared` fills in."""
    type: Callable[[str], Any] = str
    """What reads it from the command line. With `bool` it is a switch."""
    flag: str = ""
    """Its flag, if that is not its name."""
    metavar: str | None = None
    python_only: bool = False
    multiple: bool = False
    """Whether it can be repeated. Its value is then a tuple."""
    range: tuple[float, float] | None = None
    excludes_least: bool = False
    choices: tuple[Any, ...] = ()
    check: Callable[[Any], object] | None = None
    """Raises `OptionError` for a value that a range or choices cannot rule out."""
    read: Callable[[Any], object] | None = None
    """As `check`, but what it returns becomes the value. It must accept that value and its text too."""
    methods: tuple[str, ...] = ()
    """The methods that take it, if not all do."""
    names_input: bool = False
    """Whether it names a file that is read. No output may replace that file."""
    changes_result: bool = True
    """Whether it changes the output's pixels or metadata. If so, it is recorded, and resuming compares it."""
    recorded_in: str = ""
    """A field of the record that already states its effect. Without one, it gets a field of its own."""

    @property
    def spelling(self) -> str:
        """How help and messages write it."""
        return self.name if self.python_only else self.flag or "--" + self.name.replace("_", "-")

    def applies_to(self, method: str) -> bool:
        return not self.methods or method in self.methods

    def values(self, value: Any) -> list[Any]:
        """What was given, as a list, whether or not the option can be repeated."""
        return [] if value is None else _listed(value) if self.multiple else [value]

    def is_default(self, value: Any) -> bool:
        return not self.values(value) or (self.default is not None and value == self.default)

    def checked(self, value: Any) -> Any:
        values = [*map(self._checked, self.values(value))]
        return tuple(values) if self.multiple else values[0] if values else self.default

    def _checked(self, value: Any) -> Any:
        if self.type in (int, float):
            value = self._number(value)
        if self.choices and value not in self.choices:
            raise OptionError(f"unknown {self.name} {value!r}; use {', '.join(map(str, self.choices))}")
        try:
            if self.check:
                self.check(value)
            return self.read(value) if self.read else value
        except OptionError as error:
            raise OptionError(f"{self.spelling}: {error}") from None

    def _number(self, value: Any) -> Any:
        require(isinstance(value, Real), f"{self.spelling} must be a number, not {value!r}")
        if self.range:
            least, most = self.range
            bounds = f"above {least} and at most" if self.excludes_least else f"from {least} to"
            is_inside = least <= value <= most and not (self.excludes_least and value == least)
            require(is_inside, f"{self.spelling} must be {bounds} {most:,}, not {self.text(value)}")
        require(self.type is float or value % 1 == 0, f"{self.spelling} must be a whole number, not {value}")
        return self.type(value)

    def text(self, value: Any) -> str:
        """One value, as the command line and the record write it."""
        if isinstance(value, tuple):
            return ",".join(map(self.text, value))
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

    def words(self, value: Any) -> list[str]:
        """What gives it this value on the command line."""
        if self.is_default(value):
            return []
        if self.type is bool:
            return [self.spelling]
        return [word for each in self.values(value) for word in (self.spelling, self.text(each))]
