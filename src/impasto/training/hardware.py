"""The device that this process trains on, and the other processes that `torchrun` started beside it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, distributed

from impasto.errors import OptionError


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: torch.dtype = torch.float32
    rank: int = 0
    processes: int = 1

    @property
    def leads(self) -> bool:
        """Only the first process writes files and keeps the time."""
        return self.rank == 0

    def autocast(self) -> AbstractContextManager[Any]:
        mixed = self.precision != torch.float32
        return torch.autocast(self.device.type, self.precision if mixed else None, enabled=mixed)

    def put(self, batch: NDArray[np.float32]) -> Tensor:
        return torch.from_numpy(batch).to(self.device).contiguous(memory_format=torch.channels_last)

    def agree(self, value: float) -> float:
        """The leader's value."""
        if self.processes == 1:
            return value
        tensor = torch.tensor(value, dtype=torch.float64, device=self.device)
        distributed.broadcast(tensor, 0)
        return tensor.item()

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        # By hand because DistributedDataParallel does not support the gradient penalty's `autograd.grad`.
        if self.processes > 1:
            gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
            total = torch.cat([gradient.reshape(-1) for gradient in gradients])
            distributed.all_reduce(total)
            parts = total.split([gradient.numel() for gradient in gradients])
            for gradient, part in zip(gradients, parts, strict=True):
                gradient.copy_(part.view(gradient.shape) / self.processes)


def _fast_precision(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    # Emulated bfloat16 is many times slower than float32.
    features = torch.cpu.get_capabilities()
    return torch.bfloat16 if features.get("avx512_bf16") or features.get("amx_bf16") else torch.float32


@contextmanager
def claim_hardware(device_name: str, *, mixed_precision: bool) -> Iterator[Hardware]:
    if device_name not in ("auto", "cpu", "cuda"):
        raise OptionError(f"unknown device {device_name!r}; use auto, cpu or cuda")
    if device_name == "cuda" and not torch.cuda.is_available():
        raise OptionError("PyTorch sees no GPU; install its CUDA build, or use the device cpu")
    device = torch.device("cpu")
    if device_name != "cpu" and torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    precision = _fast_precision(device) if mixed_precision else torch.float32
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        yield Hardware(device, precision)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Hardware(device, precision, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
