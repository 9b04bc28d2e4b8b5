"""The header of a JPEG XL codestream (ISO/IEC 18181-1), which imagecodecs does not hand over."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from impasto.files import icc
from impasto.raster.region import Size

CODESTREAM = b"\xff\x0a"
HEADER_BYTES = 2**16
RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
ALPHA, SPOT_COLOUR, BLACK, SENSOR = 0, 2, 4, 5  # Kinds of extra channel.
GREY, CUSTOM, D65 = 1, 2, 1
WHITES = {D65: icc.D65, 10: (1 / 3, 1 / 3), 11: icc.DCI}

# Two fields, in the order in which their bits are read. Each has forms of several lengths.
FLOATS = ("1001110", "1111111101110")  # 32 bits, of which 8 are the exponent.
NO_EXTENSIONS = ("00", *("11" + "0" * 12 + "100000000" * count + "0" for count in range(7)))


class _Bits:
    def __init__(self, content: bytes) -> None:
        self._rest, self.taken = int.from_bytes(content, "little"), 0

    def take(self, count: int = 1) -> int:
        value = self._rest & (2**count - 1)
        self._rest >>= count
        self.taken += count
        return value

    def choice(self, *ways: tuple[int, int]) -> int:
        """A number in one of four ways, each a count of bits and an offset."""
        count, offset = ways[self.take(2)]
        return self.take(count) + offset

    def enum(self) -> int:
        return self.choice((0, 0), (0, 1), (4, 2), (6, 18))


class Header(NamedTuple):
    size: Size
    is_animated: bool = False
    bits: int = 8
    extras: Sequence[tuple[int, bool]] = ()
    """The kind of each extra channel, and whether the colours are multiplied by it."""
    is_grey: bool = False
    profile: bytes | None = None
    has_packed_profile: bool = False
    is_lossy: bool = True
    is_linear: bool = False
    """Whether libjxl gives linear sRGB, as it does when lossy colours could be restored only through ICC."""
    depth_field: slice = slice(0)
    extensions_field: slice = slice(0)
    """In bits from the codestream's start."""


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


def _profile(bits: _Bits, white_code: int, *, grey: bool) -> bytes | None:
    white = _coordinates(bits, 2) if white_code == CUSTOM else WHITES[white_code]
    code = 1 if grey else bits.enum()
    primaries = _coordinates(bits, 6) if code == CUSTOM else icc.PRIMARIES[code][2:]
    gamma = bits.take(24) / 1e7 if bits.take() else icc.gamma_of(bits.enum())
    bits.enum()  # The rendering intent.
    return icc.stated_profile(gamma, (*white, *primaries), grey=grey)


def _with_colours(header: Header, bits: _Bits) -> Header:
    if bits.take():
        return header
    is_packed, grey = bool(bits.take()), bits.enum() == GREY
    white_code = D65 if is_packed else bits.enum()
    return header._replace(
        is_grey=grey,
        profile=None if is_packed else _profile(bits, white_code, grey=grey),
        has_packed_profile=is_packed,
        is_linear=header.is_lossy and (is_packed or (grey and white_code != D65)),
    )


def read_header(stream: bytes) -> Header:
    bits = _Bits(stream[:HEADER_BYTES])
    bits.take(8 * len(CODESTREAM))
    size = _size(bits)
    if bits.take():
        return Header(size)
    has_extra_fields = bool(bits.take())
    is_animated = has_extra_fields and _skip_extra_fields(bits)
    start, depth, end = bits.taken, _depth(bits), bits.taken
    bits.take()
    extras = [_extra_channel(bits) for _ in range(bits.choice((0, 0), (0, 1), (4, 2), (12, 1)))]
    header = _with_colours(Header(size, is_animated, depth, extras, is_lossy=bool(bits.take())), bits)
    if has_extra_fields and not bits.take():
        bits.take(49)  # Tone mapping.
    return header._replace(depth_field=slice(start, end), extensions_field=slice(bits.taken, bits.taken + 2))


def with_float_samples(stream: bytes, header: Header) -> bytes:
    """A lossy codestream that asks to be decoded to floats. Its picture data does not depend on the depth.

    All that follows must move by whole bytes, so a longer form of "no extensions" takes up the slack.
    """
    depth, extensions = header.depth_field, header.extensions_field
    length = extensions.stop // 8 + 1
    bits = f"{int.from_bytes(stream[:length], 'little'):0{8 * length}b}"[::-1]
    before, between, after = bits[: depth.start], bits[depth.stop : extensions.start], bits[extensions.stop :]
    forms = (before + floats + between + none + after for floats, none in product(FLOATS, NO_EXTENSIONS))
    changed = next(form for form in forms if not len(form) % 8)
    return int(changed[::-1], 2).to_bytes(len(changed) // 8, "little") + stream[length:]
