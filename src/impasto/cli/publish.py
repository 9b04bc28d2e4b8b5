"""`impasto publish`."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from impasto.cli.flags import CommandWithOptions
from impasto.cli.options import PATH
from impasto.cli.terminal import progress_bar, tell
from impasto.cli.upscale import report
from impasto.errors import ImpastoError, PassedOver, printable
from impasto.publishing.options import SECTIONS
from impasto.shell import command_line, is_windows


class _Command(CommandWithOptions):
    sections = SECTIONS


def _preview_command(site: Path) -> str:
    python = "python" if is_windows() else Path(sys.executable).name
    return command_line([python, "-m", "http.server", "--bind", "127.0.0.1", f"--directory={site}"])


@click.command("publish", cls=_Command)
@click.argument("inputs", metavar="INPUT...", type=PATH, nargs=-1, required=True)
@click.option("--output", "-o", "site", metavar="SITE", type=PATH, required=True, help="The site's folder.")
def command(inputs: Sequence[Path], site: Path, **given: Any) -> None:
    """Add images to a zoomable static site that shows what is real."""
    from impasto.publishing.publisher import Publisher

    published = failed = False
    with progress_bar() as show:
        publisher = Publisher(site, given | {"progress": lambda done: show("Publishing", done)})
        with closing(publisher.publish_each(inputs)) as outcomes:
            for source, outcome in outcomes:
                if isinstance(outcome, ImpastoError):
                    tell(str(outcome))
                    failed |= not isinstance(outcome, PassedOver)
                else:
                    report(source, outcome, dry_run=given["dry_run"])
                    published = True
    if published and not given["dry_run"]:
        print(printable(f"To preview it, open http://127.0.0.1:8000 after running: {_preview_command(site)}"))
    if failed:
        raise click.exceptions.Exit(1)
