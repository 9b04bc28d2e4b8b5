"""The settings that shape a model's look and are not learned. They are stored in its file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

MAX_VALUE = 32
MOST_TOLD = 2.5  # The compression of a JPEG of quality 8. No upscaler has learned from more.


@dataclass(frozen=True)
class Laying:
    """How texture from one kind of source is laid."""

    strength: float
    chroma: float
    """The share of its colour that is kept. It was made for other colours, and can show as speckle."""
    despeckling: float
    """Luma is softly limited to 1 / this times its local strength, since lone specks look like dust."""
    coarsest: float
    """It holds only what this factor would lose, since anything coarser shows as patchwork. 0 is no limit."""
    fused: bool
    """Whether the fuser sets its gains. Without it the gain is even, and only eased off on contours."""
    flattening: float
    """A patch counts as at most 1 / this times as rough as its calmest spot. At 0, edges count in full."""
    noise: float
    """So much of that spot's fine detail is put down to rounding, and to what compression leaves by edges."""
    evenness: float
    """From 0 to 1: how far each patch is brought to the strength that is usual for paint as rough."""
    smoothest: float
    """The least fine detail, in luma, that the surface is taken to have. Flat colour gets grain to match."""
    roughest: float
    """The most that is put down to the surface. Any more is the drawing's."""


@dataclass(frozen=True)
class Style:
    invention: float
    """How much of the luma that the upscaler invents is added, at full strength."""
    steepening: float
    """The amount by which edges are sharpened, by default."""
    worn_steepening: float
    """The same for a worn picture, whose edges the upscaler is less sure of and so draws softer."""
    edge_width: float
    """The σ of that sharpening, in input pixels."""
    faint_edge: float
    """An edge of this height is steepened half as much, so that soft forms stay soft."""
    overstatement: float
    """The upscaler is told that compression is this many times what was found."""
    heavy: float
    """The compression from which on it counts as heavy."""
    deblocking: float
    """Heavy compression is overstated further by this much, since an enlarged block shows more than blur."""
    contours: float
    """The steepest share of a picture, which coarse texture is kept off so as not to fray it."""
    worn_contours: float
    least_slope: float
    """The least luma to a pixel that makes a contour. A plain picture has none, however its slopes rank."""
    least_step: float
    """The same across four pixels, where there is no fuser. A fainter edge is part of the paint."""
    on_contours: float
    """The share of texture that is left on those contours, where there is no fuser to decide."""
    headroom: float
    """Nearer than this to black or white, texture fades: half of it would be cut off, and look like dirt."""
    worn_strength: float
    """A factor on the texture's strength, for a worn picture."""
    worn_chroma: float
    """The same for its colour, since compression has taken most of the picture's own."""
    reference: Laying
    builtin: dict[str, Laying]
    """By surface."""

    def told(self, compression: float) -> float:
        """The compression that the upscaler is to undo, for that which was found."""
        return min(
            compression * (self.overstatement + self.deblocking * max(compression - self.heavy, 0)), MOST_TOLD
        )

    def laying(self, surface: str | None) -> Laying:
        """For a built-in surface, or else for references."""
        return self.builtin[surface] if surface else self.reference

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`. A damaged value raises ValueError or TypeError."""
        numbers = dict(settings)
        reference = Laying(**_checked(numbers.pop("reference")))
        builtin = {name: Laying(**_checked(each)) for name, each in dict(numbers.pop("builtin")).items()}
        return cls(**_checked(numbers), reference=reference, builtin=builtin)


def _checked(numbers: Mapping[str, Any]) -> Mapping[str, Any]:
    if not all(0 <= each <= MAX_VALUE for each in dict(numbers).values()):
        raise ValueError(f"a style's values run from 0 to {MAX_VALUE}")
    return numbers


_AS_MATCHED = Laying(
    strength=1,
    chroma=0.65,
    despeckling=0,
    coarsest=0,
    fused=True,
    flattening=0,
    noise=0,
    evenness=0,
    smoothest=0,
    roughest=1,
)
FORMAT_1_STYLE = Style(
    invention=0,
    steepening=0,
    worn_steepening=0,
    edge_width=0.3,
    faint_edge=0.08,
    overstatement=1.25,
    heavy=0.8,
    deblocking=0,
    contours=0.08,
    worn_contours=0.2,
    least_slope=0.0005,
    least_step=0.03,
    on_contours=1,
    headroom=0.07,
    worn_strength=1.05,
    worn_chroma=1.2,
    reference=_AS_MATCHED,
    builtin=dict.fromkeys(
        ("canvas", "panel", "paper", "print"), replace(_AS_MATCHED, strength=0.95, chroma=0.4)
    ),
)
"""Model files and checkpoints of format 1 store none, and were all rendered with this one."""
