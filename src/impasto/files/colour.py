"""Colour spaces and ICC profiles. A missing profile means sRGB."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from impasto.files import vips
from impasto.files.icc import srgb_profile


def space(profile: bytes | None) -> bytes:
    """The kind of pixels that a profile describes: b"RGB ", b"GRAY" or b"CMYK"."""
    return (profile or b"")[16:20]


def profile_of(image: vips.Image) -> bytes | None:
    """The embedded profile, unless it is for another kind of pixels, as after a careless conversion."""
    profile: bytes | None = vips.field(image, vips.PROFILE)
    return profile if space(profile) == (b"GRAY" if image.bands < 3 else b"RGB ") else None


def to_grey_or_rgb(image: vips.Image) -> tuple[vips.Image, str | None]:
    """Grey or RGB in 8 or 16 bits, and a notice if that took a conversion."""
    if image.interpretation == "lab":
        deep = vips.field(image, "bits-per-sample") == 16
        # Through ICC, whose Lab has the D50 white that files use. libvips's own has D65.
        return image.icc_export(output_profile="srgb", depth=16 if deep else 8), "converted from Lab to sRGB"
    image = vips.to_whole_numbers(image)
    deep = image.format == "ushort"
    if image.interpretation == "cmyk":
        own = space(vips.field(image, vips.PROFILE)) == b"CMYK"
        options = {"embedded": own, "input_profile": "cmyk", "black_point_compensation": True}
        converted = image.icc_transform("srgb", depth=16 if deep else 8, **options)
        return (
            converted,
            f"converted from CMYK to sRGB through {'its own' if own else 'a standard press'} profile",
        )
    return image.copy(interpretation=vips.interpretation(image.bands, deep=deep)), None


@contextmanager
def _as_file(profile: bytes) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "profile.icc")
        path.write_bytes(profile)
        yield str(path)


def convert(image: vips.Image, target: bytes | None, *, deep: bool) -> vips.Image:
    """The same colours under another profile. An image that is there already is returned as it is."""
    source, grey = profile_of(image), image.bands < 3
    srgb = srgb_profile(grey=grey)
    if (source or srgb) == (target or srgb):
        return image
    image = vips.with_fields(image, {vips.PROFILE: source or srgb})
    with _as_file(target or srgb) as path:
        press = space(target) == b"CMYK"
        return image.icc_transform(
            path, embedded=True, depth=16 if deep else 8, black_point_compensation=press
        )
