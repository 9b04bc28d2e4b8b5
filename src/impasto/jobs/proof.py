"""A proof: one A4 sheet with the whole print small, and telling spots of it at their true size."""

import math
import textwrap
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from impasto.errors import require
from impasto.files.stream import Layout
from impasto.files.units import MM_PER_INCH, Page
from impasto.jobs.overview import overview
from impasto.jobs.spots import Spot, telling_spots
from impasto.options import OPTIONS, Options, Progress
from impasto.raster.planes import Pixels
from impasto.raster.region import Region, Size
from impasto.render.executor import Executor
from impasto.render.plan import Plan

A4 = Page(210 / MM_PER_INCH, 297 / MM_PER_INCH)
LEAST_PPI, MOST_PPI = 72, 1200  # Below the first, pixels are repeated so that the labels can be read.
SHARES = (0.5, 1, 1.5)  # Of the strength that was asked for.

# The sheet, in millimetres.
EDGE, GAP, TYPE, LINE = 12, 3, 2.8, 4
WIDTH = 210 - 2 * EDGE
OVERVIEW = (90, 58)
SPOTS_TOP, SPOT_HEIGHT, ROW = 74, 43, 53
LETTERS_IN_LINE, LINES = 58, 14


def strengths(plan: Plan, options: Options) -> list[float | None]:
    """Three that include the print's own. Without texture there is only the print as it is."""
    if not plan.is_synthetic:
        return [None]
    own = options["texture"]
    shares = SHARES if own * SHARES[-1] <= 2 else (0.5, 0.75, 1)
    return [own if share == 1 else float(f"{own * share:.3g}") for share in shares]


def _flags(options: Options) -> list[str]:
    """Those that shape the print. A proof goes to a shop, so files are named without their folders."""
    flags = []
    for name, option in OPTIONS.items():
        value = options.get(name)
        if option.changes_result and not option.python_only and name not in ("texture", "proof"):
            if option.names_input:
                paths = [each for each in option.values(value) if isinstance(each, str | Path)]
                flags += [f"{option.spelling} {Path(path).name}" for path in paths]
            elif words := option.words(value):
                flags.append(" ".join(words))
    return flags


