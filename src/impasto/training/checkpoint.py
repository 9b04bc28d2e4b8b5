"""All that a run needs to go on after a kill, in one safetensors file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from impasto.errors import ModelError
from impasto.files.staging import write_whole
from impasto.methods.texture.prior import Prior, migrated_weights
from impasto.training.recipe import Recipe, migrated_settings

FORMAT = 2


@dataclass
class Position:
    """How far a run has come: the stage, and the steps and seconds spent in it."""

    stage: int = 0
    step: int = 0
    seconds: float = 0
    has_learned_prior: bool = False


def portable(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Those whose names start with a prefix, without it."""
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def _migrated(header: dict[str, Any]) -> dict[str, Any]:
    """From format 1. Its hash of the model that it started from is dropped, since hashes now cover more."""
    settings = {name: value for name, value in header["settings"].items() if name not in ("start", "pairs")}
    complete = Recipe.model_validate(migrated_settings(settings)).model_dump(mode="json")
    return header | {
        "settings": complete | {"pairs": header["settings"]["pairs"]},
        "surfaces": migrated_weights(header["surfaces"]),
    }


@dataclass(frozen=True)
class Checkpoint:
    settings: dict[str, Any]
    position: Position
    tensors: Mapping[str, Tensor]
    prior: Prior

    @classmethod
    def take(
        cls,
        settings: dict[str, Any],
        position: Position,
        networks: nn.Module,
        optimisers: Mapping[str, Optimizer],
        prior: Prior,
    ) -> Self:
        tensors = {f"weights/{name}": tensor for name, tensor in networks.state_dict().items()}
        for group, optimiser in optimisers.items():
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{group}/{index}/{name}": tensor for name, tensor in state.items()}
        return cls(settings, position, tensors, prior)

    def write(self, path: Path) -> None:
        header = {
            "format": FORMAT,
            "settings": self.settings,
            "position": asdict(self.position),
            "surfaces": self.prior.weights,
        }
        sheets = {
            f"sheets/{name}": torch.frombuffer(bytearray(sheet), dtype=torch.uint8)
            for name, sheet in self.prior.sheets.items()
        }
        write_whole(path, save(portable(self.tensors) | sheets, {"impasto": json.dumps(header)}))

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with safe_open(path, "pt") as file:
                header = json.loads(file.metadata()["impasto"])
                # Copies, or the file would stay mapped, and Windows could not replace it.
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            if header["format"] > FORMAT:
                raise ModelError(f"{path}: made by a newer Impasto; upgrade to resume it")
            if header["format"] == 1:
                header = _migrated(header)
            sheets = {name: tensors.pop(f"sheets/{name}").numpy().tobytes() for name in header["surfaces"]}
            prior = Prior(sheets, header["surfaces"])
            return cls(header["settings"], Position(**header["position"]), tensors, prior)
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{path}: not a whole checkpoint; train into a new folder") from error

    def restore_weights(self, networks: nn.ModuleDict) -> None:
        for name, network in networks.items():
            # A change to a later stage can add or remove the critic.
            if weights := under(f"weights/{name}.", self.tensors):
                network.load_state_dict(weights)

    def restore_optimisers(self, optimisers: Mapping[str, Optimizer]) -> None:
        for group, optimiser in optimisers.items():
            state: dict[int, dict[str, Tensor]] = {}
            for key, tensor in under(f"{group}/", self.tensors).items():
                index, name = key.split("/")
                state.setdefault(int(index), {})[name] = tensor
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
