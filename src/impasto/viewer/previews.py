"""Parts of a sheet on demand, by the plan that an export would follow."""

import gc
import threading
from functools import lru_cache

from impasto.errors import InputError
from impasto.options import ImageOptions, Strengths, UpscalerOptions, declared, only
from impasto.raster.planes import Pixels
from impasto.raster.region import Region
from impasto.upscaler import Input, Preview, Upscaler
from impasto.viewer.files import Files
from impasto.viewer.form import COLOUR, UNSEEN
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
        self._planned = lru_cache(PANES)(self._plan)
        self._adjusted = lru_cache(PANES)(self._adjust)
        self._blocks = lru_cache(BLOCKS)(self._block)

    def input(self, number: int) -> Input:
        with self._lock:
            return self._inputs(number)

    def upscaler(self, settings: Settings) -> Upscaler:
        options = settings.without(*declared(Strengths)).options(self._files.path_of)
        with self._lock:
            shared = self._upscalers(options.get("references", ()), **only(options, UpscalerOptions))
        return shared.adjusted(**only(settings, Strengths))

    def preview(self, settings: Settings) -> Preview:
        with self._lock:
            return self._adjusted(settings.without(*UNSEEN, *COLOUR))[0]

    def source_map(self, settings: Settings) -> Preview | None:
        with self._lock:
            return self._adjusted(settings.without(*UNSEEN, *COLOUR))[1]

    def block(self, settings: Settings, region: Region, *, of_map: bool = False) -> Pixels:
        return self._blocks(settings.without(*UNSEEN, *COLOUR), region, of_map)

    def usable(self, settings: Settings) -> tuple[Settings, dict[int, str]]:
        """Without the references that the job refuses, and the reason for each of those."""
        try:
            self.preview(settings)
        except InputError as error:
            for number in settings.get("references", ()):
                if str(error).startswith(name := f"{self._files.path_of(number)}: "):
                    settings, refused = self.usable(settings.without_reference(number))
                    return settings, {number: str(error).removeprefix(name), **refused}
            raise
        return settings, {}

    def close(self) -> None:
        """Let go of every file. Windows cannot delete one that is open."""
        for cache in (self._blocks, self._adjusted, self._planned, self._upscalers, self._inputs):
            cache.cache_clear()
        gc.collect()  # An error's traceback may still refer to one.

    def _plan(self, settings: Settings) -> Preview:
        options = only(settings.options(self._files.path_of), ImageOptions)
        return self.upscaler(settings).preview(self.input(settings.input), settings.get("scale"), **options)

    def _adjust(self, settings: Settings) -> tuple[Preview, Preview | None]:
        """The picture at the strength that is set, and its map of sources."""
        preview = self._planned(settings.without("texture"))
        if "texture" in settings:
            preview = preview.with_texture(settings["texture"])
        return preview, preview.source_map()

    def _block(self, settings: Settings, region: Region, of_map: bool) -> Pixels:
        source_map = self.source_map(settings) if of_map else None
        return (source_map or self.preview(settings)).render_sheet(region)
