"""The pipeline, for one block of the output."""

from dataclasses import dataclass

from impasto.imaging.planes import Planes
from impasto.imaging.region import Region
from impasto.texture.atlas import Atlas
from impasto.texture.enlargement import Enlargement
from impasto.texture.model import Model
from impasto.texture.project import project, projection_margin

POOLING = 4  # Fusers pool this many pixels a side, so their windows must lie on that grid.


@dataclass(frozen=True)
class TexturePainter:
    """Paints blocks. Without an atlas it invents nothing."""

    model: Model
    enlargement: Enlargement
    atlas: Atlas | None
    strength: float
    seed: int

    def __call__(self, block: Region) -> Planes:
        model, enlargement = self.model, self.enlargement
        grown = block.grown(self._margin) & enlargement.size.region
        window = grown.cells(POOLING).scaled(POOLING)
        if self.atlas is None:
            planes = model.plain(enlargement, window)
        else:
            texture = self.atlas.transfer(self.atlas.match(enlargement, window, self.seed), window)
            planes = model.fuse(enlargement, texture, window, self.strength)
        if model.projects:
            inside = window & enlargement.size.region
            project(planes[:, *inside.within(window)], inside, enlargement)
        return planes[:, *block.within(window)]

    @property
    def _margin(self) -> int:
        # The margins can overlap: the fuser's error near a window's edge is too fine to affect projection.
        size, source = self.enlargement.size, self.enlargement.source_size
        scale = max(size.width / source.width, size.height / source.height)
        return max(self.model.geometry.fuser_margin, projection_margin(scale) if self.model.projects else 0)
