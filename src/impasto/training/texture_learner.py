"""The steps of learning for the networks that lay texture, and for the upscalers that come with them."""

from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor
from torch.nn import functional

from impasto.training import losses
from impasto.training.band_networks import compose
from impasto.training.batches import Batch
from impasto.training.examples import TEXTURE_LAYERS
from impasto.training.learner import Learner, Terms
from impasto.training.paper_networks import TRANSFER_LAYER
from impasto.training.recipe import Loss

PERCEPTUAL_LAYER = "relu5_1"
LAYERS: dict[Loss, tuple[str, ...]] = {
    "texture": TEXTURE_LAYERS,
    "perceptual": (PERCEPTUAL_LAYER,),
    "style": ("relu1_1", "relu2_1", "relu3_1", "relu4_1", "relu5_1"),
    "likeness": ("relu2_1", "relu3_1", "relu4_1"),
}

# The paper's weights assume networks that see levels of 0–255. Ours see [0, 1], and VGG divides that by
# ImageNet's deviation. These factors bring their responses to the paper's scale.
CRITIC_SCALE = 255
FEATURE_SCALE = 255 * 0.226


def _visible(changes: Tensor, scales: Tensor) -> Tensor:
    """The part of each change that would show in the input, and that projection will take away."""
    side = changes.shape[-1]
    resized = partial(functional.interpolate, mode="bicubic", antialias=True)
    pairs = zip(changes.split(1), scales.flatten().tolist(), strict=True)
    return torch.cat([resized(resized(change, round(side / scale)), side) for change, scale in pairs])


def _certainty(batch: Batch) -> Tensor | float:
    """How far a fuser can know where features lie. Beyond that, aiming at them only dulls the texture."""
    if "structure" not in batch:
        return 1
    _, octaves, generic, damage, _ = batch["settings"].flatten(1).T
    return (4 ** (3 - octaves)).clamp(max=1.3) * (1 - 0.8 * generic) * torch.where(damage > 0, 0.05, 1)


def _fraying(result: Tensor, batch: Batch) -> Tensor:
    """It counts for less at large factors, where edges are a guess anyway, and for more after JPEG.

    There it sees only the edges that coarse texture is kept off, or it would dull that everywhere.
    """
    _, octaves, _, damage, steep = batch["settings"].split(1, dim=1)
    each = losses.fraying(result, batch["plain"], batch["truth"], steep * torch.where(damage > 0, 1.5, 1))
    weight = torch.where(damage > 0, 8, (12 ** (3 - octaves)).clamp(max=1.3))
    return (weight.flatten() * each).mean()


class TextureLearner(Learner):
    def terms(self, batch: Batch, number: int) -> Terms:
        result, truth = self._predict(batch)
        terms = self._weighted(result, truth, batch)
        if "adversarial" in terms:
            blend = torch.rand(len(truth), generator=torch.Generator().manual_seed(number)).to(truth.device)
            terms["critic"] = losses.critic_loss(result.detach(), truth, self.mixed("critic"), blend)
        return terms

    def _predict(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The result, and what it should have been."""
        truth = batch["truth"]
        match self.stage.trains:
            case "shrinker":
                return self.mixed("shrinker")(truth), batch["small"]
            case "upscaler":
                return self.mixed("upscaler")(batch["small"]), truth
            case "restorer":
                return self.mixed("restorer")(batch["small"], batch["settings"]), truth
            case "fuser":
                inputs = (batch[name] for name in ("structure", "fine", "chroma", "settings"))
                fused = compose(self.mixed("fuser")(*inputs), batch["fine"])
                return fused - _visible(fused - batch["plain"], batch["settings"][:, 1].exp2()), truth
            case _:
                structure = self.mixed("upscaler")(batch["small"])
                return self.mixed("fuser")(structure, batch[TRANSFER_LAYER]), truth

    def _weighted(self, result: Tensor, truth: Tensor, batch: Batch) -> Terms:
        weights = self.stage.weights
        layers = [layer for loss in weights for layer in LAYERS.get(loss, ())]

        @cache
        def features(images: Tensor) -> dict[str, Tensor]:
            assert self.networks.vgg
            with self.networks.hardware.autocast():
                return self.networks.vgg(images.contiguous(memory_format=torch.channels_last), layers)

        def scaled(images: Tensor, layer: str) -> Tensor:
            return FEATURE_SCALE * features(images)[layer].float()

        def over_layers(loss: Loss, distance: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
            each = [distance(features(result)[layer], features(truth)[layer]) for layer in LAYERS[loss]]
            return torch.stack(each).mean(0)

        def target(layer: str) -> Tensor:
            # Only the paper's model has transferred features, F_T. The default one aims at the truth's.
            return FEATURE_SCALE * batch[layer] if layer in batch else scaled(truth, layer)

        formulas: dict[Loss, Callable[[], Tensor]] = {
            "reconstruction": lambda: losses.reconstruction(result, truth),
            "texture": lambda: losses.texture(
                [scaled(result, layer) for layer in TEXTURE_LAYERS],
                [target(layer) for layer in TEXTURE_LAYERS],
                wavelet=self.wavelet,
            ),
            "degradation": lambda: losses.degradation(result, batch["small"], self.mixed("shrinker")),
            "perceptual": lambda: losses.perceptual(
                scaled(result, PERCEPTUAL_LAYER), scaled(truth, PERCEPTUAL_LAYER)
            ),
            "adversarial": lambda: CRITIC_SCALE * losses.adversarial(result, self.mixed("critic")),
            "contour": lambda: losses.contour(result, truth),
            "fraying": lambda: _fraying(result, batch),
            "style": lambda: over_layers("style", losses.style).mean(),
            "likeness": lambda: (_certainty(batch) * over_layers("likeness", losses.likeness)).mean(),
        }
        return {name: weight * formulas[name]() for name, weight in weights.items()}
