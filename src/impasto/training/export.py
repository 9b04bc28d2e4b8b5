"""From PyTorch's networks to a model file, and back."""

import copy
import logging
import warnings
from pathlib import PurePath
from typing import cast

import onnx
import safetensors.torch
import torch
from torch import Tensor, nn

from impasto.errors import ModelError
from impasto.methods.texture.model_file import KINDS, ModelFile
from impasto.methods.texture.render import POOLING
from impasto.raster.wear import Wear
from impasto.training.checkpoint import portable, under
from impasto.training.drawing_network import DrawingNetwork
from impasto.training.networks import Networks
from impasto.training.quantisation import quantised
from impasto.training.recipe import Recipe

OPSET = 18


def _graph(module: nn.Module, inputs: list[Tensor], multiple: int) -> onnx.ModelProto:
    """ONNX for images of any size whose sides are a multiple of `multiple`, and smaller maps of them."""
    rows, columns = (torch.export.Dim(name, min=2) for name in ("rows", "columns"))
    widest = max(tensor.shape[-1] for tensor in inputs)
    units = [multiple * tensor.shape[-1] // widest for tensor in inputs]
    shapes = [{2: unit * rows, 3: unit * columns} if unit else None for unit in units]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module, tuple(inputs), dynamic_shapes=shapes, opset_version=OPSET, verbose=False
        )
    assert program
    return program.model_proto


def _anonymous(model: onnx.ModelProto) -> bytes:
    """Without the source lines and folders that the exporter notes of the machine that it ran on."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model.SerializeToString()


def export(networks: Networks, recipe: Recipe) -> ModelFile:
    modules = {
        name: copy.deepcopy(module).to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
        for name, module in networks.for_rendering.items()
    }
    image = torch.rand(1, 3, 32, 48)
    inputs = {name: [image] for name in modules}
    if "extractor" in modules:
        with torch.no_grad():
            maps = modules["upscaler"](image), modules["extractor"](image)
        inputs["fuser"] = [torch.rand(1, each.shape[1], *image.shape[2:]) for each in maps]
    else:
        inputs["fuser"] = [
            torch.rand(1, *shape) for shape in ((3, 16, 24), (1, 32, 48), (2, 16, 24), (5, 1, 1))
        ]
        inputs["restorer"] = [image, torch.ones(1, 1, 1, 1)]
    if "estimator" in modules:
        inputs["upscaler"] = [image, torch.ones(1, len(Wear()), 1, 1)]
    multiples = {"fuser": POOLING, "matcher": POOLING, "upscaler": KINDS[recipe.network.kind].input_multiple}
    models = {name: _graph(module, inputs[name], multiples.get(name, 1)) for name, module in modules.items()}
    if recipe.network.integers:
        models["upscaler"] = quantised(models["upscaler"])
    graphs = {name: _anonymous(model) for name, model in models.items()}
    weights = safetensors.torch.save(portable(networks.kept.state_dict()))
    vgg = PurePath(recipe.vgg).name  # No folders in a file that may be shared.
    settings = recipe.model_dump(mode="json") | {"vgg": vgg}
    return ModelFile(
        recipe.network.kind, networks.geometry, recipe.style, graphs, weights, settings, networks.prior
    )


def _grow(networks: Networks, weights: dict[str, Tensor]) -> None:
    """Start a drawing model from a bands model: from its fuser, and halfway between its two upscalers."""
    clean, worn, fuser = (under(f"{name}.", weights) for name in ("upscaler", "restorer", "fuser"))
    networks.learned["fuser"].load_state_dict(fuser)
    cast("DrawingNetwork", networks.learned["upscaler"]).start_from(
        {name: (clean[name] + worn[name]) / 2 for name in clean}
    )


def load_weights(networks: Networks, file: ModelFile) -> None:
    networks.prior = file.prior
    try:
        weights = safetensors.torch.load(file.weights)
        if (file.kind, networks.architecture.kind) == ("bands", "drawing"):
            _grow(networks, weights)
        else:
            networks.kept.load_state_dict(weights)
    except (KeyError, RuntimeError, safetensors.SafetensorError) as error:
        raise ModelError(
            "the model to start from has another shape; leave out the `network` settings"
        ) from error
