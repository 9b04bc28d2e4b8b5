"""`impasto upscale`."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from impasto import summary
from impasto.cli.flags import CommandWithOptions
from impasto.cli.options import PATH
from impasto.cli.terminal import progress_bar, tell
from impasto.errors import ImpastoError, PassedOver, printable
from impasto.options import FileOptions, UpscalerCall, only, resolve
from impasto.options.layout import papers

if TYPE_CHECKING:
    from impasto.upscaler import Result


def _describe(result: "Result", *, dry_run: bool) -> str:
    facts = summary.facts(result)
    if result.skipped:
        return f"Already done: {result.path} ({facts})"
    if dry_run:
        return f"Would write {result.path} ({facts})"
    return f"Wrote {result.path} ({facts}) in {result.seconds:.1f} s" + f" on {result.gpu}" * bool(result.gpu)


def report(source: Path, result: "Result", *, dry_run: bool) -> None:
    for notice in result.notices:
        tell(f"{source}: {notice}")
    lines = [_describe(result, dry_run=dry_run), *(f"  {line}" for line in summary.accounts(result))]
    print(*map(printable, lines), sep="\n", flush=True)


def _summarise(
    outcomes: Sequence[tuple[Path, "Result | ImpastoError"]], seconds: float, *, dry_run: bool
) -> str:
    failed = [str(source) for source, outcome in outcomes if isinstance(outcome, ImpastoError)]
    skipped = sum(outcome.skipped for _, outcome in outcomes if not isinstance(outcome, ImpastoError))
    made = len(outcomes) - len(failed) - skipped
    parts = [f"{made} to write" if dry_run else f"{made} written in {seconds:.1f} s"]
    if skipped:
        parts.append(f"{skipped} already done")
    if failed:
        parts.append(f"{len(failed)} not done: {', '.join(dict.fromkeys(failed))}")
    return "; ".join(parts)


@click.command("upscale", cls=CommandWithOptions)
@click.argument("inputs", metavar="INPUT...", type=PATH, nargs=-1, required=True)
@click.option(
    "--output", "-o", metavar="PATH", help="A file, or a folder for several.  [default: beside the input]"
)
def command(inputs: Sequence[Path], output: str | None, **given: Any) -> None:
    """Enlarge images, or folders of them."""
    began, options = time.perf_counter(), resolve(given)  # A bad option is refused before the slow imports.

    from impasto.files.folders import is_folder
    from impasto.upscaler import Upscaler

    upscaler = Upscaler(options["references"], **only(given, UpscalerCall))
    is_batch = len(inputs) > 1 or is_folder(inputs[0]) or len(papers(options)) > 1
    dry_run = options["dry_run"]
    outcomes = []
    with progress_bar() as show:
        call = only(given, FileOptions) | {"progress": lambda done: show("Enlarging", done)}
        with closing(upscaler.upscale_each(inputs, output, **call)) as batch:
            for source, outcome in batch:
                if not isinstance(outcome, PassedOver):
                    outcomes.append((source, outcome))
                if isinstance(outcome, ImpastoError):
                    if not is_batch:
                        raise outcome
                    tell(str(outcome))
                    continue
                report(source, outcome, dry_run=dry_run)
                for colour, name in outcome.legend.items():
                    print(printable(f"  {colour} in {options['sources']}: {name}"))
    if is_batch:
        print(printable(_summarise(outcomes, time.perf_counter() - began, dry_run=dry_run)))
    if any(isinstance(outcome, ImpastoError) for _, outcome in outcomes):
        raise click.exceptions.Exit(1)
