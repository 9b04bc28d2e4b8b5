"""The map of which reference each area took its texture from, and how strongly."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from impasto.methods.texture.render import Block, TexturePainter
from impasto.raster.margins import pure_areas
from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels, Planes, to_pixels, to_planes
from impasto.raster.region import Region
from impasto.raster.resample import resample_pixels
from impasto.render.plan import Plan

FULL = 12 / 255  # The mean change in luma that is drawn at full brightness.
SQUARE = 12  # Output pixels a side that share one colour. It divides a block.
GOLDEN_TURN = 0.382  # Hues this far apart stay distinct for any number of references.


def colour_of(number: int) -> tuple[float, float, float]:
    return colorsys.hsv_to_rgb((0.07 + number * GOLDEN_TURN) % 1, 0.85, 1)


def legend(references: Sequence[str], *, has_details: bool) -> dict[str, str]:
    """What each of the map's colours, as `#rrggbb`, stands for."""
    names = {
        "#" + bytes(round(255 * level) for level in colour_of(number)).hex(): name
        or f"reference {number + 1}"
        for number, name in enumerate(references)
    }
    return names | ({"#ffffff": "true detail"} if has_details else {})


@dataclass(frozen=True)
class SourceMap:
    """Hue is the reference, brightness is the strength of its texture, and white is a true detail."""

    painter: TexturePainter
    plan: Plan
    noted: dict[Region, Pixels]
    """The squares of the blocks that were painted for the picture, which so need not be painted again."""

    def paint_and_note(self, block: Region) -> Planes:
        """A block of the picture."""
        painted = self.painter.paint(block)
        self.noted[block] = self._squares(painted, block)
        return painted.planes

    def __call__(self, block: Region) -> Planes:
        """A block of the map."""
        if (squares := self.noted.get(block)) is None:
            squares = self._squares(self.painter.paint(block), block)
        planes = to_planes(squares).repeat(SQUARE, axis=2).repeat(SQUARE, axis=1)
        planes = planes[:, *block.size.region.slices]
        for detail in self.painter.details:
            planes += detail.weight(block) * (1 - planes)
        return planes

    def _squares(self, painted: Block, block: Region) -> Pixels:
        """One pixel for each `SQUARE`."""
        picture, size, atlas = self.plan.source, self.plan.geometry.size, self.painter.atlas
        count = block.size.region.cells(SQUARE).size
        if atlas is None or painted.added is None or painted.matches is None:
            return np.zeros((count.height, count.width, 3), np.uint8)
        change = np.abs(painted.added[0])
        for _, part, purity in pure_areas(block, picture.pixels, size):
            change[part.within(block)] *= 1 - purity[0]
        if picture.alpha is not None:
            change *= resample_pixels(picture.alpha, size, block)[0].clip(0, 1)
        brightness = np.sqrt((cv2.resize(change, count, interpolation=cv2.INTER_AREA) / FULL).clip(0, 1))
        numbers = atlas.references_at(
            painted.matches, np.array(block.rows[::SQUARE]), np.array(block.columns[::SQUARE])
        )
        colours = np.array([colour_of(number) for number in range(numbers.max() + 1)], np.float32)
        return to_pixels(colours.T[:, numbers] * brightness)
