"""Prepare references for one factor: find their texture, and describe and index their patches."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.methods.texture.index import Index
from impasto.methods.texture.model import Model
from impasto.methods.texture.patches import Levels, Patching
from impasto.methods.texture.screening import patch_energy
from impasto.methods.texture.style import Laying
from impasto.methods.texture.transfer import stacked
from impasto.raster.planes import Planes, size_of, to_pixels
from impasto.raster.region import Size
from impasto.raster.resample import resize
from impasto.raster.wear import Wear, worn

MIRRORS = ((), (2,), (1,), (1, 2))  # Axes to flip. No turns: they would lay brushwork across its light.
FAINTEST = 1e-4
MIN_USABLE = 0.05  # If screening leaves a smaller share, the references are taken as they are.


class Prepared(NamedTuple):
    """Plain arrays, which can be kept in a file.

    In an atlas the references' parts lie one below the other, each followed by its mirror images.
    """

    parts: NDArray[np.intp]
    """For each: its reference's number, its rows and columns of cells, and how many times it lies there."""
    usable: NDArray[np.bool]
    """For each cell of the atlas, whether the patch that starts there can be lent."""
    grains: NDArray[np.float32]
    """The same for the strength of that patch's texture."""
    usual_grain: NDArray[np.float32]
    """The slope and the constant that give its logarithm from the roughness."""
    origins: NDArray[np.intp]
    """The row and the column at which each indexed patch starts."""
    amplitudes: NDArray[np.float32]
    points: NDArray[np.float32]
    centroids: NDArray[np.float32]
    homes: NDArray[np.intp]
    levels: Levels
    """The parts' texture, without the mirror images."""

    def texture(self, cell: int) -> Levels:
        """With the mirror images."""
        if self.parts[:, 3].max() == 1:
            return self.levels
        tops = self.parts[:, 1].cumsum() - self.parts[:, 1]
        sides = [cell >> level for level in range(len(self.levels))]
        return [
            stacked(
                [
                    np.flip(maps[:, top * side : (top + rows) * side, : columns * side], axes)
                    for top, (_, rows, columns, count) in zip(tops, self.parts, strict=True)
                    for axes in MIRRORS[:count]
                ]
            )
            for maps, side in zip(self.levels, sides, strict=True)
        ]


def _trend(roughness: NDArray[np.float32], grain: NDArray[np.float32]) -> NDArray[np.float32]:
    """The line of least squares, held level where all patches are about as rough."""
    spread = roughness - roughness.mean()
    slope = np.mean(spread * grain) / (spread.var() + 0.01)
    return np.array([slope, grain.mean() - slope * roughness.mean()], np.float32)


def _analyse(
    reference: Planes, scale: float, wear: Wear, model: Model, patching: Patching, laying: Laying
) -> tuple[Planes, Levels]:
    """A reference's guide, as the input's would be after the same loss of detail, and its texture."""
    cells = Size(*(side // patching.cell for side in size_of(reference))).region
    size = cells.scaled(patching.cell).size
    reference = reference[:, *size.region.slices]
    shrunk = to_pixels(resize(reference, size.shrunk(scale)))
    blurred = model.enlarge(worn(shrunk, wear), size, wear)
    guide = model.guide(blurred, cells.grown(patching.context), patching.cell)
    return guide, model.texture(reference, blurred, laying)


def prepare(
    references: Sequence[Sequence[Planes]], scale: float, model: Model, wear: Wear, surface: str | None
) -> Prepared:
    patching, laying = model.patching(scale, wear), model.style.laying(surface)
    numbers = [number for number, reference in enumerate(references) for _ in reference]
    parts = [part for reference in references for part in reference]
    room = model.atlas_pixels // sum(size_of(part).area for part in parts)
    mirrors = MIRRORS[: max(room, 1) if model.mirrors else 1]

    analysed = [_analyse(part, scale, wear, model, patching, laying) for part in parts]
    starts = np.s_[:, : 1 - patching.side, : 1 - patching.side]
    screens = [model.screen(guide, texture, patching)[None][starts] for guide, texture in analysed]
    if np.concatenate([screen.ravel() for screen in screens]).mean() < MIN_USABLE:
        screens = [np.ones_like(screen) for screen in screens]
    energies = [patch_energy(texture[0], patching.cell, patching.side)[starts] for _, texture in analysed]

    widest = max(screen.shape[2] for screen in screens) + patching.side - 1
    usable, described, grains, origins, top = [], [], [], [], 0
    for ((guide, _), screen, energy), axes in product(zip(analysed, screens, energies, strict=True), mirrors):
        found = model.describe(np.ascontiguousarray(np.flip(guide, axes)), patching, patching.step)
        screen, energy = np.flip(screen, axes)[0], np.flip(energy, axes)[0]
        kept = screen[:: patching.step, :: patching.step]
        padding = (0, patching.side - 1), (0, widest - screen.shape[1])
        usable.append(np.pad(screen, padding))
        grains.append(np.pad(np.sqrt(energy) + FAINTEST, padding, constant_values=1))
        described.append([each[kept] for each in found])
        origins.append(np.argwhere(kept) * patching.step + (top, 0))
        top += len(usable[-1])

    vectors, amplitudes, roughness, _ = map(np.concatenate, zip(*described, strict=True))
    all_grains, all_origins, index = np.vstack(grains), np.concatenate(origins), Index.of(vectors)
    sizes = np.array([texture[0].shape[1:] for _, texture in analysed]) // patching.cell
    return Prepared(
        np.column_stack([numbers, sizes, [len(mirrors)] * len(parts)]),
        np.vstack(usable),
        all_grains,
        _trend(roughness, np.log(all_grains[*all_origins.T])),
        all_origins,
        amplitudes,
        index.points,
        index.centroids,
        index.homes,
        [stacked(level) for level in zip(*(texture for _, texture in analysed), strict=True)],
    )
