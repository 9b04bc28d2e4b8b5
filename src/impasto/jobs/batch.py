"""Many outputs, each of which succeeds or fails on its own."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from impasto.errors import Cancelled, ImpastoError
from impasto.jobs.naming import Assignment
from impasto.jobs.originals import originals_of
from impasto.jobs.output import Output, Result
from impasto.methods.protocol import Method
from impasto.options import Options, for_each_size
from impasto.render.executor import Executor

MAX_AT_ONCE = 8
LARGE = 20 * 10**6  # An output of more pixels keeps every core busy alone, and two would double the memory.

Outcome = Result | ImpastoError


def _awaited(outcome: Future[Outcome]) -> Outcome:
    """In short waits, since a Ctrl-C that the system hands to another thread does not end a long one."""
    while not outcome.done():
        wait([outcome], timeout=0.1)
    return outcome.result()


def run_batch(
    assignments: Sequence[Assignment], options: Options, method: Method[Any], executor: Executor | None
) -> Generator[tuple[Path, Outcome], None, None]:
    """Each input with its outcome, once for each size. Without an executor, nothing is written."""
    sources, destinations, _ = zip(*assignments, strict=True)
    originals = originals_of(sources, destinations, options)
    jobs = for_each_size(options)
    fractions: dict[Assignment, float] = {}
    stop, one_large = threading.Event(), threading.Lock()
    finished = 0

    def run(assignment: Assignment) -> Outcome:
        def advance(fraction: float) -> None:
            if stop.is_set():
                raise Cancelled
            fractions[assignment] = fraction
            options["progress"]((finished + sum(fractions.copy().values())) / len(assignments))

        try:
            output = Output(assignment.source, assignment.destination, jobs[assignment.size], originals)
            with one_large if output.work > LARGE else nullcontext():
                advance(0)
                return output.make(method, executor, advance)
        except ImpastoError as error:
            return error.with_traceback(None)

    with ThreadPoolExecutor(min(executor.threads if executor else 1, MAX_AT_ONCE)) as threads:
        try:
            for assignment, future in [(each, threads.submit(run, each)) for each in assignments]:
                outcome = _awaited(future)
                fractions.pop(assignment, None)
                finished += 1
                yield assignment.source, outcome
        finally:
            stop.set()
            threads.shutdown(cancel_futures=True)
