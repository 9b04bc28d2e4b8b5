"""The flags of a command, made from the declarations in `impasto.options`."""

from pathlib import Path
from typing import Any

import click

from impasto.cli.options import PATH
from impasto.option import Option
from impasto.options import SECTIONS


class Flag(click.Option):
    """A flag that `--help` lists under a heading."""

    def __init__(self, option: Option, section: str) -> None:
        self.section = section
        super().__init__(
            [option.spelling, option.name],
            type=PATH if option.type is Path else option.type,
            is_flag=option.type is bool,
            default=option.default,
            multiple=option.multiple,
            metavar=option.metavar,
            help=option.help,
        )


class CommandWithOptions(click.Command):
    """A command that takes every option of an enlargement."""

    sections = SECTIONS

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        for section, options in self.sections.items():
            self.params += [Flag(option, section) for option in options.values() if not option.python_only]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                heading = parameter.section if isinstance(parameter, Flag) else "Options"
                sections.setdefault(heading, []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)
