"""How a picture is to be encoded: the format, its options, and the colours that it gets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from impasto.errors import InputError, os_reason, require
from impasto.files import colour, formats, gamut, icc, vips, xmp
from impasto.files.formats import Format
from impasto.files.picture import Picture

QUALITY = {formats.JPEG: 95, formats.AVIF: 90, formats.DEEP_ZOOM: 92, formats.IIIF: 92}
CLASSIC_TIFF_BYTES = 2**32 - 2**26
PYRAMID = {"pyramid": True, "tile": True, "tile_width": 256, "tile_height": 256, "compression": "deflate"}
AV1: dict[str, Any] = {"compression": "av1", "subsample_mode": "off", "effort": 0}
SRGB = icc.srgb_profile(grey=False)


def _read_profile(name: str | Path) -> bytes:
    if str(name).lower() == "srgb":
        return SRGB
    try:
        profile = Path(name).read_bytes()
        black = vips.from_array(np.zeros((1, 1, 3), np.uint8))
        black.icc_transform(str(Path(name).resolve()), input_profile="srgb")
    except OSError as error:
        raise InputError(f"{name}: {os_reason(error)}; give srgb or an ICC file") from error
    except vips.Error as error:
        raise InputError(f"{name}: not an ICC profile that colours can be converted to") from error
    return profile


@dataclass(frozen=True)
class Encoding:
    format: Format
    profile: bytes | None = None
    quality: int | None = None
    depth: int | None = None
    pyramid: bool = False
    base_url: str | None = None
    metadata: str = "credits"
    intent: str | None = None

    @classmethod
    def for_file(
        cls,
        destination: Path,
        *,
        format: str | None = None,
        profile: str | Path | None = None,
        **options: Any,
    ) -> Self:
        return cls(
            formats.choose_format(destination, format), _read_profile(profile) if profile else None, **options
        )

    def __post_init__(self) -> None:
        format, title, space = self.format, self.format.title, colour.space(self.profile)
        require(format.lossy or not self.quality, f"{title} is lossless and has no quality; leave it out")
        require(
            self.limits.is_16bit or self.depth != 16,
            f"{self.limits.title} holds 8 bits only; use TIFF or PNG",
        )
        require(format == formats.TIFF or not self.pyramid, "only a TIFF can be a pyramid; use a .tif name")
        require(not format.tiled or self.profile in (None, SRGB), "tiles are sRGB; leave out the profile")
        require(format.cmyk or space != b"CMYK", f"{title} cannot hold CMYK; use TIFF or JPEG")
        require(format.grey or space != b"GRAY", f"{title} cannot hold a grey profile; use TIFF or JPEG")
        if format == formats.IIIF:
            require(self.base_url, "IIIF needs a base URL, such as https://example.org/iiif")
        else:
            require(not self.base_url, "only IIIF has a base URL; leave it out")

    @property
    def limits(self) -> Format:
        """The format whose limits of size and depth apply. A PDF with a quality holds a JPEG."""
        if self.format == formats.PDF and self.quality:
            return replace(formats.JPEG, title="a PDF with --quality")
        return self.format

    def is_16bit(self, picture: Picture) -> bool:
        return self.limits.is_16bit and (self.depth == 16 if self.depth else picture.is_16bit)

    def linear_profile(self, picture: Picture) -> bytes | None:
        """The profile of a picture in linear light, unless the output has fewer bits than it had."""
        return picture.linear_profile if self.is_16bit(picture) >= picture.is_16bit else None

    def notices(self, picture: Picture, record: xmp.Properties) -> Iterator[str]:
        """What the format cannot keep beside the record."""
        yield from picture.metadata.for_output(self.metadata, self.format, record).notices
        if self.profile:
            yield from gamut.notices(picture, self.profile, self.intent)
        if picture.alpha is not None and not self.format.alpha:
            yield f"flattened on white, as {self.format.title} has no transparency"
        if picture.is_16bit and not self.limits.is_16bit:
            yield f"reduced to 8 bits, all that {self.limits.title} holds"
        if self.format == formats.AVIF and self.is_16bit(picture):
            yield "reduced to 12 bits, all that AVIF holds"
        if picture.linear_profile and not (self.linear_profile(picture) or self.profile or self.format.tiled):
            yield "given sRGB's tone curve, since 8 bits of linear light would show steps in the shadows"

    def coloured(self, image: vips.Image, profile: bytes | None, linear: bytes | None = None) -> vips.Image:
        """`image`, whose colours are in `profile`, as the format can hold it and tagged with what it is.

        `linear` is the profile in linear light that `profile` stands in for, if the output is to have it.
        """
        is_16bit, becomes_rgb = image.format == "ushort", image.bands < 3 and not self.format.grey
        target = self.profile or (None if self.format.tiled or becomes_rgb else profile)
        target = None if target == SRGB else target
        image = image if self.format.alpha else vips.on_white(image)
        if linear and not (becomes_rgb or self.format.tiled) and self.profile in (None, linear):
            return vips.with_fields(colour.to_linear_light(image), {vips.PROFILE: linear})
        image = colour.convert(
            vips.with_fields(image, {vips.PROFILE: profile}), target, is_16bit=is_16bit, intent=self.intent
        )
        if becomes_rgb:
            image = image.colourspace("rgb16" if is_16bit else "srgb")
        return vips.with_fields(image, {vips.PROFILE: target or icc.srgb_profile(grey=image.bands < 3)})

    def saver(self, image: vips.Image) -> tuple[str, dict[str, Any]]:
        """libvips's operation for a single file, with options that keep the texture and stream."""
        quality, is_16bit = self.quality or QUALITY.get(self.format), image.format == "ushort"
        match self.format:
            case formats.PNG:  # Grain leaves little for slower settings to find.
                return "pngsave", {"compression": 1, "filter": "up"}
            case formats.TIFF:
                length = (
                    image.width * image.height * image.bands * (1 + is_16bit) * (1.5 if self.pyramid else 1)
                )
                layout = PYRAMID if self.pyramid else {}
                return "tiffsave", layout | {"bigtiff": length > CLASSIC_TIFF_BYTES}
            case formats.WEBP if quality:
                return "webpsave", {"Q": quality, "smart_subsample": True}
            case formats.WEBP:  # Lossy WebP always subsamples chroma.
                return "webpsave", {"lossless": True, "effort": 0, "Q": 0}
            case formats.AVIF:
                return "heifsave", AV1 | {"Q": quality, "bitdepth": 12 if is_16bit else 8}
            case _:
                return "jpegsave", {"Q": quality, "subsample_mode": "off"}
