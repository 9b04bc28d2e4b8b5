"""From a factor, a size in pixels or a sheet of paper to the output's exact size."""

import math

from impasto.errors import OptionError
from impasto.lengths import parse_size
from impasto.options import DEFAULT_PPI, DEFAULT_SCALE, MAX_SCALE, MAX_SIDE, Options
from impasto.raster.region import Region, Size
from impasto.render.plan import OutputGeometry

MAX_OUTPUT_PIXELS = 20 * 10**9


def _round(value: float) -> int:
    return math.floor(value + 0.5)


def _cropped(whole: Region, wanted: tuple[int, int, int, int]) -> Region:
    left, top, width, height = wanted
    region = Region(whole.left + left, whole.top + top, whole.left + left + width, whole.top + top + height)
    if min(width, height) < 1 or region & whole != region:
        raise OptionError(
            f"the region must be a left, top, width and height inside the result's {whole.size}"
        )
    return region


def _stretch(ppi: tuple[float, float] | None) -> tuple[float, float]:
    """How much each side must grow for oblong pixels to become square."""
    if not ppi or math.isclose(*ppi, rel_tol=0.005):  # Files round their resolutions.
        return 1, 1
    return max(ppi) / ppi[0], max(ppi) / ppi[1]


def output_geometry(source: Size, source_ppi: tuple[float, float] | None, options: Options) -> OutputGeometry:
    box = options["width"], options["height"]
    paper = options["print_size"]
    ppi = options["ppi"] or (DEFAULT_PPI if paper else None)
    stretch = _stretch(source_ppi if ppi else None)  # One resolution for both sides means square pixels.
    shape = source.width * stretch[0], source.height * stretch[1]
    if paper and ppi:
        across, down = sorted(parse_size(paper), reverse=shape[0] > shape[1])
        box = max(_round(across * ppi), 1), max(_round(down * ppi), 1)
    ratios = [wanted / side for wanted, side in zip(box, shape, strict=True) if wanted]
    scale = (max if options["fill"] else min)(ratios, default=options["scale"] or DEFAULT_SCALE)
    if scale <= 1:
        raise OptionError(
            f"at {source} it needs no enlarging for that size; ask for a larger size or resolution"
        )
    if (most := scale * max(stretch)) > MAX_SCALE:
        raise OptionError(
            f"that size is {most:.1f}× its {source}, past the limit of {MAX_SCALE}×; ask for fewer pixels"
        )
    size = Size(*(_round(side * scale) for side in shape))
    if size.area > MAX_OUTPUT_PIXELS or max(size) > MAX_SIDE:
        limits = f"{MAX_OUTPUT_PIXELS // 10**9} gigapixels and {MAX_SIDE:,} pixels a side"
        raise OptionError(f"{size} is past the limits of {limits}; use a smaller scale")

    region = size.region
    if options["fill"] and box[0] and box[1]:
        region = _cropped(region, ((size.width - box[0]) // 2, (size.height - box[1]) // 2, box[0], box[1]))
    if wanted := options["region"]:
        region = _cropped(region, wanted)
    scaled_ppi = source_ppi and (
        source_ppi[0] * size.width / source.width,
        source_ppi[1] * size.height / source.height,
    )
    return OutputGeometry(scale, size, region, (ppi, ppi) if ppi else scaled_ppi)
