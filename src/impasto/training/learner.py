"""One step of learning: weigh a stage's losses on a batch, and update its networks."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor

from impasto.errors import ModelError
from impasto.training.batches import Batch
from impasto.training.muon import Muon
from impasto.training.networks import GENERATOR, Networks
from impasto.training.recipe import Stage

Terms = dict[str, Tensor]
"""Weighted losses by name. The one named `critic` is the critic's own, and the rest are summed."""


def _is_inner(name: str, parameter: Tensor) -> bool:
    """Whether it maps features to features. The first layer's inputs are few, and the last is named so."""
    return parameter.dim() == 4 and parameter.shape[1] >= 16 and "tail" not in name


class Learner(ABC):
    def __init__(self, stage: Stage, networks: Networks, *, wavelet: bool) -> None:
        self.stage, self.networks, self.wavelet = stage, networks, wavelet
        trained = GENERATOR if stage.trains == "generator" else (stage.trains,)
        named = [each for name in trained for each in networks.learned[name].named_parameters()]
        inner = [each for name, each in named if stage.muon and _is_inner(name, each)]
        outer = [each for name, each in named if not (stage.muon and _is_inner(name, each))]
        self.optimisers: dict[str, torch.optim.Optimizer] = {
            "main": torch.optim.Adam(outer, betas=(0.9, 0.99))
        }
        if inner:
            self.optimisers["inner"] = Muon(inner, networks.hardware.precision)
        if "adversarial" in stage.weights:
            critic = networks.learned["critic"]
            self.optimisers["critic"] = torch.optim.Adam(
                critic.parameters(), betas=(0.0, 0.9)
            )  # As WGAN-GP has it.
        hardware = networks.hardware
        self._scaler = torch.amp.GradScaler(hardware.device.type, enabled=hardware.precision == torch.float16)

    @abstractmethod
    def terms(self, batch: Batch, number: int) -> Terms: ...

    def step(self, batch: Batch, number: int, progress: float) -> dict[str, float]:
        """Learn from a batch, `progress` of the way through the stage. Returns each weighted loss."""
        rate = self.stage.learning_rate
        if self.stage.anneal:
            rate *= min(0.05 + 50 * progress, 1, 2 * (1 - progress))
        terms = self.terms(batch, number)
        total = torch.stack([term for name, term in terms.items() if name != "critic"]).sum()
        if "critic" in terms:
            self._find_gradients(["critic"], terms["critic"], keep=True)
        self._find_gradients([name for name in self.optimisers if name != "critic"], total)
        for name, optimiser in self.optimisers.items():
            if name != "critic" or "critic" in terms:
                optimiser.param_groups[0]["lr"] = rate
                self._scaler.step(optimiser)
        self._scaler.update()
        return {name: term.item() for name, term in terms.items()}

    def mixed(self, name: str) -> Callable[..., Tensor]:
        """A network that runs in mixed precision. The losses stay in float32."""

        def run(*inputs: Tensor) -> Tensor:
            with self.networks.hardware.autocast():
                return self.networks.learned.get_submodule(name)(*inputs).float()

        return run

    def _find_gradients(self, names: list[str], loss: Tensor, *, keep: bool = False) -> None:
        """For the named optimisers. With `keep`, another loss can still use the same forward pass."""
        optimisers = [self.optimisers[name] for name in names]
        if not loss.isfinite():
            raise ModelError(
                "training diverged: a loss is not finite; start a new run with a lower learning_rate"
            )
        parameters = [each for optimiser in optimisers for each in optimiser.param_groups[0]["params"]]
        for optimiser in optimisers:
            optimiser.zero_grad()
        self._scaler.scale(loss).backward(inputs=parameters, retain_graph=keep)
        self.networks.hardware.average_gradients(parameters)
        if self.stage.clip:
            for optimiser in optimisers:
                self._scaler.unscale_(optimiser)
            torch.nn.utils.clip_grad_norm_(parameters, 1)
