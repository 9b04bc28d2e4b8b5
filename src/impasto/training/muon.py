"""Muon (Jordan et al. 2024), which learns the inner convolutions in far fewer steps than Adam.

PyTorch's own takes matrices only, and always works in bfloat16, which many processors emulate slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
DECAY = 0.02
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix


class Muon(torch.optim.Optimizer):
    """Its steps have about the size of Adam's at the same rate."""

    def __init__(self, parameters: Iterable[Tensor], precision: torch.dtype = torch.float32) -> None:
        super().__init__(parameters, {"lr": 0})
        self._precision = precision if precision == torch.bfloat16 else torch.float32  # float16 underflows.

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is not None:
                velocity = self.state[weight].setdefault("velocity", weight.new_zeros(weight.shape))
                velocity.lerp_(weight.grad, 1 - MOMENTUM)
                direction = orthogonalised(
                    weight.grad.lerp(velocity, MOMENTUM).flatten(1).to(self._precision)
                )
                weight.mul_(1 - DECAY * group["lr"])
                weight.sub_(
                    direction.reshape(weight.shape), alpha=0.2 * max(direction.shape) ** 0.5 * group["lr"]
                )
