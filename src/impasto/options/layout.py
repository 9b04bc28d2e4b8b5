"""The options that say which part of a picture goes where, and at what size."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypedDict

from impasto.errors import OptionError, require
from impasto.lengths import PIXELS, Length, Paper, parse_length, parse_paper, parse_places
from impasto.option import Option

DEFAULT_SCALE = 8
DEFAULT_PPI = 300
MAX_SCALE = 32
MAX_SIDE = 500_000
WAYS_TO_SIZE = ("scale", "width", "height", "print_size")
RECTANGLE = "LEFT,TOP,WIDTH,HEIGHT"
AUTO = "auto"
SIDES = {"left": (0, 0.0), "right": (0, 1.0), "top": (1, 0.0), "bottom": (1, 1.0)}
"""Each side's axis, and its place along that."""

Places = str | Sequence[float | str]


def _read_rectangle(value: object, form: str, *, physical: bool = False) -> tuple[Length, ...]:
    places = parse_places(value, 4, form, physical=physical)
    is_whole = all(place.unit != PIXELS or place.number.is_integer() for place in places)
    require(is_whole, "pixels are whole numbers; add a unit if you mean something else")
    return places


def _read_crop(value: object) -> object:
    is_auto = isinstance(value, str) and value.strip().lower() == AUTO
    return AUTO if is_auto else _read_rectangle(value, f"auto, or {RECTANGLE} in pixels or per cent")


def anchor_shares(text: object) -> tuple[float, float]:
    """The share of what is cut that comes off the left, and off the top."""
    words = re.split(r"[\s_-]+", str(text).strip().lower())
    if re.fullmatch(r"(100|\d\d?(\.\d+)?) ?%", str(text)):
        share = float(str(text)[:-1]) / 100
        return share, share
    sides = [word for word in words if word not in ("centre", "center")]
    shares = dict(SIDES[word] for word in sides if word in SIDES)
    require(
        len(shares) == len(sides), f"use centre, a side, a corner like top-left, or 0% to 100%, not {text!r}"
    )
    return shares.get(0, 0.5), shares.get(1, 0.5)


def _read_colour(text: object) -> str:
    from PIL import ImageColor

    name = "".join(str(text).split())
    try:
        red, green, blue = ImageColor.getrgb("#" + name if re.fullmatch("[0-9a-fA-F]{6}", name) else name)[:3]
        return "#" + bytes([red, green, blue]).hex()
    except ValueError:
        raise OptionError(f"cannot read the colour {text!r}; write it like black or '#f4efe6'") from None


class ScaleOption(TypedDict, total=False):
    """Apart from `SizeOptions`, because Python's calls also take it by position."""

    scale: Annotated[
        float | None,
        Option(
            f"Any factor above 1 and up to {MAX_SCALE}.  [default: {DEFAULT_SCALE}]",
            type=float,
            range=(1, MAX_SCALE),
            excludes_least=True,
            recorded_in="Factor",
        ),
    ]


class SizeOptions(TypedDict, total=False):
    width: Annotated[
        int | None,
        Option("The result's width in pixels.", type=int, range=(1, MAX_SIDE), recorded_in="EnlargedSize"),
    ]
    height: Annotated[
        int | None,
        Option(
            "The result's height in pixels. With a width too, the picture fits inside both.",
            type=int,
            range=(1, MAX_SIDE),
            recorded_in="EnlargedSize",
        ),
    ]
    print_size: Annotated[
        str | Sequence[str] | None,
        Option(
            "Fit a sheet, such as 60x80cm, 24x36in or A2, either way up, or a longer side, such as 80cm. "
            "Repeat for a range of sizes.",
            flag="--print",
            metavar="SIZE",
            multiple=True,
            read=parse_paper,
            recorded_in="EnlargedSize",
        ),
    ]
    ppi: Annotated[
        float | None,
        Option(
            f"The resolution that the file states.  [default for a print: {DEFAULT_PPI}]",
            type=float,
            range=(1, 65535),
            recorded_in="PixelsPerInch",
        ),
    ]
    region: Annotated[
        Places | None,
        Option(
            "Render only this part of the result, in pixels, cm or inches.",
            metavar=RECTANGLE,
            read=lambda value: _read_rectangle(value, f"{RECTANGLE} in pixels, cm or inches", physical=True),
            recorded_in="Region",
        ),
    ]


