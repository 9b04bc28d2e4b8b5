"""A work's three sets of tiles: the enlargement, the original, and the map of what is photographed."""

import hashlib
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from impasto.errors import NameTaken
from impasto.files import formats
from impasto.files.encoding import Encoding
from impasto.files.metadata import Metadata
from impasto.files.stream import Layout
from impasto.files.write import Tags, write
from impasto.jobs.destination import Originals, check_destination
from impasto.jobs.provenance import LABELS, Record, as_properties, read_record
from impasto.publishing import evidence
from impasto.publishing.work import ENLARGEMENT, EVIDENCE, ORIGINAL
from impasto.raster.planes import Pixels, pixel_size, read_planes, to_pixels
from impasto.render.plan import Plan

PREVIEW_ADDRESS = "http://localhost:8000"
"""Every set is made for this address and then given its own, so that a site can move without new tiles."""

Made = TypeVar("Made")


def updating(make: Callable[..., Made], *, overwrite: bool) -> Made:
    """Leave a set that is up to date, and replace one that is not. Only Impasto's own tiles are replaced."""
    try:
        return make(overwrite=overwrite)
    except NameTaken:
        return make(overwrite=True)


def _original_rows(plan: Plan) -> Iterator[Pixels]:
    parts = [each for each in (plan.picture.pixels, plan.picture.alpha) if each is not None]
    for strip in evidence.strips(plan):
        yield to_pixels(np.concatenate([read_planes(each, strip) for each in parts]))


def check_companions(folder: Path, source: Path) -> None:
    """Raise now, and not after the enlargement, if they cannot be written."""
    for name in (ORIGINAL, EVIDENCE):
        check_destination(folder / name, formats.IIIF, {}, Originals([source]), overwrite=True)


def write_companions(
    folder: Path, source: Path, plan: Plan, *, quality: int | None, metadata: str, overwrite: bool
) -> None:
    """The original and the evidence, at the input's size, for the enlargement that is in the folder."""
    job = read_record(folder / ENLARGEMENT) or {}
    settings = json.dumps({name: job[name] for name in job if name not in LABELS}, sort_keys=True)
    shared: Record = {name: job[name] for name in ("RecordFormat", "Version", "InputName", "InputSHA256")}
    shared["EnlargementRecordSHA256"] = hashlib.sha256(settings.encode()).hexdigest()

    picture, encoding = (
        plan.picture,
        Encoding(formats.IIIF, None, quality, base_url=PREVIEW_ADDRESS, metadata=metadata),
    )
    for name, rows, channels, profile, credits in (
        (ORIGINAL, _original_rows(plan), picture.channels, picture.profile, picture.metadata),
        (EVIDENCE, evidence.map_rows(plan), 3 + (picture.alpha is not None), None, Metadata()),
    ):
        record = shared | {"Layer": name}
        check = partial(check_destination, folder / name, formats.IIIF, record, Originals([source]))
        if not updating(check, overwrite=overwrite):
            layout = Layout(pixel_size(picture.pixels), channels, False)
            tags = Tags(profile, None, credits, as_properties(record))
            write(rows, layout, folder / name, encoding, tags, partial(check, overwrite=True))
