"""The merged picture of a Photoshop file, PSD or PSB (Adobe Photoshop File Formats Specification)."""

import struct
import zlib
from typing import IO, Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from impasto.errors import InputError
from impasto.files import iptc, vips
from impasto.files.decode import Decoded, check_held_size, from_lab
from impasto.files.snapshot import Snapshot
from impasto.raster.region import Size

BITMAP, GREY, INDEXED, RGB, CMYK, LAB = 0, 1, 2, 3, 4, 9
CHANNELS = {BITMAP: 1, GREY: 1, INDEXED: 1, RGB: 3, CMYK: 4, LAB: 3}
RAW, RUN_LENGTH, ZIP = 0, 1, 2
RESOLUTION, VERSION_INFO = 0x03ED, 0x0421
RESOURCES = {vips.PROFILE: 0x040F, vips.EXIF: 0x0422, vips.XMP: 0x0424, vips.IPTC: iptc.IIM_RESOURCE}


def _section(file: IO[bytes]) -> bytes:
    return file.read(int.from_bytes(file.read(4)))


def _skip_layers(file: IO[bytes], length_bytes: int) -> bool:
    """Say whether the first extra channel is transparency, as a negative count of layers does."""
    end = int.from_bytes(file.read(length_bytes)) + file.tell()
    start = file.read(min(end - file.tell(), 256))
    file.seek(end)
    # A 16-bit file has no layers in the usual place, but in a tagged block after it.
    layers = start if any(start[:length_bytes]) else start.partition(b"Lr16")[2]
    return int.from_bytes(layers[length_bytes : length_bytes + 2], signed=True) < 0


def _planes(file: IO[bytes], rows: int, all_rows: int, row_bytes: int, count_bytes: int) -> bytes | bytearray:
    """The first `rows` of the rows of all channels."""
    compression = int.from_bytes(file.read(2))
    if compression == RAW:
        return file.read(rows * row_bytes)
    if compression == RUN_LENGTH:
        lengths = np.frombuffer(file.read(all_rows * count_bytes), f">u{count_bytes}")
        return imagecodecs.packbits_decode(file.read(int(lengths[:rows].sum())), out=rows * row_bytes)
    if compression == ZIP:
        return zlib.decompressobj().decompress(file.read(), rows * row_bytes)
    raise InputError("its compression cannot be read; export it as TIFF")


def _without_matte(samples: NDArray[Any]) -> vips.Image:
    """Photoshop blends the merged picture's colours with white where it is transparent."""
    image, white = vips.from_array(samples), np.iinfo(samples.dtype).max
    colours = (image[:-1] + image[-1] - white) * white / image[-1]
    return colours.rint().cast(image.format).bandjoin(image[-1])


def _image(samples: NDArray[Any], mode: int, palette: bytes) -> vips.Image:
    if mode == INDEXED:
        return vips.from_array(np.frombuffer(palette[:768], np.uint8).reshape(3, 256).T[samples[..., 0]])
    if mode == LAB:
        middle = np.iinfo(samples.dtype).max // 2 + 1
        return from_lab(samples[..., :3] ^ np.array([0, middle, middle], samples.dtype))
    if mode == CMYK:
        return vips.from_array(~samples[..., :4]).copy(interpretation="cmyk")
    return _without_matte(samples) if samples.shape[2] > CHANNELS[mode] else vips.from_array(samples)


def decode(file: Snapshot, limit: int) -> Decoded:
    with file.open() as content:
        version, stored, height, width, bits, mode = struct.unpack(">4xH6xHIIHH", content.read(26))
        check_held_size(Size(width, height), limit)
        if mode not in CHANNELS or bits not in (1, 8, 16):
            raise InputError("this kind of Photoshop file cannot be read; convert it to RGB in 8 or 16 bits")
        palette, resources = _section(content), iptc.resources(_section(content))
        if resources.get(VERSION_INFO, b"")[4:5] == b"\0":
            raise InputError("it holds no merged picture; save it with Maximize Compatibility, or as TIFF")
        channels = min(CHANNELS[mode] + _skip_layers(content, 4 * version), stored)
        row_bytes = (width * bits + 7) // 8
        planes = _planes(content, channels * height, stored * height, row_bytes, 2 * version)
    if len(planes) < channels * height * row_bytes:
        raise InputError("the file is cut short; get a whole copy")
    samples = np.frombuffer(planes, ">u2" if bits == 16 else "u1").reshape(channels, height, -1)
    if bits == 1:
        samples = np.unpackbits(~samples, axis=2, count=width) * 255
    image = _image(np.ascontiguousarray(samples.transpose(1, 2, 0), f"u{samples.itemsize}"), mode, palette)
    fields: vips.Fields = {name: resources.get(number) for name, number in RESOURCES.items()}
    across, down = (
        each / 2**16 for each in struct.unpack_from(">I4xI", resources.get(RESOLUTION, bytes(12)))
    )
    image = vips.with_fields(image, fields | {"orientation": 1})
    return Decoded(image, ppi=(across, down) if min(across, down) > 1 else None)
