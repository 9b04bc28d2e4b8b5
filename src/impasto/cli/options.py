"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from impasto.options import OPTIONS

# Impasto opens paths itself, and has better words for what can go wrong.
PATH = click.Path(path_type=Path, readable=False)

Command = Callable[..., Any]

references = click.option("--ref", "references", type=PATH, multiple=True, help=OPTIONS["references"].help)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def overwrite(what: str) -> Callable[[Command], Command]:
    return click.option("--overwrite", is_flag=True, help=f"Replace an existing {what}.")


def serving(command: Command) -> Command:
    """Where a page is served, as the keywords of `serve`."""
    for option in (
        click.option("--browser/--no-browser", default=True, help="Open the link, or only print it."),
        click.option("--port", type=click.IntRange(0, 65535), default=0, help="With 0, any that is free."),
        click.option("--host", default="127.0.0.1", help="On any other address, the link carries a token."),
    ):
        command = option(command)
    return command
