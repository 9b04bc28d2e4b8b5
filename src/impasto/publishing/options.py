"""The options of `impasto publish`: its own, and those of an enlargement that make sense for a site."""

from typing import Annotated, TypedDict

from impasto import options
from impasto.option import Option
from impasto.options import Progress, UpscalerOptions, declared
from impasto.options.layout import CropOptions, ScaleOption
from impasto.options.method import PictureOptions, ReferencesOption
from impasto.options.output import read_address


class Captions(TypedDict, total=False):
    title: Annotated[str | None, Option("One work's title.  [default: from its metadata, or its name]")]
    creator: Annotated[str | None, Option("Who made the works.  [default: from their metadata]")]
    rights: Annotated[
        str | None, Option("A statement of rights, or a licence's address.  [default: from their metadata]")
    ]


class SiteOptions(Captions, total=False):
    site_title: Annotated[str | None, Option("The heading of the index.  [default: Collection]")]
    base_url: Annotated[
        str | None,
        Option("Where the site will be served. It adds IIIF manifests.", metavar="URL", read=read_address),
    ]


class PublishCall(UpscalerOptions, PictureOptions, CropOptions, SiteOptions, total=False):
    """A site has no sheet, and its format is fixed."""

    width: int | None
    height: int | None
    quality: int | None
    metadata: str
    overwrite: bool
    dry_run: bool
    progress: Progress


OWN = declared(SiteOptions)
_TAKEN = {*PublishCall.__annotations__, *declared(ScaleOption, ReferencesOption)} - OWN.keys()
SECTIONS = {"Site": OWN} | {
    heading: {name: option for name, option in section.items() if name in _TAKEN}
    for heading, section in options.SECTIONS.items()
}