class CropOptions(TypedDict, total=False):
    crop: Annotated[
        Places | None,
        Option(
            "Use only this part of the input, in pixels or per cent. auto removes a flat border or mount.",
            metavar=RECTANGLE,
            read=_read_crop,
            recorded_in="Crop",
        ),
    ]
    corners: Annotated[
        Places | Sequence[Sequence[float]] | None,
        Option(
            "Straighten a painting that was photographed at a slant, from its four corners in the input.",
            metavar="X,Y,X,Y,X,Y,X,Y",
            read=lambda value: parse_places(value, 8, "four points as X,Y,X,Y,X,Y,X,Y in pixels or per cent"),
        ),
    ]


class SheetOptions(TypedDict, total=False):
    fill: Annotated[
        bool, Option("Cover the whole sheet, and crop what is over.", False, type=bool, recorded_in="Region")
    ]
    anchor: Annotated[
        str | None,
        Option(
            "What --fill keeps: top, bottom, left, right, a corner, or 0% to 100%.  [default: centre]",
            metavar="SIDE",
            check=anchor_shares,
            recorded_in="Region",
        ),
    ]
    border: Annotated[
        str | float | None,
        Option(
            "Give exactly the sheet, with at least this margin around the picture. 0 just pads.",
            metavar="LENGTH",
            read=parse_length,
        ),
    ]
    border_colour: Annotated[
        str | None,
        Option("A name or #rrggbb, in sRGB.  [default: white]", metavar="COLOUR", read=_read_colour),
    ]
    bleed: Annotated[
        str | None,
        Option(
            "Add this on every side, to be trimmed off, such as 3mm.", metavar="LENGTH", read=parse_length
        ),
    ]
    wrap: Annotated[
        str | None,
        Option(
            "Add this on every side, for a canvas's sides, such as 4cm.", metavar="LENGTH", read=parse_length
        ),
    ]


class LayoutOptions(SizeOptions, CropOptions, SheetOptions): ...


def papers(options: Mapping[str, Any]) -> list[Paper]:
    """The sizes of a job, each once."""
    return list(dict.fromkeys(options["print_size"]))


def check_layout(options: Mapping[str, Any]) -> None:
    sheets, sides = papers(options), (options["width"], options["height"])
    ways = bool(options["scale"]) + any(sides) + bool(sheets)
    require(ways <= 1, "give only one of --scale, --width or --height, and --print")
    require(not (options["crop"] and options["corners"]), "--corners crops too; leave out --crop")
    has_sheet = all(len(sheet.sides) == 2 for sheet in sheets) if sheets else all(sides)
    require(has_sheet or not options["fill"], "--fill needs both sides, from --print or --width and --height")
    require(options["fill"] or not options["anchor"], "--anchor says what --fill keeps; add --fill")
    require(options["border"] or not options["border_colour"], "--border-colour needs a --border, even of 0")
    lengths: list[tuple[str, Length | None]] = [(name, options[name]) for name in ("border", "bleed", "wrap")]
    for name, length in [*lengths, *(("region", place) for place in options["region"] or ())]:
        if length and length.number and length.is_physical and not (sheets or options["ppi"]):
            raise OptionError(f"--{name} is a length on paper; add --print or --ppi")
    for sheet in sheets if options["border"] else ():
        has_room = 2 * options["border"].inches < min(side.inches for side in sheet.sides)
        require(has_room, f"--border {options['border']} leaves no room on {sheet}; make it narrower")
