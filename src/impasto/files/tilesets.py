"""Deep Zoom and static IIIF 3 tile sets. Each descriptor carries the XMP packet, and appears last.

A descriptor's sizes give the name of every tile. That list shows whether a set is whole, and tells the
files that Impasto wrote from any that were put among them.
"""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path, PurePosixPath
from urllib.parse import quote
from xml.etree import ElementTree

from impasto.errors import OutputError
from impasto.files import formats, iiif, vips, xmp
from impasto.files.encoding import QUALITY, Encoding
from impasto.files.formats import Format
from impasto.files.iiif import INFO
from impasto.files.staging import draft_folder, inherit_access, real_path
from impasto.raster.region import Size

NAME = "tiles"  # In the draft: libvips would take brackets in the real name for options.
TILE = 512
WIDE = (2**15, 2**17)  # libvips holds rows of tiles, so past each of these widths their side is halved.


def tiles_of(descriptor: Path) -> Path:
    return descriptor.with_name(f"{descriptor.stem}_files")


def places_of(destination: Path, format: Format) -> list[Path]:
    """What an output takes up, with links followed. A tile set's folder comes first."""
    place = real_path(destination)
    return [real_path(tiles_of(place)), place] if format == formats.DEEP_ZOOM else [place]


def _descriptor(places: list[Path], format: Format) -> Path:
    return places[-1] if format == formats.DEEP_ZOOM else places[-1] / INFO


def _shrunk(length: int, factor: int) -> int:
    return -(-length // factor)


def _deep_zoom_names(descriptor: bytes) -> Iterator[str]:
    image = ElementTree.fromstring(descriptor)
    width, height = (int(image[0].attrib[name]) for name in ("Width", "Height"))
    side, levels = int(image.attrib["TileSize"]), (max(width, height) - 1).bit_length()
    for level in range(levels + 1):
        step = side * 2 ** (levels - level)
        for column, row in product(range(_shrunk(width, step)), range(_shrunk(height, step))):
            yield f"{level}/{column}_{row}.{image.attrib['Format']}"


def _iiif_names(descriptor: bytes) -> Iterator[str]:
    return iiif.names(json.loads(descriptor))


def _own_names(descriptor: Path, format: Format) -> set[str]:
    """The files that Impasto wrote in a set's folder: none, unless the descriptor holds its record."""
    names = _deep_zoom_names if format == formats.DEEP_ZOOM else _iiif_names
    try:
        content = descriptor.read_bytes()
        return set(names(content)) if xmp.read(_packet(content, format), "impasto") else set()
    except (OSError, ValueError, LookupError, TypeError, ElementTree.ParseError):
        return set()


def _contents(folder: Path, within: str = "") -> Iterator[str]:
    """All names below a folder, each folder's ending in a slash. A link's ends in an at sign."""
    for entry in sorted(os.scandir(folder / within), key=lambda entry: entry.name):
        if entry.is_dir(follow_symlinks=False):
            yield f"{within}{entry.name}/"
            yield from _contents(folder, f"{within}{entry.name}/")
        else:
            yield within + entry.name + "@" * entry.is_symlink()


def is_whole(places: list[Path], format: Format) -> bool:
    names = _own_names(_descriptor(places, format), format)
    return bool(names) and all((places[0] / name).is_file() for name in names)


def check_only_tiles(places: list[Path], format: Format, name: Path) -> None:
    """Raise if the set's folder, which the user knows as `name`, holds what Impasto did not write."""
    if not places[0].is_dir():
        return
    own = _own_names(_descriptor(places, format), format)
    if not own:
        raise OutputError(f"{name}: a folder has that name; choose another name or remove the folder")
    own |= {f"{parent}/" for each in own for parent in PurePosixPath(each).parents}
    if other := next((each for each in _contents(places[0]) if each not in own), None):
        raise OutputError(
            f"{name}: it holds {other.removesuffix('@')}, which Impasto did not write;"
            " move that out, or choose another name"
        )


def save_tiles(image: vips.Image, draft: Path, destination: Path, encoding: Encoding) -> None:
    side = TILE >> sum(image.width > width for width in WIDE)
    packet = image.get(vips.XMP)
    quality = encoding.quality or QUALITY[encoding.format]
    suffix = ".png[compression=1]" if image.hasalpha() else f".jpg[Q={quality},subsample_mode=off]"
    options = {"suffix": suffix, "keep": "none", "container": "fs", "skip_blanks": -1}
    if encoding.format == formats.DEEP_ZOOM:
        image.dzsave(os.fsencode(draft / NAME), tile_size=side - 2, overlap=1, **options)
        descriptor = draft / f"{NAME}.dzi"
        head, closing, _ = descriptor.read_bytes().rpartition(b"</Image>")
        descriptor.write_bytes(head + packet + closing + b"\n")
        (tiles_of(descriptor) / "vips-properties.xml").unlink(missing_ok=True)
    else:
        image.dzsave(os.fsencode(draft / NAME), layout="iiif3", tile_size=side, overlap=0, **options)
        pyramid = iiif.Pyramid(Size(image.width, image.height), side)
        info = iiif.complete(draft / NAME, pyramid, quality, transparent=image.hasalpha())
        address = f"{encoding.base_url}/{quote(os.fsencode(destination.name))}"
        (draft / NAME / INFO).write_bytes(iiif.serialised(info | {"xmp": packet.decode()}, address))


@contextmanager
def staged_tiles(destination: Path, format: Format) -> Iterator[Path]:
    """A draft folder for `save_tiles`. Once whole, its set replaces any older one by a few renames."""
    suffix = ".dzi" if format == formats.DEEP_ZOOM else ""
    with draft_folder(destination) as draft:
        yield draft
        newer, older = (places_of(draft / f"{name}{suffix}", format) for name in (NAME, "older"))
        places = places_of(destination, format)
        if not is_whole(newer, format):
            raise OutputError(f"{destination}: tiles went missing while it was written; run it again")
        inherit_access(newer[0], places[0])
        inherit_access(_descriptor(newer, format), _descriptor(places, format))
        with ExitStack() as undo:

            def move(source: Path, target: Path) -> None:
                source.rename(target)
                undo.callback(target.rename, source)

            for place, aside in zip(reversed(places), reversed(older), strict=True):
                if place.exists():
                    move(place, aside)
            check_only_tiles(older, format, places[0])  # Here nothing more can be put into it.
            for part, place in zip(newer, places, strict=True):
                move(part, place)
            undo.pop_all()


def _packet(descriptor: bytes, format: Format) -> bytes | None:
    try:
        return descriptor if format == formats.DEEP_ZOOM else json.loads(descriptor)["xmp"].encode()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def read_packet(path: Path) -> bytes | None:
    """The XMP of a tile set, given its descriptor or its IIIF folder."""
    format = formats.DEEP_ZOOM if formats.by_suffix(path) == formats.DEEP_ZOOM else formats.IIIF
    return _packet((path / INFO if path.is_dir() else path).read_bytes(), format)
