"""A method with its settings and references: all that stays the same from picture to picture."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from impasto.errors import OptionError, require
from impasto.files.folders import images_in
from impasto.files.picture import Picture
from impasto.files.scan import Scan, Source, StrPath, paths_among
from impasto.jobs.commission import Commission, Palette
from impasto.jobs.lenders import Lenders
from impasto.jobs.physical import Ruler
from impasto.jobs.planner import METHODS, Method, Planner
from impasto.jobs.request import PictureOptions
from impasto.jobs.sizing import Frame
from impasto.methods.selfsimilar.settings import SelfSimilarity
from impasto.methods.texture.model_file import KINDS, SHIPPED, ModelFile
from impasto.methods.texture.prior import Prior
from impasto.methods.texture.protection import Protection
from impasto.raster.compression import jpeg_quality

MAX_STRENGTH = 2
# References are prepared for a few factors and qualities only, so that pictures share them.
RUNGS = 8  # Factors per doubling.
QUALITIES = (40, 60, 75, 85, 93)


def _files_among(sources: Sequence[Source | None]) -> list[Path]:
    return [file for path in paths_among(sources) for file in (images_in(path) if path.is_dir() else [path])]


class Studio:
    """Turns pictures into commissions, which its `planner` turns into plans."""

    def __init__(
        self,
        references: Sequence[Source] = (),
        *,
        method: str = "texture",
        strength: float = 1,
        seed: int = 0,
        surface: str = "auto",
        reference_ppi: float | Sequence[float] | None = None,
        sizes: StrPath | None = None,
        model: StrPath | None = None,
        device: str = "auto",
        self_similarity: SelfSimilarity | None = None,
    ) -> None:
        require(method in METHODS, f"unknown method {method!r}; use {', '.join(METHODS)}")
        require(0 <= strength <= MAX_STRENGTH, f"the texture runs from 0 to {MAX_STRENGTH}, not {strength:g}")
        require(0 <= seed <= 2**63 and seed % 1 == 0, "the seed must be a whole number from 0 to 2⁶³")
        if references and surface != "auto":
            raise OptionError("a surface stands in for references; give one or the other")
        if method != "texture" and (references or model or surface != "auto"):
            raise OptionError(f"the method {method} uses no references, surface or model; leave them out")
        if method in ("esr", "hft"):
            self_similarity = self_similarity or SelfSimilarity()
        else:
            require(not self_similarity, "self_similarity is for the methods esr and hft")

        self.model_name = Path(model or SHIPPED).name
        file = ModelFile.read(Path(model or SHIPPED)) if method == "texture" else None
        self.method = Method(method, int(seed), device, file, self_similarity)
        self.planner = Planner(self.method)
        self._strength, self._surface = strength if file else 0, surface
        self._prior = file.prior if file else Prior({}, {})
        self._prior.check(surface)
        self._swatches = cache(self._prior.swatches)
        self._ruler = Ruler(len(references), reference_ppi, sizes)
        self._lenders = None
        if file and strength and references:
            self._lenders = Lenders(references, self._ruler, KINDS[file.kind].atlas_pixels)
        elif file and strength:
            require(self._prior.sheets, f"{model}: this model paints from a reference; give one")
        self.originals = _files_among([*(self._lenders.paths if self._lenders else references), model, sizes])
        """Files that no output may replace."""

    def commission(
        self,
        scan: Scan,
        picture: Picture,
        frame: Frame,
        options: PictureOptions,
        notices: list[str],
        announce: Callable[[Palette], object] | None = None,
    ) -> Commission:
        """Decide what serves a picture. `announce` hears of the palette as soon as it is known."""
        mask, file = options.get("protect"), self.method.model_file
        protection = None if mask is None else Protection.read(mask, scan.size)
        quality = jpeg_quality(picture.pixels) if file and KINDS[file.kind].repairs else None
        bare = Commission(picture, frame, picture.is_deep, quality)
        if not self._strength:
            return bare
        palette = self._palette(scan, bare, options.get("painting_size"), notices)
        if announce:
            announce(palette)
        details = self._lenders.details(scan, picture, frame.size) if self._lenders else ()
        return replace(bare, strength=self._strength, palette=palette, details=details, protection=protection)

    def _palette(
        self, scan: Scan, bare: Commission, painting_size: str | None, notices: list[str]
    ) -> Palette:
        picture, scale, quality = bare.picture, bare.frame.scale, bare.quality
        ppi = self._ruler.of_output(scan, bare.frame.size, painting_size, notices)
        surface = None
        if self._lenders:
            references = tuple(self._lenders.lend(scan.identity, picture, scale, ppi, notices))
        else:
            judged = self._surface == "auto"
            surface = self._prior.surface_of(picture.pixels, scale) if judged else self._surface
            references = (self._swatches(surface),)
        rung = 2 ** (round(math.log2(scale) * RUNGS) / RUNGS)
        rough_quality = quality and min(QUALITIES, key=lambda each: abs(each - quality))
        return Palette(references, surface, rung, picture.profile, picture.is_neutral, rough_quality)
