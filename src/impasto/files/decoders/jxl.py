"""JPEG XL (ISO/IEC 18181). imagecodecs gives only pixels, so their size and colours are read here."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import imagecodecs
from numpy.typing import NDArray

from impasto.errors import InputError
from impasto.files import icc, vips
from impasto.files.containers import boxes
from impasto.files.decode import Decoded, check_held_size, clipping
from impasto.files.decoders import jpeg
from impasto.files.snapshot import Snapshot
from impasto.raster.region import Size

CODESTREAM = b"\xff\x0a"
HEADER_BYTES = 2**16
MAX_PACKED_BYTES = 2**24  # Of compressed metadata, once unpacked.
RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
ALPHA, SPOT_COLOUR, SENSOR = 0, 2, 5  # Kinds of extra channel.
GREY, CUSTOM = 1, 2
WHITES = {1: icc.D65, 10: (1 / 3, 1 / 3), 11: icc.DCI}


class _Bits:
    def __init__(self, content: bytes) -> None:
        self._rest = int.from_bytes(content, "little")

    def take(self, count: int = 1) -> int:
        value = self._rest & (2**count - 1)
        self._rest >>= count
        return value

    def choice(self, *ways: tuple[int, int]) -> int:
        """A number in one of four ways, each a count of bits and an offset."""
        count, offset = ways[self.take(2)]
        return self.take(count) + offset

    def enum(self) -> int:
        return self.choice((0, 0), (0, 1), (4, 2), (6, 18))


class _Header(NamedTuple):
    size: Size
    is_animated: bool = False
    bits: int = 8
    extras: Sequence[tuple[int, bool]] = ()
    """The kind of each extra channel, and whether the colours are multiplied by it."""
    is_grey: bool = False
    profile: bytes | None = None
    has_packed_profile: bool = False
    is_lossy: bool = True


def _size(bits: _Bits) -> Size:
    is_small = bits.take()

    def side() -> int:
        return 8 * (bits.take(5) + 1) if is_small else bits.choice((9, 1), (13, 1), (18, 1), (30, 1))

    height, ratio = side(), bits.take(3)
    return Size(height * RATIOS[ratio - 1][0] // RATIOS[ratio - 1][1] if ratio else side(), height)


def _skip_extra_fields(bits: _Bits) -> bool:
    """Past the orientation, which libjxl applies, and two other sizes. Says whether it is an animation."""
    bits.take(3)
    if bits.take():
        _size(bits)
    if bits.take():
        ways = ((0, 0), (0, 0), (5, 0), (9, 0)) if bits.take() else ((6, 0), (8, 0), (10, 0), (12, 0))
        bits.choice(*ways)
        if not bits.take(3):
            bits.choice(*ways)
    if is_animated := bool(bits.take()):
        for last_two in ((10, 30), (8, 10)):
            bits.choice((0, 0), (0, 0), *((count, 0) for count in last_two))
        bits.choice((0, 0), (3, 0), (16, 0), (32, 0))
        bits.take()
    return is_animated


def _depth(bits: _Bits) -> int:
    is_float, depth = bits.take(), bits.choice((0, 8), (0, 10), (0, 12), (6, 1))
    bits.take(4 * is_float)
    return depth


def _extra_channel(bits: _Bits) -> tuple[int, bool]:
    if bits.take():
        return ALPHA, False
    kind = bits.enum()
    _depth(bits)
    bits.choice((0, 0), (0, 0), (0, 0), (3, 0))
    bits.take(8 * bits.choice((0, 0), (4, 0), (5, 16), (10, 48)))  # Its name.
    if kind == SENSOR:
        bits.choice((0, 0), (2, 0), (4, 0), (8, 0))
    bits.take(64 * (kind == SPOT_COLOUR))
    return kind, kind == ALPHA and bool(bits.take())


def _coordinates(bits: _Bits, count: int) -> list[float]:
    packed = [bits.choice((19, 0), (19, 2**19), (20, 2**20), (21, 2**21)) for _ in range(count)]
    return [(-(each + 1) // 2 if each % 2 else each // 2) / 1e6 for each in packed]


def _profile(bits: _Bits, *, grey: bool) -> bytes | None:
    white = _coordinates(bits, 2) if (code := bits.enum()) == CUSTOM else WHITES[code]
    code = 1 if grey else bits.enum()
    primaries = _coordinates(bits, 6) if code == CUSTOM else icc.PRIMARIES[code][2:]
    gamma = bits.take(24) / 1e7 if bits.take() else icc.gamma_of(bits.enum())
    return icc.stated_profile(gamma, (*white, *primaries), grey=grey)


def _header(stream: bytes) -> _Header:
    bits = _Bits(stream[len(CODESTREAM) : HEADER_BYTES])
    size = _size(bits)
    if bits.take():
        return _Header(size)
    is_animated, depth = bool(bits.take()) and _skip_extra_fields(bits), _depth(bits)
    bits.take()
    extras = [_extra_channel(bits) for _ in range(bits.choice((0, 0), (0, 1), (4, 2), (12, 1)))]
    header = _Header(size, is_animated, depth, extras, is_lossy=bool(bits.take()))
    if bits.take():
        return header
    is_packed, grey = bits.take(), bits.enum() == GREY
    profile = None if is_packed else _profile(bits, grey=grey)
    return header._replace(is_grey=grey, profile=profile, has_packed_profile=bool(is_packed))


def _packed_profile(content: bytes, header: _Header) -> bytes:
    """An ICC profile is coded as the pixels are, and imagecodecs does not hand it over."""
    if header.is_lossy:  # Its pixels would come in linear sRGB, with steps and without the wider colours.
        raise InputError("lossy JPEG XL with an ICC profile cannot be read; convert it to PNG with djxl")
    try:
        import pillow_jxl
    except ImportError:
        raise InputError(
            "JPEG XL with an ICC profile needs an extra; in Impasto's folder, run: pip install '.[jxl]'"
        ) from None
    _, _, _, profile, _ = pillow_jxl.Decoder()(content)
    return bytes(profile)


def _image(samples: NDArray[Any], header: _Header) -> vips.Image:
    if header.is_grey and len(header.extras) > 1:  # imagecodecs then puts the channels first.
        samples = samples.transpose(1, 2, 0)
    colours = 1 if header.is_grey else 3
    alphas = [(colours + number, extra[1]) for number, extra in enumerate(header.extras) if extra[0] == ALPHA]
    channels = [*range(colours), *(number for number, _ in alphas[:1])]
    samples = samples.reshape(*samples.shape[:2], -1)[..., channels]
    image = vips.to_whole_numbers(vips.from_array(vips.fill_range(samples, header.bits)))
    return image.unpremultiply().rint().cast(image.format) if alphas and alphas[0][1] else image


def decode(file: Snapshot, limit: int) -> Decoded:
    content = file.read()
    found = [(b"jxlc", memoryview(content))] if content.startswith(CODESTREAM) else list(boxes(content))
    # The codestream is whole, or in parts that each start with their number.
    parts = [
        body[4 * (kind == b"jxlp") :][:HEADER_BYTES] for kind, body in found if kind in (b"jxlc", b"jxlp")
    ]
    header, others = _header(b"".join(parts)), dict(found)
    check_held_size(header.size, limit)
    if b"jbrd" in others:  # It was made from a JPEG, which it can give back whole.
        return jpeg.decode(
            file.with_content(bytes(imagecodecs.jpegxl_decode_jpeg(content, numthreads=1))), limit
        )
    profile = _packed_profile(content, header) if header.has_packed_profile else header.profile
    for kind, body in found:
        if kind == b"brob" and (inner := bytes(body[:4])) in (b"Exif", b"xml "):
            others[inner] = memoryview(imagecodecs.brotli_decode(bytes(body[4:]), out=MAX_PACKED_BYTES))
    tags = bytes(others.get(b"Exif", b""))
    fields: vips.Fields = {vips.PROFILE: profile, vips.XMP: bytes(others.get(b"xml ", b""))}
    fields |= {vips.EXIF: tags[4 + int.from_bytes(tags[:4]) :], "orientation": 1}
    notices = ("used the first of its frames",) if header.is_animated else ()
    samples = imagecodecs.jpegxl_decode(content, index=0)
    return Decoded(vips.with_fields(_image(samples, header), fields), notices=notices + clipping(samples))
