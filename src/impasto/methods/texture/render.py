"""The pipeline, for one block of the output."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.model import Controls, Model, Painted
from impasto.methods.texture.protection import Protection
from impasto.raster.planes import Planes, Reader
from impasto.raster.project import project, window_of
from impasto.raster.region import Region
from impasto.raster.resample import shrink_cells

if TYPE_CHECKING:
    from impasto.methods.texture.references.detail import Detail

POOLING = 8  # Fusers pool this many pixels a side, so their windows must lie on that grid.


def _blended(first: Reader, second: Reader, weight: Reader, region: Region) -> Planes:
    planes = first(region)
    return planes + weight(region) * (second(region) - planes)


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
        size, source_size = self.enlargement.size, self.enlargement.source_size
        margin = self.model.geometry.fuser_margin
        if not self.model.projects:
            window = block.grown(margin) & size.region
            return self._unprojected(window).planes[:, *block.within(window)]
        # The margins can overlap: the fuser's error at a window's edge is too fine to affect projection.
        window = window_of(block, size, source_size, margin)
        planes, source = self._unprojected(window)
        return project(planes, window, block, size, source, source_size)

    def _unprojected(self, region: Region) -> Painted:
        window = region.cells(POOLING).scaled(POOLING)
        planes, source = self._textured(window)
        if self.details:
            invented = np.full(planes.shape[1:], self.atlas is not None, np.float32)
            for detail in self.details:
                detail.lay(planes, window, invented)
        return Painted(planes[:, *region.within(window)], source)

    def _textured(self, window: Region) -> Painted:
        model, enlargement, atlas = self.model, self.enlargement, self.atlas
        if atlas is None:
            return model.plain(enlargement, window, self.controls)
        texture = atlas.transfer(atlas.match(enlargement, window, self.seed), window)
        planes, source = model.fuse(enlargement, texture, window, self.controls, atlas.surface)
        if self.protection and (weight := self.protection.weight(window, enlargement.size)) is not None:
            plain = model.plain(enlargement, window, self.controls)
            planes += weight * (plain.planes - planes)
            shrunk = partial(shrink_cells, weight, window, 1, enlargement.size, enlargement.source_size)
            source = partial(_blended, source, plain.source, shrunk)
        return Painted(planes, source)
