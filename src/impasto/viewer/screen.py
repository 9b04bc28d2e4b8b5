"""What the stage shows of a job: the sheet's shape, a backdrop, and tiles."""

from pathlib import Path
from typing import Any

from fastapi import HTTPException

from impasto.files import colour, icc, vips
from impasto.files.encoding import Encoding
from impasto.lengths import in_unit
from impasto.options import EncodingOptions, only
from impasto.raster.planes import Pixels
from impasto.raster.region import Region
from impasto.upscaler import Preview
from impasto.viewer.files import Files
from impasto.viewer.form import UNSEEN
from impasto.viewer.previews import Previews
from impasto.viewer.settings import Settings
from impasto.web.tiles import TILE

OVERVIEW = 4096
SAMPLES = 6  # Along a tile of the map that is too large to render whole.


def _shares(part: Region, whole: Region) -> dict[str, float]:
    (left, top), (width, height) = part.shifted(-whole.left, -whole.top)[:2], part.size
    across, down = whole.size
    return {"left": left / across, "top": top / down, "width": width / across, "height": height / down}


class Screen:
    def __init__(self, files: Files, previews: Previews) -> None:
        self._files, self._previews = files, previews

    def layout(self, settings: Settings) -> dict[str, Any]:
        settings, refused = self._previews.usable(settings)
        plan, tidy = self._previews.preview(settings).plan, self._files.tidy
        sheet, page, ppi = plan.geometry.sheet, plan.geometry.sheet.page, plan.geometry.ppi
        picture = sheet.enlarged.region
        return {
            "size": sheet.extent.size._asdict(),
            "tile": TILE,
            "offset": {"x": sheet.extent.left % TILE, "y": sheet.extent.top % TILE},
            "scale": plan.geometry.scale,
            "ppi": ppi[0] if ppi and ("ppi" in settings or "print_size" in settings) else None,
            "printed": page and [in_unit((page.width, page.height), unit) for unit in ("cm", "in")],
            "trim": _shares(sheet.trim, sheet.extent) if sheet.trim & sheet.extent != sheet.extent else None,
            "kept": _shares(sheet.trim & sheet.covered & picture, picture),
            "isTextured": self._previews.source_map(settings) is not None,
            "legend": {colour: tidy(name) for colour, name in plan.summary().legend.items()},
            "refused": {number: tidy(reason) for number, reason in refused.items()},
        }

    def backdrop(self, settings: Settings) -> vips.Image:
        preview = self._previews.preview(settings)
        geometry = preview.plan.geometry
        factor = max(geometry.scale, max(geometry.sheet.extent.size) / OVERVIEW, 1)
        return self._coloured(preview.overview(factor), preview, settings)

    def tile(self, settings: Settings, column: int, row: int) -> vips.Image:
        preview = self._previews.preview(settings)
        pixels = self._previews.block(settings, self._region(preview, column, row, 1))
        return self._coloured(pixels, preview, settings)

    def map_tile(self, settings: Settings, column: int, row: int, span: int) -> vips.Image:
        """It covers `span` blocks a side. More than one are only sampled."""
        if not (source_map := self._previews.source_map(settings)):
            raise HTTPException(404, "this picture gets no texture, so it has no map of sources")
        region = self._region(source_map, column, row, span)
        if span == 1:
            return vips.from_array(self._previews.block(settings, region, of_map=True))
        return vips.from_array(source_map.sample_sheet(region, span * TILE // SAMPLES))

    @staticmethod
    def _region(preview: Preview, column: int, row: int, span: int) -> Region:
        """Tiles lie on the grid of blocks, and are counted from the one that holds the sheet's corner."""
        extent = preview.plan.geometry.sheet.extent
        corner = extent.cells(TILE).scaled(TILE)[:2]
        region = Region(column, row, column + 1, row + 1).scaled(span * TILE).shifted(*corner) & extent
        if min(region.size) <= 0:
            raise HTTPException(404, "there is no such tile")
        return region

    def _coloured(self, pixels: Pixels, preview: Preview, settings: Settings) -> vips.Image:
        """With a paper's profile, the colours go to the paper and back, as the file's would to be shown."""
        image, own = vips.from_array(pixels), preview.plan.picture.profile
        if "profile" not in settings:
            return vips.with_fields(image, {vips.PROFILE: own})
        options = only(settings.without(*UNSEEN).options(self._files.path_of), EncodingOptions)
        on_paper = Encoding.for_file(Path("any.tif"), **options).coloured(image, own)
        return colour.transform(on_paper, icc.srgb_profile(grey=False), is_16bit=False)
