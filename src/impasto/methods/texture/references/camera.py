"""Where the points of a flat painting fall in a photograph of it: a homography, and then a lens.

Points are complex numbers, with 0 at the photograph's centre and its corners at a distance of 1. The lens
moves z to z (1 + k₁ |z|² + k₂ |z|⁴) + c |z|², where c allows for a photograph that was cropped off centre.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from impasto.raster.geometry import Matrix, shift
from impasto.raster.region import Region, Size

Points = NDArray[np.complexfloating[Any, Any]]

LENS_SPREAD = np.array([0.05, 0.02, 0.01, 0.01])
"""How far from 0 the lens's k₁, k₂ and the two parts of c usually lie."""


def to_pixels(size: Size) -> Matrix:
    """From points to the pixels of a photograph of this size."""
    radius = math.hypot(*size) / 2
    return shift((size.width - 1) / 2, (size.height - 1) / 2) @ np.diag([radius, radius, 1])


def coordinates(points: Points, matrix: Matrix) -> NDArray[np.float32]:
    """(height, width, 2) for `cv2.remap`, after a matrix that only scales and shifts."""
    pairs = [points.real * matrix[0, 0] + matrix[0, 2], points.imag * matrix[1, 1] + matrix[1, 2]]
    return np.stack(pairs, axis=-1, dtype=np.float32)


def motions(points: Points) -> Points:
    """How each of the twelve parts of a `Camera.changed` moves some points."""
    x, y, one, squared = points.real, points.imag, np.ones_like(points), np.abs(points) ** 2
    flat = [x, y, one, 1j * x, 1j * y, 1j * one, -x * points, -y * points]
    return np.stack([*flat, points * squared, points * squared**2, squared, 1j * squared])


@dataclass(frozen=True, eq=False)
class Camera:
    homography: Matrix
    """From the pixels of some picture of the painting."""
    lens: NDArray[np.float64]

    @classmethod
    def guessed(cls, to_picture: Matrix, photograph: Size) -> Self:
        return cls(np.linalg.inv(to_picture @ to_pixels(photograph)), np.zeros(len(LENS_SPREAD)))

    def of(self, to_picture: Matrix) -> Self:
        """The same camera, from the pixels of another picture."""
        return replace(self, homography=self.homography @ to_picture)

    def changed(self, change: NDArray[np.float64]) -> Self:
        step = np.eye(3) + np.append(change[:8], 0).reshape(3, 3)
        return replace(self, homography=step @ self.homography, lens=self.lens + change[8:])

    def points(self, region: Region) -> Points:
        columns, rows = np.array(region.columns), np.array(region.rows)[:, None]
        x, y, depth = (
            (across * columns + (down * rows + offset)).astype(np.float32)
            for across, down, offset in self.homography
        )
        x, y = x / depth, y / depth
        squared = np.minimum(x * x + y * y, 1.5)  # Past the corners, the lens would fold points back in.
        first, second, right, lower = self.lens.tolist()
        return (x + 1j * y) * (1 + (first + second * squared) * squared) + complex(right, lower) * squared

    @property
    def density(self) -> float:
        """The length of one of the picture's pixels, at the photograph's centre."""
        back = np.linalg.inv(self.homography)
        return 1 / math.sqrt(abs(np.linalg.det(back / back[2, 2])))

    def sharpness(self, photograph: Size) -> float:
        """The photograph's pixels to one of the picture's."""
        return self.density * math.hypot(*photograph) / 2

    @property
    def is_plausible(self) -> bool:
        """Whether it mirrors nothing, keeps the horizon out of view, and has a lens that could exist."""
        back = np.linalg.inv(self.homography)
        back /= back[2, 2]
        is_flat = np.linalg.det(back) > 0 and math.hypot(*back[2, :2]) < 0.7
        return bool(is_flat and (np.abs(self.lens) < 8 * LENS_SPREAD).all())
