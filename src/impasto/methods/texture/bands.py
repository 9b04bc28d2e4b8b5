"""Models that move the references' own fine detail to the output intact."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from impasto.methods.texture import band_matching
from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.model import Controls, Model, Painted, setting
from impasto.methods.texture.patches import Levels, Patching
from impasto.methods.texture.screening import shows_paint
from impasto.methods.texture.style import Laying
from impasto.raster.edges import steepened
from impasto.raster.opencv import cv2
from impasto.raster.planes import LUMA_CHROMA, Plane, Planes, as_grey, as_luma_chroma
from impasto.raster.region import Region
from impasto.raster.resample import doubled, resize, shrink_cells
from impasto.raster.wear import Wear

HEADROOM = 0.07  # Nearer than this to black, texture fades: half of it would be cut off, and so add light.
LEAST_CONTOUR = 0.0005  # Luma to a pixel. A plain picture has no drawing, however its slopes rank.
LEAST_STEP = 0.03  # Luma across four pixels. A fainter edge is part of the paint.
FROM_CHROMA = np.linalg.inv(LUMA_CHROMA)[:, 1:]
REPAIRED_SCALE = 4  # From this factor on, wear is repaired in full.
HALVING_SCALE = 7  # From this factor on, the drawing has no detail that half size would lose.
SPECK_BERTH = 33  # The side of the square of pixels that a speck stands out from.
LEAST_SIGMA = 0.6  # Samples. A narrower Gaussian hardly reaches their neighbours.


def _despeckled(luma: Plane, amount: float) -> Plane:
    if not amount:
        return luma.copy()
    energy = np.asarray(cv2.blur(luma * luma, (SPECK_BERTH, SPECK_BERTH)), np.float32)
    limit = np.sqrt((np.abs(energy) + 1e-9) / amount**2, dtype=np.float32)
    return limit * np.tanh(luma / limit)


def _steep(enlargement: Enlargement, share: float) -> float:
    """The slope from which the steepest `share` of a picture starts."""
    return max(enlargement.slopes[int((1 - share) * len(enlargement.slopes))], LEAST_CONTOUR)


def _evenly_fused(drawing: Planes, chroma: Planes, strength: float, steep: float, left: float) -> Planes:
    """In place of the fuser's answer: one gain for all, eased off on contours so as not to fray them."""
    step = cv2.morphologyEx(as_grey(drawing)[0], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    contour = np.square(np.square(step * np.float32(1 / max(6 * steep, LEAST_STEP))))
    fused = np.empty((4, *contour.shape), np.float32)
    np.matmul(np.float32(strength) * FROM_CHROMA, chroma.swapaxes(0, 1), out=fused[:3].swapaxes(0, 1))
    fused[:3] += drawing
    np.divide(strength * (1 + left * contour), 1 + contour, out=fused[3])
    return fused


def fuser_settings(strength: float, enlargement: Enlargement, share: float, *, builtin: bool) -> Planes:
    """`share` is how much of the picture, from the steepest down, counts as its drawing."""
    steep = _steep(enlargement, share)
    return setting(
        strength, np.log2(np.clip(enlargement.scale, 4, 20)), builtin, enlargement.wear.compression, steep
    )


def _keep_dark(fused: Planes, drawing: Planes) -> None:
    """Fade what the fuser adds to a drawing where that is nearly black."""
    if (room := as_grey(drawing) / HEADROOM).min() < 1:
        fused[:3] -= drawing
        fused *= room.clip(0, 1)
        fused[:3] += drawing


def compose(fused: Planes, fine: Planes) -> Planes:
    """The picture at full size, from the fuser's answer and the texture's luma, which is used up."""
    planes = doubled(fused[:3])
    pairs_of_rows = fine.reshape(len(fused[3]), 2, -1)
    pairs_of_rows *= cv2.merge([fused[3]] * 2).reshape(len(fused[3]), 1, -1)
    planes += fine
    return planes


class BandModel(Model):
    """Texture is what the upscaler fails to restore in a reference: its luma, and its chroma at half size."""

    network_names = ("upscaler", "restorer", "fuser")
    atlas_pixels = 6 * 2**20
    mirrors = True
    averages = False
    projects = True
    variety = 0.05
    repairs = True

    patching = staticmethod(band_matching.patching)
    guide = staticmethod(band_matching.guide)
    describe = staticmethod(band_matching.describe)

    def draw(self, wear: Wear, planes: Planes) -> Planes:
        if not wear:
            return super().draw(wear, planes)
        return self.networks["restorer"](planes, setting(self.style.told(wear.compression)))

    def texture(self, reference: Planes, blurred: Enlargement, laying: Laying) -> Levels:
        lost = as_luma_chroma(reference - blurred.drawing(blurred.size.region, depth=3))
        chroma = resize(lost[1:], blurred.size.region.cells(2).size)
        luma = _despeckled(lost[0], laying.despeckling)
        return luma[None], laying.chroma * (self.style.worn_chroma if blurred.wear else 1) * chroma

    def screen(self, guide: Planes, texture: Levels, patching: Patching) -> NDArray[np.bool]:
        inner = slice(patching.context, -patching.context)
        return shows_paint(
            texture[0], texture[1], guide[3:, inner, inner] + band_matching.ACTIVITY_FLOOR, patching
        )

    def fuse(
        self,
        enlargement: Enlargement,
        texture: Levels,
        region: Region,
        controls: Controls,
        surface: str | None,
    ) -> Painted:
        style, wear = self.style, enlargement.wear
        strength = controls.texture * style.laying(surface).strength * (style.worn_strength if wear else 1)
        halved = self.drawing(enlargement, region.cells(2), 2, controls)
        share = style.worn_contours if wear else style.contours
        if style.laying(surface).fused:
            settings = fuser_settings(strength, enlargement, share, builtin=bool(surface))
            fused = self.networks["fuser"](halved, *texture, settings)
        else:
            fused = _evenly_fused(halved, texture[1], strength, _steep(enlargement, share), style.on_contours)
        _keep_dark(fused, halved)
        planes = compose(fused, texture[0])
        if enlargement.scale >= HALVING_SCALE:
            return Painted(
                planes, partial(self._source, enlargement, controls, halved, region, 2), texture[0]
            )
        whole = self.drawing(enlargement, region, 1, controls)
        planes += whole
        planes -= doubled(halved)
        return Painted(planes, partial(self._source, enlargement, controls, whole, region, 1), texture[0])

    def plain(self, enlargement: Enlargement, region: Region, controls: Controls) -> Painted:
        controls, cell = controls._replace(texture=0), 1 if enlargement.scale < HALVING_SCALE else 2
        drawing = self.drawing(enlargement, region.cells(cell), cell, controls)
        source = partial(self._source, enlargement, controls, drawing, region, cell)
        return Painted(drawing if cell == 1 else doubled(drawing), source)

    def _source(
        self,
        enlargement: Enlargement,
        controls: Controls,
        drawing: Planes,
        window: Region,
        cell: int,
        region: Region,
    ) -> Planes:
        """A region of the input without its wear, given the `drawing` over a window of the output."""
        given = enlargement.given(region)
        if not enlargement.wear:
            return given
        # With its edges steepened, or projection would take some of that back and leave rings.
        repaired = shrink_cells(
            drawing, window.cells(cell), cell, enlargement.size, enlargement.source_size, region
        )
        if invention := controls.texture * self.style.invention:
            repaired -= invention * enlargement.shrunk_invention(region)
        # A repair is a guess, and is worth less the less the wear is magnified.
        return given + min(math.log(enlargement.scale, REPAIRED_SCALE), 1) * (repaired - given)

    def drawing(self, enlargement: Enlargement, region: Region, cell: int, controls: Controls) -> Planes:
        """The drawing as it is shown, with one sample per `cell` output pixels."""
        style, read = self.style, partial(enlargement.drawing, cell=cell)
        sigma = max(style.edge_width * enlargement.scale / cell, LEAST_SIGMA)
        amount = controls.sharpen * (style.worn_steepening if enlargement.wear else style.steepening)
        return steepened(read, region, sigma, amount, controls.texture * style.invention, style.overshoot)
