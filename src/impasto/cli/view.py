"""`impasto view`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from impasto.cli import options
from impasto.cli.options import PATH
from impasto.errors import needs_extra


@click.command("view")
@click.argument("source", metavar="[INPUT]", type=PATH, required=False)
@options.references
@click.option("--output", "-o", metavar="FOLDER", type=PATH, default=".", help="Where exports go.")
@options.serving
def command(source: Path | None, references: Sequence[Path], output: Path, **where: Any) -> None:
    """Do one picture's whole job by eye, in a local page."""
    with needs_extra("view"):
        from impasto.viewer.app import viewer
        from impasto.web.server import serve

    with viewer(source, references, output) as app:
        serve(app, **where)
