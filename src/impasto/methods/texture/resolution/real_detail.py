"""Bring a picture to the resolution that it truly has.

A halftone screen, dithering and a blown-up copy each leave their own trace, but the cure is one: sample the
picture on the coarser grid that holds its real detail.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from impasto.files import vips
from impasto.files.picture import Picture
from impasto.methods.texture.resolution.dithering import dither_step
from impasto.methods.texture.resolution.grid import find_grid
from impasto.methods.texture.resolution.halftone import find_screen
from impasto.methods.texture.resolution.sampling import (
    Axis,
    Kernel,
    at_centres,
    sampled,
    shrinking,
    within_cells,
)
from impasto.methods.texture.resolution.spectrum import Spectrum
from impasto.options import OPTIONS, Options
from impasto.raster.planes import Pixels, as_grey, pixel_size, to_pixels, to_planes
from impasto.raster.region import Size
from impasto.raster.wear import CLEAN, Wear

Cause = Literal["halftone", "dithering", "interpolation", "doubled pixels"]

LEAST_SIDE = 64  # A smaller picture shows too little of any pattern.
LEAST_REAL_SIDE = 16
ROUNDS = 2  # What was blown up may itself be a copy, or dithered.
MAX_SCALE = 80  # From the real detail. The margins of a block grow with the factor.
TRACE = Wear(softness=0.4, compression=0.65, noise=0.6)


class _Finding(NamedTuple):
    cause: Cause
    axes: tuple[Axis, Axis]
    kernel: Kernel
    chroma_kernel: Kernel | None = None

    def applied(self, pixels: Pixels) -> Pixels:
        result = sampled(pixels, self.axes, self.kernel)
        if self.chroma_kernel:
            colours = to_planes(sampled(pixels, self.axes, self.chroma_kernel))
            to_pixels(colours + as_grey(to_planes(result) - colours), out=result)
        return result


@dataclass(frozen=True, eq=False)
class RealDetail:
    """What is left of a picture that has more pixels than detail."""

    picture: Picture
    pixels: Pixels
    """As they were found. Beyond `MAX_SCALE`, the picture's are interpolated from these."""
    causes: tuple[Cause, ...]

    @property
    def size(self) -> Size:
        return pixel_size(self.pixels)

    def __str__(self) -> str:
        return f"{' and '.join(self.causes)} removed; real detail is about {self.size}"

    def worth_repairing(self, wear: Wear) -> Wear:
        """A scan's or a copy's own noise and JPEG leave a trace, which is too fine to pay for a repair."""
        is_trace = all(abs(measure) < most for measure, most in zip(wear, TRACE, strict=True))
        return CLEAN if is_trace and "dithering" not in self.causes else wear


def _filling(size: Size, step: float) -> tuple[Axis, Axis]:
    across, down = map(Axis.filling, size, size.shrunk(step))
    return across, down


def _find(pixels: Pixels) -> _Finding | None:
    size = pixel_size(pixels)
    if min(size) < LEAST_SIDE:
        return None
    spectrum = Spectrum.of(pixels)
    # A screen comes first, since its dots are also a grid of samples.
    if screen := find_screen(spectrum):
        # Sharpened chroma would show the beat between yellow and the other inks as a mottle.
        luma_kernel = partial(shrinking, softness=screen.softness)
        return _Finding(
            "halftone", _filling(size, screen.step), luma_kernel, shrinking if screen.softness else None
        )
    if grid := find_grid(pixels):
        if grid.is_doubled:
            return _Finding("doubled pixels", grid.axes, within_cells)
        return _Finding("interpolation", grid.axes, at_centres)
    if step := dither_step(spectrum):
        return _Finding("dithering", _filling(size, step), shrinking)
    return None


def _is_doubled(alpha: Pixels) -> bool:
    """A cut-out that was made afterwards changes from one column to the next, and is real detail."""
    changes = np.flatnonzero(np.any(alpha[:, 1:] != alpha[:, :-1], axis=(0, 2)))
    return bool(np.all(np.diff(changes) > 1))


def find_real_detail(picture: Picture) -> RealDetail | None:
    """None for an ordinary picture. To tell that takes only a sample of it."""
    pixels, alpha, causes = picture.pixels, picture.alpha, list[Cause]()
    while len(causes) < ROUNDS and (found := _find(pixels)):
        if min(axis.cells for axis in found.axes) < LEAST_REAL_SIDE:
            break
        if found.cause == "doubled pixels" and not causes and alpha is not None and _is_doubled(alpha):
            alpha = found.applied(alpha)
        pixels = found.applied(pixels)
        causes.append(found.cause)
        if found.cause in ("halftone", "dithering"):  # No finer grid survives their removal.
            break
    if not causes:
        return None
    return RealDetail(replace(picture, pixels=pixels, alpha=alpha), pixels, tuple(dict.fromkeys(causes)))


def real_detail_for(picture: Picture, size: Size, options: Options) -> RealDetail | None:
    """What a job is to enlarge to `size` in the picture's place, if anything."""
    repairs = OPTIONS["repair"].applies_to(options["method"]) and options["repair"]
    real = find_real_detail(picture) if repairs else None
    if real is None or size.scale_from(real.size) <= 1:
        return None
    pixels, alpha = real.picture.pixels, real.picture.alpha
    if size.scale_from(real.size) > MAX_SCALE:
        pixels = vips.resized_pixels(pixels, size.shrunk(MAX_SCALE))
    if alpha is not None and size.scale_from(pixel_size(alpha)) < 1:
        alpha = vips.resized_pixels(alpha, size)
    return replace(real, picture=replace(picture, pixels=pixels, alpha=alpha))
