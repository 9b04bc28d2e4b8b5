"""Blocks of an enlargement on demand, by the plan that an export would follow."""

import threading
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from impasto.files import vips
from impasto.files.picture import Picture
from impasto.files.scan import Scan, open_scan
from impasto.jobs.commission import Commission
from impasto.jobs.output import frame_for, rendering
from impasto.jobs.plan import Plan
from impasto.jobs.sizing import MAX_INPUT_PIXELS
from impasto.jobs.studio import Studio
from impasto.raster.region import Region
from impasto.viewer.files import Files
from impasto.viewer.settings import Settings

PANES = 8  # The most previews that the page shows at once.
BLOCKS = 100


class Preview(NamedTuple):
    studio: Studio
    commission: Commission
    notices: list[str]


class Previews:
    """Each stage is remembered by the settings that it depends on, so a new strength costs only blocks."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._lock = threading.RLock()  # Or every waiting tile would make the same plan.
        self._opened = lru_cache(1)(self._open)
        self._studios = lru_cache(PANES)(lambda settings: settings.studio(files))
        self._commissioned = lru_cache(PANES)(self._commission)
        self._planned = lru_cache(PANES)(self._plan)
        self.block = lru_cache(BLOCKS)(self._block)

    def preview(self, settings: Settings) -> Preview:
        with self._lock:
            preview = self._commissioned(settings.model_copy(update={"texture": 1}))
        return preview._replace(commission=preview.commission.at_strength(settings.texture))

    def whole(self, number: int) -> vips.Image:
        """An input as it is."""
        with self._lock:
            scan, _ = self._opened(number)
        return scan.image

    def _open(self, number: int) -> tuple[Scan, Picture]:
        scan = open_scan(self._files[number].path, MAX_INPUT_PIXELS)
        return scan, Picture.of(scan)

    def _commission(self, settings: Settings) -> Preview:
        scan, picture = self._opened(settings.input)
        frame, notices = frame_for(scan, settings.request()), list(scan.notices)
        for_any_picture = settings.model_copy(update=dict.fromkeys(("input", "scale", "print_size", "ppi")))
        studio = self._studios(for_any_picture)
        return Preview(studio, studio.commission(scan, picture, frame, {}, notices), notices)

    def _plan(self, settings: Settings, is_map: bool) -> tuple[Plan, bytes | None]:
        studio, commission, _ = self.preview(settings)
        plan = studio.planner.plan(replace(commission, is_map=is_map))
        return plan, None if is_map else commission.picture.profile

    def _block(self, settings: Settings, is_map: bool, region: Region) -> vips.Image:
        with rendering(self._files[settings.input].name):
            with self._lock:
                plan, profile = self._planned(settings, is_map)
            return vips.with_fields(vips.from_array(plan.render(region)), {vips.PROFILE: profile})
