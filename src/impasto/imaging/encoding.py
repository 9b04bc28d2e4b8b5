"""How a picture is to be encoded: the format, its options, and the colours that it gets."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack
from urllib.parse import urlsplit

import numpy as np

from impasto.errors import InputError, OptionError
from impasto.imaging import colour, formats, icc, vips
from impasto.imaging.formats import Format
from impasto.imaging.stream import Layout

QUALITY = {formats.JPEG: 95, formats.AVIF: 90, formats.DEEP_ZOOM: 92, formats.IIIF: 92}
CLASSIC_TIFF_BYTES = 2**32 - 2**26


class EncodingOptions(TypedDict, total=False):
    format: str | None
    """jpeg, png, tiff, webp, avif, dzi or iiif. By default the name's suffix decides."""
    quality: int | None
    """1 to 100, for lossy formats. It also makes WebP lossy."""
    profile: str | Path | None
    """Convert to `srgb` or to an ICC file. By default the input's profile is kept."""
    depth: int | None
    """8 or 16 bits. By default the input's."""
    pyramid: bool
    """Write a TIFF as a tiled pyramid."""
    base_url: str | None
    """Where the folder that holds an IIIF tile set will be served."""


def _read_profile(name: str | Path) -> bytes:
    if str(name).lower() == "srgb":
        return icc.srgb_profile(grey=False)
    try:
        profile = Path(name).read_bytes()
        vips.from_array(np.zeros((1, 1, 3), np.uint8)).icc_transform(
            str(Path(name).resolve()), input_profile="srgb"
        )
    except OSError as error:
        raise InputError(f"{name}: {str(error.strerror).lower()}; give srgb or an ICC file") from error
    except vips.Error as error:
        raise InputError(f"{name}: not an ICC profile that colours can be converted to") from error
    return profile


@dataclass(frozen=True)
class Encoding:
    format: Format
    quality: int | None = None
    profile: bytes | None = None
    depth: int | None = None
    pyramid: bool = False
    base_url: str | None = None

    @classmethod
    def for_file(cls, destination: Path, **options: Unpack[EncodingOptions]) -> Self:
        format = formats.choose_format(destination, options.get("format"))
        profile_name = options.get("profile")
        profile = _read_profile(profile_name) if profile_name else None
        quality, depth, pyramid, base_url = (
            options.get(name) for name in ("quality", "depth", "pyramid", "base_url")
        )
        address = urlsplit(str(base_url))
        faults = {
            "the quality must be from 1 to 100": quality is not None and quality not in range(1, 101),
            f"{format.title} is lossless and has no quality; leave it out": quality and not format.lossy,
            "the depth must be 8 or 16": depth not in (None, 8, 16),
            f"{format.title} holds 8 bits only; use TIFF or PNG": depth == 16 and not format.deep,
            "only a TIFF can be a pyramid; use a .tif name": pyramid and format != formats.TIFF,
            "IIIF needs a base URL, such as https://example.org/iiif": format == formats.IIIF
            and not (address.scheme in ("http", "https") and address.netloc),
            "only IIIF has a base URL; leave it out": base_url and format != formats.IIIF,
            "tile sets are always sRGB; leave out the profile": format.tiled
            and profile not in (None, icc.srgb_profile(grey=False)),
            f"{format.title} cannot hold that profile's kind of colour; use TIFF or JPEG": not {
                b"CMYK": format.cmyk,
                b"GRAY": format.grey,
            }.get(colour.space(profile), True),
        }
        for fault, found in faults.items():
            if found:
                raise OptionError(fault)
        return cls(
            format,
            options.get("quality"),
            profile,
            options.get("depth"),
            bool(pyramid),
            options.get("base_url"),
        )

    def is_deep(self, *, input_is_deep: bool) -> bool:
        return self.format.deep and (self.depth == 16 if self.depth else input_is_deep)

    def notices(self, *, has_alpha: bool, input_is_deep: bool) -> list[str]:
        notices = {
            f"flattened on white, as {self.format.title} has no transparency": has_alpha
            and not self.format.alpha,
            f"reduced to 8 bits, all that {self.format.title} holds": input_is_deep and not self.format.deep,
            "reduced to 12 bits, all that AVIF holds": self.format == formats.AVIF
            and self.is_deep(input_is_deep=input_is_deep),
        }
        return [notice for notice, applies in notices.items() if applies]

    def coloured(self, image: vips.Image, profile: bytes | None) -> vips.Image:
        """`image`, whose colours are in `profile`, as the format can hold it and tagged with what it is."""
        grey, deep = image.bands < 3, image.format == "ushort"
        image = vips.with_fields(
            image if self.format.alpha else vips.on_white(image), {colour.PROFILE: profile}
        )
        target = self.profile or (None if self.format.tiled or (grey and not self.format.grey) else profile)
        if profile or target not in (None, icc.srgb_profile(grey=False)):
            image = colour.convert(image, target, deep=deep)
        if grey and not self.format.grey:
            image = image.colourspace("rgb16" if deep else "srgb")
        untagged = target in (None, icc.srgb_profile(grey=False))
        return vips.with_fields(
            image, {colour.PROFILE: icc.srgb_profile(grey=image.bands < 3) if untagged else target}
        )

    def saver(self, layout: Layout) -> tuple[str, dict[str, Any]]:
        """libvips's operation for one file or tile, with options that keep the texture and stream."""
        quality = self.quality or QUALITY.get(self.format)
        match self.format:
            case formats.PNG:
                return "pngsave", {
                    "compression": 1,
                    "filter": "up",
                }  # Grain leaves little for slower settings to find.
            case formats.TIFF:
                largest = (
                    layout.total_bytes
                    * (4 / 3 if colour.space(self.profile) == b"CMYK" else 1)
                    * (1.5 if self.pyramid else 1)
                )
                options = {
                    "bigtiff": largest * (3 if self.profile and layout.channels < 3 else 1)
                    > CLASSIC_TIFF_BYTES,
                    "resunit": "inch",
                }
                tiles = {
                    "tile": True,
                    "pyramid": True,
                    "tile_width": 256,
                    "tile_height": 256,
                    "compression": "deflate",
                    "level": 1,
                }
                return "tiffsave", options | (tiles if self.pyramid else {})
            case formats.WEBP:  # Lossy WebP always subsamples chroma.
                return "webpsave", {"Q": quality, "smart_subsample": True} if quality else {
                    "lossless": True,
                    "effort": 0,
                    "Q": 0,
                }
            case formats.AVIF:
                options = {"compression": "av1", "subsample_mode": "off", "effort": 0}
                return "heifsave", options | {"Q": quality, "bitdepth": 12 if layout.deep else 8}
            case _:
                return "jpegsave", {"Q": quality, "subsample_mode": "off"}
