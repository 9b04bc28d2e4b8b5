"""The networks of one recipe, and the renderer's view of them."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
import torch
from torch import nn

from impasto.methods.texture.model import Geometry, Model
from impasto.methods.texture.model_file import KINDS
from impasto.methods.texture.prior import Prior
from impasto.pretrained.vgg import VGG, load_vgg
from impasto.raster.planes import Planes
from impasto.training.band_networks import Fuser, Restorer, StructureUpscaler
from impasto.training.drawing_network import DrawingNetwork
from impasto.training.feature_critic import FeatureCritic
from impasto.training.hardware import Hardware
from impasto.training.narrow_vgg import NarrowVGG
from impasto.training.paper_networks import (
    MATCH_LAYER,
    TRANSFER_LAYER,
    Critic,
    FeatureUpscaler,
    ResidualFuser,
    Shrinker,
    VGGLayer,
)
from impasto.training.recipe import VGG_LOSSES, Recipe
from impasto.training.wear_estimator import WearEstimator

GENERATOR = ("upscaler", "fuser")


class Networks:
    """`learned` holds all that training changes. VGG is loaded only if the recipe needs it."""

    def __init__(self, recipe: Recipe, hardware: Hardware) -> None:
        self.hardware, self.style = hardware, recipe.style
        self.architecture = shape = recipe.network
        judged = "adversarial" in recipe.losses
        needs_vgg = shape.kind == "features" or recipe.losses & VGG_LOSSES or recipe.prior.swatches
        needs_vgg = needs_vgg or (judged and shape.kind == "drawing")
        self.vgg: VGG | None = load_vgg(recipe.vgg).to(hardware.device) if needs_vgg else None
        self.frozen: dict[str, nn.Module] = {}
        self.prior = Prior({}, {})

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
        elif shape.kind == "drawing":
            builders = {
                "estimator": partial(WearEstimator, shape.upscaler_width),
                "upscaler": partial(DrawingNetwork, *upscaler_shape),
                "fuser": partial(Fuser, *fuser_shape, sharpens=False),
            }
        else:
            builders = {
                "upscaler": partial(StructureUpscaler, *upscaler_shape),
                "restorer": partial(Restorer, *upscaler_shape),
                "fuser": partial(Fuser, *fuser_shape),
            }
        if judged and shape.kind == "drawing":
            builders["critic"] = partial(FeatureCritic, self.narrow_vgg.widths)
        elif judged:
            builders["critic"] = partial(Critic, shape.fuser_width)

        self.learned = nn.ModuleDict()
        for name, build in builders.items():
            # Each starts alike whatever else is trained, and in every process.
            torch.manual_seed(recipe.seed)
            self.learned[name] = build()
        self.learned.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @cached_property
    def narrow_vgg(self) -> NarrowVGG:
        assert self.vgg
        return NarrowVGG(self.vgg).to(self.hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def geometry(self) -> Geometry:
        upscaler_margin, fuser_margin = (int(self.learned[name].margin) for name in GENERATOR)  # type: ignore[arg-type]
        return Geometry(self.architecture.factor, upscaler_margin, fuser_margin)

    @property
    def kept(self) -> nn.ModuleDict:
        """The learned networks that go into a model file."""
        names = KINDS[self.architecture.kind].network_names
        return nn.ModuleDict({name: self.learned[name] for name in names if name in self.learned})

    @property
    def for_rendering(self) -> dict[str, nn.Module]:
        return dict(self.kept.items()) | self.frozen

    def as_model(self) -> Model:
        """The networks as they are now, behind the interface that `impasto upscale` uses."""
        networks = {name: partial(self.run, module) for name, module in self.for_rendering.items()}
        return KINDS[self.architecture.kind](self.geometry, self.style, networks)

    def run(self, module: nn.Module, *arrays: Planes) -> Planes:
        inputs = [self.hardware.put(np.asarray(array, np.float32)[None]) for array in arrays]
        with torch.no_grad(), self.hardware.autocast():
            return module(*inputs)[0].float().contiguous().cpu().numpy()
