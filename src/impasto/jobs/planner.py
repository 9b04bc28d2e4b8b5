"""From commissions to plans. It needs no files, so it can be sent to another machine."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

from impasto.jobs.commission import Commission, Palette
from impasto.jobs.memory import recycle_memory
from impasto.jobs.plan import BLOCK, Plan, finished
from impasto.jobs.source_map import MapPainter
from impasto.methods.selfsimilar.render import SelfSimilarPainter
from impasto.methods.selfsimilar.settings import SelfSimilarity
from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.model import Model
from impasto.methods.texture.model_file import ModelFile
from impasto.methods.texture.render import POOLING, TexturePainter
from impasto.raster.planes import Reader
from impasto.raster.resample import resample_pixels

METHODS = ("texture", "esr", "hft", "bicubic")
ATLASES = 3  # Kept for later pictures.
HEAD_START = 12  # Blocks


@dataclass(frozen=True)
class Method:
    name: str
    seed: int
    device: str
    model_file: ModelFile | None
    """For `texture`."""
    self_similarity: SelfSimilarity | None
    """For `esr` and `hft`."""


def _start(method: Method) -> Model:
    from impasto.methods.texture.runtime import start

    assert method.model_file
    return start(method.model_file, method.device)


def _make_atlas(model: Callable[[], Model], palette: Palette) -> Atlas:
    parts = [each.planes(palette.profile, neutral=palette.neutral) for each in palette.references]
    if palette.surface and palette.scale < 4:  # Only the finest grain is lent, and swatches cost far more.
        parts = [swatches[::4] for swatches in parts]
    return Atlas(parts, palette.scale, model(), quality=palette.quality, generic=bool(palette.surface))


class Planner:
    """It starts the model and makes each atlas once, for any number of threads."""

    def __init__(self, method: Method) -> None:
        recycle_memory()
        self.method = method
        self._starting, self._preparing = threading.Lock(), threading.Lock()
        self._model = cache(partial(_start, method))
        self._atlas = lru_cache(ATLASES)(partial(_make_atlas, self._model))

    def __reduce__(self) -> tuple[Any, ...]:
        return Planner, (self.method,)

    def plan(self, commission: Commission) -> Plan:
        method, picture, size = self.method, commission.picture, commission.frame.size
        paint: Reader
        if method.model_file:
            paint = self._texture_painter(commission)
            if commission.is_map:
                return Plan(commission.layout, size, MapPainter(paint, picture))
        elif settings := method.self_similarity:
            epitomic = method.name == "esr"
            paint = SelfSimilarPainter(picture.pixels, size, settings, epitomic=epitomic, seed=method.seed)
        else:
            paint = partial(resample_pixels, picture.pixels, size)
        return Plan(commission.layout, size, partial(finished, paint, picture, size))

    def prepare(self, palette: Palette) -> Atlas:
        self._started_model()
        with self._preparing:
            return self._atlas(palette)

    def _started_model(self) -> Model:
        with self._starting:
            return self._model()

    def _texture_painter(self, commission: Commission) -> TexturePainter:
        model, frame = self._started_model(), commission.frame
        enlargement = model.enlarge(commission.picture.pixels, frame.size, commission.quality)
        for block in islice(frame.region.squares(BLOCK), HEAD_START):
            if self._preparing.locked():  # Rather than wait for another thread's atlas, run the upscaler.
                enlargement.structure((block & frame.region).cells(POOLING), POOLING)
        return TexturePainter(
            model,
            enlargement,
            self.prepare(commission.palette) if commission.palette else None,
            commission.strength,
            self.method.seed,
            commission.protection,
            commission.details,
        )
