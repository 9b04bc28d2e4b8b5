"""JPEG, and whether its picture data is whole (ITU-T T.81).

libjpeg fills in missing data with grey. It warns, but only once for a file, and libvips misses a warning in
the last rows. So the data is tested by experiment: bytes added after its end must change nothing.
"""

import math
import re
import struct
from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from impasto.errors import InputError
from impasto.files import colour, iptc, vips
from impasto.files.containers import END_OF_IMAGE, START_OF_SCAN, Segment, jpeg_segments
from impasto.files.decode import MAX_HELD_PIXELS, Decoded, check_size, from_libvips
from impasto.files.decoders.jpeg_steps import first_step
from impasto.files.snapshot import Snapshot
from impasto.raster.region import Size

START, END = b"\xff\xd8", b"\xff\xd9"
FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
TABLES = (0xC4, 0xCC, 0xDB, 0xDD)
PROGRESSIVE, FIRST_ARITHMETIC = (0xC2, 0xCA), 0xC9
APP1, APP2, APP13, COMMENT = 0xE1, 0xE2, 0xED, 0xFE
EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
RESTART = re.compile(rb"\xff[\xd0-\xd7]")
FILLER = bytes(range(0xA5, 0xC5))
LEFT_OVER = 64  # So many varied bytes past the last block are picture data, and not a camera's padding.
SPARE = 8  # The last few bytes of a sound file may hold only detail that its fingerprint averages away.
MAX_SCANS = 500  # Each costs a pass over the whole picture, and can be a few bytes long.
MAX_COLUMNS = 64
HARMLESS = re.compile(r"(\d+) extraneous bytes|Invalid SOS parameters")
MISSING = "the file is damaged (part of its picture data is missing); get a whole copy"


def _rebuilt(segments: list[Segment], edit: Callable[[bytes], bytes]) -> bytes:
    """Only what decoding needs, with each scan's data as `edit` gives it."""
    parts = (
        each.header + (edit(each.data) if each.marker == START_OF_SCAN else b"")
        for each in segments
        if each.marker in (*FRAMES, *TABLES, START_OF_SCAN)
    )
    return START + b"".join(parts) + END


def _with_filler(data: bytes) -> bytes:
    """Filler after each interval and in one interval more, under restart markers that count without a gap."""
    intervals = [*RESTART.split(data), b""]
    ends = (FILLER + bytes((0xFF, 0xD0 + number % 8)) for number in range(len(intervals)))
    return b"".join(interval.rstrip(b"\xff") + end for interval, end in zip(intervals, ends, strict=True))


def _fingerprint(content: bytes, fail_on: str = "none") -> NDArray[np.float32]:
    """The picture, averaged across into a few columns and hardly rounded."""
    with vips.quietly():  # Its warnings are about the experiment, and not about the user's file.
        image = vips.load(content, fail_on=fail_on, access="sequential", unlimited=True)
        run = 16 * math.ceil(image.width / 16 / MAX_COLUMNS)
        means = vips.to_array((image.cast("ushort") << 8).shrinkh(run, ceil=True))
        del image  # It warns as it closes.
    return np.divide(means, 256, dtype=np.float32)


def _has_every_coefficient(frame: Segment, scans: list[Segment]) -> bool:
    sent = set()
    for scan in scans:
        first, last, precision = scan.body[-3:] if frame.marker in PROGRESSIVE else (0, 63, 0)
        if not precision & 0xF:
            sent |= set(product(scan.body[1:-3:2], range(first, last + 1)))
    return sent >= set(product(frame.body[6::3], range(64)))


def _check_header(frame: Segment, scans: list[Segment]) -> None:
    if len(scans) > MAX_SCANS:
        raise InputError(f"it has more than {MAX_SCANS} scans, which no encoder writes; save it again")
    height, width, components = struct.unpack_from(">xHHB", frame.body)
    if frame.marker in PROGRESSIVE or scans[0].body[0] < components:  # libjpeg then holds the whole picture.
        check_size(Size(width, height), MAX_HELD_PIXELS)
    if frame.marker < FIRST_ARITHMETIC and 8 * sum(len(scan.data) for scan in scans) < width * height / 64:
        raise InputError(MISSING)  # Each block takes at least a bit.


