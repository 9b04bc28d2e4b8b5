"""The convolutional part of VGG16 or VGG19, frozen."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional

from impasto.errors import ModelError
from impasto.pretrained.hub import locate

NAMES = {"vgg16": "timm/vgg16.tv_in1k", "vgg19": "timm/vgg19.tv_in1k"}
MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)

max_pool = partial(functional.max_pool2d, kernel_size=2)


class VGG(nn.Module):
    """Layers are named as in the literature, relu1_1 to relu5_4. The depth follows from the weights."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(MEAN)[:, None, None])
        self.register_buffer("deviation", torch.tensor(DEVIATION)[:, None, None])
        self.layers = nn.ModuleDict()
        block, depth, previous = 1, 0, -2
        for index in sorted({int(name.split(".")[1]) for name in weights}):
            # In torchvision's numbering a ReLU takes up one index, and a pooling layer another.
            block, depth = (block, depth + 1) if index == previous + 2 else (block + 1, 1)
            previous = index
            state = {part: weights[f"features.{index}.{part}"] for part in ("weight", "bias")}
            layer = nn.Conv2d(state["weight"].shape[1], len(state["weight"]), 3, padding=1)
            layer.load_state_dict(state)
            self.layers[f"relu{block}_{depth}"] = layer
        self.requires_grad_(False)

    def forward(
        self, images: Tensor, names: Sequence[str], pool: Callable[[Tensor], Tensor] = max_pool
    ) -> dict[str, Tensor]:
        """The named layers' responses to RGB images in [0, 1]. Deeper layers are not run."""
        features = (images - self.mean) / self.deviation
        found: dict[str, Tensor] = {}
        for name, layer in self.layers.items():
            if len(found) == len(set(names)):
                break
            if name.endswith("_1") and name != "relu1_1":
                features = pool(features)
            features = layer(features).relu()
            if name in names:
                found[name] = features
        return found


def load_vgg(name: str) -> VGG:
    """`vgg16`, `vgg19`, another name on the hub, or a safetensors file with torchvision's keys."""
    path = locate(NAMES.get(name, name), "model.safetensors")
    try:
        with safe_open(path, "pt") as file:
            vgg = VGG({key: file.get_tensor(key) for key in file.keys() if key.startswith("features.")})  # noqa: SIM118
        vgg.layers["relu5_1"]
    except (SafetensorError, KeyError, IndexError, RuntimeError, ValueError) as error:
        raise ModelError(
            f"{path}: not VGG weights in safetensors form (pickled files are never opened)"
        ) from error
    return vgg.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
