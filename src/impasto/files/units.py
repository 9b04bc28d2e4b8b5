"""Units of length, as people write them."""

from typing import NamedTuple

MM_PER_INCH = 25.4

PER_INCH = {"mm": MM_PER_INCH, "m": 0.0254}
PER_INCH |= dict.fromkeys(("cm", "centimetres", "centimeters"), 2.54)
PER_INCH |= dict.fromkeys(("in", "inch", "inches", '"', "″", "”"), 1)


class Page(NamedTuple):
    """A print's real size in inches, which whole pixels can only come close to."""

    width: float
    height: float
    beyond: float = 0
    """The bleed and wrap on each side, which the width and height do not count."""

    @property
    def whole(self) -> tuple[float, float]:
        return self.width + 2 * self.beyond, self.height + 2 * self.beyond
