"""The steps of learning for a faithful drawing and for the wear estimator."""

from collections.abc import Callable
from typing import cast

from torch import Tensor

from impasto.training import drawing_losses, losses
from impasto.training.batches import Batch
from impasto.training.drawing_network import DrawingNetwork
from impasto.training.learner import Learner, Terms
from impasto.training.recipe import Loss

Formulas = dict[Loss, Callable[[], Tensor]]


class EstimatorLearner(Learner):
    def terms(self, batch: Batch, number: int) -> Terms:
        estimate = self.mixed("estimator")(batch["small"])
        return {"wear": self.stage.weights["wear"] * drawing_losses.wear(estimate, batch["settings"])}


class DrawingLearner(Learner):
    def terms(self, batch: Batch, number: int) -> Terms:
        faithful, _ = self._drawn(batch)
        return self._faithful_terms(faithful, batch["truth"].contiguous())

    def _drawn(self, batch: Batch) -> tuple[Tensor, Tensor]:
        network = cast("DrawingNetwork", self.networks.learned["upscaler"])
        with self.networks.hardware.autocast():
            return network.faithful(batch["small"], batch["settings"])

    def _faithful_terms(self, faithful: Tensor, truth: Tensor) -> Terms:
        factor = self.networks.architecture.factor
        return self._weighted(
            {
                "reconstruction": lambda: losses.reconstruction(faithful, truth),
                "chroma": lambda: drawing_losses.chroma(faithful, truth),
                "contour": lambda: losses.contour(faithful, truth),
                "repair": lambda: drawing_losses.repair(faithful, truth, factor),
                "blocks": lambda: drawing_losses.blocks(faithful, truth, factor),
            }
        )

    def _weighted(self, formulas: Formulas) -> Terms:
        return {
            name: weight * formulas[name]() for name, weight in self.stage.weights.items() if name in formulas
        }
