"""Render on Dask workers. Pixels, references and the model travel over the network; no disk is shared."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from distributed import Client, Future

from impasto.errors import OptionError, RenderError
from impasto.host import library_call
from impasto.raster.planes import Pixels
from impasto.raster.region import Region
from impasto.render.executor import Executor, MakeRenderer, Pending
from impasto.render.plan import Plan
from impasto.render.renderer import Renderer
from impasto.version import __version__

CONNECT_SECONDS = 5
WORKER_SECONDS = 60  # How long a job waits while the cluster has no workers at all.

_warnings_turn = threading.Lock()  # Two threads that change the filters at once would leave them changed.


class _WorkerPlan:
    """A worker's copy of one plan, with the renderer that its threads share."""

    def __init__(self, plan: Plan, version: str) -> None:
        if version != __version__:
            raise RenderError(
                f"a worker has Impasto {__version__}, and this machine {version}; install the same on both"
            )
        self._plan = plan
        self._renderer: Renderer | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _WorkerPlan, (self._plan, __version__)

    def render(self, make_renderer: MakeRenderer, region: Region) -> Pixels:
        with library_call():
            with self._lock:
                self._renderer = self._renderer or make_renderer(self._plan)
            return self._renderer.render(region)


class _Piece:
    def __init__(self, future: "Future[Pixels]", cluster: "_Cluster") -> None:
        self._future, self._cluster = future, cluster

    def result(self) -> Pixels:
        while True:
            try:
                return self._future.result(timeout=WORKER_SECONDS)
            except TimeoutError:
                self._cluster.count_threads(wait=0)

    def cancel(self) -> None:
        self._future.release()


class _Cluster(Executor):
    blocks_per_piece = 4

    def __init__(self, client: Client, address: str, make_renderer: MakeRenderer) -> None:
        self._client, self._address = client, address
        self.count_threads(wait=WORKER_SECONDS)
        # Sent once, so that a worker keeps its model and atlases from one picture to the next.
        self._make_renderer = self._share(partial, make_renderer)

    def count_threads(self, wait: float) -> None:
        with suppress(TimeoutError):
            self._client.wait_for_workers(1, timeout=max(wait, 0.1))
        self.threads = sum(self._client.nthreads().values())
        if not self.threads:
            raise RenderError(f"the cluster at {self._address} has no workers; start some with `dask worker`")

    def _share(self, build: Callable[..., object], *arguments: object) -> "Future[Any]":
        # As a task, not by `scatter`: the scheduler can then make it again if its only worker dies.
        with _warnings_turn, warnings.catch_warnings(action="ignore"):  # Dask warns of any large argument.
            return self._client.submit(partial(build, *arguments), key=f"impasto-share-{uuid4()}")

    def accept(self, plan: Plan) -> Callable[[Region], Pending]:
        shared = self._share(_WorkerPlan, plan, __version__)
        return lambda region: _Piece(
            self._client.submit(_WorkerPlan.render, shared, self._make_renderer, region, pure=False), self
        )


@contextmanager
def on_cluster(make_renderer: MakeRenderer, address: str) -> Iterator[Executor]:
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
        yield _Cluster(client, address, make_renderer)
    finally:
        client.close()
