"""The `impasto` command. Each command imports its machinery when it runs, so that help is instant."""

import gc
import io
import signal
import sys
import warnings

import click

from impasto.cli import dataset, evaluate, info, publish, sample, study, train, upscale, view
from impasto.cli.terminal import fail, tell
from impasto.errors import ImpastoError, OptionError
from impasto.host import tune_process
from impasto.shell import with_wildcards_expanded
from impasto.version import __version__

INTERRUPTED = 130


@click.group(
    commands=[
        *(each.command for each in (upscale, publish, view, info, sample, dataset, train, evaluate, study)),
        study.report,
    ],
    context_settings={"show_default": True, "max_content_width": 110},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Enlarge digitised paintings so that they still look like paint."""


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected on Windows, it has a code page that lacks "×".
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = with_wildcards_expanded(arguments)
    if arguments[:2] == ["study", "report"]:  # One name, since `study` itself takes any number of folders.
        arguments = ["study report", *arguments[2:]]
    try:
        with app.make_context("impasto", arguments or ["--help"]) as context:
            app.invoke(context)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.ClickException as error:
        return fail(error.format_message(), 2)
    except ImpastoError as error:
        return fail(str(error), 2 if isinstance(error, OptionError) else 1)
    except MemoryError:
        return fail("out of memory; close other programs, or use a smaller picture", 1)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # Whatever read the output, such as `head`, has had enough.
        return 1
    return 0


def main() -> None:
    # So that a stopped job clears up as after Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.showwarning = lambda message, *_, **__: tell(str(message))
    tune_process()
    status = run(sys.argv[1:])
    gc.freeze()  # Or Python would search every object for cycles as it exits.
    sys.exit(status)
