"""The pipeline, for one block of the output."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from impasto.imaging.planes import Planes
from impasto.imaging.project import project, projection_margin
from impasto.imaging.region import Region
from impasto.texture.atlas import Atlas
from impasto.texture.enlargement import Enlargement
from impasto.texture.model import Model
from impasto.texture.protection import Protection

if TYPE_CHECKING:
    from impasto.texture.detail import Detail

POOLING = 8  # Fusers pool this many pixels a side, so their windows must lie on that grid.


@dataclass(frozen=True)
class TexturePainter:
    """Paints blocks. Without an atlas it invents nothing."""

    model: Model
    enlargement: Enlargement
    atlas: Atlas | None
    strength: float
    seed: int
    protection: Protection | None = None
    details: tuple["Detail", ...] = ()

    def __call__(self, block: Region) -> Planes:
        enlargement, whole = self.enlargement, self.enlargement.size.region
        window = (block.grown(self._margin) & whole).cells(POOLING).scaled(POOLING)
        planes = self._textured(window)
        for detail in self.details:
            detail.lay(planes, window)
        if self.model.projects:
            inside = window & whole
            project(
                planes[:, *inside.within(window)],
                inside,
                whole.size,
                enlargement.source,
                enlargement.source_size,
            )
        return planes[:, *block.within(window)]

    def _textured(self, window: Region) -> Planes:
        model, enlargement, atlas = self.model, self.enlargement, self.atlas
        if atlas is None:
            return model.plain(enlargement, window)
        texture = atlas.transfer(atlas.match(enlargement, window, self.seed), window)
        planes = model.fuse(enlargement, texture, window, self.strength, generic=atlas.generic)
        if self.protection and (weight := self.protection.weight(window, enlargement.size)) is not None:
            planes += weight * (model.plain(enlargement, window) - planes)
        return planes

    @property
    def _margin(self) -> int:
        # The margins can overlap: the fuser's error near a window's edge is too fine to affect projection.
        reach = projection_margin(self.enlargement.scale) if self.model.projects else 0
        return max(self.model.geometry.fuser_margin, reach)
