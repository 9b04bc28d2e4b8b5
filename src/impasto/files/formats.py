"""The formats that can be written, and what each can hold."""

from dataclasses import dataclass
from pathlib import Path

from impasto.errors import OptionError, OutputError
from impasto.raster.region import Size


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffixes: tuple[str, ...]
    max_side: int | None = None
    alpha: bool = True
    is_16bit: bool = False
    """Whether it holds more than 8 bits."""
    grey: bool = False
    cmyk: bool = False
    lossy: bool = True
    tiled: bool = False
    """A folder of tiles for browsers, which cannot be trusted with a profile."""
    max_xmp: int = 10**6
    """In bytes. Many programs refuse a file with more."""

    def check_size(self, size: Size, destination: Path) -> None:
        if self.max_side and max(size) > self.max_side:
            limit = f"{self.title} holds {self.max_side:,} pixels a side at most"
            raise OutputError(f"{destination}: {limit}, not {size}; use TIFF, PNG or Deep Zoom")


JPEG = Format(
    "jpeg",
    "JPEG",
    (".jpg", ".jpeg", ".jpe", ".jfif"),
    65_500,
    alpha=False,
    grey=True,
    cmyk=True,
    max_xmp=59_900,  # It must fit in one segment, and libvips drops a packet past 60,000 bytes.
)
PNG = Format("png", "PNG", (".png",), is_16bit=True, grey=True, lossy=False)
TIFF = Format("tiff", "TIFF", (".tif", ".tiff"), is_16bit=True, grey=True, cmyk=True, lossy=False)
PDF = Format("pdf", "PDF", (".pdf",), alpha=False, is_16bit=True, grey=True, cmyk=True)
WEBP = Format("webp", "WebP", (".webp",), 16_383)
AVIF = Format("avif", "AVIF", (".avif",), 16_384, is_16bit=True)
DEEP_ZOOM = Format("dzi", "Deep Zoom", (".dzi",), tiled=True)
IIIF = Format("iiif", "IIIF", (".iiif",), tiled=True)
FORMATS = (JPEG, PNG, TIFF, PDF, WEBP, AVIF, DEEP_ZOOM, IIIF)
NAMES = ", ".join(each.name for each in FORMATS)


def by_suffix(path: Path) -> Format | None:
    return next((each for each in FORMATS if path.suffix.lower() in each.suffixes), None)


def by_name(name: str) -> Format:
    found = by_suffix(Path(f"any.{name.lstrip('.')}"))
    if found is None:
        raise OptionError(f"unknown format {name!r}; use one of {NAMES}")
    return found


def choose_format(destination: Path, name: str | None) -> Format:
    implied = by_suffix(destination)
    chosen = by_name(name) if name else implied
    if chosen is None:
        raise OptionError(
            f"{destination}: its suffix names no format that can be written; use one of {NAMES}"
        )
    if implied not in (None, chosen):
        raise OptionError(f"{destination}: its suffix is not {chosen.title}'s; change the name or the format")
    return chosen
