"""A PDF of one page that holds one picture.

PDF libraries keep a picture's whole stream in memory, which a large print does not fit into. So the few
objects are written here (ISO 32000-1, 7.5, 8.9 and 14.11), with the picture last.
"""

import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np
import pyvips

from impasto.files import colour, vips
from impasto.files.units import Page

HEADER = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"
POINTS_PER_INCH = 72
MAX_UNITS = 14_400  # Readers refuse a longer page, so a larger print counts in larger units.
BYTES_AT_ONCE = 2**21
LENGTH_DIGITS = 12
PNG_UP = 2
DEVICE_SPACES = {1: "/DeviceGray", 3: "/DeviceRGB", 4: "/DeviceCMYK"}
METADATA = "/Type /Metadata /Subtype /XML"


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.4f}".rstrip("0").rstrip(".") for value in values)


def _stream(entries: str, content: bytes) -> bytes:
    return f"<< {entries} /Length {len(content)} >>\nstream\n".encode() + content + b"\nendstream"


def _page(page: Page) -> list[bytes]:
    """The page and its content. The picture covers all of it, so the bleed ends where the page does."""
    unit = int(-(-max(page.whole) * POINTS_PER_INCH // MAX_UNITS))
    width, height, beyond = (inches * POINTS_PER_INCH / unit for inches in (*page.whole, page.beyond))
    whole, trim = _numbers(0, 0, width, height), _numbers(beyond, beyond, width - beyond, height - beyond)
    entries = f"/MediaBox [{whole}] /BleedBox [{whole}] /TrimBox [{trim}]" + f" /UserUnit {unit}" * (unit > 1)
    resources = "/Resources << /XObject << /Picture 7 0 R >> >>"
    return [
        f"<< /Type /Page /Parent 3 0 R {entries} {resources} /Contents 5 0 R >>".encode(),
        _stream("", f"q {_numbers(width, 0, 0, height, 0, 0)} cm /Picture Do Q".encode()),
    ]


def _catalogue(profile: bytes) -> bytes:
    """Inks are tied to their press by an output intent, so that the shop does not separate them again."""
    intent = (
        "/OutputIntents [<< /Type /OutputIntent /S /GTS_PDFX /OutputConditionIdentifier (Custom) "
        "/Info (The embedded profile) /DestOutputProfile 6 0 R >>] "
    ) * (colour.space(profile) == b"CMYK")
    return f"<< /Type /Catalog /Pages 3 0 R /Metadata 1 0 R {intent}>>".encode()


def _picture_entries(image: vips.Image, quality: int | None) -> str:
    bits, is_cmyk = 16 if image.format == "ushort" else 8, image.bands == 4
    space = DEVICE_SPACES[4] if is_cmyk else "[/ICCBased 6 0 R]"
    entries = f"/Width {image.width} /Height {image.height} /ColorSpace {space} /BitsPerComponent {bits}"
    if quality:  # A JPEG holds its inks inverted.
        return f"{entries} /Filter /DCTDecode" + " /Decode [1 0 1 0 1 0 1 0]" * is_cmyk
    rows = f"/Predictor 12 /Colors {image.bands} /BitsPerComponent {bits} /Columns {image.width}"
    return f"{entries} /Filter /FlateDecode /DecodeParms << {rows} >>"


def _deflate(image: vips.Image, file: IO[bytes]) -> None:
    """Each row as its difference from the one above. Grain leaves no repeats that are worth a search."""
    dtype = np.dtype(np.uint16 if image.format == "ushort" else np.uint8)
    above = np.zeros((1, image.width * image.bands * dtype.itemsize), np.uint8)
    at_once, reader = max(BYTES_AT_ONCE // above.size, 1), pyvips.Region.new(image)
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    for top in range(0, image.height, at_once):
        samples = np.frombuffer(reader.fetch(0, top, image.width, min(at_once, image.height - top)), dtype)
        rows = samples.astype(dtype.newbyteorder(">")).view(np.uint8).reshape(-1, above.size)
        file.write(packer.compress(np.insert(np.diff(rows, axis=0, prepend=above), 0, PNG_UP, axis=1).data))
        above = rows[-1:]
    file.write(packer.flush())


def _write_picture(image: vips.Image, file: IO[bytes], quality: int | None) -> None:
    file.write(f"<< /Type /XObject /Subtype /Image {_picture_entries(image, quality)} /Length ".encode())
    length_at = file.tell()
    file.write(b" " * LENGTH_DIGITS + b" >>\nstream\n")
    start = file.tell()
    if quality:
        file.flush()
        target = pyvips.Target.new_to_descriptor(file.fileno())
        image.jpegsave_target(target, Q=quality, subsample_mode="off", keep="none")
    else:
        _deflate(image, file)
    end = file.seek(0, 2)
    file.seek(length_at)
    file.write(str(end - start).encode())
    file.seek(end)
    file.write(b"\nendstream\nendobj\n")


def save(image: vips.Image, path: Path, page: Page, quality: int | None) -> None:
    """With the image's own profile and XMP. It is lossless, unless it gets a JPEG's quality."""
    profile = vips.field(image, vips.PROFILE)
    objects = [
        _stream(METADATA, vips.field(image, vips.XMP)),
        _catalogue(profile),
        b"<< /Type /Pages /Kids [4 0 R] /Count 1 >>",
        *_page(page),
        _stream(f"/N {image.bands} /Alternate {DEVICE_SPACES[image.bands]}", profile),
    ]
    with path.open("wb") as file:
        file.write(HEADER)
        offsets = []
        for number, content in enumerate(objects, 1):
            offsets.append(file.tell())
            file.write(b"%d 0 obj\n%b\nendobj\n" % (number, content))
        offsets.append(file.tell())
        file.write(b"%d 0 obj\n" % len(offsets))
        _write_picture(image, file, quality)
        table, count = file.tell(), len(offsets) + 1
        file.write(b"xref\n0 %d\n0000000000 65535 f \n" % count)
        file.writelines(b"%010d 00000 n \n" % offset for offset in offsets)
        file.write(b"trailer\n<< /Size %d /Root 2 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (count, table))


def read_packet(path: Path) -> bytes | None:
    """The XMP of a file that `save` wrote, where it comes first."""
    start = re.escape(HEADER + f"1 0 obj\n<< {METADATA} /Length ".encode()) + rb"(\d{1,7}) >>\nstream\n"
    with suppress(OSError), path.open("rb") as file:
        if match := re.match(start, file.read(256)):
            file.seek(match.end())
            return file.read(int(match[1]))
    return None
