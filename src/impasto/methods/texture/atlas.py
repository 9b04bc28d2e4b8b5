"""References, prepared once for one factor: their texture in one array, and an index of their patches."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.index import TAG_DEPTH, Index
from impasto.methods.texture.model import Model
from impasto.methods.texture.noise import noise
from impasto.methods.texture.patches import Levels, Matches
from impasto.methods.texture.screening import patch_energy
from impasto.methods.texture.transfer import stacked, transfer
from impasto.raster.planes import Planes, size_of, to_pixels
from impasto.raster.region import Region, Size
from impasto.raster.resample import resize
from impasto.raster.wear import CLEAN, Wear, worn

MIRRORS = ((), (2,), (1,), (1, 2))  # Axes to flip. No turns: they would lay brushwork across its light.
MAX_GAIN = 2.5
FAINTEST = 1e-4
MIN_USABLE = 0.05  # If screening leaves a smaller share, the references are taken as they are.


def _trend(roughness: NDArray[np.float32], grain: NDArray[np.float32]) -> np.poly1d:
    """The line of least squares, held level where all patches are about as rough."""
    spread = roughness - roughness.mean()
    slope = np.mean(spread * grain) / (spread.var() + 0.01)
    return np.poly1d([slope, grain.mean() - slope * roughness.mean()])


class Atlas:
    """Finds, for any region of an enlargement, the references' texture that suits it."""

    def __init__(
        self,
        references: Sequence[Sequence[Planes]],
        scale: float,
        model: Model,
        *,
        wear: Wear = CLEAN,
        surface: str | None = None,
    ) -> None:
        """Each reference comes in parts. `wear` is the input's, and a built-in reference has a `surface`."""
        self._model = model
        self.surface = surface
        self._laying = model.style.laying(surface)
        self.patching = patching = model.patching(scale, wear)
        parts = [(number, part) for number, reference in enumerate(references) for part in reference]
        room = model.atlas_pixels // sum(size_of(part).area for _, part in parts)
        mirrors = MIRRORS[: max(room, 1) if model.mirrors else 1]

        analysed = [(number, *self._analyse(part, scale, wear)) for number, part in parts]
        screens = [model.screen(guide, texture, patching) for _, guide, texture in analysed]
        screens = [screen[None, : 1 - patching.side, : 1 - patching.side] for screen in screens]
        if np.concatenate([screen.ravel() for screen in screens]).mean() < MIN_USABLE:
            screens = [np.ones_like(screen) for screen in screens]

        widest = max(screen.shape[2] for screen in screens) + patching.side - 1
        textures, usable, described, grains, origins = [], [], [], [], []
        energies = [patch_energy(texture[0], patching.cell, patching.side) for *_, texture in analysed]
        self._reference_of_row: list[int] = []
        for ((number, guide, texture), screen, energy), axes in product(
            zip(analysed, screens, energies, strict=True), mirrors
        ):
            found = model.describe(np.ascontiguousarray(np.flip(guide, axes)), patching, patching.step)
            starts = np.flip(screen, axes)[0]
            kept = starts[:: patching.step, :: patching.step]
            textures.append([np.flip(level, axes) for level in texture])
            padding = (0, patching.side - 1), (0, widest - starts.shape[1])
            usable.append(np.pad(starts, padding))
            described.append([each[kept] for each in found])
            energy = np.flip(energy[:, : 1 - patching.side, : 1 - patching.side], axes)[0]
            grains.append(np.pad(np.sqrt(energy) + FAINTEST, padding, constant_values=1))
            origins.append(np.argwhere(kept) * patching.step + (len(self._reference_of_row), 0))
            self._reference_of_row += [number] * len(usable[-1])

        self._texture = [stacked(level) for level in zip(*textures, strict=True)]
        self._usable = np.vstack(usable)
        vectors, self._amplitudes, roughness, _ = map(np.concatenate, zip(*described, strict=True))
        self._index = Index(vectors)
        self._origins = np.concatenate(origins)
        self._grains = np.vstack(grains)
        self._usual_grain = _trend(roughness, np.log(self._grains[*self._origins.T]))

    def _analyse(self, reference: Planes, scale: float, wear: Wear) -> tuple[Planes, Levels]:
        """A reference's guide, as the input's would be after the same loss of detail, and its texture."""
        cell = self.patching.cell
        cells = Size(*(side // cell for side in size_of(reference))).region
        size = cells.scaled(cell).size
        reference = reference[:, *size.region.slices]
        shrunk = to_pixels(resize(reference, size.shrunk(scale)))
        blurred = self._model.enlarge(worn(shrunk, wear), size, wear)
        guide = self._model.guide(blurred, cells.grown(self.patching.context), cell)
        return guide, self._model.texture(reference, blurred, self._laying)

    def match(self, enlargement: Enlargement, region: Region, seed: int) -> Matches:
        """Eq. 1, for every patch that touches a region of the output."""
        model, patching = self._model, self.patching
        patches = patching.covering(region)
        guide = model.guide(enlargement, patching.seen_by(patches), patching.cell)
        vectors, amplitude, roughness, slack = model.describe(guide, patching, patching.stride, self._laying)
        chance = noise(patches, TAG_DEPTH + 2, seed)
        tastes = model.variety * chance[..., 2:].reshape(-1, TAG_DEPTH)
        found = self._index.nearest(vectors.reshape(amplitude.size, -1), tastes).reshape(amplitude.shape)
        gains = (amplitude / self._amplitudes[found]).clip(1 / MAX_GAIN, MAX_GAIN)
        starts = self._wander(
            self._origins[found], np.rint(slack[..., None] * chance[..., :2]).astype(np.intp)
        )
        usual = np.exp(self._usual_grain(roughness)) / self._grains[starts[..., 0], starts[..., 1]]
        gains *= (usual.clip(max=MAX_GAIN) / gains) ** self._laying.evenness
        return Matches(patches, starts[..., 0], starts[..., 1], gains)

    def _wander(self, origins: NDArray[np.intp], offsets: NDArray[np.intp]) -> NDArray[np.intp]:
        """The origins moved by the offsets or, if no usable patch starts there, by their mirror images."""
        starts = origins
        for signs in ((-1, -1), (1, -1), (-1, 1), (1, 1)):
            moved = origins + offsets * signs
            inside = ((moved >= 0) & (moved < self._usable.shape)).all(axis=-1, keepdims=True)
            moved = np.where(inside, moved, starts)
            starts = np.where(self._usable[moved[..., :1], moved[..., 1:]], moved, starts)
        return starts

    def references_at(self, enlargement: Enlargement, region: Region, seed: int) -> NDArray[np.intp]:
        """For each pixel of a region, the number of the reference that its texture is from."""
        matches = self.match(enlargement, region, seed)
        stride = self.patching.stride * self.patching.cell
        spread = np.array(self._reference_of_row)[matches.rows].repeat(stride, axis=0).repeat(stride, axis=1)
        return spread[region.within(matches.patches.scaled(stride))]

    def transfer(self, matches: Matches, region: Region) -> Levels:
        """Eq. 2: the matched texture over a region of the output."""
        return transfer(self._texture, self.patching, matches, region, average=self._model.averages)
