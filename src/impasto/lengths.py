"""The size of a sheet or a painting, as people write it."""

import re

from impasto.errors import OptionError, require
from impasto.files.units import PER_INCH

A_SERIES_MM = (1189, 841, 594, 420, 297, 210, 148, 105)  # A4's sides are entries 4 and 5.
NAMED_PAPERS = {"letter": "8.5x11in", "legal": "8.5x14in", "tabloid": "11x17in"}
NAMED_PAPERS |= {f"a{n}": f"{A_SERIES_MM[n]}x{A_SERIES_MM[n + 1]}mm" for n in range(len(A_SERIES_MM) - 1)}
_SIDE = rf"(\d+(?:[.,]\d+)?)({'|'.join(PER_INCH)})?"
SIZE = re.compile(rf"{_SIDE}(?:x|×|\*|by){_SIDE}")
LEAST_INCHES, MOST_INCHES = 0.001 / PER_INCH["mm"], 1000 / PER_INCH["m"]


def parse_size(text: str, owner: str = "print") -> tuple[float, float]:
    """Both sides in inches. `owner` says in a message whose size it is."""
    compact = "".join(str(text).lower().split()).removeprefix("din")
    match = SIZE.fullmatch(NAMED_PAPERS.get(compact, compact))
    if not match or not match[4]:
        raise OptionError(
            f"cannot read the {owner} size {text!r}; write it with a unit, like 60x80cm, 24x36in or A2"
        )
    sides = (match[1], match[2] or match[4]), (match[3], match[4])
    if any(re.fullmatch(r"[1-9]\d?[.,]\d{3}", number) and unit == "mm" for number, unit in sides):
        raise OptionError(f"the {owner} size {text!r} could hold a decimal or a thousands mark; leave it out")
    first, second = (float(number.replace(",", ".")) / PER_INCH[unit] for number, unit in sides)
    is_real = all(LEAST_INCHES <= side <= MOST_INCHES for side in (first, second))
    require(is_real, f"each side of the {owner} size {text!r} must be above 0 and at most 1000 m")
    return first, second
