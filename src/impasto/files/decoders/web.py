"""GIF and WebP."""

from impasto.files import vips
from impasto.files.decode import MAX_HELD_PIXELS, Decoded, from_libvips
from impasto.files.snapshot import Snapshot


def decode(file: Snapshot, limit: int) -> Decoded:
    # From memory, since these loaders would keep the file mapped, and Windows could not delete it.
    return from_libvips(vips.load(file.read(), fail_on="error"), min(limit, MAX_HELD_PIXELS))
