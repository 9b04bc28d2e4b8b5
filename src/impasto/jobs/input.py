"""A picture that is to be enlarged, and the first steps of every job."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from impasto.errors import OptionError
from impasto.files import colour, icc, vips
from impasto.files.decode import MAX_HELD_PIXELS
from impasto.files.picture import Picture
from impasto.files.scan import Scan, Source, open_scan
from impasto.host import library_call
from impasto.jobs.cropping import Crop, Straightening, find_crop
from impasto.jobs.sizing import output_geometry, size_notices
from impasto.methods.protocol import Method
from impasto.methods.texture.protection import Protection, fits
from impasto.options import Options
from impasto.options.layout import AUTO
from impasto.raster.planes import Pixels
from impasto.render.plan import OutputGeometry, Plan
from impasto.render.renderer import rendering

MAX_PIXELS = 250 * 10**6
WHITE = "#ffffff"


def _levels(options: Options) -> bytes:
    """The border's colour in sRGB."""
    return bytes.fromhex((options["border_colour"] or WHITE)[1:])


def _border_colour(options: Options, picture: Picture) -> tuple[float, ...]:
    if options["border_colour"] in (None, WHITE):
        return ()
    pixel = np.frombuffer(_levels(options), np.uint8)[None, None, : picture.pixels.shape[2]] * np.uint16(257)
    converted = colour.convert(vips.from_array(pixel), picture.profile, is_16bit=True)
    return tuple((vips.to_array(converted)[0, 0] / 65535).tolist())


class _Part:
    """What is enlarged of an input. The methods see nothing else, so a frame cannot sway them."""

    def __init__(self, whole: Scan, options: Options) -> None:
        self._whole, self.crop = whole, find_crop(whole, options)
        self._is_dry_run = options["dry_run"]
        self.scan = replace(whole, image=self.crop.cut(whole.image)) if self.crop else whole
        if isinstance(self.crop, Straightening):
            self.scan = replace(self.scan, ppi=None)
        if whole.image.bands < 3 and len(set(_levels(options))) > 1:  # Its border needs colours.
            is_16bit = whole.image.format == "ushort"
            image = colour.convert(self.scan.image, icc.srgb_profile(grey=False), is_16bit=is_16bit)
            self.scan = replace(self.scan, image=image, linear_profile=None)

    @cached_property
    def picture(self) -> Picture:
        return Picture.of(self.scan, briefly=self._is_dry_run)

    def for_method(self, options: Options) -> Options:
        """With the mask cut as the input was, and without a size that has only served to straighten it."""
        if self.crop and options["protect"] is not None:
            mask = open_scan(options["protect"], MAX_HELD_PIXELS)
            if fits(mask.size, self._whole.size):
                cut = self.crop.cut(vips.resized(mask.image, self._whole.size))
                options = options | {"protect": mask.pixels(cut)}
        if options["corners"] and not (options["reference_ppi"] or options["sizes"]):
            options = options | {"painting_size": None}
        return options

    def notices(self, options: Options) -> Iterator[str]:
        if options["crop"] == AUTO and isinstance(self.crop, Crop):
            if self.crop.size == self._whole.size:
                yield "found no flat border to remove; to cut a frame away, give --crop four numbers"
            else:
                yield f"removed a flat border, as --crop {self.crop.region.as_option()} does"


class Input:
    """Opening it reads the header. The first plan decodes the pixels, and later plans share them."""

    @library_call()
    def __init__(self, source: Source) -> None:
        self.scan = open_scan(source, MAX_PIXELS)
        self._last: tuple[object, _Part] | None = None

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except OptionError as error:
            raise OptionError(f"{self.scan.name}: {error}") from error

    def _part(self, options: Options) -> _Part:
        key = options["crop"], options["corners"], options["painting_size"], options["border_colour"]
        if not self._last or self._last[0] != key:
            with self._naming():
                self._last = key, _Part(self.scan, options)
        return self._last[1]

    def crop(self, options: Options) -> Crop | Straightening | None:
        return self._part(options).crop

    def protected_by(self, mask: Source) -> Pixels:
        """Light where a mask protects this picture, in one channel at the mask's own size."""
        return Protection.read(mask, self.scan.size).mask

    def geometry(self, options: Options) -> OutputGeometry:
        scan = self._part(options).scan
        with self._naming():
            return output_geometry(scan.size, scan.ppi, options)

    def plan(self, method: Method[Any], options: Options) -> Plan:
        part, geometry = self._part(options), self.geometry(options)
        sheet = replace(geometry.sheet, colour=_border_colour(options, part.picture))
        with rendering(self.scan.name):
            plan = method.plan(
                part.scan, part.picture, replace(geometry, sheet=sheet), part.for_method(options)
            )
        sizing = size_notices(part.scan.size, geometry, options)
        return replace(plan, notices=(*self.scan.notices, *part.notices(options), *sizing, *plan.notices))
