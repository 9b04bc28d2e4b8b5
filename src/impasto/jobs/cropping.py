"""Cut the painting out of the input, before anything else looks at it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyvips
from numpy.typing import NDArray

from impasto.errors import OptionError, require
from impasto.files import vips
from impasto.files.decode import MAX_HELD_PIXELS
from impasto.files.scan import Scan
from impasto.jobs.mount import inside_mount
from impasto.jobs.sizing import part_of
from impasto.lengths import Length, parse_size
from impasto.options.layout import AUTO
from impasto.raster.region import Region, Size

LENSES = (0.4, 4)  # The focal lengths that are believed, in diagonals of the photograph.
USUAL_LENS = 0.8

Points = NDArray[np.float64]


@dataclass(frozen=True)
class Crop:
    region: Region

    @property
    def size(self) -> Size:
        return self.region.size

    def cut(self, image: vips.Image) -> vips.Image:
        return image.crop(self.region.left, self.region.top, *self.size)


@dataclass(frozen=True)
class Straightening:
    size: Size
    matrix: tuple[tuple[float, ...], ...]
    """The homography from the unit square to the input, whose pixels' corners are at whole numbers."""

    def cut(self, image: vips.Image) -> vips.Image:
        places = (pyvips.Image.xyz(*self.size) + 0.5) / list(self.size)
        seen = places.bandjoin(1).recomb([list(row) for row in self.matrix])
        return image.mapim(
            seen[:2] / seen[2] - 0.5, interpolate=pyvips.Interpolate.new("bicubic"), extend="copy"
        )


def _clockwise(places: Sequence[Length], size: Size) -> Points:
    """From the top left, in whatever order they were given."""
    points = np.reshape([place.pixels(side) for place, side in zip(places, size * 4, strict=True)], (4, 2))
    require((points <= size).all(), f"--corners must lie inside its {size} pixels")
    across, down = (points - points.mean(axis=0)).T
    points = points[np.argsort(np.arctan2(down, across))]
    points = np.roll(points, -points.sum(axis=1).argmin(), axis=0)
    edges = np.roll(points, -1, axis=0) - points
    turns = np.linalg.det(np.stack([edges, np.roll(edges, -1, axis=0)], axis=1))
    require((turns >= 1).all(), "--corners must be the four corners of a painting, each as X,Y; check them")
    return points


def _true_shape(matrix: Points, size: Size) -> float:
    """A rectangle's width over its height, from its perspective in a photograph that is uncropped.

    Its sides are at right angles, which gives the focal length unless two of them look parallel.
    """
    sides = matrix[:2, :2] - np.outer(size, matrix[2, :2]) / 2
    depths, diagonal = matrix[2, :2], math.hypot(*size)
    squared = -(sides[:, 0] @ sides[:, 1]) / depths.prod() if depths.prod() else 0
    lens = math.sqrt(max(squared, 0)) / diagonal
    lens = lens if LENSES[0] <= lens <= LENSES[1] else USUAL_LENS
    width, height = np.linalg.norm([*sides, lens * diagonal * depths], axis=0)
    return float(width / height)


def _straightening(places: Sequence[Length], size: Size, painting_size: str | None) -> Straightening:
    points = _clockwise(places, size)
    first, second, third, fourth = np.column_stack([points, np.ones(4)])
    weights = np.linalg.solve(np.column_stack([second, fourth, -first]), third)
    across, down, origin = np.array([second, fourth, first]) * weights[:, None] / weights[2]
    matrix = np.column_stack([across - origin, down - origin, origin])
    shape = _true_shape(matrix, size)
    if painting_size:
        short, long = sorted(parse_size(painting_size, "painting's"))
        shape = long / short if shape > 1 else short / long
    # As large as the nearest edge, so that nothing is shrunk.
    top, right, bottom, left = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=1)
    height = max(left, right, max(top, bottom) / shape)
    straight = Size(max(round(height * shape), 1), max(round(height), 1))
    require(straight.area <= MAX_HELD_PIXELS, f"--corners would give {straight} pixels; check them")
    return Straightening(straight, tuple(map(tuple, matrix.tolist())))


def find_crop(scan: Scan, options: Mapping[str, Any]) -> Crop | Straightening | None:
    if options["corners"]:
        return _straightening(options["corners"], scan.size, options["painting_size"])
    if options["crop"] == AUTO:
        return Crop(inside_mount(scan.pixels(scan.part(scan.size.region))))
    if not options["crop"]:
        return None
    if not (region := part_of(scan.size.region, options["crop"])):
        raise OptionError(f"--crop must be a left, top, width and height inside its {scan.size} pixels")
    return Crop(region)
