"""What the renderer asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

from impasto.imaging.planes import Pixels, Planes
from impasto.imaging.region import Region, Size
from impasto.texture.enlargement import Enlargement, LearnedUpscaler
from impasto.texture.patches import Descriptors, Patching

Kind = Literal["bands", "features"]
Network = Callable[..., Planes]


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
    needs_reference: ClassVar[bool]

    def __init__(self, geometry: Geometry, networks: Mapping[str, Network]) -> None:
        self.geometry = geometry
        self.networks = networks

    def enlarge(self, pixels: Pixels, size: Size) -> Enlargement:
        upscaler = LearnedUpscaler(
            self.networks["upscaler"], self.geometry.factor, self.geometry.upscaler_margin
        )
        return Enlargement(pixels, size, upscaler)

    @abstractmethod
    def patching(self, scale: float) -> Patching: ...

    @abstractmethod
    def guide(self, enlargement: Enlargement, cells: Region, cell: int) -> Planes:
        """φ^(L−2) in Eq. 1: the maps that are matched, one sample to a cell."""

    @abstractmethod
    def describe(self, guide: Planes, patching: Patching, step: int) -> Descriptors:
        """The patches that start every `step` cells of a guide, which includes their context."""

    @abstractmethod
    def texture(self, reference: Planes, blurred: Enlargement) -> Planes:
        """φ^L in Eq. 2: the maps that are transferred. `blurred` is the reference, shrunk and enlarged."""

    @abstractmethod
    def fuse(self, enlargement: Enlargement, texture: Planes, region: Region, strength: float) -> Planes:
        """Eq. 3: the picture, from the input and the transferred texture."""

    @abstractmethod
    def plain(self, enlargement: Enlargement, region: Region) -> Planes:
        """The picture with nothing invented: what `fuse` gives at strength 0."""
