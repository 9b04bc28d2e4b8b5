"""References, prepared once for one factor: their texture in one array, and an index of their patches."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.index import TAG_DEPTH, Index
from impasto.methods.texture.model import Model
from impasto.methods.texture.noise import noise
from impasto.methods.texture.patches import Levels, Matches
from impasto.methods.texture.preparation import Prepared, prepare
from impasto.methods.texture.transfer import transfer
from impasto.raster.planes import Planes
from impasto.raster.region import Region
from impasto.raster.wear import CLEAN, Wear

MAX_GAIN = 2.5


class Atlas:
    """Finds, for any region of an enlargement, the references' texture that suits it."""

    def __init__(
        self, prepared: Prepared, scale: float, model: Model, wear: Wear, surface: str | None
    ) -> None:
        self.prepared, self._model, self.surface = prepared, model, surface
        self._laying = model.style.laying(surface)
        self.patching = model.patching(scale, wear)
        self._texture = prepared.texture(self.patching.cell)
        self._index = Index(prepared.points, prepared.centroids, prepared.homes)
        numbers, rows, _, counts = prepared.parts.T
        self._reference_of_row = numbers.repeat(rows * counts)

    @classmethod
    def of(
        cls,
        references: Sequence[Sequence[Planes]],
        scale: float,
        model: Model,
        *,
        wear: Wear = CLEAN,
        surface: str | None = None,
    ) -> Self:
        """Each reference comes in parts. `wear` is the input's, and a built-in reference has a `surface`."""
        return cls(prepare(references, scale, model, wear, surface), scale, model, wear, surface)

    def match(self, enlargement: Enlargement, region: Region, seed: int) -> Matches:
        """Eq. 1, for every patch that touches a region of the output."""
        model, patching, prepared = self._model, self.patching, self.prepared
        patches = patching.covering(region)
        guide = model.guide(enlargement, patching.seen_by(patches), patching.cell)
        vectors, amplitude, roughness, slack = model.describe(guide, patching, patching.stride, self._laying)
        chance = noise(patches, TAG_DEPTH + 2, seed)
        tastes = model.variety * chance[..., 2:].reshape(-1, TAG_DEPTH)
        found = self._index.nearest(vectors.reshape(amplitude.size, -1), tastes).reshape(amplitude.shape)
        gains = (amplitude / prepared.amplitudes[found]).clip(1 / MAX_GAIN, MAX_GAIN)
        starts = self._wander(
            prepared.origins[found], np.rint(slack[..., None] * chance[..., :2]).astype(np.intp)
        )
        usual = np.exp(np.polyval(prepared.usual_grain, roughness))
        usual /= prepared.grains[starts[..., 0], starts[..., 1]]
        gains *= (usual.clip(max=MAX_GAIN) / gains) ** self._laying.evenness
        return Matches(patches, starts[..., 0], starts[..., 1], gains)

    def _wander(self, origins: NDArray[np.intp], offsets: NDArray[np.intp]) -> NDArray[np.intp]:
        """The origins moved by the offsets or, if no usable patch starts there, by their mirror images."""
        starts, usable = origins, self.prepared.usable
        for signs in ((-1, -1), (1, -1), (-1, 1), (1, 1)):
            moved = origins + offsets * signs
            inside = ((moved >= 0) & (moved < usable.shape)).all(axis=-1, keepdims=True)
            moved = np.where(inside, moved, starts)
            starts = np.where(usable[moved[..., :1], moved[..., 1:]], moved, starts)
        return starts

    def references_at(
        self, matches: Matches, rows: NDArray[np.intp], columns: NDArray[np.intp]
    ) -> NDArray[np.intp]:
        """Where these rows and columns of the output cross, the number of the reference that was matched."""
        stride, patches = self.patching.stride * self.patching.cell, matches.patches
        return self._reference_of_row[
            matches.rows[np.ix_(rows // stride - patches.top, columns // stride - patches.left)]
        ]

    def transfer(self, matches: Matches, region: Region) -> Levels:
        """Eq. 2: the matched texture over a region of the output."""
        return transfer(self._texture, self.patching, matches, region, average=self._model.averages)
