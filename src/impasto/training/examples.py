"""Turn a truth and its reference into what a stage learns from, by the renderer's own match and transfer."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from impasto.errors import InputError
from impasto.files.scan import open_scan
from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.bands import BandModel, fuser_settings
from impasto.methods.texture.model import Controls, setting
from impasto.methods.texture.transfer import transfer
from impasto.raster.planes import Planes, size_of, to_pixels, to_planes
from impasto.raster.region import Region
from impasto.raster.resample import resize
from impasto.raster.wear import CLEAN, Wear
from impasto.training.dataset import plain_name
from impasto.training.networks import Networks
from impasto.training.paper_networks import TRANSFER_LAYER, VGGLayer
from impasto.training.random_wear import random_wear
from impasto.training.recipe import PriorSettings, Recipe, Stage

Example = dict[str, Planes]
"""Any `settings`, and square maps of one area. Their sides are multiples of the smallest, up to `truth`'s."""

CONTOUR_SHARES = (0.03, 0.2)
USUAL_WEAR = Wear(softness=0.1, compression=0.7)
TEXTURE_LAYERS = (TRANSFER_LAYER, "relu2_1", "relu3_1")


def random_window(path: Path, side: int, random: np.random.Generator) -> Planes:
    """A square of the image, no larger than `side`, that VGG can halve four times."""
    scan = open_scan(path)
    side = min(side, *scan.size) // 16 * 16
    left, top = (int(random.integers(length - side + 1)) for length in scan.size)
    return scan.rgb(Region(left, top, left + side, top + side))


def surface_of(crop: Path, settings: PriorSettings) -> str:
    """By the painting's name, which the data set keeps in the crop's."""
    painting = re.sub(r"^\d+-|-\d+_0$", "", crop.stem)
    listed = (surface for surface, names in settings.surfaces.items() if painting in map(plain_name, names))
    return next(listed, "canvas")


class Examples:
    def __init__(self, recipe: Recipe, stage: Stage, networks: Networks) -> None:
        self.stage, self.networks = stage, networks
        self._labels = recipe.prior
        self._priors: dict[tuple[str, float, Wear], Atlas] = {}

    def prepare(self, truth_path: Path, reference_path: Path, random: np.random.Generator) -> Example:
        stage, networks = self.stage, self.networks
        factor = networks.architecture.factor
        scale = stage.random_scale(factor, random)
        truth = random_window(truth_path, stage.window, random)
        size = size_of(truth)
        shrunk = size.shrunk(scale)
        if (size.width if stage.uses_references else shrunk.width * factor) < stage.crop:
            raise InputError(
                f"{truth_path}: too small for crops of {stage.crop}; lower `crop` or cut larger pairs"
            )
        damaged = random.random() < stage.damaged
        small, wear = (
            random_wear(to_pixels(truth), shrunk, random)
            if damaged
            else (to_pixels(resize(truth, shrunk)), CLEAN)
        )
        model = networks.as_model()
        enlargement = model.enlarge(small, size, wear)
        if not stage.uses_references:
            truth = resize(truth, shrunk.region.scaled(factor).size)
            return {"small": to_planes(small), "truth": truth, "settings": setting(wear.compression)}

        if random.random() < stage.generic and networks.prior.sheets:
            atlas = self._prior(surface_of(truth_path, self._labels), scale, wear)
        else:
            reference = random_window(reference_path, stage.reference_window, random)
            atlas = Atlas.of([[reference]], scale, model, wear=wear)
        matches = atlas.match(enlargement, size.region, seed=int(random.integers(2**31)))
        if stage.trains == "fuser":
            assert isinstance(model, BandModel)
            style, share = model.style, random.uniform(*CONTOUR_SHARES)
            style = replace(style, contours=share, worn_contours=share + style.worn_contours - style.contours)
            fine, chroma = atlas.transfer(matches, size.region)
            return {
                "truth": truth,
                "fine": fine,
                "chroma": chroma,
                "structure": model.drawing(enlargement, size.region.cells(2), 2, Controls()),
                "plain": model.drawing(enlargement, size.region, 1, Controls()),
                "settings": fuser_settings(1, enlargement, style, builtin=bool(atlas.surface)),
            }

        assert networks.vgg
        layers = TEXTURE_LAYERS if "texture" in stage.weights else TEXTURE_LAYERS[:1]
        levels = [networks.run(VGGLayer(networks.vgg, name), reference) for name in layers]
        texture = transfer(levels, atlas.patching, matches, size.region, average=model.averages)
        return dict(zip(layers, texture, strict=True)) | {"truth": truth, "small": to_planes(small)}

    def _prior(self, surface: str, scale: float, wear: Wear) -> Atlas:
        """At two factors to a doubling and one wear, so that a few atlases serve a whole stage."""
        prior = self.networks.prior
        surface = surface if surface in prior.sheets else next(iter(prior.sheets))
        key = surface, 2 ** (round(2 * np.log2(scale)) / 2), USUAL_WEAR if wear else wear
        if key not in self._priors:
            swatches = prior.swatches(surface).planes(None, neutral=False)
            self._priors[key] = Atlas.of(
                [swatches], key[1], self.networks.as_model(), wear=key[2], surface=surface
            )
        return self._priors[key]


def random_sample(example: Example, side: int, random: np.random.Generator) -> Example:
    """The same square of each map, `side` pixels of the truth, mirrored at random."""
    squares = {name: maps for name, maps in example.items() if name != "settings"}
    units = min(maps.shape[-1] for maps in squares.values())
    count = side * units // example["truth"].shape[-1]
    left, top = random.integers(units - count + 1, size=2).tolist()
    square = Region(left, top, left + count, top + count)
    # VGG's features of a mirror image are not the mirror image of its features.
    axes = () if TRANSFER_LAYER in example else tuple(axis for axis in (1, 2) if random.random() < 0.5)
    return example | {
        name: np.flip(maps[:, *square.scaled(maps.shape[-1] // units).slices], axes)
        for name, maps in squares.items()
    }
