"""A plan: every decision about one enlargement. Any region of the output is a pure function of it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple, Self

from impasto.files.picture import Picture
from impasto.files.stream import Layout
from impasto.raster.region import Region, Size
from impasto.render.sheet import Sheet

Fields = Mapping[str, str | list[str] | None]
"""Fields of the provenance record. Those that are empty are left out."""


@dataclass(frozen=True)
class OutputGeometry:
    """Where an output lies: `region` of the picture enlarged to `size` is rendered, and laid on `sheet`."""

    scale: float
    size: Size
    region: Region
    ppi: tuple[float, float] | None
    sheet: Sheet


class Placement(NamedTuple):
    """What became of one reference."""

    name: str
    place: Region | None
    """The rectangle of the input that it was laid in, if it is a true detail."""
    gave_texture: bool
    reason: str = ""
    """Why it was not laid."""


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What was decided about a picture, for the user."""

    notices: tuple[str, ...] = ()
    """What the user may not expect, such as a conversion of colours."""
    findings: tuple[str, ...] = ()
    """What was found in the picture and dealt with, such as JPEG damage."""
    texture: str = "no texture added"
    """Where the texture came from, in words."""
    references: tuple[str, ...] = ()
    """The images that texture was taken from."""
    surface: str | None = None
    """The built-in surface that was used in their place."""
    details: tuple[str, ...] = ()
    """References that show a part of the picture itself, and were laid there."""
    placements: tuple[Placement, ...] = ()
    """One for every reference, those in folders included."""
    legend: Mapping[str, str] = field(default_factory=dict)
    """Each colour in the map of sources, as `#rrggbb`, and its reference."""


@dataclass(frozen=True, eq=False)
class Plan:
    """It needs no files, so it can be sent to another machine. A method with more to decide extends it."""

    picture: Picture
    geometry: OutputGeometry
    _: KW_ONLY
    depth: int | None = None
    """Bits to render in each channel, if not the picture's own."""
    notices: tuple[str, ...] = ()

    @property
    def source(self) -> Picture:
        """What is enlarged: the picture, or the same with only as many pixels as its detail needs."""
        return self.picture

    @property
    def layout(self) -> Layout:
        is_16bit = self.depth == 16 if self.depth else self.picture.is_16bit
        return Layout(self.geometry.region.size, self.picture.channels, is_16bit)

    @property
    def is_synthetic(self) -> bool:
        """Whether the result shows anything invented."""
        return False

    def summary(self) -> Summary:
        return Summary(notices=self.notices)

    def record(self) -> Fields:
        """What the method decided. Resuming compares these, so they must cover all that shapes the pixels."""
        return {"Strength": "0"}

    def with_texture(self, strength: float) -> Self:
        """The same plan with weaker or stronger texture, if it has any."""
        return self

    def source_map(self) -> "Plan | None":
        """The plan of a map of where the texture comes from, if the method draws one."""
        return None
