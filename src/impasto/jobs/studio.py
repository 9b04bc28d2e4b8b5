"""A method with its settings, model and references: all that stays the same from picture to picture."""

import math
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from impasto.errors import OptionError, require
from impasto.imaging.picture import Picture
from impasto.imaging.region import Size
from impasto.imaging.resample import resample_pixels
from impasto.imaging.scan import Source, StrPath, open_scan
from impasto.jobs.plan import Painter, Plan
from impasto.texture.atlas import Atlas
from impasto.texture.model import Model
from impasto.texture.model_file import KINDS, SHIPPED, ModelFile
from impasto.texture.references import MAX_REFERENCES, Reference
from impasto.texture.render import TexturePainter

METHODS = ("texture", "bicubic")
MAX_STRENGTH = 2
RUNGS = 8  # Factors per doubling that references are prepared for, so that prints of one size share them.


def _prepare_atlas(
    references: Sequence[Reference], model: Model, scale: float, profile: bytes | None, neutral: bool
) -> Atlas:
    return Atlas(
        [part for each in references for part in each.planes(profile, neutral=neutral)], scale, model
    )


class Studio:
    """Makes plans. It can be sent to another machine, which then prepares the references for itself."""

    def __init__(
        self,
        references: Sequence[Source],
        method: str,
        strength: float,
        seed: int,
        model: StrPath | None,
        device: str,
    ) -> None:
        require(method in METHODS, f"unknown method {method!r}; use {' or '.join(METHODS)}")
        require(
            0 <= strength <= MAX_STRENGTH, f"the texture must be from 0 to {MAX_STRENGTH}, not {strength:g}"
        )
        require(0 <= seed <= 2**63 and seed % 1 == 0, "the seed must be a whole number from 0 to 2⁶³")
        require(
            len(references) <= MAX_REFERENCES, f"use {MAX_REFERENCES} references at most; pick the closest"
        )
        if method != "texture" and (references or model):
            raise OptionError(f"the method {method} uses no references and no model; leave them out")
        self.method, self.seed, self.device = method, int(seed), device
        self.model_name = Path(model or SHIPPED).name
        self.model_file = ModelFile.read(Path(model or SHIPPED)) if method == "texture" else None
        self.references: list[Reference] = []
        scans = [open_scan(reference) for reference in references]
        self.protected = [Path(path) for path in (*(scan.path for scan in scans), model) if path]
        """Files that no output may replace."""
        if self.model_file and strength:
            kind = KINDS[self.model_file.kind]
            if kind.needs_reference and not scans:
                raise OptionError(f"{model}: this model paints from a reference; give one")
            while scans:  # One at a time, so that each is released once its parts are taken.
                self.references.append(Reference.of(scans.pop(0), kind.atlas_pixels // len(references)))
        self.strength = strength if self.references else 0
        self._start_caches()

    def _start_caches(self) -> None:
        self._lock = threading.Lock()
        self._atlas = lru_cache(maxsize=3)(partial(_prepare_atlas, self.references))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_caches()

    def check(self, scale: float) -> None:
        for reference in self.references:
            reference.check_size(scale)

    def plan(self, picture: Picture, scale: float, size: Size) -> Plan:
        return Plan(picture, size, self._painter(picture, scale, size))

    def _painter(self, picture: Picture, scale: float, size: Size) -> Painter:
        if self.method == "bicubic":
            return partial(resample_pixels, picture.pixels, size)
        rung = 2 ** (round(math.log2(scale) * RUNGS) / RUNGS)
        with self._lock:
            model = self._model
            atlas = self._atlas(model, rung, picture.profile, picture.is_neutral) if self.references else None
        return TexturePainter(model, model.enlarge(picture.pixels, size), atlas, self.strength, self.seed)

    @cached_property
    def _model(self) -> Model:
        from impasto.texture.runtime import start

        assert self.model_file
        return start(self.model_file, self.device)
