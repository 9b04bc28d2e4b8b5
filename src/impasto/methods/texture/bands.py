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
from impasto.methods.texture.style import Laying, Style
from impasto.raster.edges import steepened
from impasto.raster.opencv import cv2
from impasto.raster.planes import LUMA_CHROMA, Plane, Planes, as_grey, as_luma_chroma, size_of
from impasto.raster.region import Region
from impasto.raster.resample import doubled, resize, shrink_cells
from impasto.raster.wear import Wear

FROM_CHROMA = np.linalg.inv(LUMA_CHROMA)[:, 1:]
REPAIRED_SCALE = 4  # From this factor on, wear is repaired in full.
HALVING_SCALE = 7  # From this factor on, the drawing has no detail that half size would lose.
SPECK_BERTH = 33  # The side of the square of pixels that a speck stands out from.
LEAST_SIGMA = 0.6  # Samples. A narrower Gaussian hardly reaches their neighbours.


def _finer(planes: Planes, factor: float) -> Planes:
    """What shrinking by a factor would lose."""
    size = size_of(planes)
    return planes - resize(resize(planes, size.shrunk(factor)), size)


def _despeckled(luma: Plane, amount: float) -> Plane:
    if not amount:
        return luma.copy()
    energy = np.asarray(cv2.blur(luma * luma, (SPECK_BERTH, SPECK_BERTH)), np.float32)
    limit = np.sqrt((np.abs(energy) + 1e-9) / amount**2, dtype=np.float32)
    return limit * np.tanh(luma / limit)


def _steep(enlargement: Enlargement, style: Style) -> float:
    """The slope from which a picture's contours start."""
    share = style.worn_contours if enlargement.wear else style.contours
    return max(enlargement.slopes[int((1 - share) * len(enlargement.slopes))], style.least_slope)


def _evenly_fused(drawing: Planes, chroma: Planes, strength: float, steep: float, style: Style) -> Planes:
    """In place of the fuser's answer: one gain for all, eased off on contours so as not to fray them."""
    step = cv2.morphologyEx(as_grey(drawing)[0], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    contour = np.square(np.square(step * np.float32(1 / max(6 * steep, style.least_step))))
    fused = np.empty((4, *contour.shape), np.float32)
    np.matmul(np.float32(strength) * FROM_CHROMA, chroma.swapaxes(0, 1), out=fused[:3].swapaxes(0, 1))
    fused[:3] += drawing
    np.divide(strength * (1 + style.on_contours * contour), 1 + contour, out=fused[3])
    return fused


def fuser_settings(strength: float, enlargement: Enlargement, style: Style, *, builtin: bool) -> Planes:
    steep = _steep(enlargement, style)
    return setting(
        strength, np.log2(np.clip(enlargement.scale, 4, 20)), builtin, enlargement.wear.compression, steep
    )


def _keep_in_range(fused: Planes, drawing: Planes, headroom: float) -> None:
    """Fade what the fuser adds to a drawing where that is nearly black or white."""
    if (room := (0.5 - np.abs(as_grey(drawing) - 0.5)) / headroom).min() < 1:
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
        luma, chroma = lost[:1], resize(lost[1:], blurred.size.region.cells(2).size)
        if laying.coarsest and blurred.scale > laying.coarsest:
            # Chroma is at half size, and loses somewhat more, since its patches show sooner.
            luma, chroma = _finer(luma, laying.coarsest), _finer(chroma, laying.coarsest / 3)
        luma = _despeckled(luma[0], laying.despeckling)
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
        if style.laying(surface).fused:
            settings = fuser_settings(strength, enlargement, style, builtin=bool(surface))
            fused = self.networks["fuser"](halved, *texture, settings)
        else:
            fused = _evenly_fused(halved, texture[1], strength, _steep(enlargement, style), style)
        _keep_in_range(fused, halved, style.headroom)
        planes = compose(fused, texture[0])
        if enlargement.scale >= HALVING_SCALE:
            return Painted(planes, partial(self._source, enlargement, halved, region, 2), texture[0])
        whole = self.drawing(enlargement, region, 1, controls)
        planes += whole
        planes -= doubled(halved)
        return Painted(planes, partial(self._source, enlargement, whole, region, 1), texture[0])

    def plain(self, enlargement: Enlargement, region: Region, controls: Controls) -> Painted:
        controls, cell = controls._replace(texture=0), 1 if enlargement.scale < HALVING_SCALE else 2
        drawing = self.drawing(enlargement, region.cells(cell), cell, controls)
        source = partial(self._source, enlargement, drawing, region, cell)
        return Painted(drawing if cell == 1 else doubled(drawing), source)

    @staticmethod
    def _source(
        enlargement: Enlargement, drawing: Planes, window: Region, cell: int, region: Region
    ) -> Planes:
        """A region of the input without its wear, given the `drawing` over a window of the output."""
        given = enlargement.given(region)
        if not enlargement.wear:
            return given
        # As it is shown, or projection would take some of its sharpness back and leave rings.
        repaired = shrink_cells(
            drawing, window.cells(cell), cell, enlargement.size, enlargement.source_size, region
        )
        # A repair is a guess, and is worth less the less the wear is magnified.
        return given + min(math.log(enlargement.scale, REPAIRED_SCALE), 1) * (repaired - given)

    def drawing(self, enlargement: Enlargement, region: Region, cell: int, controls: Controls) -> Planes:
        """The drawing as it is shown, with one sample per `cell` output pixels."""
        style = self.style
        invention = min(controls.texture, 1) * style.invention  # More than it has learned would be halos.
        sigma = max(style.edge_width * enlargement.scale / cell, LEAST_SIGMA)
        amount = controls.sharpen * (style.worn_steepening if enlargement.wear else style.steepening)

        def read(part: Region) -> Planes:
            planes = enlargement.drawing(part, cell, depth=4 if invention else 3)
            return planes[:3] + invention * planes[3] if len(planes) == 4 else planes

        return steepened(read, region, sigma, amount, style.faint_edge)
