"""Many outputs, each of which succeeds or fails on its own."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from typing import NamedTuple

from impasto.errors import Cancelled, ImpastoError
from impasto.jobs.crew import Crew
from impasto.jobs.destination import Originals
from impasto.jobs.naming import Assignment
from impasto.jobs.output import Output, Result
from impasto.jobs.request import Request
from impasto.jobs.strips import Progress
from impasto.jobs.studio import Studio

MAX_AT_ONCE = 8
LARGE = 20 * 10**6  # An output of more pixels fills the crew alone, and two would double the memory.


class Outcome(NamedTuple):
    assignment: Assignment
    result: Result | ImpastoError


def _awaited(outcome: Future[Outcome]) -> Outcome:
    """In short waits, since a Ctrl-C that the system hands to another thread does not end a long one."""
    while not outcome.done():
        wait([outcome], timeout=0.1)
    return outcome.result()


def run_batch(
    assignments: Sequence[Assignment], request: Request, studio: Studio, crew: Crew | None, progress: Progress
) -> Generator[Outcome, None, None]:
    """The outcomes in order. Without a crew, everything is checked and nothing is written."""
    originals = Originals(
        [*(source for source, _ in assignments), request.picture.get("protect"), *studio.originals]
    )
    fractions: dict[Assignment, float] = {}
    stop, one_large = threading.Event(), threading.Lock()
    finished = 0

    def run(assignment: Assignment) -> Outcome:
        def advance(fraction: float) -> None:
            if stop.is_set():
                raise Cancelled
            fractions[assignment] = fraction
            progress((finished + sum(fractions.copy().values())) / len(assignments))

        try:
            output = Output(*assignment, request, studio, originals)
            with one_large if output.size.area > LARGE else nullcontext():
                advance(0)
                return Outcome(assignment, output.make(crew, advance))
        except ImpastoError as error:
            return Outcome(assignment, error.with_traceback(None))

    with ThreadPoolExecutor(min(crew.hands if crew else 1, MAX_AT_ONCE)) as threads:
        try:
            for outcome in map(_awaited, [threads.submit(run, each) for each in assignments]):
                fractions.pop(outcome.assignment, None)
                finished += 1
                yield outcome
        finally:
            stop.set()
            threads.shutdown(cancel_futures=True)
