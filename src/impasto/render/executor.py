"""What renders the pieces of an output: this machine's cores, or a cluster."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Protocol

from impasto.host import count_threads
from impasto.raster.planes import Pixels
from impasto.raster.region import Region
from impasto.render.plan import Plan
from impasto.render.renderer import Renderer

MakeRenderer = Callable[[Plan], Renderer]
"""A method's `renderer`."""


class Pending(Protocol):
    def result(self) -> Pixels: ...
    def cancel(self) -> Any: ...


class Executor(ABC):
    threads: int
    """How many pieces it works on at once."""
    blocks_per_piece: int

    @abstractmethod
    def accept(self, plan: Plan) -> Callable[[Region], Pending]:
        """A function that starts rendering one region."""

    def render(self, plan: Plan, pieces: Iterable[Region], ahead: int) -> Generator[Pixels, None, None]:
        """The pieces in order, with at most `ahead` of them waiting to be collected."""
        start = self.accept(plan)
        started: deque[Pending] = deque()
        try:
            for piece in pieces:
                started.append(start(piece))
                if len(started) > ahead + self.threads:
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        finally:
            for pending in started:
                pending.cancel()


class _Threads(Executor):
    blocks_per_piece = 1

    def __init__(self, make_renderer: MakeRenderer, pool: ThreadPoolExecutor, threads: int) -> None:
        self._make_renderer, self._pool, self.threads = make_renderer, pool, threads

    def accept(self, plan: Plan) -> Callable[[Region], Pending]:
        renderer = self._make_renderer(plan)
        return lambda region: self._pool.submit(renderer.render, region)


@contextmanager
def on_this_machine(make_renderer: MakeRenderer) -> Iterator[Executor]:
    threads = count_threads()
    with ThreadPoolExecutor(threads) as pool:
        yield _Threads(make_renderer, pool, threads)
