"""The networks of one recipe, and the renderer's view of them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import nn

from impasto.imaging.planes import Planes
from impasto.pretrained.vgg import VGG, load_vgg
from impasto.texture.model import Geometry, Model
from impasto.texture.model_file import KINDS
from impasto.training.band_networks import GainFuser, StructureUpscaler
from impasto.training.hardware import Hardware
from impasto.training.paper_networks import (
    MATCH_LAYER,
    TRANSFER_LAYER,
    Critic,
    FeatureUpscaler,
    ResidualFuser,
    Shrinker,
    VGGLayer,
)
from impasto.training.recipe import Recipe

GENERATOR = ("upscaler", "fuser")


class Networks:
    """`learned` holds all that training changes. VGG is loaded only if the recipe needs it."""

    def __init__(self, recipe: Recipe, hardware: Hardware) -> None:
        self.hardware = hardware
        self.architecture = shape = recipe.network
        needs_vgg = shape.kind == "features" or recipe.losses & {"texture", "perceptual"}
        self.vgg: VGG | None = load_vgg(recipe.vgg).to(hardware.device) if needs_vgg else None
        self.frozen: dict[str, nn.Module] = {}

        upscaler_shape = shape.factor, shape.upscaler_width, shape.upscaler_blocks
        fuser_shape = shape.fuser_width, shape.fuser_blocks
        builders: dict[str, Callable[[], nn.Module]]
        if shape.kind == "features" and self.vgg:
            texture_width = len(self.vgg.get_parameter(f"layers.{TRANSFER_LAYER}.bias"))
            builders = {
                "upscaler": partial(FeatureUpscaler, *upscaler_shape),
                "fuser": partial(ResidualFuser, shape.upscaler_width, texture_width, *fuser_shape),
                "shrinker": partial(Shrinker, shape.factor),
            }
            self.frozen = {
                "matcher": VGGLayer(self.vgg, MATCH_LAYER),
                "extractor": VGGLayer(self.vgg, TRANSFER_LAYER),
            }
        else:
            builders = {
                "upscaler": partial(StructureUpscaler, *upscaler_shape),
                "fuser": partial(GainFuser, *fuser_shape),
            }
        if "adversarial" in recipe.losses:
            builders["critic"] = partial(Critic, shape.fuser_width)

        self.learned = nn.ModuleDict()
        for name, build in builders.items():
            # Each starts alike whatever else is trained, and in every process.
            torch.manual_seed(recipe.seed)
            self.learned[name] = build()
        self.learned.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def geometry(self) -> Geometry:
        upscaler_margin, fuser_margin = (int(self.learned[name].margin) for name in GENERATOR)  # type: ignore[arg-type]
        return Geometry(self.architecture.factor, upscaler_margin, fuser_margin)

    @property
    def for_rendering(self) -> dict[str, nn.Module]:
        return {name: self.learned[name] for name in GENERATOR} | self.frozen

    def as_model(self) -> Model:
        """The networks as they are now, behind the interface that `impasto upscale` uses."""
        networks = {name: partial(self.run, module) for name, module in self.for_rendering.items()}
        return KINDS[self.architecture.kind](self.geometry, networks)

    def run(self, module: nn.Module, *arrays: Planes) -> Planes:
        inputs = [self.hardware.put(np.asarray(array, np.float32)[None]) for array in arrays]
        with torch.no_grad(), self.hardware.autocast():
            return module(*inputs)[0].float().contiguous().cpu().numpy()
