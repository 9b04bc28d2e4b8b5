"""The epitome of Jojic, Frey and Kannan (ICCV 2003): a small picture that holds a large one's patches."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.errors import OutputError, require
from impasto.files import vips
from impasto.files.scan import Source, StrPath, open_scan
from impasto.files.staging import write_new
from impasto.host import library_call
from impasto.raster.opencv import cv2
from impasto.raster.planes import to_pixels

Floats = NDArray[np.floating[Any]]

CHUNK = 2**17  # Posteriors that are held at once: few enough for the processor's cache.
NEGLIGIBLE = -60  # Smaller exponentials would be denormal, which is slow.


@library_call()
def _read(image: Source) -> Floats:
    """(height, width, channels) from 0 to 1."""
    scan = open_scan(image)
    pixels = scan.pixels(scan.part(scan.size.region))
    return pixels / np.float32(np.iinfo(pixels.dtype).max)


def _windows(values: Floats, patch: int) -> Floats:
    """(rows, columns, patch, patch, channels)"""
    require(
        min(values.shape[:2]) >= patch, f"the image must be at least a patch wide and high: {patch} pixels"
    )
    return np.moveaxis(sliding_window_view(values, (patch, patch), axis=(0, 1)), 2, -1)


@dataclass(frozen=True, eq=False)
class Epitome:
    """A torus of Gaussian pixels. A patch is drawn by picking a position, and then each pixel from there.

    Positions overlap and so share their pixels, which is what sets it apart from a mixture.
    """

    means: Floats
    """(size, size, channels)"""
    variances: Floats
    prior: Floats
    """(size, size): how likely a patch is to have its top left corner at each position."""
    patch: int
    history: tuple[float, ...] = ()
    """The mean log likelihood of the training patches before each iteration of EM."""

    @classmethod
    def fit(
        cls,
        image: Source,
        *,
        size: int = 32,
        patch: int = 5,
        iterations: int = 20,
        samples: int = 20_000,
        seed: int = 0,
    ) -> Self:
        """Learn from at most `samples` patches of a path, an array or a Pillow image."""
        windows = _windows(_read(image), patch)
        count = math.prod(windows.shape[:2])
        places = np.random.default_rng(seed).choice(count, min(count, samples), replace=False)
        patches = windows[np.unravel_index(places, windows.shape[:2])]
        return cls.fit_patches(patches.astype(np.float64), size=size, iterations=iterations, seed=seed)

    @classmethod
    def fit_patches(
        cls,
        patches: Floats,
        *,
        size: int = 32,
        iterations: int = 20,
        least_variance: float = 1e-4,
        seed: int = 0,
    ) -> Self:
        """Learn by expectation maximisation from (count, patch, patch, channels), in their precision."""
        count, patch, _, channels = patches.shape
        require(count and patch <= size, "an epitome needs patches, and must be at least as large as one")
        across = -(-size // patch)
        first = patches[np.random.default_rng(seed).integers(count, size=(across, across))]
        tiled = first.swapaxes(1, 2).reshape(across * patch, -1, channels)[:size, :size]
        spread = np.full_like(tiled, max(patches.var(), least_variance))
        uniform = np.full((size, size), size**-2.0, patches.dtype)
        epitome = cls((tiled + patches.mean(axis=(0, 1, 2))) / 2, spread, uniform, patch)
        for _ in range(iterations):
            epitome = epitome._improved(patches, least_variance)
        return epitome

    def posterior(self, patches: Floats) -> Floats:
        """p(T | patch) as (count, size, size), for (count, patch, patch) with any channels last."""
        shares = [odds / odds.sum(axis=1, keepdims=True) for _, odds, _, _ in self._expect(patches)]
        return np.concatenate(shares).reshape(-1, *self.prior.shape)

    def most_probable(self, patches: Floats) -> tuple[NDArray[np.intp], Floats]:
        """T* in the paper, counted row by row, and its posterior."""
        found = [
            (best, 1 / np.einsum("nt->n", odds)) for _, odds, best, _ in self._expect(patches, odds_only=True)
        ]
        return np.concatenate([best for best, _ in found]), np.concatenate([share for _, share in found])

    def reconstruct(self, image: Source) -> Floats:
        """The image from 0 to 1, as the average of its patches' most probable places in the means."""
        values = _read(image)
        windows, shown = _windows(values, self.patch), self._from_each_position(self.means)
        total, count = np.zeros_like(values), np.zeros_like(values)
        for top, row in enumerate(windows):
            patches = shown[self.most_probable(row)[0]].reshape(row.shape)
            for left in range(self.patch):
                covered = np.s_[top : top + self.patch, left : left + len(row)]
                total[covered] += patches[:, :, left].swapaxes(0, 1)
                count[covered] += 1
        return (total / count).squeeze(axis=2) if values.shape[2] == 1 else total / count

    @library_call()
    def save(self, path: StrPath) -> None:
        """Write the means as a picture, in the format of the name's suffix. No other file is replaced."""
        image = vips.from_array(to_pixels(np.moveaxis(self.means, 2, 0).astype(np.float32)))
        try:
            content = image.write_to_buffer(Path(path).suffix)
        except vips.Error as error:
            raise OutputError(f"{path}: its suffix names no format; use .png") from error
        write_new(Path(path), content)

    def _from_each_position(self, values: Floats) -> Floats:
        wrapped = np.pad(values, ((0, self.patch - 1), (0, self.patch - 1), (0, 0)), mode="wrap")
        return _windows(wrapped, self.patch).reshape(self.prior.size, -1)

    @cached_property
    def _coefficients(self) -> Floats:
        """log p(patch, T) is linear in x, x² and 1, so that one product gives it for every T."""
        means, variances = self._from_each_position(self.means), self._from_each_position(self.variances)
        constant = (
            np.log(self.prior.ravel())
            - (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=1) / 2
        )
        return np.vstack([(means / variances).T, -0.5 / variances.T, constant])

    def _expect(
        self, patches: Floats, *, odds_only: bool = False
    ) -> Iterator[tuple[Floats, Floats, NDArray[np.intp], Floats]]:
        """In chunks: the terms, each T's odds against the best, the best T, and its log p(patch, T)."""
        rows = np.reshape(patches, (len(patches), -1))
        require(
            2 * rows.shape[1] + 1 == len(self._coefficients),
            "the patches must have the epitome's side and channels",
        )
        # Squares that count alike for every T leave the odds as they are.
        is_linear = odds_only and not np.ptp(self.variances)
        coefficients = np.delete(self._coefficients, np.s_[rows.shape[1] : -1] if is_linear else [], axis=0)
        for chunk in np.array_split(rows, len(rows) * self.prior.size // CHUNK + 1):
            terms = np.hstack([chunk, *([] if is_linear else [chunk**2]), np.ones_like(chunk[:, :1])])
            joint = terms @ coefficients
            best = joint.argmax(axis=1)
            peak = joint[np.arange(len(joint)), best]
            joint -= peak[:, None]
            yield (
                terms,
                np.asarray(cv2.exp(np.maximum(joint, NEGLIGIBLE, out=joint), joint), joint.dtype),
                best,
                peak,
            )

    def _improved(self, patches: Floats, least_variance: float) -> Self:
        """One iteration. A clipped variance is still the best allowed, so the objective cannot fall."""
        moments, likelihood = np.zeros_like(self._coefficients), 0.0
        for terms, odds, _, peak in self._expect(patches):
            total = odds.sum(axis=1, keepdims=True)
            moments += (terms / total).T @ odds
            likelihood += float((peak + np.log(total[:, 0])).sum())

        # Each pixel pools what every position that covers it saw there.
        size, patch = len(self.prior), self.patch
        mass = moments[-1].reshape(size, size)
        seen = moments[:-1].reshape(2, patch, patch, -1, size, size)
        offsets = list(np.ndindex(patch, patch))
        sums = np.sum([np.roll(seen[:, *offset], offset, (2, 3)) for offset in offsets], axis=0)
        weights = np.sum([np.roll(mass, offset, (0, 1)) for offset in offsets], axis=0)
        means, squares = np.moveaxis(sums / weights, 1, -1)
        return replace(
            self,
            means=means,
            variances=(squares - means**2).clip(min=least_variance),
            prior=mass / mass.sum(),
            history=(*self.history, likelihood / len(patches)),
        )
