"""Bicubic interpolation, which the other methods are compared with."""

from functools import partial

from impasto.files.picture import Picture
from impasto.files.scan import Scan
from impasto.options import Options
from impasto.raster.resample import resample_pixels
from impasto.render.plan import OutputGeometry, Plan
from impasto.render.renderer import Renderer


class BicubicMethod:
    gpu = None

    def plan(self, scan: Scan, picture: Picture, geometry: OutputGeometry, options: Options) -> Plan:
        return Plan(picture, geometry)

    def renderer(self, plan: Plan) -> Renderer:
        return Renderer.finishing(plan, partial(resample_pixels, plan.picture.pixels, plan.geometry.size))
