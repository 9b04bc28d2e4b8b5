"""The paper's model, which matches and moves VGG features."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.model import Controls, Model, Painted
from impasto.methods.texture.patches import Descriptors, Levels, Patching
from impasto.methods.texture.style import Laying
from impasto.raster.planes import Planes, as_grey
from impasto.raster.region import Region
from impasto.raster.wear import Wear

VGG_MARGIN = 3  # Cells that relu3_1 sees around its own.


class FeatureModel(Model):
    """Eq. 1–3 as published: match on relu3_1, transfer relu1_1, and let the fuser paint."""

    network_names = ("upscaler", "fuser", "matcher", "extractor")
    atlas_pixels = 2**20
    mirrors = False
    averages = True
    projects = False
    variety = 0.0
    repairs = False

    def patching(self, scale: float, wear: Wear) -> Patching:
        return Patching(cell=4, side=3, stride=2, step=2, context=0, focus=3)

    def guide(self, enlargement: Enlargement, cells: Region, cell: int) -> Planes:
        window = cells.grown(VGG_MARGIN)
        return self.networks["matcher"](enlargement.bicubic(window.scaled(cell)))[:, *cells.within(window)]

    def describe(
        self, guide: Planes, patching: Patching, step: int, laying: Laying | None = None
    ) -> Descriptors:
        windows = sliding_window_view(guide, (patching.side, patching.side), axis=(1, 2))[:, ::step, ::step]
        vectors = np.moveaxis(windows, 0, -1).reshape(*windows.shape[1:3], -1)
        # Among unit vectors, the nearest is the one with the highest normalised correlation.
        length = np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)
        ones = np.ones(vectors.shape[:2], np.float32)
        return Descriptors(vectors / length, amplitude=ones, roughness=0 * ones, slack=0 * ones)

    def texture(self, reference: Planes, blurred: Enlargement, laying: Laying) -> Levels:
        return [self.networks["extractor"](reference)]

    def screen(self, guide: Planes, texture: Levels, patching: Patching) -> NDArray[np.bool]:
        return np.ones(guide.shape[1:], bool)

    def fuse(
        self,
        enlargement: Enlargement,
        texture: Levels,
        region: Region,
        controls: Controls,
        surface: str | None,
    ) -> Painted:
        plain = enlargement.bicubic(region)
        added = controls.texture * (self.networks["fuser"](enlargement.drawing(region), *texture) - plain)
        return Painted(plain + added, enlargement.given, as_grey(added))

    def plain(self, enlargement: Enlargement, region: Region, controls: Controls) -> Painted:
        return Painted(enlargement.bicubic(region), enlargement.given)
