"""A model that is ready to run, with the atlases that it has made."""

import threading
from functools import cache, partial
from typing import Any

from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.atlas_files import AtlasCache, SpilledAtlases
from impasto.methods.texture.model import Model
from impasto.methods.texture.model_file import ModelFile
from impasto.methods.texture.plan import AtlasKey
from impasto.methods.texture.preparation import Prepared, prepare

ATLASES = 3  # Kept in memory for later pictures.


def _start(file: ModelFile, device: str) -> Model:
    from impasto.methods.texture.runtime import start  # The other methods do without ONNX Runtime.

    return start(file, device)


class LoadedModel:
    """It starts the model and makes each atlas once, for any number of threads."""

    def __init__(self, file: ModelFile, device: str) -> None:
        self.file, self._device = file, device
        self._starting, self._preparing = threading.Lock(), threading.Lock()
        # This must not refer back to this object, or the atlases would wait for the garbage collector.
        self._model = cache(partial(_start, file, device))
        self._atlases: dict[str, Atlas] = {}
        self._spilled = SpilledAtlases()

    def __reduce__(self) -> tuple[Any, ...]:
        return LoadedModel, (self.file, self._device)

    @property
    def gpu(self) -> str | None:
        if not self._model.cache_info().currsize:
            return None
        from impasto.methods.texture.runtime import gpu_of

        return gpu_of(self.model())

    def model(self) -> Model:
        with self._starting:
            return self._model()

    def atlas(self, key: AtlasKey) -> Atlas:
        model, name = self.model(), key.name
        with self._preparing:
            if not (atlas := self._atlases.pop(name, None)):
                if len(self._atlases) == ATLASES:
                    oldest = next(iter(self._atlases))
                    self._spilled.put(oldest, self._atlases.pop(oldest).prepared)
                prepared = self._spilled.get(name) or self._prepared(key, model)
                atlas = Atlas(prepared, key.scale, model, key.wear, key.surface)
            self._atlases[name] = atlas
            return atlas

    def _prepared(self, key: AtlasKey, model: Model) -> Prepared:
        """Only a built-in surface outlives the process. Users' references are theirs to keep or delete."""
        if not key.surface:
            parts = [each.planes(key.profile, neutral=key.neutral) for each in key.references]
            return prepare(parts, key.scale, model, key.wear, None)
        kept = AtlasCache(f"{self.file.digest} {self.file.kind} {self.file.geometry} {self._device}")
        if not (prepared := kept.get(key.name)):
            swatches = self.file.prior.swatches(key.surface).planes(key.profile, neutral=key.neutral)
            # Below 4× only the finest grain is used, and swatches cost far more.
            prepared = prepare(
                [swatches[:: 4 if key.scale < 4 else 1]], key.scale, model, key.wear, key.surface
            )
            kept.put(key.name, prepared)
        return prepared
