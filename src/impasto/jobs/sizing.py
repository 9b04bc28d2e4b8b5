"""From a factor, a size in pixels or a sheet of paper to the output's exact size and layout."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from impasto.errors import OptionError, require
from impasto.files.units import Page
from impasto.lengths import Length, in_unit
from impasto.options.layout import DEFAULT_PPI, DEFAULT_SCALE, MAX_SCALE, MAX_SIDE, anchor_shares, papers
from impasto.raster.region import Region, Size
from impasto.render.plan import OutputGeometry
from impasto.render.sheet import Sheet

MAX_OUTPUT_PIXELS = 20 * 10**9
FAR, SMALL_SIDE = 16.5, 2000  # A factor past which an input of this size has too little drawing to give.
NOTICEABLE = 0.005  # The least share of a side that is worth a notice.

Sides = Sequence[float | None]
"""A width and a height, where None follows from the picture's shape."""


def _round(value: float) -> int:
    return math.floor(value + 0.5)


def part_of(whole: Region, places: Sequence[Length], ppi: float = 0) -> Region | None:
    """From a left, top, width and height. None if that is empty or not all inside."""
    left, top, width, height = (
        place.pixels(side, ppi) for place, side in zip(places, whole.size * 2, strict=True)
    )
    part = Region(*map(_round, (left, top, left + width, top + height))).shifted(whole.left, whole.top)
    return part if min(part.size) > 0 and part & whole == part else None


def _stretch(ppi: tuple[float, float] | None) -> tuple[float, float]:
    """How much each side must grow for oblong pixels to become square."""
    if not ppi or math.isclose(*ppi, rel_tol=0.005):  # Files round their resolutions.
        return 1, 1
    return max(ppi) / ppi[0], max(ppi) / ppi[1]


def _inches(length: Length | None) -> float:
    return length.inches if length else 0


def _paper_inches(options: Mapping[str, Any], *, is_wide: bool) -> Sides:
    """The sheet, turned to suit the picture."""
    if not (sheets := papers(options)):
        return None, None
    require(len(sheets) == 1, "several print sizes make several files; use Upscaler.upscale_range")
    sides = sorted(side.inches for side in sheets[0].sides)
    short, long = sides[0] if len(sides) == 2 else None, sides[-1]
    return (long, short) if is_wide else (short, long)


def _check_scale(scale: float, most: float, source: Size, options: Mapping[str, Any]) -> None:
    if scale <= 1 and not options["print_size"]:
        raise OptionError(f"at {source} it needs no enlarging for that size; raise --width or --height")
    if most > MAX_SCALE:
        ppi = math.floor((options["ppi"] or DEFAULT_PPI) * MAX_SCALE / most)
        remedy = f"lower --ppi to {ppi}" if options["print_size"] and ppi else "ask for fewer pixels"
        raise OptionError(f"that size is {most:.1f}× its {source}, past the limit of {MAX_SCALE}×; {remedy}")


def _check_size(size: Size, remedy: str) -> None:
    limits = f"{MAX_OUTPUT_PIXELS // 10**9} gigapixels and {MAX_SIDE:,} pixels a side"
    is_inside = size.area <= MAX_OUTPUT_PIXELS and max(size) <= MAX_SIDE
    require(is_inside, f"{size} is past the limits of {limits}; {remedy}")


