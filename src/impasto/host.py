"""The process that Impasto runs in: its cores, and the settings that it shares with other code."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

MAX_THREADS = 16  # Each holds a block's working memory, and one encoder cannot keep up with more.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def count_threads() -> int:
    """How many blocks to render at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_THREADS)


class _BlasLimit:
    """The limit is the whole process's, so the first of overlapping jobs sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock, self._jobs, self._limit = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        from threadpoolctl import threadpool_limits

        with self._lock:
            if not self._jobs:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._jobs += 1
        try:
            yield
        finally:
            with self._lock:
                self._jobs -= 1
                if not self._jobs:
                    self._limit.close()


single_threaded_blas = _BlasLimit()
"""Blocks run side by side, one to a core, so BLAS's own threads would only compete with them."""


def tune_process() -> None:
    """Settings that cannot be undone, and so are for the command's own process. Call it before all else."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads would spin as each library loads.
    # Dask logs its faults at length, and Impasto reports each in one line. It resets its levels on import.
    os.environ.setdefault("DASK_LOGGING__DISTRIBUTED", "critical")
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # Have glibc keep freed arrays for reuse. A heap for each thread would cost a gigapixel job 200 MB.
        mallopt(M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(M_TRIM_THRESHOLD, 64 * 2**20)
        mallopt(M_ARENA_MAX, 1)
