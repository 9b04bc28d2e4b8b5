"""What becomes of a picture's colours under another profile."""

import io
import math
from collections.abc import Iterator

from PIL import ImageCms

from impasto.files import colour, icc, vips
from impasto.files.picture import Picture

SAMPLES = 2**16
VISIBLE = 5  # In CIE76. A printer's tables alone move colours that it can print by up to about 3.
LEAST_SHARE = 0.005


def share_outside(picture: Picture, target: bytes) -> float:
    """The share of visible pixels whose colour does not survive the way to `target` and back."""
    gap = math.ceil(math.sqrt(picture.pixels[..., 0].size / SAMPLES))
    pixels = picture.pixels[::gap, ::gap]
    if picture.alpha is not None:
        pixels = pixels[picture.alpha[::gap, ::gap, 0] > 0][None]
    if not pixels.size:
        return 0
    own = picture.profile or icc.srgb_profile(grey=pixels.shape[2] < 3)
    before = vips.with_fields(vips.from_array(pixels), {vips.PROFILE: own})
    printed = vips.with_fields(colour.convert(before, target, is_16bit=True), {vips.PROFILE: target})
    after = vips.with_fields(colour.transform(printed, own, is_16bit=True), {vips.PROFILE: own})
    distance = before.icc_import(embedded=True).dE76(after.icc_import(embedded=True))
    return float((distance > VISIBLE).avg() / 255)


def notices(picture: Picture, target: bytes, intent: str | None) -> Iterator[str]:
    has_tables = (
        not ImageCms.ImageCmsProfile(io.BytesIO(target)).profile.is_matrix_shaper or b"B2A0" in target
    )
    if intent == "perceptual" and not has_tables:
        yield "the profile has no perceptual table, so --intent perceptual gives the same as relative"
    if colour.space(target) != b"GRAY" and (share := share_outside(picture, target)) >= LEAST_SHARE:
        remedy = "; --intent perceptual may keep more of its shading" * (
            has_tables and intent != "perceptual"
        )
        part = f"{max(share, 0.01):.0%} of the picture"
        yield f"{part} is outside the profile's gamut, and will look duller{remedy}"
