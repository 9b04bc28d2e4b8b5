"""The files of a static image service, at level 0 of the IIIF Image API 3.0.

libvips cuts the tiles. Level 0 also asks for the whole picture as `full/max`, and for all of it as JPEG.
"""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from impasto.files import vips
from impasto.files.staging import write_whole
from impasto.raster.region import Region, Size

INFO = "info.json"
LARGEST = 2048  # The longest side that is served in one piece.
MAX = "full/max"

Info = dict[str, Any]


@dataclass(frozen=True)
class Pyramid:
    size: Size
    tile: int

    @classmethod
    def of(cls, info: Info) -> "Pyramid":
        return cls(Size(info["width"], info["height"]), info["tiles"][0]["width"])

    @property
    def factors(self) -> list[int]:
        """Up to the first at which the picture fits one tile."""
        across = max(self.size.region.cells(self.tile).size)
        return [2**level for level in range((across - 1).bit_length() + 1)]

    def tiles(self, factor: int) -> Iterator[str]:
        """The region and size of each tile of a level, in reading order."""
        for square in self.size.region.squares(self.tile * factor):
            yield _request(square & self.size.region, factor, self.size)

    @property
    def wholes(self) -> dict[int, Size]:
        """The levels that are also served in one piece, by their factors. The largest is first."""
        sizes = {factor: self.size.region.cells(factor).size for factor in self.factors}
        return {factor: size for factor, size in sizes.items() if max(size) <= LARGEST}


def _request(region: Region, factor: int, whole: Size) -> str:
    place = "full" if region == whole.region else "{},{},{},{}".format(*region[:2], *region.size)
    return "{}/{},{}".format(place, *region.cells(factor).size)


def file_name(request: str, suffix: str = "jpg") -> str:
    return f"{request}/0/default.{suffix}"


def whole_request(size: Size) -> str:
    return _request(size.region, 1, size)


def preferred_suffix(info: Info) -> str:
    return info.get("preferredFormats", ["jpg"])[0]


def names(info: Info) -> Iterator[str]:
    """Every file of a set."""
    pyramid, suffixes = Pyramid.of(info), {preferred_suffix(info)}
    requests = [request for factor in pyramid.factors for request in pyramid.tiles(factor)]
    if "sizes" in info:
        requests += [MAX, *(whole_request(Size(each["width"], each["height"])) for each in info["sizes"])]
        suffixes.add("jpg")
    elif len(requests) == 1:  # As 0.1.0 wrote it.
        requests.append(MAX)
    yield INFO
    yield from (file_name(request, suffix) for request in requests for suffix in suffixes)


def _save(image: vips.Image, path: Path, quality: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".png":
        path.write_bytes(image.pngsave_buffer(compression=1, keep="none"))
    else:
        path.write_bytes(vips.on_white(image).jpegsave_buffer(Q=quality, subsample_mode="off", keep="none"))


def complete(folder: Path, pyramid: Pyramid, quality: int, *, transparent: bool) -> Info:
    """Add what level 0 needs to a folder of tiles. Returns the set's description, without its `id`."""
    suffixes = ["png", "jpg"] if transparent else ["jpg"]

    def load(request: str) -> vips.Image:
        return vips.load((folder / file_name(request, suffixes[0])).read_bytes())

    for factor in pyramid.factors if transparent else ():
        for request in pyramid.tiles(factor):
            _save(load(request), folder / file_name(request), quality)
    for factor, size in [*pyramid.wholes.items()][:-1]:  # The last is a tile.
        across = size.region.cells(pyramid.tile).size.width
        whole = vips.Image.arrayjoin([*map(load, pyramid.tiles(factor))], across=across).crop(0, 0, *size)
        for suffix in suffixes:
            _save(whole, folder / file_name(whole_request(size), suffix), quality)
    sizes = [*pyramid.wholes.values()]
    shutil.copytree(folder / whole_request(sizes[0]), folder / MAX)

    limit = max(*sizes[0], pyramid.tile)  # It binds tiles too.
    return {
        "type": "ImageService3",
        "protocol": "http://iiif.io/api/image",
        "profile": "level0",
        **pyramid.size._asdict(),
        "maxWidth": limit,
        "maxHeight": limit,
        "sizes": [size._asdict() for size in reversed(sizes)],
        "tiles": [{"width": pyramid.tile, "height": pyramid.tile, "scaleFactors": pyramid.factors}],
    } | ({"preferredFormats": ["png"], "extraFormats": ["png"]} if transparent else {})


def serialised(info: Info, address: str) -> bytes:
    head = {"@context": "http://iiif.io/api/image/3/context.json", "id": address}
    return json.dumps(head | info | head, indent=2).encode()


def read_info(folder: Path) -> Info:
    return json.loads((folder / INFO).read_bytes())


def set_address(folder: Path, address: str) -> None:
    """Let a set be served from another address. No tile depends on it."""
    if (info := read_info(folder))["id"] != address:
        write_whole(folder / INFO, serialised(info, address))
