"""Parts of an enlargement on demand."""

import threading

from impasto.host import library_call
from impasto.options import OPTIONS
from impasto.raster.planes import Pixels
from impasto.raster.region import Region
from impasto.render.executor import MakeRenderer
from impasto.render.plan import Plan
from impasto.render.renderer import Renderer, rendering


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
        """Of the map of where the texture comes from, if the method draws one."""
        plan = self.plan.source_map()
        return Preview(self._name, plan, self._make_renderer) if plan else None

    def render(self, region: Region) -> Pixels:
        """A region of the whole enlargement, in the colours of `plan.picture.profile`."""
        with rendering(self._name), library_call():
            with self._lock:
                self._renderer = self._renderer or self._make_renderer(self.plan)
            return self._renderer.render(region)
