"""Choose the spots of a print that tell most about it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.raster.planes import as_grey, pixel_size, read_planes
from impasto.raster.region import Region, Size
from impasto.render.plan import Plan
from impasto.render.renderer import BLOCK

CANDIDATES = 24  # The most along each side.
APART = 0.25  # Of the longer side. Nearer spots would show much the same.
SEEN = 96  # The most input pixels along a side of a candidate that are looked at.


class Spot(NamedTuple):
    title: str
    region: Region
    """In the enlargement's pixels."""


def _starts(line: range, length: int) -> list[int]:
    """Where a spot may start. Each block that it touches is rendered whole, so few are preferred."""
    starts = np.linspace(line.start, line.stop - length, 4 * CANDIDATES).astype(int)
    blocks = (starts + length - 1) // BLOCK - starts // BLOCK
    if len(line) > 3 * BLOCK:
        starts = np.append(starts[blocks == blocks.min()], np.arange(0, line.stop - length, BLOCK))
    inside = np.unique(starts[starts >= line.start])
    return inside[:: -(-len(inside) // CANDIDATES)].tolist()


def _look(plan: Plan, region: Region) -> tuple[float, float, float]:
    """A region's lightness, its density of lines and its opacity, in the input."""
    source, size = pixel_size(plan.picture.pixels), plan.geometry.size
    middle = Region(
        *(edge * own // whole for edge, own, whole in zip(region, source * 2, size * 2, strict=True))
    )
    across, down = (max(side - SEEN, 0) // 2 for side in middle.size)
    seen = Region(middle.left + across, middle.top + down, middle.right - across, middle.bottom - down)
    seen = seen.grown(1) & source.region
    grey, alpha = as_grey(read_planes(plan.picture.pixels, seen))[0], plan.picture.alpha
    lines = sum(np.square(np.diff(grey, axis=axis)).sum() for axis in (0, 1)) / grey.size
    return float(grey.mean()), float(np.sqrt(lines)), 1 if alpha is None else read_planes(alpha, seen).mean()


def _ranks(values: NDArray[np.floating]) -> NDArray[np.floating]:
    return values.argsort(kind="stable").argsort() / len(values)


def telling_spots(plan: Plan, size: Size) -> Iterator[Spot]:
    """Four, which overlap only if the picture is too small for them not to."""
    sheet = plan.geometry.sheet
    area = sheet.trim & sheet.covered & sheet.enlarged.region
    size = Size(*map(min, size, area.size))
    lefts, tops = _starts(area.columns, size.width), _starts(area.rows, size.height)
    candidates = [size.region.shifted(left, top) for top in tops for left in lefts]
    lightness, lines, opacity = np.transpose([_look(plan, region) for region in candidates])
    # A blank margin is plainer than any paint, and gets no texture to judge.
    faults = 2.0 * (opacity < 0.9) + (lines < 1e-4)
    centres = np.array([region[:2] for region in candidates]) - np.array(area[:2]) + np.array(size) / 2
    off_centre = np.abs(centres / area.size - 0.5).max(axis=1)
    for title, cost in {
        "Fine drawing": 1 - _ranks(lines) + off_centre / 10,
        "A plain area": _ranks(lines) + (1 - _ranks(lightness)) / 4,
        "A dark area": _ranks(lightness),
        "Near the middle": 2 * off_centre,
    }.items():
        best = int(np.argmin(cost + faults))
        chosen, distances = candidates[best], np.linalg.norm(centres - centres[best], axis=1)
        faults += (1 - distances / (APART * max(area.size))).clip(0) / 2
        faults += [4 * (min((region & chosen).size) > 0) for region in candidates]
        yield Spot(title, chosen)
