"""JPEG 2000 (ISO/IEC 15444-1, annexes A and I)."""

import imagecodecs
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from impasto.files import icc, vips
from impasto.files.containers import boxes
from impasto.files.decode import Decoded, check_held_size, stated_ppi
from impasto.files.snapshot import Snapshot
from impasto.raster.region import Size

UUIDS = {bytes.fromhex("be7acfcb97a942e89c71999491e3afac"): vips.XMP, b"JpgTiffExif->JP2": vips.EXIF}
UUIDS |= {bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38"): vips.IPTC}
CODESTREAM = b"\xff\x4f\xff\x51"
FIRST_COMPONENT = 42  # Where the SIZ segment gives the first component's depth.
ENUMERATED, ROMM_RGB = 1, 21


def _profile(colour: memoryview) -> bytes | None:
    if colour[0] != ENUMERATED:
        return bytes(colour[3:])
    return icc.matrix_profile("ROMM RGB", *icc.PROPHOTO) if int.from_bytes(colour[3:7]) == ROMM_RGB else None


def decode(file: Snapshot, limit: int) -> Decoded:
    # Pillow reads the header alone, since it would cut 16-bit colour to 8 bits.
    with file.open() as opened, Jpeg2KImageFile(opened) as header:
        check_held_size(Size(*header.size), limit)
        mode, ppi = header.mode, stated_ppi(header)
    content = file.read()
    stream, fields = memoryview(content), vips.Fields()
    for kind, body in () if content.startswith(CODESTREAM) else boxes(content):
        if kind == b"jp2c":
            stream = body
        elif kind == b"jp2h":
            profiles = (_profile(each) for inner, each in boxes(body) if inner == b"colr")
            fields[vips.PROFILE] = next(filter(None, profiles), None)
        elif kind == b"uuid" and bytes(body[:16]) in UUIDS:
            fields[UUIDS[bytes(body[:16])]] = bytes(body[16:])
    bits = (stream[FIRST_COMPONENT] & 0x7F) + 1
    image = vips.from_array(vips.fill_range(imagecodecs.jpeg2k_decode(content), bits))
    image = image.copy(interpretation="cmyk") if mode == "CMYK" else image
    return Decoded(vips.with_fields(image, fields), ppi=ppi)
