"""`impasto info`."""

import json
import re
from pathlib import Path

import click

from impasto.cli import options
from impasto.cli.options import PATH
from impasto.errors import InputError, printable


@click.command("info")
@click.argument("file", type=PATH)
@options.as_json
def command(file: Path, as_json: bool) -> None:
    """Show how an enlargement was made."""
    from impasto.jobs.provenance import read_record
    from impasto.jobs.source_type import WITH_SYNTHETIC_PARTS, synthetic_mark

    record = read_record(file)
    if record is None:
        raise InputError(
            f"{file}: it carries no record from Impasto; it was made elsewhere, or its XMP was removed"
        )
    if as_json:
        print(json.dumps(record, indent=2))
        return
    mark = synthetic_mark(str(record["DigitalSourceType"]))
    if mark == WITH_SYNTHETIC_PARTS:
        print("The fine texture in this picture is synthetic. It is not the artist's own brushwork.")
    elif mark:
        print("This picture was enlarged from one that was already marked as wholly or partly synthetic.")
    else:
        print("This picture was enlarged by computation, with no texture added.")
    if "DetailSHA256s" in record:
        print("In parts, it shows the true detail of close-up photographs.")
    for name, value in record.items():
        words = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda start: f" {start[0].lower()}", name)
        label = words.replace("SHA", " SHA-")
        for line in value if isinstance(value, list) else [value]:
            print(printable(f"  {label:22}{line}"))
            label = ""
