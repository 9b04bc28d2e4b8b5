"""A picture that is to be enlarged, and the first steps of every job."""

from dataclasses import replace
from typing import Any

from impasto.errors import OptionError
from impasto.files.picture import Picture
from impasto.files.scan import Source, open_scan
from impasto.host import library_call
from impasto.jobs.sizing import output_geometry
from impasto.methods.protocol import Method
from impasto.options import Options
from impasto.render.plan import OutputGeometry, Plan
from impasto.render.renderer import rendering

MAX_PIXELS = 250 * 10**6


class Input:
    """Opening it reads the header. The first plan decodes the pixels, and later plans share them."""

    @library_call()
    def __init__(self, source: Source) -> None:
        self.scan = open_scan(source, MAX_PIXELS)
        self._picture: Picture | None = None

    def geometry(self, options: Options) -> OutputGeometry:
        try:
            return output_geometry(self.scan.size, self.scan.ppi, options)
        except OptionError as error:
            raise OptionError(f"{self.scan.name}: {error}") from error

    def plan(self, method: Method[Any], options: Options) -> Plan:
        geometry = self.geometry(options)
        self._picture = self._picture or Picture.of(self.scan)
        with rendering(self.scan.name):
            plan = method.plan(self.scan, self._picture, geometry, options)
        return replace(plan, notices=(*self.scan.notices, *plan.notices))
