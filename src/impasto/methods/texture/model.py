"""What the renderer asks of a model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from impasto.methods.texture.enlargement import Enlargement, LearnedUpscaler
from impasto.methods.texture.patches import Descriptors, Levels, Patching
from impasto.raster.compression import coarseness
from impasto.raster.planes import Pixels, Planes
from impasto.raster.region import Region, Size

Kind = Literal["bands", "features"]
Network = Callable[..., Planes]

WORST_QUALITY = 25  # That a restorer is trained on. A worse JPEG is treated as this.
OVERSTATEMENT = 1.25  # Of the damage, since an enlarged block shows more than softness does.


def setting(*values: float) -> Planes:
    """Numbers as a network takes them: planes of one pixel."""
    return np.array(values, np.float32).reshape(-1, 1, 1)


def _restore(restorer: Network, damage: float, planes: Planes) -> Planes:
    return restorer(planes, setting(OVERSTATEMENT * damage))


@dataclass(frozen=True)
class Geometry:
    """The size rules that travel with a model's networks."""

    factor: int
    upscaler_margin: int
    """In input pixels."""
    fuser_margin: int
    """In output pixels."""


class Model(ABC):
    """Networks, and the way in which they serve each step of the pipeline.

    The networks are plain functions of arrays: ONNX Runtime's for users, PyTorch's during training.
    """

    network_names: ClassVar[tuple[str, ...]]
    atlas_pixels: ClassVar[int]
    """The most reference pixels that are kept, mirror images included."""
    mirrors: ClassVar[bool]
    """Whether mirror images of the references are searched too."""
    averages: ClassVar[bool]
    """Whether overlapping patches keep their mean, rather than their variance."""
    projects: ClassVar[bool]
    """Whether the result is projected onto the input."""
    variety: ClassVar[float]
    """How much say chance has in a match, so that plain areas do not repeat one patch."""
    repairs: ClassVar[bool]
    """Whether it has a restorer: an upscaler that also undoes JPEG compression and sharpening."""

    def __init__(self, geometry: Geometry, networks: Mapping[str, Network]) -> None:
        self.geometry = geometry
        self.networks = networks

    def enlarge(self, pixels: Pixels, size: Size, quality: int | None = None) -> Enlargement:
        """With the `quality` of JPEG that the pixels went through, their damage is repaired."""
        damage = math.sqrt(coarseness(max(quality, WORST_QUALITY))) if quality else 0
        network = (
            partial(_restore, self.networks["restorer"], damage) if damage else self.networks["upscaler"]
        )
        upscaler = LearnedUpscaler(network, self.geometry.factor, self.geometry.upscaler_margin)
        return Enlargement(pixels, size, upscaler, damage)

    @abstractmethod
    def patching(self, scale: float, quality: int | None) -> Patching: ...

    @abstractmethod
    def guide(self, enlargement: Enlargement, cells: Region, cell: int) -> Planes:
        """φ^(L−2) in Eq. 1: the maps that are matched, one sample to a cell."""

    @abstractmethod
    def describe(self, guide: Planes, patching: Patching, step: int) -> Descriptors:
        """The patches that start every `step` cells of a guide, which includes their context."""

    @abstractmethod
    def texture(self, reference: Planes, blurred: Enlargement, *, generic: bool) -> Levels:
        """φ^L in Eq. 2: the maps that are transferred. `blurred` is the reference, shrunk and enlarged."""

    @abstractmethod
    def screen(self, guide: Planes, texture: Levels, patching: Patching) -> NDArray[np.bool]:
        """For each cell of a reference, whether the patch that starts there can be lent."""

    @abstractmethod
    def fuse(
        self, enlargement: Enlargement, texture: Levels, region: Region, strength: float, *, generic: bool
    ) -> Planes:
        """Eq. 3: the picture, from the input and the transferred texture. A prior's texture is `generic`."""

    @abstractmethod
    def plain(self, enlargement: Enlargement, region: Region) -> Planes:
        """The picture with nothing invented: what `fuse` gives at strength 0."""
