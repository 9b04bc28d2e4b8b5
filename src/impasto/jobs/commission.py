"""One picture to be rendered, with every decision about it that needs files."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from impasto.files.picture import Picture
from impasto.files.stream import Layout
from impasto.jobs.sizing import Frame
from impasto.methods.texture.protection import Protection
from impasto.methods.texture.references import Reference

if TYPE_CHECKING:
    from impasto.methods.texture.detail import Detail


@dataclass(frozen=True)
class Palette:
    """What an atlas is made from. Pictures with equal palettes share one."""

    references: tuple[Reference, ...]
    surface: str | None
    """Its name, if the one reference is a model's own."""
    scale: float
    profile: bytes | None
    neutral: bool
    quality: int | None


@dataclass(frozen=True, eq=False)
class Commission:
    picture: Picture
    frame: Frame
    deep: bool
    """Whether to render 16 bits."""
    quality: int | None = None
    """The JPEG quality whose damage is to be repaired."""
    strength: float = 0
    palette: Palette | None = None
    details: tuple["Detail", ...] = ()
    protection: Protection | None = None
    is_map: bool = False
    """Whether to render the map of the texture's sources in place of the picture."""

    @property
    def references(self) -> tuple[Reference, ...]:
        """The user's images that lend texture."""
        return self.palette.references if self.palette and not self.palette.surface else ()

    @property
    def credit(self) -> str:
        """Where its texture comes from, in a few words."""
        if self.palette and self.palette.surface:
            return f"built-in {self.palette.surface} texture"
        lent, true = (
            ", ".join(each.identity.name or "an image" for each in group)
            for group in (self.references, self.details)
        )
        if not lent:
            return "no texture added"
        return f"texture from {lent}; true detail from {true}" if true else f"texture from {lent}"

    def at_strength(self, strength: float) -> "Commission":
        """At 0, nothing is taken from anywhere."""
        if strength and self.palette:
            return replace(self, strength=strength)
        return Commission(self.picture, self.frame, self.deep, self.quality)

    @property
    def layout(self) -> Layout:
        return Layout(self.frame.region.size, 3 if self.is_map else self.picture.channels, self.deep)
