"""Which parts of an enlargement are photographed and which are invented, as a map and in words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from impasto.files import xmp
from impasto.jobs.source_type import synthetic_mark
from impasto.methods.texture.plan import TexturePlan
from impasto.raster.planes import Pixels, Planes, as_grey, pixel_size, read_planes, to_pixels
from impasto.raster.region import Region
from impasto.render.plan import Plan

ROWS = 128
LEAST_SHARE = 1e-4  # Of the picture, for a kind of area to be named.
TINT = 0.6


class Kind(NamedTuple):
    colour: str
    colour_name: str
    meaning: str


KINDS = {  # The colours are told apart with any common kind of colour blindness.
    "photographed": Kind("#1f8fff", "blue", "photographed close up"),
    "coarse": Kind("#7ff0dc", "turquoise", "photographed, with the finest grain invented"),
    "invented": Kind("#ff8a00", "orange", "invented texture"),
    "enlarged": Kind("#8c8c8c", "grey", "enlarged, with no texture added"),
}


def strips(plan: Plan) -> Iterator[Region]:
    """Of the input's pixels."""
    whole = pixel_size(plan.picture.pixels).region
    return (Region(0, top, whole.right, top + ROWS) & whole for top in whole.rows[::ROWS])


def _shares(plan: Plan, strip: Region) -> Planes:
    """How much each of the input's pixels is of each of the `KINDS`."""
    source = pixel_size(plan.picture.pixels)
    sharp, coarse, free = np.zeros((3, len(strip.rows), len(strip.columns)), np.float32)
    free += plan.is_synthetic
    if isinstance(plan, TexturePlan):
        if plan.protection and (protected := plan.protection.weight(strip, source)) is not None:
            free *= 1 - protected[0]
        for detail in plan.details:
            weight = detail.weight(strip, source, plan.geometry.size)
            sharp += weight * ((not detail.is_coarse) - sharp)
            coarse += weight * (detail.is_coarse - coarse)
    rest = 1 - sharp - coarse
    return np.stack([sharp + coarse * (1 - free), coarse * free, rest * free, rest * (1 - free)])


def map_rows(plan: Plan) -> Iterator[Pixels]:
    """The input in grey, tinted by kind, so that the map can be read without the other layers."""
    colours = np.array([[*bytes.fromhex(kind.colour[1:])] for kind in KINDS.values()], np.float32) / 255
    for strip in strips(plan):
        grey = as_grey(read_planes(plan.picture.pixels, strip))
        planes = TINT * np.einsum("kc,kyx->cyx", colours, _shares(plan, strip)) + (1 - TINT) * grey
        if plan.picture.alpha is not None:
            planes = np.concatenate([planes, read_planes(plan.picture.alpha, strip)])
        yield to_pixels(planes)


def shares(plan: Plan) -> dict[str, float]:
    """The part of the picture that each kind covers, for those that it has."""
    area = pixel_size(plan.picture.pixels).area
    totals = sum(_shares(plan, strip).sum(axis=(1, 2), dtype=np.float64) for strip in strips(plan))
    parts = zip(KINDS, np.divide(totals, area).tolist(), strict=True)
    return {name: part for name, part in parts if part >= LEAST_SHARE}


def _percent(share: float) -> str:
    """Rounding never turns a part into all or nothing."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def disclosure(plan: Plan, covered: dict[str, float]) -> str:
    """What a visitor must know, given the `shares`."""
    size = pixel_size(plan.picture.pixels)
    origin = f"by computer from a picture of {size} pixels"
    if isinstance(plan, TexturePlan) and plan.real_detail:
        sentences = [f"Enlarged {origin}, whose real detail is about {plan.real_detail.size}."]
    elif plan.geometry.scale > 1:
        sentences = [f"Enlarged {plan.geometry.scale:.3g}× {origin}."]
    else:
        sentences = ["The picture was large enough, and was not enlarged."]
    if photographed := covered.get("photographed", 0) + covered.get("coarse", 0):
        sentences.append(f"Close-up photographs give the real detail of {_percent(photographed)} of it.")
    if "invented" in covered:
        where = "Elsewhere the" if photographed else "The"
        but = ", except in the areas that were protected" * ("enlarged" in covered)
        sentences.append(f"{where} fine texture is invented, and is not the artist's own{but}.")
    if "coarse" in covered:
        sentences.append("Where a close-up is less sharp than the enlargement, its finest grain is invented.")
    if not plan.is_synthetic:
        sentences.append("No texture was invented.")
    stated = plan.picture.metadata.packet.properties.get("Iptc4xmpExt:DigitalSourceType")
    if isinstance(stated, xmp.Text) and synthetic_mark(stated.text):
        sentences.append("The original is itself marked as wholly or partly synthetic.")
    return " ".join(sentences)