class Proof:
    """Making one only checks the options."""

    def __init__(self, ppi: float) -> None:
        require(ppi <= MOST_PPI, f"--proof goes up to {MOST_PPI} ppi; lower --ppi")
        self._zoom = math.ceil(LEAST_PPI / ppi)
        self.ppi = ppi * self._zoom
        self.size = Size(*(round(side * self.ppi) for side in A4.whole))

    def _pixels(self, millimetres: float) -> int:
        return round(millimetres / MM_PER_INCH * self.ppi)

    def draw(
        self, plan: Plan, options: Options, title: Sequence[str], executor: Executor, progress: Progress
    ) -> Pixels:
        """In the print's own channels and depth, so that both take the same way into a file."""
        canvas, levels = (
            _Canvas(replace(plan.layout, size=self.size), self._pixels(TYPE)),
            strengths(plan, options),
        )
        step = (WIDTH + GAP) / len(SHARES)
        cell = Size(self._pixels(step - GAP) // self._zoom, self._pixels(SPOT_HEIGHT) // self._zoom)
        spots = list(telling_spots(plan, Size(*(max(side, 1) for side in cell))))
        for column, strength in enumerate(levels):
            left = self._pixels(EDGE + column * step)
            each = plan if strength is None else plan.with_texture(strength)
            each = replace(each, geometry=replace(plan.geometry, region=spots[0].region))
            with closing(executor.render(each, [spot.region for spot in spots], len(spots))) as parts:
                for row, part in enumerate(parts):
                    top = self._pixels(SPOTS_TOP + row * ROW + LINE + 0.5)
                    part = part.repeat(self._zoom, axis=0).repeat(self._zoom, axis=1)
                    canvas.paste(part, left, top)
                    label = "no texture added" if strength is None else f"--texture {strength:g}"
                    canvas.write(label, left, top + len(part) + self._pixels(0.5))
                    progress((column * len(spots) + row + 1) / (len(levels) * len(spots)))
        extent = plan.geometry.sheet.extent
        for row, (name, region) in enumerate(spots):
            place = region.shifted(-extent.left, -extent.top).as_option()
            canvas.write(
                f"{row + 1}. {name}    --region {place}",
                self._pixels(EDGE),
                self._pixels(SPOTS_TOP + row * ROW),
            )
        self._overview(canvas, plan, spots)
        self._heading(canvas, [*title, "", "  ".join(_flags(options))])
        return canvas.pixels

    def _heading(self, canvas: "_Canvas", paragraphs: Sequence[str]) -> None:
        paragraphs = ["Proof. Print it at 100%, and not scaled to fit.", "", *paragraphs]
        wrapped = [
            textwrap.wrap(text, LETTERS_IN_LINE, break_on_hyphens=False) or [""] for text in paragraphs
        ]
        lines = [line for paragraph in wrapped for line in paragraph]
        for number, line in enumerate(lines if len(lines) <= LINES else [*lines[: LINES - 1], "..."]):
            canvas.write(line, self._pixels(EDGE + OVERVIEW[0] + 2 * GAP), self._pixels(EDGE + number * LINE))

    def _overview(self, canvas: "_Canvas", plan: Plan, spots: Sequence[Spot]) -> None:
        sheet, corner = plan.geometry.sheet, self._pixels(EDGE)
        factor = sheet.extent.size.scale_from(Size(*map(self._pixels, OVERVIEW)))
        canvas.paste(overview(plan, factor), corner, corner)

        def placed(region: Region) -> Region:
            inside = region.shifted(-sheet.extent.left, -sheet.extent.top)
            return Region(*(corner + round(edge / factor) for edge in inside))

        canvas.outline(placed(sheet.trim), max(self._pixels(0.1), 1))
        for number, spot in enumerate(spots, 1):
            box = placed(spot.region)
            canvas.outline(box, max(self._pixels(0.2), 1))
            canvas.write(f" {number} ", box.right, box.top, on_white=True)


class _Canvas:
    """White paper, and black ink. Both mean the same under any profile."""

    def __init__(self, layout: Layout, type_size: int) -> None:
        self._white, self._size = np.iinfo(layout.dtype).max, layout.size
        self._font = ImageFont.load_default(type_size)
        self._colours = 3 if layout.channels >= 3 else 1
        self.pixels = layout.empty(layout.size)
        self.pixels.fill(self._white)

    def paste(self, pixels: Pixels, left: int, top: int) -> None:
        self.pixels[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels

    def _ink(self, drawing: Image.Image, left: int, top: int) -> None:
        """Lay on a drawing in grey and opacity."""
        place = Size(*drawing.size).region.shifted(left, top)
        seen = place & self._size.region
        grey, opacity = np.dsplit(np.asarray(drawing)[seen.within(place)] / 255, 2)
        under = self.pixels[seen.slices]
        ink = np.dstack([grey] * self._colours + [np.ones_like(grey)] * (under.shape[2] - self._colours))
        under[:] = np.rint(under + opacity * (ink * self._white - under))

    def write(self, text: str, left: int, top: int, *, on_white: bool = False) -> None:
        text = text.replace("×", "x").encode("ascii", "replace").decode()  # All that Pillow's font holds.
        size = math.ceil(self._font.getlength(text)) + 1, math.ceil(self._font.getbbox("Ag,")[3])
        drawing = Image.new("LA", size, (255, 255) if on_white else (0, 0))
        ImageDraw.Draw(drawing).text((0, 0), text, (0, 255), self._font)
        self._ink(drawing, left, top)

    def outline(self, box: Region, width: int) -> None:
        """Black around white, which shows on any colour."""
        outer = box.grown(2 * width)
        drawing = Image.new("LA", outer.size)
        for grey, thickness in ((255, 2 * width), (0, width)):
            corners = 0, 0, outer.size.width - 1, outer.size.height - 1
            ImageDraw.Draw(drawing).rectangle(corners, outline=(grey, 255), width=thickness)
        self._ink(drawing, outer.left, outer.top)
