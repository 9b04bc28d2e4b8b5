"""The method `texture` (Zhang et al., ECCV 2020)."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from impasto.errors import require
from impasto.files import vips
from impasto.files.picture import Picture
from impasto.files.scan import Scan
from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.loaded_model import LoadedModel
from impasto.methods.texture.model import Controls
from impasto.methods.texture.model_file import KINDS, SHIPPED, ModelFile
from impasto.methods.texture.plan import AtlasKey, TexturePlan
from impasto.methods.texture.protection import Protection
from impasto.methods.texture.references.physical import PhysicalScale
from impasto.methods.texture.references.reference_set import ReferenceSet
from impasto.methods.texture.render import POOLING, TexturePainter
from impasto.methods.texture.resolution.real_detail import real_detail_for
from impasto.methods.texture.source_map import SourceMap
from impasto.methods.texture.wear import estimate_wear
from impasto.options import Options
from impasto.raster.region import Region
from impasto.raster.wear import CLEAN, Wear
from impasto.render.plan import OutputGeometry
from impasto.render.renderer import BLOCK, Renderer

# References are prepared for a few factors and degrees of wear only, so that pictures share them.
FACTORS_PER_DOUBLING = 8
WEAR_STEP = 0.3
MAX_COPY_SCALE = 20  # A copy's real factor can be far larger, but texture for it would be a patchwork.
EARLY_BLOCKS = 12  # How far the upscaler may run ahead while an atlas is made.


def _with_close_ups(plan: TexturePlan, scan: Scan, references: ReferenceSet) -> TexturePlan:
    """They are compared with the real detail, since they lack the picture's screen or blur."""
    seen = replace(scan, image=vips.from_array(plan.source.pixels)) if plan.real_detail else scan
    details, misses = references.close_ups(seen, plan.source, plan.geometry.size)

    def in_input(place: Region) -> Region:
        return Region(
            *(
                edge * whole // own
                for edge, whole, own in zip(place, scan.size * 2, seen.size * 2, strict=True)
            )
        )

    return replace(
        plan, details=tuple(replace(each, place=in_input(each.place)) for each in details), misses=misses
    )


class TextureMethod:
    def __init__(self, options: Options) -> None:
        path = Path(options["model"] or SHIPPED)
        file = ModelFile.read(path)
        file.prior.check(options["surface"])
        self._name, self._loaded = path.name, LoadedModel(file, options["device"])
        self._physical = PhysicalScale(options)
        self._references = None
        if options["references"]:
            pixels = KINDS[file.kind].atlas_pixels
            self._references = ReferenceSet(options["references"], self._physical, pixels)
        elif options["texture"]:
            require(file.prior.sheets, f"{path}: this model paints from a reference; give one")

    def __getstate__(self) -> dict[str, Any]:
        """A cluster's workers only render, and each plan brings the parts of the references that it uses."""
        return {"_loaded": self._loaded}

    @property
    def gpu(self) -> str | None:
        return self._loaded.gpu

    def plan(self, scan: Scan, picture: Picture, geometry: OutputGeometry, options: Options) -> TexturePlan:
        file, mask = self._loaded.file, options["protect"]
        protection = None if mask is None else Protection.read(mask, scan.size)
        with ThreadPoolExecutor(1) as thread:  # Few pictures have less detail than pixels, so need not wait.
            wear = thread.submit(self._wear, picture)
            real_detail = real_detail_for(picture, geometry.size, options)
        plain = TexturePlan(
            picture,
            geometry,
            self._name,
            file.digest,
            options["seed"],
            real_detail.worth_repairing(self._wear(real_detail.picture)) if real_detail else wear.result(),
            options["repair"],
            options["sharpen"],
            real_detail,
        )
        plan = replace(plain, noted={} if options["sources"] else None)
        if strength := options["texture"]:
            notices: list[str] = []
            key = self._atlas_key(scan, plain, options, notices)
            plan = replace(
                plan, strength=strength, atlas_key=key, protection=protection, notices=tuple(notices)
            )
        if not self._references:
            return plan
        with ThreadPoolExecutor(1) as thread:  # The search takes one core, so another makes the atlas.
            if plan.atlas_key and not options["dry_run"] and options["cluster"] is None:
                thread.submit(self._loaded.atlas, plan.atlas_key)
            return _with_close_ups(plan, scan, self._references)

    def _wear(self, picture: Picture) -> Wear:
        model = self._loaded.model()
        return estimate_wear(model.networks["estimator"], picture.pixels) if model.repairs else CLEAN

    def _atlas_key(self, scan: Scan, plain: TexturePlan, options: Options, notices: list[str]) -> AtlasKey:
        picture, scale = plain.source, plain.geometry.scale
        if plain.real_detail:
            picture = replace(picture, pixels=plain.real_detail.pixels)
            scale = min(plain.geometry.size.scale_from(plain.real_detail.size), MAX_COPY_SCALE)
        ppi = self._physical.of_output(scan, plain.geometry.size, options["painting_size"], notices)
        surface = None
        if self._references:
            references = tuple(self._references.choose(scan.identity, picture, scale, ppi, notices))
        else:
            surface = options["surface"]
            if surface == "auto":
                surface = self._loaded.file.prior.surface_of(picture.pixels)
            references = ()
        rough_scale = 2 ** (round(math.log2(scale) * FACTORS_PER_DOUBLING) / FACTORS_PER_DOUBLING)
        rough_wear = Wear(
            *(WEAR_STEP * round(measure / WEAR_STEP) for measure in plain.repaired._replace(noise=0))
        )
        return AtlasKey(references, surface, rough_scale, picture.profile, picture.is_neutral, rough_wear)

    def renderer(self, plan: TexturePlan) -> Renderer:
        model, key = self._loaded.model(), plan.atlas_key
        enlargement = model.enlarge(plan.source.pixels, plan.geometry.size, plan.repaired)
        atlas = self._await_atlas(key, enlargement, plan.geometry.region) if key else None
        paint = TexturePainter(
            model,
            enlargement,
            atlas,
            Controls(plan.strength, plan.sharpen),
            plan.seed,
            plan.protection,
            plan.details,
        )
        source_map = SourceMap(paint, plan, {} if plan.noted is None else plan.noted)
        if plan.is_map:
            return Renderer(plan, source_map)
        return Renderer.finishing(plan, paint if plan.noted is None else source_map.paint_and_note)

    def _await_atlas(self, key: AtlasKey, enlargement: Enlargement, region: Region) -> Atlas:
        """Making an atlas takes one core, so another runs the upscaler meanwhile. Its tiles are kept."""
        with ThreadPoolExecutor(1) as thread:
            atlas = thread.submit(self._loaded.atlas, key)
            for block in islice(region.squares(BLOCK), EARLY_BLOCKS):
                if not atlas.done():
                    enlargement.drawing((block & region).cells(POOLING), POOLING)
            return atlas.result()
