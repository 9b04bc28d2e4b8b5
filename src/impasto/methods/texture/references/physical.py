"""Real sizes, by which a reference's weave is brought to its true size in the result."""

from pathlib import Path

from impasto.errors import OptionError, require
from impasto.files.scan import Scan
from impasto.files.sizes import inches_of, pixels_per_inch, read_sizes
from impasto.lengths import parse_size
from impasto.options import OPTIONS, Options
from impasto.raster.region import Size

MAX_ZOOM = 16
MAX_SKEW = 1.2  # Between a painting's stated shape and its picture's.


class PhysicalScale:
    """Pixels per inch of canvas, from options or else from a CSV of sizes."""

    def __init__(self, options: Options) -> None:
        references, sizes = len(options["references"]), options["sizes"]
        stated: list[float] = OPTIONS["reference_ppi"].values(options["reference_ppi"])
        require(len(stated) in (0, 1, references), "give one resolution for all references, or one for each")
        self._stated = stated * references if len(stated) == 1 else stated
        self._sizes_file = sizes
        self._sizes = read_sizes(Path(sizes)) if sizes else {}

    def of_reference(self, number: int, path: Path | None, size: Size) -> float | None:
        """For the reference that was given in this place, or for an image in that folder."""
        return self._stated[number] if self._stated else pixels_per_inch(size, inches_of(path, self._sizes))

    def of_output(
        self, scan: Scan, size: Size, painting_size: str | None, notices: list[str]
    ) -> float | None:
        inches = (
            parse_size(painting_size, "painting's") if painting_size else inches_of(scan.path, self._sizes)
        )
        if painting_size and not (self._stated or self._sizes_file):
            raise OptionError("the painting's size needs the references' resolution too; give --ref-ppi")
        if not inches and self._stated:
            raise OptionError("a reference's resolution needs the painting's size too; give --painting-size")
        if not inches and self._sizes_file:
            notices.append(
                f"{self._sizes_file} has no size for it, so texture keeps the references' own scale"
            )
        if inches and not 1 / MAX_SKEW < max(inches) / min(inches) / (max(size) / min(size)) < MAX_SKEW:
            notices.append("its shape is not that of the size given; if it is a crop, give the crop's size")
        return pixels_per_inch(size, inches)


def zoom_of(name: str, reference_ppi: float | None, output_ppi: float | None) -> float:
    """How many output pixels one of a reference's is to cover."""
    zoom = float(f"{output_ppi / reference_ppi:.3g}") if reference_ppi and output_ppi else 1
    if not 1 / MAX_ZOOM <= zoom <= MAX_ZOOM:
        raise OptionError(
            f"{name}: {reference_ppi:.0f} ppi is too far from the result's {output_ppi:.0f}; check the sizes"
        )
    return zoom
