"""Hand rows to libvips as they are made, so that no saver needs the whole picture.

libvips can pull from a Python callback only through one of its loaders. The rows therefore pose as an
uncompressed TIFF, which costs no checksum and no byte swap.
"""

import os
import queue
import struct
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyvips

from impasto.files import vips
from impasto.raster.planes import Pixels
from impasto.raster.region import Size

ROWS_PER_STRIP = 16
SHORT, LONG8 = 3, 16


@dataclass(frozen=True)
class Layout:
    size: Size
    channels: int
    is_16bit: bool

    @property
    def dtype(self) -> type[np.uint8 | np.uint16]:
        return np.uint16 if self.is_16bit else np.uint8

    def empty(self, size: Size) -> Pixels:
        """Room for a part."""
        return np.empty((size.height, size.width, self.channels), self.dtype)

    @property
    def row_bytes(self) -> int:
        return self.size.width * self.channels * (1 + self.is_16bit)

    @property
    def total_bytes(self) -> int:
        return self.row_bytes * self.size.height


def _header(layout: Layout) -> bytes:
    """A BigTIFF's header, directory and strip tables. The rows follow."""
    width, height = layout.size
    tops = np.arange(0, height, ROWS_PER_STRIP, dtype="<u8")
    tables = 256  # Past the directory.
    offsets = tables + 2 * tops.nbytes + tops * layout.row_bytes
    counts = np.minimum(height - tops, ROWS_PER_STRIP) * layout.row_bytes
    single = len(tops) == 1  # One value is stored in place of its table's offset.
    entries = [
        (256, LONG8, 1, width),
        (257, LONG8, 1, height),
        (258, SHORT, 1, 16 if layout.is_16bit else 8),
        (262, SHORT, 1, 2 if layout.channels >= 3 else 1),
        (273, LONG8, len(tops), offsets[0] if single else tables),
        (277, SHORT, 1, layout.channels),
        (278, SHORT, 1, ROWS_PER_STRIP),
        (279, LONG8, len(tops), counts[0] if single else tables + tops.nbytes),
        *[(338, SHORT, 1, 2)] * (layout.channels % 2 == 0),  # Unassociated alpha
    ]
    directory = struct.pack("<2sHHHQQ", b"II", 43, 8, 0, 16, len(entries))
    directory += b"".join(struct.pack("<HHQQ", *entry) for entry in entries)
    return directory.ljust(tables, b"\0") + offsets.tobytes() + counts.tobytes()


class _Pipe:
    """A file whose header can be read at will, and whose rows arrive once, in order."""

    def __init__(self, layout: Layout) -> None:
        self.waiting: queue.Queue[Pixels | None] = queue.Queue(maxsize=2)
        self._header = _header(layout)
        self._length = len(self._header) + layout.total_bytes
        self._position = 0
        self._next_row_byte = len(self._header)
        self._unread = memoryview(b"")
        self._ended = False

    def read(self, count: int) -> bytes | memoryview:
        chunk: bytes | memoryview = self._header[self._position : self._position + count]
        if self._position == self._next_row_byte and not self._ended:
            if not self._unread:
                pixels = self.waiting.get()
                self._ended = pixels is None
                self._unread = memoryview(b"" if pixels is None else pixels.reshape(-1).view(np.uint8).data)
            chunk, self._unread = self._unread[:count], self._unread[count:]
            self._next_row_byte += len(chunk)
        self._position += len(chunk)
        return chunk

    def seek(self, offset: int, whence: int) -> int:
        self._position = (
            offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._length}[whence]
        )
        return self._position


def stream(rows: Iterable[Pixels], layout: Layout, save: Callable[[vips.Image], None]) -> None:
    """Run `save` on an image that `rows` fill from the top. It raises whatever either of them raises.

    The saver gets a thread of its own, so that this one still sees Ctrl-C.
    """
    pipe = _Pipe(layout)

    def consume() -> None:
        source = pyvips.SourceCustom()
        source.on_read(pipe.read)
        source.on_seek(pipe.seek)
        try:
            # Without `fail_on`, libvips would make up missing rows and report success.
            save(pyvips.Image.tiffload_source(source, access="sequential", fail_on="warning", unlimited=True))
        except BaseException as error:
            # The traceback would keep the saver's file open, and Windows cannot delete an open file.
            traceback.clear_frames(error.__traceback__)
            raise

    with ThreadPoolExecutor(1) as thread:
        saving = thread.submit(consume)

        def offer(pixels: Pixels | None) -> None:
            while not saving.done():
                with suppress(queue.Full):
                    pipe.waiting.put(pixels, timeout=0.05)
                    break

        try:
            for pixels in rows:
                offer(pixels)
                if saving.done():
                    break
        finally:
            offer(None)
        saving.result()
