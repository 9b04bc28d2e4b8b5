"""Turn a truth and its reference into what a stage learns from, by the renderer's own match and transfer."""

from pathlib import Path

import numpy as np

from impasto.errors import InputError
from impasto.imaging.planes import Planes, size_of, to_pixels, to_planes
from impasto.imaging.region import Region, Size
from impasto.imaging.resample import resize
from impasto.imaging.scan import open_scan
from impasto.texture.atlas import Atlas
from impasto.training.networks import Networks
from impasto.training.paper_networks import TRANSFER_LAYER, VGGLayer
from impasto.training.recipe import Stage

Example = dict[str, Planes]
"""Square maps of one area. Each side is a multiple of the smallest, and `truth` has the largest."""

TEXTURE_LAYERS = (TRANSFER_LAYER, "relu2_1", "relu3_1")


def random_window(path: Path, side: int, random: np.random.Generator) -> Planes:
    """A square of the image, no larger than `side`, that VGG can halve four times."""
    scan = open_scan(path)
    side = min(side, *scan.size) // 16 * 16
    left, top = (int(random.integers(length - side + 1)) for length in scan.size)
    return scan.rgb(Region(left, top, left + side, top + side))


def prepare(
    truth_path: Path, reference_path: Path, stage: Stage, networks: Networks, random: np.random.Generator
) -> Example:
    factor = networks.architecture.factor
    scale = float(np.exp(random.uniform(*np.log(sorted(stage.scales))))) if stage.scales else factor
    truth = random_window(truth_path, stage.window, random)
    size = size_of(truth)
    small = to_pixels(resize(truth, Size(*[round(size.width / scale)] * 2)))
    if (size.width if stage.uses_references else len(small) * factor) < stage.crop:
        raise InputError(
            f"{truth_path}: too small for crops of {stage.crop}; lower `crop` or cut larger pairs"
        )
    if not stage.uses_references:
        return {"small": to_planes(small), "truth": resize(truth, Size(*[len(small) * factor] * 2))}

    model = networks.as_model()
    reference = random_window(reference_path, stage.reference_window, random)
    atlas = Atlas([reference], scale, model)
    enlargement = model.enlarge(small, size)
    matches = atlas.match(enlargement, size.region, seed=int(random.integers(2**31)))
    example = {"truth": truth, TRANSFER_LAYER: atlas.transfer(matches, size.region)}
    if stage.trains == "fuser":
        return {
            "truth": truth,
            "texture": example[TRANSFER_LAYER],
            "structure": enlargement.structure(size.region),
        }

    example["small"] = to_planes(small)
    if "texture" in stage.weights and networks.vgg:
        for level, name in enumerate(TEXTURE_LAYERS[1:], start=1):
            maps = networks.run(VGGLayer(networks.vgg, name), reference)
            example[name] = atlas.transfer_level(maps, matches, size.region, 2**level)
    return example


def random_sample(example: Example, side: int, random: np.random.Generator) -> Example:
    """The same square of each map, `side` pixels of the truth, mirrored at random."""
    units = min(maps.shape[-1] for maps in example.values())
    count = side * units // example["truth"].shape[-1]
    left, top = random.integers(units - count + 1, size=2).tolist()
    square = Region(left, top, left + count, top + count)
    # VGG's features of a mirror image are not the mirror image of its features.
    axes = () if TRANSFER_LAYER in example else tuple(axis for axis in (1, 2) if random.random() < 0.5)
    return {
        name: np.flip(maps[:, *square.scaled(maps.shape[-1] // units).slices], axes)
        for name, maps in example.items()
    }
