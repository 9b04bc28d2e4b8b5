"""Read paintings' physical sizes from a CSV file, as spreadsheets save it."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from impasto.errors import InputError, os_reason
from impasto.files.units import PER_INCH
from impasto.raster.region import Size

Inches = tuple[float, float]

FILE_HEADINGS = ("file", "filename", "file name", "image", "path", "scan", "name")
BLANKS = ("", "-", "–", "—", "?", "n/a", "na", "#n/a", "null", "none", "nan", "unknown")
LENGTH = re.compile(
    r"(?P<number>\d*[.,]?\d+(?:e[+-]?\d+)?|\d+(?=\s))(?:\s+(?P<over>\d+)/(?P<under>[1-9]\d*))?\s*(?P<unit>\D*?)\.?"
)


class _Columns(NamedTuple):
    file: int
    sides: dict[int, str | None]
    """The width and height columns, each with the unit that its heading names."""
    unit: int | None
    length: int


def file_key(name: str) -> str:
    """A file name as it is compared: systems differ in case, separators and accents' encoding."""
    return unicodedata.normalize("NFC", name.strip().replace("\\", "/")).casefold()


def _unit(text: str) -> str | None:
    return text if text in PER_INCH else None


def _side_column(headings: list[list[str]], side: str) -> tuple[int, str | None] | None:
    """The column for a side with its unit, preferring one that names a unit, and never one of pixels."""
    found = [
        (index, next(filter(None, map(_unit, reversed(words))), None))
        for index, words in enumerate(headings)
        if side in words and not {"px", "pixel", "pixels"} & set(words)
    ]
    return max(found, key=lambda column: column[1] is not None, default=None)


def _columns(row: list[str]) -> _Columns | None:
    headings = [re.findall(r'[^\W_]+|["″]', cell.casefold()) for cell in row]
    phrases = [" ".join(words) for words in headings]
    file, unit = (
        next((phrases.index(name) for name in names if name in phrases), None)
        for names in (FILE_HEADINGS, ("unit", "units"))
    )
    width, height = (_side_column(headings, side) for side in ("width", "height"))
    if file is None or not width or not height or width == height:
        return None
    return _Columns(file, dict([width, height]), unit, len(row))


def _table(text: str) -> tuple[_Columns, Iterator[tuple[int, list[str]]]]:
    """The first row that reads as headings under some separator, and the numbered rows below it."""
    for separator in ",;\t|":
        reader = csv.reader(text.splitlines(keepends=True), delimiter=separator, skipinitialspace=True)
        if columns := next(filter(None, map(_columns, reader)), None):
            return columns, ((reader.line_num, row) for row in reader)
    raise ValueError("no row has the headings file, width and height; name the columns so, as in width_cm")


def _inches(cell: str, unit: str | None) -> float:
    length = LENGTH.fullmatch(cell)
    if not length or (length["unit"] and not _unit(length["unit"])):
        raise ValueError(f"{cell!r} is not a length; write it like 73.5 or 73.5 cm")
    unit = length["unit"] or unit
    if unit != "m" and re.fullmatch(r"[1-9]\d{0,2},\d{3}|[1-9]\.\d{3}", length["number"]):
        raise ValueError(
            f"{cell!r} could hold a decimal or a thousands mark; write it with neither, or fewer decimals"
        )
    if not unit:
        raise ValueError(f"{cell!r} has no unit; add cm or in to it or to the column's heading")
    value = float(length["number"].replace(",", ".")) + int(length["over"] or 0) / int(length["under"] or 1)
    if not value:
        raise ValueError("a side is 0; leave it empty if it is unknown")
    return value / PER_INCH[unit]


def _sides(row: list[str], columns: _Columns) -> list[float] | None:
    if any(cell.strip() for cell in row[columns.length :]):
        raise ValueError("it has more cells than there are headings; quote any that hold the separator")
    cells = dict(enumerate(" ".join(cell.casefold().split()).lstrip("'") for cell in row))
    lengths = {index: cells.get(index, "") for index in columns.sides}
    if any(length in BLANKS for length in lengths.values()):
        return None
    unit = None if columns.unit is None else _unit(cells.get(columns.unit, ""))
    return [_inches(length, columns.sides[index] or unit) for index, length in lengths.items()]


def read_sizes(path: Path) -> dict[str, Inches]:
    """Width and height in inches, under each painting's `file_key`. Rows without a size are left out."""
    sizes: dict[str, Inches] = {}
    place = str(path)
    try:
        columns, rows = _table(path.read_text(encoding="utf-8-sig"))
        for line, row in rows:
            place = f"{path}, line {line}"
            name = file_key(row[columns.file]) if columns.file < len(row) else ""
            if name and _columns(row) is None and (sides := _sides(row, columns)):
                width, height = sides
                if sizes.setdefault(name, (width, height)) != (width, height):
                    raise ValueError(f"{row[columns.file]} has another size further up; keep one")
    except OSError as error:
        raise InputError(f"{path}: {os_reason(error)}; check the path") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from error
    except (ValueError, csv.Error) as error:
        raise InputError(f"{place}: {error}") from error
    return sizes


def inches_of(path: Path | None, sizes: Mapping[str, Inches]) -> Inches | None:
    """A scan's entry: by as much of its path as the table gives, or by its name without the suffix."""
    names = [*("/".join(path.parts[start:]) for start in range(len(path.parts))), path.stem] if path else []
    return next((sizes[key] for key in map(file_key, names) if key in sizes), None)


def pixels_per_inch(size: Size, inches: Inches | None) -> float | None:
    # By area, so that it does not matter whether a catalogue gives height or width first.
    return math.sqrt(size.area / math.prod(inches)) if inches else None
