"""What a method of enlarging provides. Greys, margins, transparency, files and clusters then work for it."""

from typing import Protocol, TypeVar

from impasto.files.picture import Picture
from impasto.files.scan import Scan
from impasto.options import Options
from impasto.render.plan import OutputGeometry, Plan
from impasto.render.renderer import Renderer

OwnPlan = TypeVar("OwnPlan", bound=Plan)


class Method(Protocol[OwnPlan]):
    """It is made once from an `Upscaler`'s options, and then serves any number of pictures and threads."""

    @property
    def gpu(self) -> str | None:
        """The kind of GPU that it has used on this machine, if any."""

    def plan(self, scan: Scan, picture: Picture, geometry: OutputGeometry, options: Options) -> OwnPlan:
        """Make every decision that needs files or the whole picture."""

    def renderer(self, plan: OwnPlan) -> Renderer:
        """On a cluster this runs in a pickled copy of the method, so it may read no files."""
