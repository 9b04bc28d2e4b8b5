"""The map of which reference each area took its texture from, and how strongly."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from impasto.methods.texture.render import TexturePainter
from impasto.raster.planes import Planes, as_grey
from impasto.raster.region import Region
from impasto.render.plan import Plan
from impasto.render.renderer import finished

FULL = 12 / 255  # The mean change that is drawn at full brightness.
SQUARE = 12  # Output pixels a side that the change is averaged over. It divides a block.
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


def _evened(plane: Planes) -> Planes:
    for _ in range(2):
        starts = np.arange(0, len(plane), SQUARE)
        lengths = np.diff(starts, append=len(plane))
        means = np.divide(np.add.reduceat(plane, starts), lengths[:, None], dtype=np.float32)
        plane = means.repeat(lengths, axis=0).T
    return plane


@dataclass(frozen=True)
class MapPainter:
    """Hue is the reference, brightness is how much was invented, and white is a true detail."""

    painter: TexturePainter
    plan: Plan

    def __call__(self, block: Region) -> Planes:
        planes = self._invented(block)
        for detail in self.painter.details:
            planes += detail.weight(block) * (1 - planes)
        return planes

    def _invented(self, block: Region) -> Planes:
        painter, picture = self.painter, self.plan.picture
        if painter.atlas is None:
            return np.zeros((3, len(block.rows), len(block.columns)), np.float32)
        textured, plain = (
            finished(each, self.plan, block) for each in (painter, replace(painter, atlas=None))
        )
        change = np.abs(as_grey((textured - plain)[: picture.pixels.shape[2]]))
        change *= 1 if picture.alpha is None else textured[-1]
        brightness = np.sqrt((_evened(change[0]) / FULL).clip(max=1))

        numbers = painter.atlas.references_at(painter.enlargement, block, painter.seed)
        colours = np.array([colour_of(number) for number in range(numbers.max() + 1)], np.float32)
        return colours.T[:, numbers] * brightness
