"""Deep Zoom and static IIIF 3 tile sets. Each descriptor carries the XMP packet, and appears last."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from impasto.files import formats, vips
from impasto.files.encoding import QUALITY, Encoding
from impasto.files.staging import remove, scratch_beside

NAME = "tiles"  # In the draft: libvips would take brackets in the real name for options.
TILE = 512
WIDE = 2**15  # libvips holds rows of tiles, so wider pictures get tiles of half the size.


def tiles_of(descriptor: Path) -> Path:
    return descriptor.with_name(f"{descriptor.stem}_files")


def save_tiles(image: vips.Image, draft: Path, destination: Path, encoding: Encoding) -> None:
    draft.mkdir()
    side = TILE if image.width <= WIDE else TILE // 2
    packet = image.get(vips.XMP)
    quality = encoding.quality or QUALITY[encoding.format]
    suffix = ".png[compression=1]" if image.hasalpha() else f".jpg[Q={quality},subsample_mode=off]"
    options = {"suffix": suffix, "keep": "none", "container": "fs", "skip_blanks": -1}
    if encoding.format == formats.DEEP_ZOOM:
        image.dzsave(str(draft / NAME), tile_size=side - 2, overlap=1, **options)
        descriptor = draft / f"{NAME}.dzi"
        head, closing, _ = descriptor.read_bytes().rpartition(b"</Image>")
        descriptor.write_bytes(head + packet + closing + b"\n")
        remove(tiles_of(descriptor) / "vips-properties.xml")
    else:
        image.dzsave(str(draft / NAME), layout="iiif3", tile_size=side, overlap=0, **options)
        whole = draft / NAME / "full" / f"{image.width},{image.height}"
        if whole.exists():  # Viewers ask for a picture that fits one tile by its canonical size.
            shutil.copytree(whole, whole.with_name("max"))
        descriptor = draft / NAME / "info.json"
        info = json.loads(descriptor.read_bytes())
        info["id"] = f"{str(encoding.base_url).rstrip('/')}/{quote(destination.name)}"
        info |= {"preferredFormats": ["png"], "extraFormats": ["png"]} if image.hasalpha() else {}
        descriptor.write_text(json.dumps(info | {"xmp": packet.decode()}, indent=2), encoding="utf-8")


@contextmanager
def staged_tiles(destination: Path, encoding: Encoding) -> Iterator[Path]:
    """A draft for `save_tiles`, which replaces any older set by a few renames once it is whole."""
    with scratch_beside(destination) as draft:
        yield draft
        moves = [(draft / NAME, destination)]
        if encoding.format == formats.DEEP_ZOOM:
            moves = [(draft / f"{NAME}_files", tiles_of(destination)), (draft / f"{NAME}.dzi", destination)]
        older = [(target, draft / f"older-{source.name}") for source, target in moves if target.exists()]
        with ExitStack() as undo:
            for source, target in [*reversed(older), *moves]:
                source.rename(target)
                undo.callback(target.rename, source)
            undo.pop_all()


def read_packet(path: Path) -> bytes | None:
    """The XMP of a tile set, given its descriptor or its IIIF folder."""
    try:
        if formats.by_suffix(path) == formats.DEEP_ZOOM:
            return path.read_bytes()
        return json.loads((path / "info.json" if path.is_dir() else path).read_bytes())["xmp"].encode()
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
