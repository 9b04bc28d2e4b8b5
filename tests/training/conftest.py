import pytest
import torch
from helpers import painting, save
from safetensors.torch import save_file

from impasto.training.dataset import Selection, build_dataset

DEPTHS = {"vgg16": (2, 2, 3, 3, 3), "vgg19": (2, 2, 4, 4, 4)}


@pytest.fixture(scope="session")
def narrow_vgg(tmp_path_factory):
    """Files in the published layout, with eight random channels to a layer."""
    folder, paths = tmp_path_factory.mktemp("vgg"), {}
    torch.manual_seed(0)
    for name, depths in DEPTHS.items():
        weights, index = {}, 0
        for depth in depths:
            for _ in range(depth):
                weights[f"features.{index}.weight"] = torch.randn(8, 8 if index else 3, 3, 3) / 6
                weights[f"features.{index}.bias"] = torch.full((8,), 0.1)
                index += 2
            index += 1
        save_file(weights, paths.setdefault(name, folder / f"{name}.safetensors"))
    return paths


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    for name, pixels in {"a": painting(), "b": painting()[::-1], "c": 255 - painting()[:, ::-1]}.items():
        save(folder / "scans" / f"{name}.png", pixels)
    build_dataset(folder / "scans", folder / "data", selection=Selection(crop=128, pairs=4))
    return folder / "data"
