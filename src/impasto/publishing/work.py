"""All that a site says about one work."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from urllib.parse import quote

from impasto.files import iiif, xmp
from impasto.raster.region import Size

WORKS = "works"
ENLARGEMENT, ORIGINAL, EVIDENCE = "enlargement", "original", "evidence"
LABELS = {ENLARGEMENT: "Enlargement", ORIGINAL: "Original", EVIDENCE: "Photographed or invented"}
THUMBNAIL = 400  # The least length of its longer side, where the picture has that.
CAPTIONS = {
    "title": ("Iptc4xmpExt:AOTitle", "dc:title", "dcterms:title", "photoshop:Headline"),
    "creator": ("Iptc4xmpExt:AOCreator", "dc:creator", "dcterms:creator"),
    "rights": ("dc:rights", "dcterms:rights", "xmpRights:UsageTerms", "Iptc4xmpExt:AOCopyrightNotice"),
    "licence": ("cc:license", "dcterms:license", "xmpRights:WebStatement"),
}
"""The properties that can state each, best first. A museum's dc:creator is often its photographer."""


def _texts(value: xmp.Value | None) -> list[str]:
    if isinstance(value, xmp.Array):
        items = value.items
        if value.kind == "Alt":  # One text in several languages
            items = [item for item in items if getattr(item, "language", "") == "x-default"][:1] or items[:1]
        return [text for item in items for text in _texts(item)]
    if isinstance(value, dict):
        return _texts(value.get("rdf:value"))
    return [value.text.strip()] if value else []


def stated_captions(properties: xmp.Structure) -> dict[str, str]:
    artworks = properties.get("Iptc4xmpExt:ArtworkOrObject")
    artwork = artworks.items[0] if isinstance(artworks, xmp.Array) and artworks.items else artworks
    known = properties | (artwork if isinstance(artwork, dict) else {})
    return {
        caption: next(filter(None, (", ".join(_texts(known.get(name))) for name in names)), "")
        for caption, names in CAPTIONS.items()
    }


def is_address(text: str) -> bool:
    return bool(re.fullmatch(r"https?://[^\s<>\"]+", text))


class Layer(NamedTuple):
    """One of a work's sets of tiles."""

    width: int
    height: int
    tile: int
    suffix: str

    @classmethod
    def of(cls, info: iiif.Info) -> Self:
        pyramid = iiif.Pyramid.of(info)
        return cls(*pyramid.size, pyramid.tile, iiif.preferred_suffix(info))

    @property
    def wholes(self) -> list[Size]:
        """The sizes at which it is served in one piece, largest first."""
        return [*iiif.Pyramid(Size(self.width, self.height), self.tile).wholes.values()]

    @property
    def thumbnail(self) -> Size:
        return next((size for size in reversed(self.wholes) if max(size) >= THUMBNAIL), self.wholes[0])


class Origin(NamedTuple):
    """The file that a work was made from. Its folder is known by a hash, because the site is public."""

    name: str
    sha256: str
    place_sha256: str

    def is_same_work(self, other: "Origin") -> bool:
        """Whether it is that file with new content, or that content in a new folder."""
        return self.place_sha256 == other.place_sha256 or self[:2] == other[:2]


@dataclass(frozen=True)
class Work:
    slug: str
    origin: Origin
    stated: dict[str, str]
    """The captions in its metadata."""
    typed: dict[str, str]
    """Those that the user gave, which later runs keep."""
    disclosure: str
    legend: list[str]
    """The names of the kinds of area that its evidence shows."""
    layers: dict[str, Layer]

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        if not re.fullmatch(r"[\w-]+", fields["slug"]):
            raise ValueError("a slug names one folder")
        layers = {name: Layer(*fields["layers"][name]) for name in LABELS}
        typed: dict[str, Any] = {"origin": Origin(*fields["origin"]), "layers": layers}
        return cls(**fields | typed)

    @property
    def folder(self) -> str:
        return f"{WORKS}/{self.slug}"

    @property
    def link(self) -> str:
        """Its folder's address, from the site's."""
        return quote(self.folder)

    @property
    def title(self) -> str:
        return self.typed.get("title") or self.stated["title"]

    @property
    def creator(self) -> str:
        return (self.stated | self.typed)["creator"]

    @property
    def rights(self) -> str:
        return (self.stated | self.typed)["rights"] or self.licence

    @property
    def licence(self) -> str:
        """The address of its terms, if it has one."""
        offers = (
            [self.typed["rights"]]
            if "rights" in self.typed
            else [self.stated["licence"], self.stated["rights"]]
        )
        return next(filter(is_address, offers), "")
