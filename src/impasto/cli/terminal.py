"""What the commands show: progress, notices and errors, all on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from impasto.errors import printable


def tell(message: str) -> None:
    print("impasto:", printable(message), file=sys.stderr)


def fail(message: str, status: int) -> int:
    tell(" ".join(message.splitlines()))
    return status


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yields a function of a label and the fraction done. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda _label, _done: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        "left",
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=120) as bar:
        task = bar.add_task("", total=1)

        def show(label: str, done: float) -> None:
            if done < bar.tasks[task].completed - 0.5:  # A new stage
                bar.reset(task, completed=0)
            bar.update(task, description=label, completed=done)

        yield show
