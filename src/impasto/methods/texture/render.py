"""The pipeline, for one block of the output."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.model import Controls, Model, Painted
from impasto.methods.texture.patches import Matches
from impasto.methods.texture.protection import Protection
from impasto.raster.planes import Planes, Reader
from impasto.raster.project import project, window_of
from impasto.raster.region import Region
from impasto.raster.resample import shrink_cells

if TYPE_CHECKING:
    from impasto.methods.texture.references.detail import Detail

POOLING = 8  # Fusers pool this many pixels a side, so their windows must lie on that grid.
TELLING_WEAR = 0.3  # From here on, a close-up's own colours count in full.


def _blended(first: Reader, second: Reader, weight: Reader, region: Region) -> Planes:
    planes = first(region)
    return planes + weight(region) * (second(region) - planes)


class Block(NamedTuple):
    """Its colours and, if it has texture, the luma that was added and where that came from."""

    planes: Planes
    added: Planes | None
    matches: Matches | None


@dataclass(frozen=True)
class TexturePainter:
    """Paints blocks. Without an atlas it invents nothing."""

    model: Model
    enlargement: Enlargement
    atlas: Atlas | None
    controls: Controls
    seed: int
    protection: Protection | None = None
    details: tuple["Detail", ...] = ()

    def __call__(self, block: Region) -> Planes:
        return self.paint(block).planes

    def paint(self, block: Region) -> Block:
        size, source_size = self.enlargement.size, self.enlargement.source_size
        # The margins can overlap: the fuser's error at a window's edge is too fine to affect projection.
        region = window_of(block, size, source_size, self.model.geometry.fuser_margin)
        window = region.cells(POOLING).scaled(POOLING)
        matches = self.atlas.match(self.enlargement, window, self.seed) if self.atlas else None
        planes, source, added = self._textured(window, matches)
        if self.details:
            source = self._lay_details(planes, window, source)
        if self.model.projects:
            planes = project(planes[:, *region.within(window)], region, block, size, source, source_size)
        else:
            planes = planes[:, *block.within(window)]
        return Block(planes, None if added is None else added[:, *block.within(window)], matches)

    def _lay_details(self, planes: Planes, window: Region, source: Reader) -> Reader:
        """Returns what they are to shrink back to. A close-up is truer than any repair of a worn input."""
        uncovered, enlargement = np.ones(planes.shape[1:], np.float32), self.enlargement
        for detail in self.details:
            detail.lay(planes, window, uncovered, self.atlas is not None)
        if not enlargement.wear or uncovered.min() == 1:
            return source
        weight = min(max(*enlargement.wear, 0) / TELLING_WEAR, 1) * (1 - uncovered[None])
        laid, share = (
            partial(shrink_cells, each, window, 1, enlargement.size, enlargement.source_size)
            for each in (planes, weight)
        )
        return partial(_blended, source, laid, share)

    def _textured(self, window: Region, matches: Matches | None) -> Painted:
        model, enlargement, atlas = self.model, self.enlargement, self.atlas
        if atlas is None or matches is None:
            return model.plain(enlargement, window, self.controls)
        painted = model.fuse(
            enlargement, atlas.transfer(matches, window), window, self.controls, atlas.surface
        )
        weight = self.protection.weight(window, enlargement.size) if self.protection else None
        if weight is None:
            return painted
        plain = model.plain(enlargement, window, self.controls)
        shrunk = partial(shrink_cells, weight, window, 1, enlargement.size, enlargement.source_size)
        return Painted(
            painted.planes + weight * (plain.planes - painted.planes),
            partial(_blended, painted.source, plain.source, shrunk),
            None if painted.added is None else (1 - weight) * painted.added,
        )
