"""Who renders the pieces of an output: this machine's cores, or a cluster."""

import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from impasto.jobs.commission import Commission, Palette
from impasto.jobs.planner import Planner
from impasto.raster.planes import Pixels
from impasto.raster.region import Region

MAX_THREADS = 16  # Each holds a block's working memory, and one encoder cannot keep up with more.


class Pending(Protocol):
    def result(self) -> Pixels: ...
    def cancel(self) -> Any: ...


class Crew(ABC):
    hands: int
    """How many pieces it works on at once."""
    blocks_per_piece: int

    @abstractmethod
    def accept(self, commission: Commission) -> Callable[[Region], Pending]:
        """A function that starts rendering one region."""

    @abstractmethod
    def prepare(self, palette: Palette) -> None:
        """Make a start on the atlas that a commission will soon need."""

    def render(
        self, commission: Commission, pieces: Iterable[Region], ahead: int
    ) -> Generator[Pixels, None, None]:
        """The pieces in order, with at most `ahead` of them waiting to be collected."""
        start = self.accept(commission)
        started: deque[Pending] = deque()
        try:
            for piece in pieces:
                started.append(start(piece))
                if len(started) > ahead + self.hands:
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        finally:
            for pending in started:
                pending.cancel()


class _Threads(Crew):
    blocks_per_piece = 1

    def __init__(self, planner: Planner, pool: ThreadPoolExecutor, hands: int) -> None:
        self._planner, self._pool, self.hands = planner, pool, hands

    def accept(self, commission: Commission) -> Callable[[Region], Pending]:
        plan = self._planner.plan(commission)
        return lambda region: self._pool.submit(plan.render, region)

    def prepare(self, palette: Palette) -> None:
        self._pool.submit(self._planner.prepare, palette)  # A fault here is met again when it is accepted.


def count_hands() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_THREADS)


@contextmanager
def block_threads() -> Iterator[ThreadPoolExecutor]:
    """One for each core, with the process set up for them."""
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(count_hands()) as pool:
        yield pool


@contextmanager
def local_crew(planner: Planner) -> Iterator[Crew]:
    with block_threads() as pool:
        yield _Threads(planner, pool, count_hands())
