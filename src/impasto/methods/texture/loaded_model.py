"""A model that is ready to run, with the atlases that it has made."""

import threading
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.model import Model
from impasto.methods.texture.model_file import ModelFile
from impasto.methods.texture.plan import AtlasKey

ATLASES = 3  # Kept for later pictures.


def _start(file: ModelFile, device: str) -> Model:
    from impasto.methods.texture.runtime import start  # The other methods do without ONNX Runtime.

    return start(file, device)


def _make_atlas(model: Callable[[], Model], key: AtlasKey) -> Atlas:
    parts = [each.planes(key.profile, neutral=key.neutral) for each in key.references]
    if key.surface and key.scale < 4:  # Only the finest grain is used, and swatches cost far more.
        parts = [swatches[::4] for swatches in parts]
    return Atlas(parts, key.scale, model(), wear=key.wear, surface=key.surface)


class LoadedModel:
    """It starts the model and makes each atlas once, for any number of threads."""

    def __init__(self, file: ModelFile, device: str) -> None:
        self.file, self._device = file, device
        self._starting, self._preparing = threading.Lock(), threading.Lock()
        # These must not refer back to this object, or the atlases would wait for the garbage collector.
        self._model = cache(partial(_start, file, device))
        self._atlas = lru_cache(ATLASES)(partial(_make_atlas, self._model))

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
        self.model()
        with self._preparing:
            return self._atlas(key)
