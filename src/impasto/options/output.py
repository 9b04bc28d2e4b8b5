"""The options that say which files are written, and how."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict
from urllib.parse import quote

from impasto.errors import require
from impasto.option import Option

if TYPE_CHECKING:
    from impasto.files.scan import StrPath

Progress = Callable[[float], object]
"""Called with the fraction that is done."""


def read_address(address: object) -> str:
    """As IIIF writes it: in ASCII, and with no slash at its end. A password in it would be made public."""
    is_address = re.fullmatch(r"https?://[^\s?#/@]+(/[^\s?#]*)?", str(address))
    require(is_address, "give an address such as https://example.org/gallery, with no user or password")
    return quote(str(address), safe="%/:@[]!$&'()*+,;=", errors="surrogateescape").rstrip("/")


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
        Option(
            "Where the folder that holds an IIIF set is served.",
            metavar="URL",
            read=read_address,
            recorded_in="Encoding",
        ),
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
