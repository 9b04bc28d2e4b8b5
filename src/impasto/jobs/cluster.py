"""Render on Dask workers. Pixels, references and the model travel over the network; no disk is shared."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from distributed import Client, Future
from threadpoolctl import threadpool_limits

from impasto.errors import OptionError, RenderError
from impasto.jobs.commission import Commission, Palette
from impasto.jobs.crew import Crew, Pending
from impasto.jobs.plan import Plan
from impasto.jobs.planner import Planner
from impasto.raster.planes import Pixels
from impasto.raster.region import Region
from impasto.version import __version__

CONNECT_SECONDS = 5
WORKER_SECONDS = 60  # How long a job waits while the cluster has no workers at all.


class _Bench:
    """A worker's copy of one commission, with the plan that its threads share."""

    def __init__(self, commission: Commission, version: str) -> None:
        if version != __version__:
            raise RenderError(
                f"a worker has Impasto {__version__}, and this machine {version}; install the same on both"
            )
        self._commission = commission
        self._plan: Plan | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Bench, (self._commission, __version__)

    def render(self, planner: Planner, region: Region) -> Pixels:
        with self._lock:
            if self._plan is None:
                threadpool_limits(1, "blas")
                self._plan = planner.plan(self._commission)
        return self._plan.render(region)


class _Piece:
    def __init__(self, future: "Future[Pixels]", crew: "_Cluster") -> None:
        self._future, self._crew = future, crew

    def result(self) -> Pixels:
        while True:
            try:
                return self._future.result(timeout=WORKER_SECONDS)
            except TimeoutError:
                self._crew.count_hands(wait=0)

    def cancel(self) -> None:
        self._future.release()


class _Cluster(Crew):
    blocks_per_piece = 4

    def __init__(self, client: Client, address: str, planner: Planner) -> None:
        self._client, self._address = client, address
        self.count_hands(wait=WORKER_SECONDS)
        self._planner = self._share(Planner, planner.method)

    def count_hands(self, wait: float) -> None:
        with suppress(TimeoutError):
            self._client.wait_for_workers(1, timeout=max(wait, 0.1))
        self.hands = sum(self._client.nthreads().values())
        if not self.hands:
            raise RenderError(f"the cluster at {self._address} has no workers; start some with `dask worker`")

    def _share(self, build: Callable[..., object], *arguments: object) -> "Future[Any]":
        # As a task, not by `scatter`: the scheduler can then make it again if its only worker dies.
        with warnings.catch_warnings(action="ignore"):  # Dask warns of any large argument.
            return self._client.submit(partial(build, *arguments), key=f"impasto-share-{uuid4()}")

    def prepare(self, palette: Palette) -> None:
        """Each worker prepares an atlas when it gets its first piece."""

    def accept(self, commission: Commission) -> Callable[[Region], Pending]:
        bench = self._share(_Bench, commission, __version__)
        return lambda region: _Piece(
            self._client.submit(_Bench.render, bench, self._planner, region, pure=False), self
        )


@contextmanager
def cluster_crew(planner: Planner, address: str) -> Iterator[Crew]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise RenderError(
            f"no Dask scheduler answers at {address}; check the address, and that it runs"
        ) from error
    except (ValueError, RuntimeError) as error:
        raise OptionError(
            f"cannot use the cluster address {address!r} ({error}); write it like tcp://host:8786"
        ) from error
    try:
        yield _Cluster(client, address, planner)
    finally:
        client.close()
