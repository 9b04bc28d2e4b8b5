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


def output_geometry(source: Size, source_ppi: tuple[float, float] | None, options: Options) -> OutputGeometry:
    box = options["width"], options["height"]
    ppi = options["ppi"]
    if paper := options["print_size"]:
        ppi = ppi or DEFAULT_PPI
        across, down = sorted(parse_size(paper), reverse=source.width > source.height)
        box = max(_round(across * ppi), 1), max(_round(down * ppi), 1)
    ratios = [wanted / side for wanted, side in zip(box, source, strict=True) if wanted]
    scale = (max if options["fill"] else min)(ratios, default=options["scale"] or DEFAULT_SCALE)
    if scale <= 1:
        raise OptionError(
            f"at {source} it needs no enlarging for that size; ask for a larger size or resolution"
        )
    if scale > MAX_SCALE:
        raise OptionError(
            f"that size is {scale:.1f}× its {source}, past the limit of {MAX_SCALE}×; ask for fewer pixels"
        )
    size = Size(*(_round(side * scale) for side in source))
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
