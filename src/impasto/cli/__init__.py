"""The `impasto` command. Each command imports its machinery when it runs, so that help is instant."""

import signal
import sys
from typing import Annotated

import typer

from impasto.cli import dataset, evaluate, info, sample, train, upscale
from impasto.cli.terminal import fail
from impasto.errors import ImpastoError, OptionError
from impasto.version import __version__

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command("upscale")(upscale.command)
app.command("info")(info.command)
app.command("sample")(sample.command)
app.command("dataset")(dataset.command)
app.command("train")(train.command)
app.command("eval")(evaluate.command)


@app.callback(invoke_without_command=True)
def _impasto(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Enlarge digitised paintings so that they still look like paint."""
    if version or not context.invoked_subcommand:
        print(f"impasto {__version__}" if version else context.get_help())
        raise typer.Exit


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        return app(arguments, prog_name="impasto", standalone_mode=False) or 0
    except typer.TyperException as error:
        return fail(error.format_message(), 2)
    except ImpastoError as error:
        return fail(str(error), 2 if isinstance(error, OptionError) else 1)
    except MemoryError:
        return fail("out of memory; close other programs, or use a smaller picture", 1)


def main() -> None:
    signal.signal(
        signal.SIGTERM, signal.default_int_handler
    )  # So that a stopped job clears up as after Ctrl-C.
    sys.exit(run(sys.argv[1:]))
