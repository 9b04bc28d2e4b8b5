"""Fit a sharp photograph of a part of the input onto it: in place, in light, and only where they agree."""

import math

import numpy as np

from impasto.files import colour, vips
from impasto.files.picture import Picture
from impasto.files.scan import Scan
from impasto.files.spool import Spool
from impasto.files.stream import Layout
from impasto.methods.texture.references.camera import Camera, to_pixels
from impasto.methods.texture.references.comparison import (
    MIN_SIDE,
    OVERSAMPLING,
    Comparison,
    RanOffError,
    resized,
)
from impasto.methods.texture.references.detail import Detail
from impasto.raster.geometry import Matrix, footprint, shift, stretch
from impasto.raster.opencv import cv2
from impasto.raster.planes import pixel_size
from impasto.raster.region import Region, Size

MIN_MAGNIFICATION = 1.3
MAX_SAMPLES = 500**2  # A larger part is compared at a lower resolution.
SLACK = 0.08  # Of a photograph's size: how far a slant and a lens can take its edges from the guess.
STRIP_PIXELS = 2**22


def _with_slack(region: Region) -> Region:
    return region.grown(2 + round(SLACK * max(region.size)))


def is_sharper(guess: Matrix, reference: Size) -> bool:
    return Camera.guessed(guess, reference).sharpness(reference) >= MIN_MAGNIFICATION


def align(scan: Scan, guess: Matrix, picture: Picture, size: Size, spool: Spool) -> Detail | None:
    """The detail that a scan gives a picture enlarged to `size`, or None if it shows something else.

    `guess` leads from the scan's pixels to the picture's.
    """
    source, camera = pixel_size(picture.pixels), Camera.guessed(guess, scan.size)
    covered = footprint(guess, scan.size.region)
    if min((covered & source.region).size) < MIN_SIDE:
        return None
    part = _with_slack(covered) & source.region
    shown = _with_slack(footprint(np.linalg.inv(guess), part)) & scan.size.region
    is_16bit = scan.image.format == "ushort"

    def reduced(factor: float) -> tuple[vips.Image, Matrix]:
        """What the scan shows of the picture, in its colours, and the way there from the camera's points."""
        image, to_image = resized(scan.part(shown), min(factor, 1))
        to_image = to_image @ shift(-shown.left, -shown.top) @ to_pixels(scan.size)
        return colour.convert(image, picture.profile, is_16bit=is_16bit), to_image

    finest = math.ceil(math.sqrt(part.size.area / MAX_SAMPLES))
    steps = [step for step in (8 * finest, 3 * finest) if min(part.size) >= 2 * MIN_SIDE * step]
    image, to_sharp = reduced(OVERSAMPLING / finest / camera.sharpness(scan.size))
    sharp = scan.pixels(image)
    try:
        for step in (*steps, finest):
            comparison = Comparison(picture, part, step, camera, sharp, to_sharp)
            comparison.refine()
            camera = comparison.camera
    except (RanOffError, np.linalg.LinAlgError):
        return None
    trust = comparison.weight
    if not (comparison.agrees and trust.max() > 0.5):
        return None

    comparison.match_colours()
    left, top, width, height = cv2.boundingRect((trust > 0.5).astype(np.uint8))
    place = Region(left, top, left + width, top + height).shifted(*part.cells(finest)[:2]).scaled(finest)
    from_output = stretch(size, source)
    coarseness = 1 / camera.of(from_output).sharpness(scan.size)
    # Each resampling costs some of the finest detail, so one that is close to the right size is spared it.
    image, to_image = reduced(coarseness if coarseness < 0.75 else 1)
    rows = max(STRIP_PIXELS // image.width, 1)
    strips = (
        scan.pixels(image.crop(0, start, image.width, min(rows, image.height - start)))
        for start in range(0, image.height, rows)
    )
    return Detail(
        scan.name,
        scan.identity,
        place & source.region,
        spool.add(strips, Layout(Size(image.width, image.height), image.bands, image.format == "ushort")),
        camera.of(from_output),
        to_image,
        coarseness,
        comparison.exposure,
        comparison.light,
        trust,
        comparison.from_picture @ from_output,
    )
