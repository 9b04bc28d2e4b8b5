"""The steps of learning for a drawing network and its wear estimator."""

from collections.abc import Callable

from torch import Tensor

from impasto.training import drawing_losses, losses
from impasto.training.batches import Batch
from impasto.training.learner import Learner, Terms
from impasto.training.recipe import Loss


class EstimatorLearner(Learner):
    def terms(self, batch: Batch, number: int) -> Terms:
        estimate = self.mixed("estimator")(batch["small"])
        return {"wear": self.stage.weights["wear"] * drawing_losses.wear(estimate, batch["settings"])}


class DrawingLearner(Learner):
    def terms(self, batch: Batch, number: int) -> Terms:
        planes = self.mixed("upscaler")(batch["small"], batch["settings"], invents=self.stage.invents)
        faithful, truth = planes[:, :3], batch["truth"]

        def invented() -> Tensor:
            return losses.luma(faithful.detach()) + planes[:, 3:]

        formulas: dict[Loss, Callable[[], Tensor]] = {
            "reconstruction": lambda: losses.reconstruction(faithful, truth),
            "chroma": lambda: drawing_losses.chroma(faithful, truth),
            "contour": lambda: losses.contour(faithful, truth),
            "repair": lambda: drawing_losses.repair(faithful, truth, self.networks.architecture.factor),
            "lines": lambda: drawing_losses.lines(invented(), losses.luma(truth)),
            "restraint": lambda: losses.reconstruction(invented(), losses.luma(truth)),
        }
        return {name: weight * formulas[name]() for name, weight in self.stage.weights.items()}
