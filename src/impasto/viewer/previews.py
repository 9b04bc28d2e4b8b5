"""Blocks of an enlargement on demand, by the plan that an export would follow."""

import gc
import threading
from functools import lru_cache
from pathlib import Path

from impasto.files import vips
from impasto.options import FileOptions, ImageOptions, UpscalerOptions, only
from impasto.raster.region import Region
from impasto.upscaler import Input, Preview, Upscaler
from impasto.viewer.files import Files
from impasto.viewer.settings import Settings

PANES = 8  # The most previews that the page shows at once.
BLOCKS = 100


class Previews:
    """Each stage is remembered by the settings that it depends on, so a new strength costs only blocks."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._lock = threading.RLock()  # Or every waiting tile would make the same plan.
        self._inputs = lru_cache(1)(lambda number: Input(files[number].path))
        self._upscalers = lru_cache(PANES)(Upscaler)
        self._at_full_strength = lru_cache(PANES)(self._plan)
        self._adjusted = lru_cache(PANES)(self._adjust)
        self.block = lru_cache(BLOCKS)(self._block)

    def preview(self, settings: Settings) -> Preview:
        with self._lock:
            return self._adjusted(settings)[0]

    def whole(self, number: int) -> vips.Image:
        """An input as it is."""
        with self._lock:
            return self._inputs(number).scan.image

    def destination(self, settings: Settings, format: str, folder: Path) -> Path:
        """Where an export would go."""
        options = only(settings.options | {"format": format}, FileOptions)
        source = self._files[settings.input].path
        return self._upscaler(settings).unused_name(source, folder, settings.scale, **options)

    def close(self) -> None:
        """Let go of every file. Windows cannot delete one that is open."""
        for cache in (self.block, self._adjusted, self._at_full_strength, self._upscalers, self._inputs):
            cache.cache_clear()
        gc.collect()  # An error's traceback may still refer to one.

    def _upscaler(self, settings: Settings) -> Upscaler:
        options = only(settings.options | {"texture": None}, UpscalerOptions)
        with self._lock:
            return self._upscalers(settings.reference_paths(self._files), **options)

    def _plan(self, settings: Settings) -> Preview:
        options = only(settings.options, ImageOptions)
        return self._upscaler(settings).preview(self._inputs(settings.input), settings.scale, **options)

    def _adjust(self, settings: Settings) -> tuple[Preview, Preview | None]:
        """The picture at the strength that is set, and its map of sources."""
        preview = self._at_full_strength(settings.model_copy(update={"texture": None}))
        if settings.texture is not None:
            preview = preview.with_texture(settings.texture)
        return preview, preview.source_map()

    def _block(self, settings: Settings, is_map: bool, region: Region) -> vips.Image:
        with self._lock:
            preview, source_map = self._adjusted(settings)
        if is_map and source_map:
            return vips.from_array(source_map.render(region))
        image = vips.from_array(preview.render(region))
        return vips.with_fields(image, {vips.PROFILE: preview.plan.picture.profile})
