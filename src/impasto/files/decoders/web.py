"""GIF and WebP."""

from impasto.files.decode import MAX_HELD_PIXELS, Decoded, from_libvips
from impasto.files.snapshot import Snapshot


def decode(file: Snapshot, limit: int) -> Decoded:
    return from_libvips(file.load(), min(limit, MAX_HELD_PIXELS))
