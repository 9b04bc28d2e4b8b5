"""Colour spaces and ICC profiles. A missing profile means sRGB."""

import io
import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageCms

from impasto.files import exif, icc, vips
from impasto.files.room import temporary_room

MODES = {b"GRAY": "L", b"RGB ": "RGB", b"CMYK": "CMYK"}
DAMAGED_PROFILE = "its colour profile is damaged and was not used, so check the colours"
MIN_PERCEPTUAL_GAMMA = 1.45  # Linear light has 1, and the lowest in common use for viewing is 1.8.


class Colours(NamedTuple):
    image: vips.Image
    """Grey or RGB in 8 or 16 bits, with steps that the eye finds about even."""
    notices: list[str]
    linear_profile: bytes | None
    """The file's own, if `to_linear_light` gives its values back."""


def space(profile: bytes | None) -> bytes:
    """The kind of pixels that a profile describes: b"RGB ", b"GRAY" or b"CMYK"."""
    return (profile or b"")[16:20]


def profile_of(image: vips.Image) -> bytes | None:
    """The embedded profile, unless it is for another kind of pixels, as after a careless conversion."""
    profile: bytes | None = vips.field(image, vips.PROFILE)
    return profile if space(profile) == (b"GRAY" if image.bands < 3 else b"RGB ") else None


@lru_cache(8)
def _gamma(profile: bytes) -> float | None:
    """The power that gives middle grey its light, or None if the profile cannot be used."""
    if int.from_bytes(profile[:4]) > len(profile) or space(profile) not in MODES:
        return None
    grey = PIL.Image.new(MODES[space(profile)], (1, 1), "#808080")
    try:
        seen = ImageCms.profileToProfile(
            grey, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
        )
    except ImageCms.PyCMSError:
        return None
    return math.log(max(icc.srgb_to_linear(np.asarray(seen) / 255)[0, 0, 1], 1e-3), 128 / 255)


def _with_usable_profile(image: vips.Image, notices: list[str]) -> vips.Image:
    """Without a damaged profile, and with one for the colours that EXIF alone states."""
    profile = vips.field(image, vips.PROFILE)
    if profile and image.interpretation != "lab" and _gamma(profile) is None:
        notices.append(DAMAGED_PROFILE)
        image, profile = vips.without_field(image, vips.PROFILE), None
    if profile or image.bands < 3 or image.interpretation in ("cmyk", "lab"):
        return image
    return vips.with_fields(image, {vips.PROFILE: icc.exif_profile(exif.parse(vips.field(image, vips.EXIF)))})


def _to_grey_or_rgb(image: vips.Image, notices: list[str]) -> vips.Image:
    if image.interpretation == "lab":
        is_16bit = vips.field(image, "bits-per-sample") == 16
        notices.append("converted from Lab to sRGB")
        # Through ICC, whose Lab has the D50 white that files use. libvips's own has D65.
        return image.icc_export(output_profile="srgb", depth=16 if is_16bit else 8)
    image = vips.to_whole_numbers(image)
    is_16bit = image.format == "ushort"
    if image.interpretation == "cmyk":
        own = space(vips.field(image, vips.PROFILE)) == b"CMYK"
        notices.append(
            f"converted from CMYK to sRGB through {'its own' if own else 'a standard press'} profile"
        )
        options = {"embedded": own, "input_profile": "cmyk", "black_point_compensation": True}
        return image.icc_transform("srgb", depth=16 if is_16bit else 8, **options)
    return image.copy(interpretation=vips.interpretation(image.bands, is_16bit=is_16bit))


def _mapped(image: vips.Image, curve: Callable[[NDArray[np.floating]], NDArray[np.floating]]) -> vips.Image:
    """With a curve applied to each colour channel."""
    dtype = np.uint16 if image.format == "ushort" else np.uint8
    white = np.iinfo(dtype).max
    levels = np.linspace(0, 1, white + 1)
    columns = [curve(levels)] * (image.bands - image.hasalpha()) + [levels] * image.hasalpha()
    table = vips.from_array((np.dstack(columns) * white).round().astype(dtype))
    return image.maplut(table).copy(interpretation=image.interpretation)


def to_linear_light(image: vips.Image) -> vips.Image:
    return _mapped(image, icc.srgb_to_linear)


def from_video_range(image: vips.Image) -> vips.Image:
    """For values whose black is 16 and whose white is 235, of 256."""
    steps = 65535 / 256 if image.format == "ushort" else 255
    return _mapped(image, lambda levels: ((levels * steps - 16) / 219).clip(0, 1))


def _with_srgb_curve(profile: bytes) -> bytes | None:
    """A profile with the same primaries, if this one is no more than primaries in linear light."""
    parsed = ImageCms.ImageCmsProfile(io.BytesIO(profile)).profile
    if abs((_gamma(profile) or 0) - 1) > 0.02 or not parsed.is_matrix_shaper or b"A2B0" in profile:
        return None
    if not (parsed.red_colorant and parsed.green_colorant and parsed.blue_colorant):
        return icc.srgb_profile(grey=True)
    primaries = np.array(
        [each[0] for each in (parsed.red_colorant, parsed.green_colorant, parsed.blue_colorant)]
    )
    xyz = np.vstack([primaries.sum(axis=0), primaries])
    chromaticities = (xyz / xyz.sum(axis=1, keepdims=True))[:, :2]
    return icc.matrix_profile("The input's primaries, sRGB's curve", None, chromaticities.flat)


def prepared(image: vips.Image) -> Colours:
    """A decoded image in colours that every method can work in.

    Linear light is not among them: there, a slight ringing beside a bright edge reaches black.
    """
    notices: list[str] = []
    image = _to_grey_or_rgb(_with_usable_profile(image, notices), notices)
    profile = profile_of(image)
    if not profile or (_gamma(profile) or math.inf) >= MIN_PERCEPTUAL_GAMMA:
        return Colours(image, notices, None)
    if twin := _with_srgb_curve(profile):
        return Colours(
            vips.with_fields(_mapped(image, icc.linear_to_srgb), {vips.PROFILE: twin}), notices, profile
        )
    wide = icc.prophoto_profile() if image.bands >= 3 else None
    notices.append(f"converted from nearly linear light to {'ProPhoto RGB' if wide else 'sRGB grey'}")
    return Colours(convert(image, wide, is_16bit=image.format == "ushort"), notices, None)


@contextmanager
def _as_file(profile: bytes) -> Iterator[str]:
    with ExitStack() as stack:
        with temporary_room():
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "profile.icc")
            path.write_bytes(profile)
        yield str(path)


def convert(
    image: vips.Image, target: bytes | None, *, is_16bit: bool, intent: str | None = None
) -> vips.Image:
    """The same colours under another profile. An image that is there already is returned as it is."""
    source, srgb = profile_of(image), icc.srgb_profile(grey=image.bands < 3)
    if (source or srgb) == (target or srgb):
        return image
    tagged = vips.with_fields(image, {vips.PROFILE: source or srgb})
    return transform(tagged, target or srgb, is_16bit=is_16bit, intent=intent)


def transform(image: vips.Image, target: bytes, *, is_16bit: bool, intent: str | None = None) -> vips.Image:
    """From the embedded profile, of whatever kind.

    Black becomes the target's black, so that shadows keep their detail on a paper that cannot reach it.
    """
    with _as_file(target) as path:
        options = {"intent": intent or "relative", "black_point_compensation": True}
        return image.icc_transform(path, embedded=True, depth=16 if is_16bit else 8, **options)
