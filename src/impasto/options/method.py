"""The options that say how a picture is enlarged: by which method, from which references, how strongly."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict

from impasto.lengths import parse_size
from impasto.option import Option

if TYPE_CHECKING:
    from impasto.files.scan import Source, StrPath
    from impasto.methods.selfsimilar.settings import SelfSimilarity

METHODS = ("texture", "esr", "hft", "bicubic")
DEVICES = ("cuda", "rocm", "directml", "cpu")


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
            "How much blur, noise and compression is undone, from 0 (true to the input's pixels, even in a "
            "book scan) to 1.",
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
