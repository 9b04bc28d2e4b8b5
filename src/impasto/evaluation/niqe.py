"""NIQE (Mittal, Soundararajan and Bovik 2013): how far a picture's local statistics are from natural ones."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy import io, special

from impasto.errors import InputError, ModelError
from impasto.evaluation.pixel import Doubles, gaussian, smooth, studio_luma
from impasto.raster.planes import Planes
from impasto.raster.region import Size
from impasto.raster.resample import resize

BLOCK = 96
FEATURES = 36
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))

SHAPES = np.arange(200, 10_001) / 1000
GAMMA_1, GAMMA_2, GAMMA_3 = special.gamma(np.array([[1], [2], [3]]) / SHAPES)
MOMENT_RATIOS = GAMMA_2**2 / (GAMMA_1 * GAMMA_3)  # It rises with the shape.


def _fit(blocks: Doubles) -> tuple[Doubles, Doubles, Doubles, Doubles]:
    """Each block's asymmetric generalised Gaussian, by moments: shape, mean, and left and right scale."""
    squares = blocks**2
    left, right = (
        np.sqrt((squares * side).sum((1, 2)) / side.sum((1, 2))) for side in (blocks < 0, blocks > 0)
    )
    ratio = np.abs(blocks).mean((1, 2)) ** 2 / squares.mean((1, 2))
    ratio *= (left**3 + right**3) * (left + right) / (left**2 + right**2) ** 2
    best = np.searchsorted((MOMENT_RATIOS[1:] + MOMENT_RATIOS[:-1]) / 2, ratio)
    left, right = np.sqrt(GAMMA_1 / GAMMA_3)[best] * (left, right)
    return SHAPES[best], (right - left) * (GAMMA_2 / GAMMA_1)[best], left, right


def _features(plane: Doubles, side: int) -> list[Doubles]:
    """18 values for each block of one scale."""
    padded, window = np.pad(plane, 3, mode="edge"), gaussian(7, 7 / 6)
    mean = smooth(padded, window)
    contrast = (plane - mean) / (1 + np.sqrt(np.abs(smooth(padded**2, window) - mean**2)))
    blocks = np.concatenate(
        np.split(contrast.reshape(-1, side, plane.shape[1]), plane.shape[1] // side, axis=2)
    )
    shape, _, left, right = _fit(blocks)
    products = [blocks * np.roll(blocks, shift, axis=(1, 2)) for shift in NEIGHBOURS]
    return [shape, (left + right) / 2, *(value for product in products for value in _fit(product))]


@dataclass(frozen=True)
class Niqe:
    """The published Gaussian model of pristine photographs."""

    mean: Doubles
    covariance: Doubles

    @classmethod
    def read(cls, path: Path) -> Self:
        """The authors' .mat file, or BasicSR's .npz."""
        try:
            file = np.load(path) if zipfile.is_zipfile(path) else io.loadmat(path)
            arrays = {name.replace("_", ""): file[name] for name in file}
            return cls(
                arrays["muprisparam"].reshape(FEATURES), arrays["covprisparam"].reshape(FEATURES, FEATURES)
            )
        except (KeyError, IndexError, ValueError, OSError, io.matlab.MatReadError) as error:
            raise ModelError(f"{path}: not NIQE's model; give its .mat or .npz file") from error

    def __call__(self, planes: Planes) -> float:
        height, width = (side - side % BLOCK for side in planes.shape[1:])
        if height * width < 2 * BLOCK**2:
            raise InputError(f"it needs room for two squares of {BLOCK} pixels")
        luma = studio_luma(planes[:, :height, :width]).round()
        half = resize(luma[None].astype(np.float32), Size(width // 2, height // 2))[0].astype(np.float64)
        with np.errstate(invalid="ignore", divide="ignore"):  # Flat blocks have no fit, and are left out.
            samples = np.column_stack(_features(luma, BLOCK) + _features(half, BLOCK // 2))
        samples = samples[np.isfinite(samples).all(axis=1)]
        if len(samples) < 2:
            raise InputError("the picture is flat")
        gap = samples.mean(axis=0) - self.mean
        pooled = (np.cov(samples, rowvar=False) + self.covariance) / 2
        return float(np.sqrt(gap @ np.linalg.pinv(pooled) @ gap))
