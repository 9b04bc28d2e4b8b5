"""`impasto info`."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from impasto.cli.terminal import printable
from impasto.errors import InputError


def command(
    file: Annotated[Path, typer.Argument(help="An enlargement: an image, a .dzi file or an IIIF folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show how an enlargement was made, and whether its texture is invented."""
    from impasto.jobs.provenance import SYNTHETIC, read_record

    record = read_record(file)
    if record is None:
        raise InputError(
            f"{file}: it carries no record from Impasto; it was made elsewhere, or its XMP was removed"
        )
    if as_json:
        print(json.dumps(record, indent=2))
        return
    if str(record["DigitalSourceType"]).endswith(SYNTHETIC):
        print("The fine texture in this picture is synthetic. It is not the artist's own brushwork.")
    else:
        print("This picture was enlarged by computation, with no texture added.")
    for name, value in record.items():
        label = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda start: f" {start[0].lower()}", name).replace(
            "SHA", " SHA-"
        )
        for line in value if isinstance(value, list) else [value]:
            print(printable(f"  {label:22}{line}"))
            label = ""
