"""Rectangles of pixels."""

from collections.abc import Iterator
from typing import NamedTuple


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}×{self.height}"

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def region(self) -> "Region":
        return Region(0, 0, self.width, self.height)

    def shrunk(self, factor: float) -> "Size":
        return Size(*(max(round(side / factor), 1) for side in self))

    def scale_from(self, source: "Size") -> float:
        """The factor that enlarges `source` to this. Rounding can make two; this is the larger."""
        return max(self.width / source.width, self.height / source.height)


class Region(NamedTuple):
    """Columns from `left` up to `right` and rows from `top` up to `bottom`, as in Pillow's boxes."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def spanning(cls, rows: range, columns: range) -> "Region":
        return cls(columns.start, rows.start, columns.stop, rows.stop)

    @property
    def size(self) -> Size:
        return Size(self.right - self.left, self.bottom - self.top)

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom)

    @property
    def columns(self) -> range:
        return range(self.left, self.right)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def as_option(self) -> str:
        """As `--region` and `--crop` take it."""
        return "{},{},{},{}".format(self.left, self.top, *self.size)

    def within(self, outer: "Region") -> tuple[slice, slice]:
        """Where this region lies in an array that holds `outer`."""
        return self.shifted(-outer.left, -outer.top).slices

    def shifted(self, right: int, down: int) -> "Region":
        return Region(self.left + right, self.top + down, self.right + right, self.bottom + down)

    def grown(self, margin: int) -> "Region":
        return Region(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def scaled(self, factor: int) -> "Region":
        return Region(*(edge * factor for edge in self))

    def cells(self, side: int) -> "Region":
        """The cells of a square grid that this region touches, counted in cells."""
        return Region(self.left // side, self.top // side, -(-self.right // side), -(-self.bottom // side))

    def squares(self, side: int) -> Iterator["Region"]:
        """The same cells in reading order, each in pixels."""
        cells = self.cells(side)
        for row in cells.rows:
            for column in cells.columns:
                yield Region(column, row, column + 1, row + 1).scaled(side)

    def __and__(self, other: "Region") -> "Region":
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Region(left, top, min(self.right, other.right), min(self.bottom, other.bottom))