def _axis(
    length: int, sheet: int | None, margin: int, beyond: int, anchor: float, *, pads: bool
) -> tuple[range, range]:
    """The trim along one side, and what the picture covers."""
    kept = min(length, sheet - 2 * margin) if sheet else length
    start = math.floor((length - kept) * anchor)
    spare = 0 if not pads else sheet - kept if sheet else 2 * margin
    trim = range(start - spare // 2, start - spare // 2 + kept + spare)
    # Only a picture that reaches the trim goes on beyond it.
    return trim, range(start, start + kept) if spare else range(start - beyond, start + kept + beyond)


def _sheet(
    size: Size, box: Sequence[int | None], paper: Sides, ppi: float, options: Mapping[str, Any]
) -> Sheet:
    inches = _inches(options["bleed"]) + _inches(options["wrap"])
    beyond, anchor = _round(inches * ppi), anchor_shares(options["anchor"] or "centre")
    across, down = (
        _axis(length, side, _margin(options, ppi), beyond, share, pads=bool(options["border"]))
        for length, side, share in zip(size, box, anchor, strict=True)
    )
    trim, covered = (Region.spanning(rows, columns) for rows, columns in zip(down, across, strict=True))
    whole = trim.grown(beyond)
    _check_size(whole.size, "lower --ppi, --border, --bleed or --wrap")
    if options["region"]:
        if not (part := part_of(whole, options["region"], ppi)):
            real = f" ({in_unit((side / ppi for side in whole.size), _unit(options))})" if ppi else ""
            raise OptionError(
                f"--region must be a left, top, width and height inside the result's {whole.size}{real}"
            )
        return Sheet(size, trim, covered, part)
    if not ppi:
        return Sheet(size, trim, covered, whole)
    width, height = (
        exact if exact and side == wanted else side / ppi
        for exact, side, wanted in zip(paper, trim.size, box, strict=True)
    )
    return Sheet(size, trim, covered, whole, Page(width, height, inches))


def _margin(options: Mapping[str, Any], ppi: float) -> int:
    return math.ceil(round(_inches(options["border"]) * ppi, 6))


def output_geometry(
    source: Size, source_ppi: tuple[float, float] | None, options: Mapping[str, Any]
) -> OutputGeometry:
    ppi = options["ppi"] or (DEFAULT_PPI if options["print_size"] else 0)
    stretch = _stretch(source_ppi if ppi else None)  # One resolution for both sides means square pixels.
    shape = source.width * stretch[0], source.height * stretch[1]
    paper = _paper_inches(options, is_wide=shape[0] > shape[1])
    box = [options["width"], options["height"]]
    if any(paper):
        box = [side and max(_round(side * ppi), 1) for side in paper]
    margin = _margin(options, ppi)
    ratios = [(wanted - 2 * margin) / side for wanted, side in zip(box, shape, strict=True) if wanted]
    require(min(ratios, default=1) > 0, "--border leaves no room for the picture; make it narrower")
    scale = (max if options["fill"] else min)(ratios, default=options["scale"] or DEFAULT_SCALE)
    _check_scale(scale, scale * max(stretch), source, options)
    size = Size(*(max(_round(side * scale), 1) for side in shape))
    _check_size(size, "use a smaller scale")
    sheet = _sheet(size, box, paper, ppi, options)
    scaled_ppi = source_ppi and (
        source_ppi[0] * size.width / source.width,
        source_ppi[1] * size.height / source.height,
    )
    return OutputGeometry(scale, size, sheet.source, (ppi, ppi) if ppi else scaled_ppi, sheet)


def _unit(options: Mapping[str, Any]) -> str:
    """The one that was typed."""
    lengths = [paper.sides[-1] for paper in papers(options)] + list(options["region"] or ())
    lengths += [options[name] for name in ("border", "wrap", "bleed") if options[name]]
    return next((length.unit for length in lengths if length.is_physical), "cm")


def printed_size(geometry: OutputGeometry, options: Mapping[str, Any]) -> str | None:
    """In words, if the output is a whole print."""
    if not (page := geometry.sheet.page) or not geometry.ppi:
        return None
    words = f"{in_unit((page.width, page.height), _unit(options))} at {geometry.ppi[0]:g} ppi"
    added = " and ".join(name for name in ("wrap", "bleed") if _inches(options[name]))
    return f"{words}, {in_unit(page.whole, _unit(options))} with {added}" if added else words


def size_notices(source: Size, geometry: OutputGeometry, options: Mapping[str, Any]) -> Iterator[str]:
    sheet, size = geometry.sheet, geometry.size
    kept = sheet.trim & sheet.covered & size.region
    for side, (start, end), length, names in (
        ("width", kept[::2], size.width, ("left", "right")),
        ("height", kept[1::2], size.height, ("top", "bottom")),
    ):
        cuts = dict(zip(names, (start / length, 1 - end / length), strict=True))
        if sum(cuts.values()) >= NOTICEABLE:
            ends = " and ".join(name for name, share in cuts.items() if share)
            yield (
                f"--fill cut {sum(cuts.values()):.0%} off its {side}, at the {ends}; "
                "--anchor moves the cut, and --border 0 in its place keeps it all"
            )
    if (page := sheet.page) and page.beyond:
        paper = _paper_inches(options, is_wide=size.width > size.height)
        if any(
            wanted and side < wanted * (1 - NOTICEABLE) for wanted, side in zip(paper, page, strict=False)
        ):
            yield "it has another shape than the sheet, so it prints smaller; add --fill or --border 0"
    if geometry.scale > FAR and max(source) < SMALL_SIDE:
        yield (
            f"at {geometry.scale:.0f}× from only {source} pixels, expect a picture that holds up across "
            "a room, but has soft or misshapen faces, letters and lines close up; a larger input helps most"
        )
