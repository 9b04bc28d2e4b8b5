"""A picture that already has enough detail is resampled down, whatever the method."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from impasto.files import vips
from impasto.files.picture import Picture
from impasto.files.scan import Scan
from impasto.methods.protocol import Method
from impasto.methods.texture.resolution.real_detail import real_detail_for
from impasto.options import Options
from impasto.raster.planes import read_planes
from impasto.render.plan import Fields, OutputGeometry, Plan, Summary
from impasto.render.renderer import Renderer


@dataclass(frozen=True, eq=False)
class ReducedPlan(Plan):
    """Its picture has the output's size already."""

    def summary(self) -> Summary:
        return replace(super().summary(), findings=("large enough already, so only resampled",))

    def record(self) -> Fields:
        return {**super().record(), "Method": "lanczos"}


@dataclass(frozen=True)
class OrReducing:
    """A method that is used only where there is something to enlarge."""

    method: Method[Any]

    @property
    def gpu(self) -> str | None:
        return self.method.gpu

    def plan(self, scan: Scan, picture: Picture, geometry: OutputGeometry, options: Options) -> Plan:
        if geometry.scale > 1 or real_detail_for(picture, geometry.size, options):
            return self.method.plan(scan, picture, geometry, options)
        notices = ("it gets no texture at this size, so no map of sources is drawn",) * bool(
            options["sources"]
        )
        alpha = None if picture.alpha is None else vips.resized_pixels(picture.alpha, geometry.size)
        reduced = replace(picture, pixels=vips.resized_pixels(picture.pixels, geometry.size), alpha=alpha)
        return ReducedPlan(reduced, geometry, notices=notices)

    def renderer(self, plan: Plan) -> Renderer:
        if not isinstance(plan, ReducedPlan):
            return self.method.renderer(plan)
        pixels, alpha = plan.picture.pixels, plan.picture.alpha
        return Renderer(plan, partial(read_planes, pixels if alpha is None else np.dstack([pixels, alpha])))
