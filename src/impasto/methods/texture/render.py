"""The pipeline, for one block of the output."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.model import Controls, Model
from impasto.methods.texture.protection import Protection
from impasto.raster.planes import Planes
from impasto.raster.project import projected
from impasto.raster.region import Region

if TYPE_CHECKING:
    from impasto.methods.texture.references.detail import Detail

POOLING = 8  # Fusers pool this many pixels a side, so their windows must lie on that grid.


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
        enlargement, margin = self.enlargement, self.model.geometry.fuser_margin
        if self.model.projects:
            # The margins can overlap: the fuser's error at a window's edge is too fine to affect projection.
            source = partial(self.model.source, enlargement, self.controls), enlargement.source_size
            return projected(self._unprojected, block, enlargement.size, *source, least_margin=margin)
        window = block.grown(margin) & enlargement.size.region
        return self._unprojected(window)[:, *block.within(window)]

    def _unprojected(self, region: Region) -> Planes:
        window = region.cells(POOLING).scaled(POOLING)
        planes = self._textured(window)
        if self.details:
            invented = np.full(planes.shape[1:], self.atlas is not None, np.float32)
            for detail in self.details:
                detail.lay(planes, window, invented)
        return planes[:, *region.within(window)]

    def _textured(self, window: Region) -> Planes:
        model, enlargement, atlas = self.model, self.enlargement, self.atlas
        if atlas is None:
            return model.plain(enlargement, window, self.controls)
        texture = atlas.transfer(atlas.match(enlargement, window, self.seed), window)
        planes = model.fuse(enlargement, texture, window, self.controls, atlas.surface)
        if self.protection and (weight := self.protection.weight(window, enlargement.size)) is not None:
            planes += weight * (model.plain(enlargement, window, self.controls) - planes)
        return planes
