"""The process that Impasto runs in: its cores, and the settings that it shares with other code."""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from impasto.environment import kept_environment
from impasto.errors import ImpastoError

MAX_THREADS = 16  # Each holds a block's working memory, and one encoder cannot keep up with more.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8

is_own_process = False
"""Whether this is the command's process, in which nothing needs to be put back."""


def count_threads() -> int:
    """How many blocks to render at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_THREADS)


@contextmanager
def _library_settings() -> Iterator[None]:
    import pyvips

    with kept_environment():
        from threadpoolctl import threadpool_limits

    # A thread of its own, because threadpoolctl lets only the thread that set a limit lift it.
    with ThreadPoolExecutor(1) as thread:
        limit = thread.submit(threadpool_limits, 1, "blas").result()  # Blocks already run one to a core.
        cached_operations = pyvips.cache_get_max()
        pyvips.cache_set_max(0)  # Nothing is computed twice, and cached operations would hold files open.
        try:
            yield
        finally:
            pyvips.cache_set_max(cached_operations)
            thread.submit(limit.restore_original_limits).result()


class _Calls:
    """The settings are the whole process's, so overlapping calls share them, and the last resets them."""

    def __init__(self) -> None:
        self._lock, self._running, self._settings = threading.Lock(), 0, ExitStack()
        self._first_process: int | None = None

    @contextmanager
    def one(self) -> Iterator[None]:
        self._first_process = self._first_process or os.getpid()
        if self._first_process != os.getpid():  # libvips would wait for ever for threads that the fork lost.
            raise ImpastoError(
                "Impasto cannot run in a process that was forked after it was used; "
                "start processes with multiprocessing.get_context('spawn')"
            )
        with self._lock:
            if not self._running:
                self._settings.enter_context(_library_settings())
            self._running += 1
        try:
            yield
        finally:
            with self._lock:
                self._running -= 1
                if not self._running:
                    self._settings.close()


library_call = _Calls().one
"""Around each call from a program, as a decorator or a context: it leaves the process as it found it."""


def tune_process() -> None:
    """Settings that cannot be undone, and so are for the command's own process. Call it before all else."""
    global is_own_process
    is_own_process = True
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads would spin as each library loads.
    os.environ.setdefault("DASK_LOGGING__DISTRIBUTED", "critical")  # Impasto reports a fault in one line.
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # Have glibc keep freed arrays for reuse. A heap for each thread would cost a gigapixel job 200 MB.
        mallopt(M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(M_TRIM_THRESHOLD, 256 * 2**20)
        mallopt(M_ARENA_MAX, 1)
