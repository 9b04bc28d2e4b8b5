"""From a factor, a size in pixels or a sheet of paper to the output's exact size."""

import math
import re
from dataclasses import dataclass
from typing import TypedDict, Unpack

from impasto.errors import OptionError
from impasto.files.units import PER_INCH
from impasto.raster.region import Region, Size

DEFAULT_SCALE = 8
DEFAULT_PPI = 300
MAX_SCALE = 32
MAX_INPUT_PIXELS = 250 * 10**6
MAX_OUTPUT_PIXELS = 20 * 10**9
MAX_OUTPUT_SIDE = 500_000

A_SERIES_MM = (1189, 841, 594, 420, 297, 210, 148, 105)  # A4's sides are entries 4 and 5.
NAMED_PAPERS = {"letter": "8.5x11in", "legal": "8.5x14in", "tabloid": "11x17in"}
NAMED_PAPERS |= {f"a{n}": f"{A_SERIES_MM[n]}x{A_SERIES_MM[n + 1]}mm" for n in range(len(A_SERIES_MM) - 1)}
_SIDE = rf"(\d+(?:[.,]\d+)?)({'|'.join(PER_INCH)})?"
PAPER = re.compile(rf"{_SIDE}(?:x|×|\*|by){_SIDE}")


class SizeOptions(TypedDict, total=False):
    width: int | None
    """In pixels. With `height` too, the picture fits inside both."""
    height: int | None
    print_size: str | None
    """Such as 60x80cm, 24x36in or A2, either way up."""
    ppi: float | None
    """The resolution that the file states. For a print it is 300 by default."""
    fill: bool
    """Cover the whole print, or width and height, and crop what is over."""
    region: tuple[int, int, int, int] | None
    """Render only this left, top, width and height of the result."""


@dataclass(frozen=True)
class Frame:
    """Where an output lies: `region` of the picture enlarged to `size`."""

    scale: float
    size: Size
    region: Region
    ppi: tuple[float, float] | None


def parse_paper(text: str, owner: str = "print") -> tuple[float, float]:
    """A sheet's sides in inches."""
    compact = "".join(text.lower().split()).removeprefix("din")
    match = PAPER.fullmatch(NAMED_PAPERS.get(compact, compact))
    if not match or not match[4]:
        raise OptionError(
            f"cannot read the {owner} size {text!r}; write it with a unit, like 60x80cm, 24x36in or A2"
        )
    sides = (match[1], match[2] or match[4]), (match[3], match[4])
    if any(re.fullmatch(r"[1-9]\d?[.,]\d{3}", number) and unit == "mm" for number, unit in sides):
        raise OptionError(f"the {owner} size {text!r} could hold a decimal or a thousands mark; leave it out")
    first, second = (float(number.replace(",", ".")) / PER_INCH[unit] for number, unit in sides)
    return first, second


def _round(value: float) -> int:
    return math.floor(value + 0.5)


def check_sizing(scale: float | None, **options: Unpack[SizeOptions]) -> None:
    """Refuse what is wrong whatever the picture."""
    width, height = options.get("width"), options.get("height")
    paper, ppi = options.get("print_size"), options.get("ppi")
    in_pixels = width is not None or height is not None
    if (scale is not None) + in_pixels + (paper is not None) > 1:
        raise OptionError("give only one of a scale, a width or height, and a print size")
    if scale is not None and not 1 < scale <= MAX_SCALE:
        raise OptionError(f"the scale must be above 1 and at most {MAX_SCALE}, not {scale:g}")
    if any(side is not None and side not in range(1, MAX_OUTPUT_SIDE + 1) for side in (width, height)):
        raise OptionError(f"a width or height must be a whole number from 1 to {MAX_OUTPUT_SIDE:,}")
    if ppi is not None and not 1 <= ppi <= 65535:
        raise OptionError(f"the resolution must be from 1 to 65,535 pixels per inch, not {ppi:g}")
    if paper is not None:
        parse_paper(paper)
    if options.get("fill") and not (paper or (width and height)):
        raise OptionError("filling needs a print size, or both a width and a height")


def _cropped(whole: Region, wanted: tuple[int, int, int, int]) -> Region:
    left, top, width, height = wanted
    region = Region(whole.left + left, whole.top + top, whole.left + left + width, whole.top + top + height)
    if min(width, height) < 1 or region & whole != region:
        raise OptionError(
            f"the region must be a left, top, width and height inside the result's {whole.size}"
        )
    return region


def frame(
    source: Size, source_ppi: tuple[float, float] | None, scale: float | None, **options: Unpack[SizeOptions]
) -> Frame:
    check_sizing(scale, **options)
    box = options.get("width"), options.get("height")
    ppi = options.get("ppi")
    if paper := options.get("print_size"):
        ppi = ppi or DEFAULT_PPI
        across, down = sorted(parse_paper(paper), reverse=source.width > source.height)
        box = max(_round(across * ppi), 1), max(_round(down * ppi), 1)
    ratios = [wanted / side for wanted, side in zip(box, source, strict=True) if wanted]
    scale = (max if options.get("fill") else min)(ratios, default=scale or DEFAULT_SCALE)
    if scale <= 1:
        raise OptionError(
            f"at {source} it needs no enlarging for that size; ask for a larger size or resolution"
        )
    if scale > MAX_SCALE:
        raise OptionError(
            f"that size is {scale:.1f}× its {source}, past the limit of {MAX_SCALE}×; ask for fewer pixels"
        )
    size = Size(*(_round(side * scale) for side in source))
    if size.area > MAX_OUTPUT_PIXELS or max(size) > MAX_OUTPUT_SIDE:
        limits = f"{MAX_OUTPUT_PIXELS // 10**9} gigapixels and {MAX_OUTPUT_SIDE:,} pixels a side"
        raise OptionError(f"{size} is past the limits of {limits}; use a smaller scale")

    region = size.region
    if options.get("fill") and box[0] and box[1]:
        region = _cropped(region, ((size.width - box[0]) // 2, (size.height - box[1]) // 2, box[0], box[1]))
    if wanted := options.get("region"):
        region = _cropped(region, wanted)
    scaled_ppi = source_ppi and (
        source_ppi[0] * size.width / source.width,
        source_ppi[1] * size.height / source.height,
    )
    return Frame(scale, size, region, (ppi, ppi) if ppi else scaled_ppi)
