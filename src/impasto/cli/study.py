"""`impasto study` and `impasto study report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from impasto.cli import options
from impasto.cli.options import PATH
from impasto.cli.terminal import tell
from impasto.errors import needs_extra, printable

VOTES = Path("votes.sqlite")


@click.command("study")
@click.argument("folders", metavar="[NAME=]FOLDER...", nargs=-1, required=True)
@click.option("--votes", type=PATH, default=VOTES, help="Where votes are kept. An existing file is added to.")
@options.serving
def command(folders: Sequence[str], votes: Path, **where: Any) -> None:
    """Serve a blind test of which results people prefer."""
    with needs_extra("view"):
        from impasto.study.app import study
        from impasto.study.entries import Entries
        from impasto.study.votes import Votes
        from impasto.web.server import serve

    entries = Entries(folders)
    for notice in entries.notices:
        tell(notice)
    app = study(entries, Votes.start(votes, entries.hashes))
    serve(app, **where)


@click.command("study report")
@click.argument("votes", type=PATH, default=VOTES)
@click.option(
    "--output",
    "-o",
    metavar="PAGE.html",
    type=PATH,
    help="The CSV goes beside it.  [default: beside the votes]",
)
@options.overwrite("report")
def report(votes: Path, output: Path | None, overwrite: bool) -> None:
    """Sum up a study's votes, as a table, a chart and a CSV."""
    with needs_extra("view"):
        from impasto.study.report import as_lines, write_report
        from impasto.study.tally import tally
        from impasto.study.votes import Votes

    results = tally(Votes.open(votes).cast())
    for line in as_lines(results):
        print(printable(line))
    written = write_report(results, output or votes.with_suffix(".html"), votes, overwrite=overwrite)
    print(printable(f"Wrote {' and '.join(map(str, written))}"))
