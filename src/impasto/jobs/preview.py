"""Parts of an enlargement on demand."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product

import numpy as np

from impasto.host import library_call
from impasto.jobs.overview import overview
from impasto.options import OPTIONS
from impasto.raster.planes import Pixels, to_pixels
from impasto.raster.region import Region
from impasto.render.executor import MakeRenderer
from impasto.render.plan import Plan
from impasto.render.renderer import Renderer, rendering
from impasto.render.sheet import MARGIN

SPOT = 24  # Pixels on each side of a sample.


class Preview:
    """It follows the plan that a file would, so its pixels are the file's. Any number of threads may ask."""

    def __init__(self, name: str, plan: Plan, make_renderer: MakeRenderer) -> None:
        self.plan = plan
        self._name, self._make_renderer = name, make_renderer
        self._renderer: Renderer | None = None
        self._lock = threading.Lock()

    def with_texture(self, strength: float) -> "Preview":
        """At another strength, without choosing and aligning the references again."""
        plan = self.plan.with_texture(OPTIONS["texture"].checked(strength))
        return Preview(self._name, plan, self._make_renderer)

    def source_map(self) -> "Preview | None":
        """Of the map of where the texture comes from, if the method draws one. Its margins are black."""
        if not (plan := self.plan.source_map()):
            return None
        geometry = replace(plan.geometry, sheet=replace(plan.geometry.sheet, colour=(0, 0, 0)))
        return Preview(self._name, replace(plan, geometry=geometry), self._make_renderer)

    @contextmanager
    def _rendering(self) -> Iterator[Renderer]:
        with rendering(self._name), library_call():
            with self._lock:
                self._renderer = self._renderer or self._make_renderer(self.plan)
            yield self._renderer

    def render(self, region: Region) -> Pixels:
        """A region of the whole enlargement, in the colours of `plan.picture.profile`."""
        with self._rendering() as renderer:
            return renderer.render(region)

    def render_sheet(self, region: Region) -> Pixels:
        """As `render`, with the border, bleed and wrap. The region lies in `plan.geometry.sheet.extent`."""
        part, layout = replace(self.plan.geometry.sheet, extent=region), self.plan.layout
        if (part.rows == MARGIN).all() or (part.columns == MARGIN).all():
            return np.tile(part.margin(layout), (len(part.rows), len(part.columns), 1))
        return part.lay_out_whole(self.render(part.source), layout)

    def sample_sheet(self, region: Region, step: int) -> Pixels:
        """One pixel for each `step` of such a region: the mean of a small spot there, at little cost."""
        part, layout = replace(self.plan.geometry.sheet, extent=region), self.plan.layout
        rows, columns = (lines[::step].tolist() for lines in (part.rows, part.columns))
        pixels = np.tile(part.margin(layout), (len(rows), len(columns), 1))
        with self._rendering() as renderer:
            for (down, top), (across, left) in product(enumerate(rows), enumerate(columns)):
                if MARGIN not in (top, left):
                    spot = Region(left, top, left + 1, top + 1).grown(SPOT) & part.enlarged.region
                    mean = renderer.paint(spot).mean(axis=(1, 2), keepdims=True)
                    to_pixels(mean, out=pixels[down : down + 1, across : across + 1])
        return pixels

    def overview(self, factor: float) -> Pixels:
        """The whole sheet, shrunk by a factor. It shows the input's own pixels, and needs no rendering."""
        return overview(self.plan, factor)
