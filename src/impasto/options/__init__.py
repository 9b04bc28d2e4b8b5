"""Every option of an enlargement: which calls take which, and how they are checked together.

Each is declared once, in `layout`, `method` or `output`. The typed keyword arguments, the command's flags and
help, the checks, the provenance record, resuming and the protection of input files all follow from these
declarations. No numerical library is imported here, so that `--help` is instant.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, cast

from impasto.errors import OptionError, require
from impasto.option import Option
from impasto.options.layout import (
    CropOptions,
    LayoutOptions,
    ScaleOption,
    SheetOptions,
    SizeOptions,
    check_layout,
    papers,
)
from impasto.options.method import METHODS, MethodOptions, PictureOptions, ReferencesOption, TextureOptions
from impasto.options.method import Strengths as Strengths
from impasto.options.output import EncodingOptions as EncodingOptions
from impasto.options.output import PictureFileOptions
from impasto.options.output import Progress as Progress
from impasto.options.output import WritingOptions as WritingOptions


# What each of Python's calls takes.
class UpscalerOptions(TextureOptions, MethodOptions): ...


class UpscalerCall(ScaleOption, UpscalerOptions): ...


class ImageOptions(LayoutOptions, PictureOptions): ...


class BatchOptions(LayoutOptions, EncodingOptions, WritingOptions): ...


class FileOptions(BatchOptions, PictureOptions, PictureFileOptions): ...


class ImageCall(UpscalerOptions, ImageOptions): ...


class FileCall(UpscalerOptions, FileOptions): ...


class Options(ScaleOption, ReferencesOption, FileCall):
    """All of them. From `resolve`, they are complete, checked and read-only."""


def declared(*groups: type) -> dict[str, Option]:
    hints = {name: hint for group in groups for name, hint in group.__annotations__.items()}
    return {name: replace(hint.__metadata__[0], name=name) for name, hint in hints.items()}


OPTIONS = declared(Options)
FOR_ONE_PICTURE = declared(PictureOptions, PictureFileOptions)
SECTIONS = {
    "Size": declared(ScaleOption, SizeOptions),
    "Crop": declared(CropOptions),
    "Sheet": declared(SheetOptions),
    "Texture": declared(ReferencesOption, TextureOptions),
    "For one picture": FOR_ONE_PICTURE,
    "Method": declared(MethodOptions),
    "Output": declared(EncodingOptions, WritingOptions),
}
"""The headings of `--help`."""


def only(options: Mapping[str, Any], group: type) -> Any:
    """Those options that belong to a group."""
    return {name: value for name, value in options.items() if name in group.__annotations__}


def refuse_others(names: Iterable[str], group: type) -> None:
    """Python does not check `**options` against their type, so a misspelt one would be ignored."""
    for name in set(names) - group.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")


def _check_together(options: Options) -> None:
    method = options["method"]
    for name, value in options.items():
        if not (OPTIONS[name].applies_to(method) or OPTIONS[name].is_default(value)):
            users = " and ".join(each for each in METHODS if OPTIONS[name].applies_to(each))
            raise OptionError(
                f"the method {method} uses no {name}, unlike {users}; leave out {OPTIONS[name].spelling}"
            )
    check_layout(options)
    require(
        options["profile"] or not options["intent"], "--intent says how to convert colours; add --profile"
    )
    require(len(papers(options)) < 2 or not options["sources"], "--sources maps one size; give one --print")
    if options["proof"]:
        require(options["print_size"] or options["ppi"], "--proof shows a true size; add --print or --ppi")
        require(not options["region"], "--proof chooses its own spots; leave out --region")
        require(not options["sources"], "--proof draws no map; leave out --sources")
        is_known = Path(options["proof"]).suffix.lower() in (".pdf", ".tif", ".tiff", ".png")
        require(is_known, f"--proof writes a .pdf, a .tif or a .png, not {options['proof']}")
    if options["references"]:
        require(options["surface"] == "auto", "a surface stands in for references; give one or the other")
    else:
        require(
            not (options["reference_ppi"] or options["sizes"]), "real sizes apply to references; give one"
        )


def resolve(given: Mapping[str, Any]) -> Options:
    """Fill in the defaults, and refuse what is wrong whatever the picture. None stands for the default."""
    values = {name: option.checked(given.get(name)) for name, option in OPTIONS.items()}
    options = cast("Options", MappingProxyType(values))
    _check_together(options)
    return options


def for_each_size(options: Options) -> list[Options]:
    """A job for each print size."""
    return [resolve(options | {"print_size": paper.name}) for paper in papers(options)] or [options]


def as_flags(options: Mapping[str, Any]) -> list[str]:
    """The words that give these options on the command line."""
    return [word for name, value in options.items() for word in OPTIONS[name].words(value)]
