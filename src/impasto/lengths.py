"""Lengths, and the size of a sheet or a painting, as people write them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from impasto.errors import OptionError, require
from impasto.files.units import PER_INCH

SERIES_MM = {"A": (1189, 841, 594, 420, 297, 210, 148, 105), "B": (1414, 1000, 707, 500, 353, 250, 176, 125)}
NAMED_PAPERS = {"letter": "8.5x11in", "legal": "8.5x14in", "tabloid": "11x17in"}
NAMED_PAPERS |= {"A3+": "329x483mm", "SRA3": "320x450mm"}
NAMED_PAPERS |= {
    f"{series}{number}": f"{short}x{long}mm"
    for series, sides in SERIES_MM.items()
    for number, (long, short) in enumerate(pairwise(sides))
}
SHORT_UNITS = {PER_INCH[unit]: unit for unit in ("mm", "cm", "m", "in")}
DECIMALS = {"mm": 0, "cm": 1, "m": 3, "in": 2}
PIXELS, PER_CENT = "px", "%"
LEAST_INCHES, MOST_INCHES = 0.001 / PER_INCH["mm"], 1000 / PER_INCH["m"]

_NUMBER, _UNIT = r"\d+(?:[.,]\d+)?|\.\d+", "|".join(sorted(PER_INCH, key=len, reverse=True))
_SIZE = re.compile(rf"(?:({_NUMBER})({_UNIT})?(?:x|×|\*|by))?({_NUMBER})({_UNIT})")
_PLACE = re.compile(rf"(\d{{1,9}}(?:\.\d+)?|\.\d+)({_UNIT}|%|px)?")


@dataclass(frozen=True)
class Length:
    number: float
    unit: str
    """mm, cm, m or in. A place in a picture can also be in `PIXELS` or `PER_CENT`."""

    def __str__(self) -> str:
        return f"{self.number:.10g}{self.unit}"

    @property
    def is_physical(self) -> bool:
        return self.unit in PER_INCH

    @property
    def inches(self) -> float:
        return self.number / PER_INCH[self.unit]

    def pixels(self, whole: int, ppi: float = 0) -> float:
        """Along a side of `whole` pixels."""
        if self.is_physical:
            return self.inches * ppi
        return self.number * whole / 100 if self.unit == PER_CENT else self.number


@dataclass(frozen=True)
class Paper:
    sides: tuple[Length, ...]
    """Both, or the longer one alone."""
    name: str
    """Its tidy spelling, which can go into a file's name."""

    def __str__(self) -> str:
        return self.name


def in_unit(inches: Iterable[float], unit: str) -> str:
    """Such as `60 × 76.4 cm`."""
    return " × ".join(f"{round(side * PER_INCH[unit], DECIMALS[unit]):.10g}" for side in inches) + f" {unit}"


def _as_decimal(fraction: re.Match[str]) -> str:
    whole, over, under = (int(number or 0) for number in fraction.groups())
    return f"{whole + over / under:.4f}" if over < under else fraction[0]  # 81/2 may be 8 1/2.


def _tidy(text: object) -> str:
    """In lower case, with decimals for fractions and one spelling of the inch's mark."""
    text = re.sub("[¼-¾⅐-⅞]", lambda sign: " " + unicodedata.normalize("NFKC", sign[0]), str(text).lower())
    text = re.sub(r"(?<![\d.])(?:(\d{1,4})[\s-]+)?(\d\d?)[/\u2044](\d\d?)(?!\d)", _as_decimal, text)
    text = re.sub(r"['\u2018\u2019\u2032]{2}|“", '"', text)
    return re.sub(r"(?<=[a-wyz])\.", "", text).strip()  # The dot of "in.", and not that of "x.5".


def _physical(number: str, unit: str, text: object) -> Length:
    unit = SHORT_UNITS[PER_INCH[unit]]
    is_unclear = unit == "mm" and re.fullmatch(r"[1-9]\d?[.,]\d{3}", number)
    require(not is_unclear, f"{text!r} could hold a decimal or a thousands mark; leave it out")
    length = Length(float(number.replace(",", ".")), unit)
    require(length.inches <= MOST_INCHES, f"a length in {text!r} is too large; it may be at most 1000 m")
    return length


def parse_length(text: object) -> Length:
    """Such as `3mm`, `1 1/2 in` or `0`."""
    compact = "".join(_tidy(text).split())
    if re.fullmatch(r"0+(\.0*)?", compact):
        return Length(0, "mm")
    if not (match := re.fullmatch(rf"({_NUMBER})({_UNIT})", compact)):
        raise OptionError(f"cannot read the length {text!r}; write it with a unit, like 3mm, 2cm or 1.5in")
    return _physical(match[1], match[2], text)


def parse_paper(text: object, owner: str = "print") -> Paper:
    """`owner` says in a message whose size it is."""
    compact = "".join(_tidy(text).split()).removeprefix("din")
    name = next((name for name in NAMED_PAPERS if name.lower() == compact), "")
    if not (match := _SIZE.fullmatch(NAMED_PAPERS.get(name, compact))):
        raise OptionError(
            f"cannot read the {owner} size {text!r}; write it with a unit, like 60x80cm, 24x36in or A2"
        )
    last = _physical(match[3], match[4], text)
    sides = (_physical(match[1], match[2] or match[4], text), last) if match[1] else (last,)
    is_real = all(side.inches >= LEAST_INCHES for side in sides)
    require(is_real, f"each side of the {owner} size {text!r} must be above 0 and at most 1000 m")
    words = [f"{side.number:.10g}" if side.unit == last.unit else str(side) for side in sides]
    return Paper(sides, name or "x".join(words) + last.unit)


def parse_size(text: str, owner: str = "print") -> tuple[float, float]:
    """Both sides in inches."""
    sides = parse_paper(text, owner).sides
    require(len(sides) == 2, f"the {owner} size {text!r} needs both sides, like 73x92cm")
    return sides[0].inches, sides[1].inches


def _joined(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(_joined, value))
    return str(value)


def parse_places(value: object, count: int, form: str, *, physical: bool = False) -> tuple[Length, ...]:
    """A list of coordinates, as text or as numbers, in pixels, per cent or, if allowed, real lengths.

    A unit after the last alone serves for all, as in `10,20,5x5cm`. `form` is for a message.
    """
    text = re.sub(rf"(?<=\d)\s+(?={_UNIT}|%|px)", "", _tidy(_joined(value)))
    matches = [_PLACE.fullmatch(word) for word in re.split(r"(?:[\s,;×()]|(?<!p)x)+", text.strip("()"))]
    found = [(match[1], match[2]) for match in matches if match and (physical or match[2] not in PER_INCH)]
    require(len(found) == len(matches) == count, f"write {form}, not {_joined(value)!r}")
    shared = None if any(unit for _, unit in found[:-1]) else found[-1][1]
    units = [unit or shared or PIXELS for _, unit in found]
    return tuple(
        _physical(number, unit, text) if unit in PER_INCH else Length(float(number), unit)
        for (number, _), unit in zip(found, units, strict=True)
    )