def _check_data(segments: list[Segment], frame: Segment, last: Segment) -> str | None:
    """Raise for certain damage. Returns a notice for likely damage."""
    plain, is_left_over = _rebuilt(segments, lambda data: data), False
    try:
        picture = _fingerprint(plain, "warning")
    except vips.Error as error:
        if not (warning := HARMLESS.search(error.detail)):
            raise
        picture = _fingerprint(plain)
        is_left_over = int(warning[1] or 0) >= LEFT_OVER and bytes(LEFT_OVER // 2) + b"\xff" not in plain
    if frame.marker >= FIRST_ARITHMETIC:  # That coding may rightly end before its last block does.
        return None

    def is_whole_without(count: int) -> bool:
        """Whether the picture needs neither that many of the last bytes nor any filler."""
        cut = [
            each._replace(data=each.data[: len(each.data) - count]) if each is last else each
            for each in segments
        ]
        return np.array_equal(_fingerprint(_rebuilt(cut, _with_filler)), picture)

    # Zeros at the end are all data or all padding. If only some are needed, they stand in for missing data.
    zeros = len(last.data) - len(last.data.rstrip(b"\0"))
    if not is_whole_without(0) or (zeros > 4 and is_whole_without(2) and not is_whole_without(zeros - 2)):
        raise InputError(MISSING)
    # A decoder that loses its place may come to the last block too soon.
    content = last.data.rstrip(b"\0\xff")
    padding, is_varied = len(last.data) - len(content), len(set(content[-LEFT_OVER:])) > LEFT_OVER // 2
    has_spare = len(content) > LEFT_OVER and is_whole_without(padding + SPARE)
    if is_left_over or (has_spare and is_varied and is_whole_without(padding + LEFT_OVER)):
        raise InputError("the file is damaged (picture data is left over); if it looks right, save it as PNG")
    if row := first_step(picture, 8 * max(sampling & 0xF for sampling in frame.body[7::3])):
        return f"it may be damaged, since its colours jump at row {row}; look at it closely"
    return "it may be damaged, since a few bytes are left over; look at it closely" if has_spare else None


def _bodies(segments: list[Segment], marker: int, prefix: bytes = b"") -> list[bytes]:
    return [
        each.body[len(prefix) :]
        for each in segments
        if each.marker == marker and each.body.startswith(prefix)
    ]


def _carried(segments: list[Segment], packet: bytes | None) -> vips.Fields:
    """The blocks that may span segments, of which libvips reads only the first."""
    # Each part starts with a digest that the main packet names, the whole's length, and its own offset.
    parts = sorted(part for part in _bodies(segments, APP1, EXTENDED_XMP) if part[:32] in (packet or b""))
    return {
        vips.IPTC: b"".join(_bodies(segments, APP13, iptc.PHOTOSHOP)),
        vips.EXTENDED_XMP: b"".join(part[40:] for part in parts),
    }


def decode(file: Snapshot, limit: int) -> Decoded:
    content = file.read()
    # By name, since libvips would hand a photograph with a gain map to another loader.
    decoded = from_libvips(vips.Image.jpegload_buffer(content, unlimited=True), limit)
    segments = list(jpeg_segments(content))
    has_end = segments[-1].marker == END_OF_IMAGE
    if not has_end:  # A download that was cut short may be filled up with zeros, which would decode.
        segments = list(jpeg_segments(content[: len(content.rstrip(b"\0")) + 1]))
    frame = next(each for each in segments if each.marker in FRAMES)
    scans = [each for each in segments if each.marker == START_OF_SCAN]
    _check_header(frame, scans)
    if not (has_end or (frame.marker < FIRST_ARITHMETIC and _has_every_coefficient(frame, scans))):
        raise InputError(MISSING)
    suspicion = _check_data(segments, frame, scans[-1])

    image = decoded.image
    notices = [suspicion] if suspicion else []
    if not has_end:
        notices.append("it has no end marker, but its picture is whole")
    if _bodies(segments, APP2, b"ICC_PROFILE\0") and not vips.field(image, vips.PROFILE):
        notices.append(colour.DAMAGED_PROFILE)
    comment = b"\n".join(_bodies(segments, COMMENT)).decode("utf-8", "replace").replace("\0", "")
    return decoded._replace(
        image=vips.with_fields(image, _carried(segments, vips.field(image, vips.XMP))),
        texts={"Comment": comment} if comment else {},
        notices=tuple(notices),
    )
