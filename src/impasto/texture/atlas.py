"""References, prepared once for one factor: their texture in one array, and an index of their patches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from impasto.imaging.planes import Planes, size_of, to_pixels
from impasto.imaging.region import Region, Size
from impasto.imaging.resample import resize
from impasto.texture.enlargement import Enlargement
from impasto.texture.index import TAG_DEPTH, Index
from impasto.texture.model import Model
from impasto.texture.noise import noise
from impasto.texture.patches import Matches
from impasto.texture.transfer import transfer

MIRRORS = ((), (2,), (1,), (1, 2))  # Axes to flip. No turns: they would lay brushwork across its light.
MAX_GAIN = 2.5


def _stack(textures: Sequence[Planes]) -> Planes:
    """The textures one below the other."""
    sizes = [size_of(texture) for texture in textures]
    shape = (len(textures[0]), sum(size.height for size in sizes), max(size.width for size in sizes))
    stacked = np.zeros(shape, np.float32)
    top = 0
    for texture, (width, height) in zip(textures, sizes, strict=True):
        stacked[:, top : top + height, :width] = texture
        top += height
    return stacked


class Atlas:
    """Finds, for any region of an enlargement, the references' texture that suits it."""

    def __init__(self, references: Sequence[Planes], scale: float, model: Model) -> None:
        self._model = model
        self.patching = patching = model.patching(scale)
        room = model.atlas_pixels // sum(size_of(reference).area for reference in references)
        mirrors = MIRRORS[: max(room, 1) if model.mirrors else 1]

        textures, vectors, amplitudes, origins = [], [], [], []
        top = 0
        for reference in references:
            guide, texture = self._analyse(reference, scale)
            for axes in mirrors:
                found = model.describe(np.ascontiguousarray(np.flip(guide, axes)), patching, patching.step)
                textures.append(np.flip(texture, axes))
                vectors.append(found.vectors.reshape(found.amplitude.size, -1))
                amplitudes.append(found.amplitude.ravel())
                origins.append(np.indices(found.amplitude.shape).reshape(2, -1).T * patching.step + (top, 0))
                top += texture.shape[1] // patching.cell

        self._texture = _stack(textures)
        self._index = Index(np.concatenate(vectors))
        self._amplitudes = np.concatenate(amplitudes)
        self._origins = np.concatenate(origins)

    def _analyse(self, reference: Planes, scale: float) -> tuple[Planes, Planes]:
        """A reference's guide, as the input's would be after the same loss of detail, and its texture."""
        cell = self.patching.cell
        cells = Size(*(side // cell for side in size_of(reference))).region
        size = cells.scaled(cell).size
        reference = reference[:, *size.region.slices]
        shrunk = to_pixels(resize(reference, Size(*(max(round(side / scale), 1) for side in size))))
        blurred = self._model.enlarge(shrunk, size)
        guide = self._model.guide(blurred, cells.grown(self.patching.context), cell)
        return guide, self._model.texture(reference, blurred)

    def match(self, enlargement: Enlargement, region: Region, seed: int) -> Matches:
        """Eq. 1, for every patch that touches a region of the output."""
        model, patching = self._model, self.patching
        patches = patching.covering(region)
        guide = model.guide(enlargement, patching.seen_by(patches), patching.cell)
        vectors, amplitude = model.describe(guide, patching, patching.stride)
        tastes = model.variety * noise(patches, TAG_DEPTH, seed).reshape(-1, TAG_DEPTH)
        found = self._index.nearest(vectors.reshape(amplitude.size, -1), tastes).reshape(amplitude.shape)
        gains = (amplitude / self._amplitudes[found]).clip(1 / MAX_GAIN, MAX_GAIN)
        return Matches(patches, self._origins[found, 0], self._origins[found, 1], gains)

    def transfer(self, matches: Matches, region: Region) -> Planes:
        """Eq. 2: the matched texture over a region of the output."""
        return transfer(self._texture, matches, self.patching, region, average=self._model.averages)

    def transfer_level(self, maps: Planes, matches: Matches, region: Region, pooling: int) -> Planes:
        """The same for other maps of the one reference, at 1 / `pooling` of its size."""
        patching = replace(self.patching, cell=self.patching.cell // pooling)
        return transfer(maps, matches, patching, region.cells(pooling), average=self._model.averages)
