"""Every option of an enlargement, declared once, here or in `layout_options`.

The typed keyword arguments, the command's flags and help, the checks, the provenance record, resuming and
the protection of input files all follow from these declarations. No numerical library is imported here, so
that `--help` is instant.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, cast

from impasto.errors import OptionError, require
from impasto.layout_options import (
    CropOptions,
    LayoutOptions,
    ScaleOption,
    SheetOptions,
    SizeOptions,
    check_layout,
    papers,
)
from impasto.lengths import parse_size
from impasto.option import Option

if TYPE_CHECKING:
    from impasto.files.scan import Source, StrPath
    from impasto.methods.selfsimilar.settings import SelfSimilarity

METHODS = ("texture", "esr", "hft", "bicubic")
DEVICES = ("cuda", "rocm", "directml", "cpu")

Progress = Callable[[float], object]
"""Called with the fraction that is done."""


class ReferencesOption(TypedDict, total=False):
    """Apart from `TextureOptions`, because Python's calls also take it by position."""

    references: Annotated[
        "Sequence[Source]",
        Option(
            "A sharp image to take texture from, or a folder of them. Repeat for more.",
            type=Path,
            flag="--ref",
            multiple=True,
            methods=("texture",),
            names_input=True,
            recorded_in="ReferenceSHA256s",
        ),
    ]


class Strengths(TypedDict, total=False):
    """What `Upscaler.adjusted` can change."""

    texture: Annotated[
        float,
        Option(
            "How strongly texture is laid, from 0 (nothing invented) to 2.",
            1.0,
            type=float,
            range=(0, 2),
            recorded_in="Strength",
        ),
    ]
    repair: Annotated[
        float,
        Option(
            "How much blur, noise and compression is undone, from 0 (true to the input's pixels) to 1.",
            1.0,
            type=float,
            range=(0, 1),
            methods=("texture",),
            recorded_in="Repair",
        ),
    ]
    sharpen: Annotated[
        float,
        Option(
            "How much edges are steepened, from 0 to 2.",
            1.0,
            type=float,
            range=(0, 2),
            methods=("texture",),
            recorded_in="Sharpen",
        ),
    ]
    seed: Annotated[
        int,
        Option(
            "Picks among equally good matches. The same seed repeats a result.", 0, type=int, range=(0, 2**63)
        ),
    ]


class TextureOptions(Strengths, total=False):
    surface: Annotated[
        str,
        Option(
            "The built-in texture, used without references: canvas, panel, paper, print or auto.",
            "auto",
            methods=("texture",),
            recorded_in="Surface",
        ),
    ]
    reference_ppi: Annotated[
        float | Sequence[float] | None,
        Option(
            "Pixels per inch of canvas, for all references or for each. It needs --painting-size.",
            type=float,
            flag="--ref-ppi",
            multiple=True,
            range=(1, 65535),
            recorded_in="ReferenceZooms",
        ),
    ]
    sizes: Annotated[
        "StrPath | None",
        Option(
            "The real sizes of inputs and references, in place of --painting-size and --ref-ppi.",
            type=Path,
            metavar="CSV",
            names_input=True,
            recorded_in="ReferenceZooms",
        ),
    ]


class PictureOptions(TypedDict, total=False):
    painting_size: Annotated[
        str | None,
        Option(
            "The real size of what the picture shows, such as 73x92cm, for weave of true size.",
            metavar="SIZE",
            check=lambda text: parse_size(text, "painting's"),
            recorded_in="ReferenceZooms",
        ),
    ]
    protect: Annotated[
        "Source | None",
        Option(
            "A mask in the picture's shape. Nothing is invented where it is light.",
            type=Path,
            metavar="MASK",
            names_input=True,
            recorded_in="ProtectionSHA256",
        ),
    ]


class PictureFileOptions(TypedDict, total=False):
    sources: Annotated[
        "StrPath | None",
        Option(
            "Also draw which reference each area took its texture from, and how strongly.",
            type=Path,
            metavar="MAP.png",
            methods=("texture",),
            changes_result=False,
        ),
    ]
    proof: Annotated[
        "StrPath | None",
        Option(
            "In place of the print, write an A4 sheet of telling spots at true size and three strengths.",
            type=Path,
            metavar="PROOF.pdf",
            recorded_in="Proof",
        ),
    ]


class MethodOptions(TypedDict, total=False):
    method: Annotated[
        str,
        Option(
            "texture (Zhang et al.), esr or hft (Yang et al., from the picture alone), or bicubic.",
            "texture",
            choices=METHODS,
        ),
    ]
    model: Annotated[
        "StrPath | None",
        Option(
            "A file from `impasto train`, in place of the shipped model.",
            type=Path,
            methods=("texture",),
            names_input=True,
            recorded_in="ModelSHA256",
        ),
    ]
    self_similarity: Annotated[
        "SelfSimilarity | None",
        Option("The parameters of esr and hft.", python_only=True, methods=("esr", "hft")),
    ]
    device: Annotated[
        str,
        Option(
            "Where the networks run: auto, cpu, cuda, rocm or directml.",
            "auto",
            choices=("auto", *DEVICES),
            changes_result=False,
        ),
    ]
    cluster: Annotated[
        str | None,
        Option("Render on the workers of this Dask scheduler.", metavar="ADDRESS", changes_result=False),
    ]


class EncodingOptions(TypedDict, total=False):
    format: Annotated[
        str | None,
        Option(
            "jpeg, png, tiff, pdf, webp, avif, dzi or iiif.  [default: by suffix]", recorded_in="Encoding"
        ),
    ]
    quality: Annotated[
        int | None,
        Option(
            "1 to 100, for lossy formats. It also makes WebP and PDF lossy.  [default for JPEG: 95]",
            type=int,
            range=(1, 100),
            recorded_in="Encoding",
        ),
    ]
    profile: Annotated[
        str | Path | None,
        Option(
            "Convert the colours to srgb or to an ICC file.  [default: keep the input's]",
            metavar="ICC",
            names_input=True,
            recorded_in="Encoding",
        ),
    ]
    intent: Annotated[
        str | None,
        Option(
            "How --profile treats colours that it cannot hold: relative or perceptual.  [default: relative]",
            choices=("relative", "perceptual"),
            recorded_in="Encoding",
        ),
    ]
    depth: Annotated[
        int | None,
        Option("8 or 16 bits.  [default: the input's]", type=int, choices=(8, 16), recorded_in="Encoding"),
    ]
    pyramid: Annotated[
        bool, Option("Write a TIFF as a tiled pyramid.", False, type=bool, recorded_in="Encoding")
    ]
    base_url: Annotated[
        str | None,
        Option("Where the folder that holds an IIIF set is served.", metavar="URL", recorded_in="Encoding"),
    ]
    metadata: Annotated[
        str,
        Option(
            "What to carry over from the input: credits, all (with any GPS position) or none.",
            "credits",
            choices=("credits", "all", "none"),
        ),
    ]


class WritingOptions(TypedDict, total=False):
    overwrite: Annotated[bool, Option("Replace an existing output.", False, type=bool, changes_result=False)]
    dry_run: Annotated[
        bool, Option("List sizes and names, and write nothing.", False, type=bool, changes_result=False)
    ]
    progress: Annotated[
        Progress,
        Option(
            "Called with the fraction that is done.",
            lambda _done: None,
            python_only=True,
            changes_result=False,
        ),
    ]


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
