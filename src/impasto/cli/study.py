"""`impasto study` and `impasto study report`."""

from collections.abc import Sequence
from pathlib import Path

import click

from impasto.cli import options
from impasto.cli.options import PATH
from impasto.cli.terminal import tell
from impasto.errors import InputError, needs_extra, printable

VOTES = Path("votes.sqlite")


@click.command("study")
@click.argument("folders", metavar="[NAME=]FOLDER...", nargs=-1, required=True)
@click.option("--votes", type=PATH, default=VOTES, help="Where votes are kept. An existing file is added to.")
@options.serving
def command(folders: Sequence[str], votes: Path, host: str, port: int, browser: bool) -> None:
    """Serve a blind test of which results people prefer."""
    with needs_extra("view"):
        from impasto.study.hosting import host_study

    host_study(folders, votes, host, port, browser=browser, tell=tell)


@click.command("study report")
@click.argument("votes", type=PATH, default=VOTES)
@click.option(
    "--output",
    "-o",
    metavar="PAGE.html",
    type=PATH,
    help="The CSV goes beside it.  [default: beside the votes]",
)
@options.overwrite("file that is not this study's unedited report")
def report(votes: Path, output: Path | None, overwrite: bool) -> None:
    """Sum up a study's votes, as a table, a chart and a CSV."""
    with needs_extra("view"):
        from impasto.study.report import as_lines, write_report
        from impasto.study.tally import tally
        from impasto.study.votes import Votes

    stored = Votes.open(votes)
    if not (cast := stored.cast()):
        raise InputError(f"{votes}: it holds no votes yet")
    results = tally(cast)
    for line in as_lines(results):
        print(printable(line))
    written = write_report(results, output or votes.with_suffix(".html"), stored, overwrite=overwrite)
    print(printable(f"Wrote {' and '.join(map(str, written))}"))
