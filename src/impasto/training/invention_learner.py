"""The steps of learning for a drawing network's inventor, beside those for its faithful drawing."""

import math
from functools import cache

import numpy as np
import torch
from torch import Tensor

from impasto.training import drawing_losses, losses
from impasto.training.batches import Batch
from impasto.training.drawing_learner import DrawingLearner
from impasto.training.learner import Terms

JUDGED = 0.35  # The share of a batch that the inventor learns from, since a sample costs it four times more.
SAY = 0.2  # The share of its gradient that reaches the U-Net. All of it would drown the faithful drawing's.
CONTRAST = 0.2  # Each sample is shown to VGG with nearly this deviation, so that a faint drawing counts too.
FAINT = 0.07  # A sample with less than this is left paler.


class InventionLearner(DrawingLearner):
    def terms(self, batch: Batch, number: int) -> Terms:
        (faithful, context), truth = self._drawn(batch), batch["truth"].contiguous()
        terms = self._faithful_terms(faithful, truth)

        count, factor = math.ceil(JUDGED * len(truth)), self.networks.architecture.factor
        context, drawing = context[:count], faithful[:count].detach()
        added = self.mixed("upscaler.inventor")(torch.lerp(context.detach(), context, SAY), drawing)
        plain, target = losses.luma(drawing), losses.luma(truth[:count])
        grain = drawing_losses.even_grain(target)
        invented, target = plain + added, target - grain
        features = cache(lambda: self._features(invented, target, grain, number))

        @cache
        def scores() -> list[list[Tensor]]:
            with self.networks.hardware.autocast():
                return [self.networks.learned["critic"](levels) for levels in features()]

        own = self._weighted(
            {
                "restraint": lambda: drawing_losses.restraint(invented, plain, target),
                "blocks": lambda: drawing_losses.blocks(invented, target, factor),
                "mesh": lambda: drawing_losses.mesh(invented - target, factor),
                "perceptual": lambda: drawing_losses.perceptual(*features()),
                "adversarial": lambda: drawing_losses.outscored(*scores()),
            }
        )
        if "adversarial" in own:
            own["critic"] = drawing_losses.outscored(*reversed(scores()))
        return terms | {name: term + terms.get(name, 0) for name, term in own.items()}

    def _features(
        self, plane: Tensor, target: Tensor, grain: Tensor, number: int
    ) -> tuple[list[Tensor], list[Tensor]]:
        """VGG's view of a drawing and of its target."""
        random = np.random.default_rng(number)
        # The texture supplies the grain, so both sides get the same: some share of the truth's own.
        share = plane.new_tensor(random.random(len(plane))).view(-1, 1, 1, 1)
        plane, target = plane + share * grain, target + share * grain
        # A part at random, so that VGG's pooling has no fixed place on the pixel grid.
        border = plane.shape[-1] // 10
        top, left = random.integers(border // 2, border // 2 + border, size=2).tolist()
        side = plane.shape[-1] - 2 * border
        plane, target = (each[..., top : top + side, left : left + side] for each in (plane, target))
        deviation, mean = torch.std_mean(target, (2, 3), keepdim=True)
        gain = CONTRAST / (deviation.square() + FAINT**2).sqrt()
        vgg = self.networks.narrow_vgg
        with self.networks.hardware.autocast():
            ours, theirs = (vgg(gain * (each - mean)) for each in (plane, target))
        return ours, theirs
