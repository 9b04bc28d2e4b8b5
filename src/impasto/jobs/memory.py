"""Set up glibc's allocator for threads that make and free large arrays."""

import ctypes
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def recycle_memory() -> None:
    """Keep freed arrays for reuse, in one heap. It does most good before any thread has started."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(M_TRIM_THRESHOLD, 64 * 2**20)
        mallopt(M_ARENA_MAX, 1)  # A heap for each thread would cost a gigapixel job 200 MB.
