"""What the renderer asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass
from functools import partial
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.methods.texture.enlargement import Enlargement, LearnedUpscaler
from impasto.methods.texture.patches import Descriptors, Levels, Patching
from impasto.methods.texture.style import Laying, Style
from impasto.raster.planes import Pixels, Planes, Reader
from impasto.raster.region import Region, Size
from impasto.raster.wear import CLEAN, Wear

Kind = Literal["drawing", "bands", "features"]
Network = Callable[..., Planes]


def setting(*values: float) -> Planes:
    """Numbers as a network takes them: planes of one pixel."""
    return np.array(values, np.float32).reshape(-1, 1, 1)


class Controls(NamedTuple):
    """A user's say in the look. Each is 1 by default."""

    texture: float = 1
    sharpen: float = 1


class Painted(NamedTuple):
    """A window of the output, before it is projected."""

    planes: Planes
    source: Reader
    """What it must shrink back to: the input or, if that is worn, what it was before."""
    added: Planes | None = None
    """The luma of the texture that was laid, if any."""


@dataclass(frozen=True)
class Geometry:
    """The size rules that travel with a model's networks."""

    factor: int
    upscaler_margin: int
    """In input pixels."""
    fuser_margin: int
    """In output pixels."""

    def __post_init__(self) -> None:
        if self.factor < 1 or not all(isinstance(each, int) and 0 <= each <= 1024 for each in astuple(self)):
            raise ValueError("a model's factor and margins are small whole numbers")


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
    """Whether its upscaler can undo wear."""
    input_multiple: ClassVar[int] = 1
    """The sides of its upscaler's input are a multiple of this."""

    def __init__(self, geometry: Geometry, style: Style, networks: Mapping[str, Network]) -> None:
        self.geometry = geometry
        self.style = style
        self.networks = networks

    def enlarge(self, pixels: Pixels, size: Size, wear: Wear = CLEAN) -> Enlargement:
        factor, margin = self.geometry.factor, self.geometry.upscaler_margin
        upscaler = LearnedUpscaler(partial(self.draw, wear), factor, margin, self.input_multiple)
        return Enlargement(pixels, size, upscaler, wear)

    def draw(self, wear: Wear, planes: Planes) -> Planes:
        """The upscaler's result for a part of a picture."""
        return self.networks["upscaler"](planes)

    @abstractmethod
    def patching(self, scale: float, wear: Wear) -> Patching: ...

    @abstractmethod
    def guide(self, enlargement: Enlargement, cells: Region, cell: int) -> Planes:
        """φ^(L−2) in Eq. 1: the maps that are matched, one sample to a cell."""

    @abstractmethod
    def describe(
        self, guide: Planes, patching: Patching, step: int, laying: Laying | None = None
    ) -> Descriptors:
        """The patches that start every `step` cells of a guide, which includes their context.

        A reference is described as it is, and the picture as `laying` has its surface to be.
        """

    @abstractmethod
    def texture(self, reference: Planes, blurred: Enlargement, laying: Laying) -> Levels:
        """φ^L in Eq. 2: the maps that are transferred. `blurred` is the reference, shrunk and enlarged."""

    @abstractmethod
    def screen(self, guide: Planes, texture: Levels, patching: Patching) -> NDArray[np.bool]:
        """For each cell of a reference, whether the patch that starts there can be lent."""

    @abstractmethod
    def fuse(
        self,
        enlargement: Enlargement,
        texture: Levels,
        region: Region,
        controls: Controls,
        surface: str | None,
    ) -> Painted:
        """Eq. 3: the picture, from the input and the texture of references or of a built-in `surface`."""

    @abstractmethod
    def plain(self, enlargement: Enlargement, region: Region, controls: Controls) -> Painted:
        """The picture with nothing invented: what `fuse` gives for a texture of 0."""
