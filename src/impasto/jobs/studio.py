"""A method with its settings, model and references: all that stays the same from picture to picture."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from impasto.errors import OptionError, require
from impasto.imaging.compression import jpeg_quality
from impasto.imaging.folders import images_in
from impasto.imaging.picture import Picture
from impasto.imaging.planes import Reader
from impasto.imaging.resample import resample_pixels
from impasto.imaging.scan import Scan, Source, StrPath
from impasto.jobs.commission import Commission, Palette
from impasto.jobs.lenders import Lenders
from impasto.jobs.memory import recycle_memory
from impasto.jobs.physical import Ruler
from impasto.jobs.plan import BLOCK, Plan, finished
from impasto.jobs.request import PictureOptions
from impasto.jobs.sizing import Frame
from impasto.jobs.sources import SourcePainter
from impasto.selfsimilar.render import SelfSimilarPainter
from impasto.selfsimilar.settings import SelfSimilarity
from impasto.texture.atlas import Atlas
from impasto.texture.enlargement import Enlargement
from impasto.texture.model import Model
from impasto.texture.model_file import KINDS, SHIPPED, ModelFile
from impasto.texture.prior import Prior
from impasto.texture.protection import Protection
from impasto.texture.render import POOLING, TexturePainter

METHODS = ("texture", "esr", "hft", "bicubic")
MAX_STRENGTH = 2
HEAD_START = 12  # Blocks
# References are prepared for a few factors and qualities only, so that pictures share them.
RUNGS = 8  # Factors per doubling.
QUALITIES = (40, 60, 75, 85, 93)


def _start(file: ModelFile | None, device: str) -> Model:
    from impasto.texture.runtime import start

    assert file
    return start(file, device)


def _prepare_atlas(model: Callable[[], Model], palette: Palette) -> Atlas:
    parts = [each.planes(palette.profile, neutral=palette.neutral) for each in palette.references]
    if palette.surface and palette.scale < 4:  # Only the finest grain is lent, and swatches cost far more.
        parts = [swatches[::4] for swatches in parts]
    return Atlas(parts, palette.scale, model(), quality=palette.quality, generic=bool(palette.surface))


def _files_in(sources: Sequence[Source | None]) -> list[Path]:
    paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
    return [file for path in paths for file in (images_in(path) if path.is_dir() else [path])]


class Studio:
    """Turns pictures into commissions, and commissions into plans.

    The second needs no files, so a studio that is sent to another machine can still do it.
    """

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
        recycle_memory()
        require(method in METHODS, f"unknown method {method!r}; use {', '.join(METHODS)}")
        require(
            0 <= strength <= MAX_STRENGTH, f"the texture must be from 0 to {MAX_STRENGTH}, not {strength:g}"
        )
        require(0 <= seed <= 2**63 and seed % 1 == 0, "the seed must be a whole number from 0 to 2⁶³")
        require(
            surface == "auto" or not references, "a surface stands in for references; give one or the other"
        )
        if method != "texture" and (references or model or surface != "auto"):
            raise OptionError(f"the method {method} uses no references, surface or model; leave them out")
        self.method, self.seed, self.surface, self.device = method, int(seed), surface, device
        is_self_similar = method in ("esr", "hft")
        require(is_self_similar or not self_similarity, "self_similarity is for the methods esr and hft")
        self.self_similarity = self_similarity or SelfSimilarity() if is_self_similar else None
        self.model_name = Path(model or SHIPPED).name
        self.model_file = ModelFile.read(Path(model or SHIPPED)) if method == "texture" else None
        self.prior = self.model_file.prior if self.model_file else Prior({}, {})
        self.strength = strength if self.model_file else 0
        self._ruler = Ruler(len(references), reference_ppi, sizes)
        self._lenders = None
        if self.model_file:
            self.prior.check(surface)
            if strength and references:
                self._lenders = Lenders(references, self._ruler, KINDS[self.model_file.kind].atlas_pixels)
            elif strength and not self.prior.sheets:
                raise OptionError(f"{model}: this model paints from a reference; give one")
        lent = self._lenders.paths if self._lenders else references
        self.protected = _files_in([*lent, model, sizes])
        """Files that no output may replace."""
        self._start_caches()

    def _start_caches(self) -> None:
        self._starting, self._preparing = threading.Lock(), threading.Lock()
        self._model = cache(partial(_start, self.model_file, self.device))
        self._atlas = lru_cache(maxsize=3)(partial(_prepare_atlas, self._model))
        self._swatches = cache(self.prior.swatches)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        recycle_memory()
        vars(self).update(state)
        self._start_caches()

    def commission(
        self,
        scan: Scan,
        picture: Picture,
        frame: Frame,
        options: PictureOptions,
        notices: list[str],
        rehearse: Callable[[Palette], object],
    ) -> Commission:
        """Decide what serves a picture. `rehearse` hears of the palette as soon as it is known."""
        mask = options.get("protect")
        protection = None if mask is None else Protection.read(mask, scan.size)
        repairs = self.model_file and KINDS[self.model_file.kind].repairs
        quality = jpeg_quality(picture.pixels) if repairs else None
        commission = Commission(picture, frame, picture.is_deep, quality)
        if not self.strength:
            return commission
        palette = self._palette(scan, commission, options.get("painting_size"), notices)
        rehearse(palette)
        details = self._lenders.details(scan, picture, frame.size) if self._lenders else ()
        return replace(
            commission, strength=self.strength, palette=palette, details=details, protection=protection
        )

    def _palette(
        self, scan: Scan, bare: Commission, painting_size: str | None, notices: list[str]
    ) -> Palette:
        picture, scale, damage = bare.picture, bare.frame.scale, bare.quality
        ppi = self._ruler.of_output(scan, bare.frame.size, painting_size, notices)
        surface = None
        if self._lenders:
            references = tuple(self._lenders.lend(scan.identity, picture, scale, ppi, notices))
        else:
            judged = self.surface == "auto"
            surface = self.prior.surface_of(picture.pixels, scale) if judged else self.surface
            references = (self._swatches(surface),)
        rung = 2 ** (round(math.log2(scale) * RUNGS) / RUNGS)
        quality = damage and min(QUALITIES, key=lambda each: abs(each - damage))
        return Palette(references, surface, rung, picture.profile, picture.is_neutral, quality)

    def _started_model(self) -> Model:
        with self._starting:
            return self._model()

    def prepare(self, palette: Palette | None) -> tuple[Model, Atlas | None]:
        model = self._started_model()
        with self._preparing:
            return model, self._atlas(palette) if palette else None

    def _enlarge(self, commission: Commission) -> Enlargement:
        """It makes a start on the first blocks while another thread prepares the atlas."""
        frame = commission.frame
        enlargement = self._started_model().enlarge(commission.picture.pixels, frame.size, commission.quality)
        for block in islice(frame.region.squares(BLOCK), HEAD_START):
            if self._preparing.locked():
                enlargement.structure((block & frame.region).cells(POOLING), POOLING)
        return enlargement

    def plan(self, commission: Commission) -> Plan:
        picture, size = commission.picture, commission.frame.size
        paint: Reader
        if self.method == "bicubic":
            paint = partial(resample_pixels, picture.pixels, size)
        elif self.self_similarity:
            paint = SelfSimilarPainter(
                picture.pixels, size, self.self_similarity, epitomic=self.method == "esr", seed=self.seed
            )
        else:
            enlargement = self._enlarge(commission)
            model, atlas = self.prepare(commission.palette)
            paint = TexturePainter(
                model,
                enlargement,
                atlas,
                commission.strength,
                self.seed,
                commission.protection,
                commission.details,
            )
            if commission.traces:
                return Plan(commission.layout, size, SourcePainter(paint, picture))
        return Plan(commission.layout, size, partial(finished, paint, picture, size))
