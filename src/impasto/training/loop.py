"""The training loop, which serves every preset."""

import time
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from impasto.errors import OutputError
from impasto.imaging.staging import write_whole
from impasto.texture.model_file import ModelFile
from impasto.training.batches import Batches, read_split
from impasto.training.checkpoint import Checkpoint, Position
from impasto.training.export import export, load_weights
from impasto.training.hardware import Hardware, claim_hardware
from impasto.training.journal import Journal
from impasto.training.learner import Learner
from impasto.training.networks import Networks
from impasto.training.recipe import Recipe, Stage

CHECKPOINT = "checkpoint.safetensors"
MODEL = "model.impasto"
CHECKPOINTS_PER_VALIDATION = 5


@dataclass(frozen=True)
class Report:
    stage: str
    step: int
    progress: float
    losses: dict[str, float]


class Run:
    """A run in its folder. If the folder holds a checkpoint of the same run, it goes on from there."""

    def __init__(
        self, recipe: Recipe, dataset: Path, folder: Path, hardware: Hardware, start: ModelFile | None
    ) -> None:
        self._recipe = recipe
        self._folder = folder
        self._hardware = hardware
        self._pairs = read_split(dataset, "train")
        self._settings = recipe.model_dump(mode="json") | {
            "start": start and start.digest,
            "pairs": len(self._pairs),
        }
        self._resumed = self._find_checkpoint()
        self.networks = Networks(recipe, hardware)
        self.position = self._resumed.position if self._resumed else Position()
        if self._resumed:
            self._resumed.restore_weights(self.networks.learned)
        elif start:
            load_weights(self.networks, start)

    def _find_checkpoint(self) -> Checkpoint | None:
        if not (self._folder / CHECKPOINT).exists():
            if (self._folder / MODEL).exists():
                raise OutputError(f"{self._folder}: it holds a finished model; train into a new folder")
            return None
        checkpoint = Checkpoint.read(self._folder / CHECKPOINT)
        if changed := [
            name for name, value in checkpoint.settings.items() if self._settings.get(name) != value
        ]:
            raise OutputError(
                f"{self._folder}: its run differs in {', '.join(changed)}; undo that, or use a new folder"
            )
        return checkpoint

    def save(self, learner: Learner | None = None) -> None:
        if self._hardware.leads:
            optimisers = learner.optimisers if learner else {}
            Checkpoint.take(self._settings, self.position, self.networks.learned, optimisers).write(
                self._folder / CHECKPOINT
            )

    def train_stage(self, journal: Journal | None, report: Callable[[Report], None], interval: float) -> None:
        """Finish the current stage, saving every `interval` seconds."""
        position = self.position
        name, stage = self._recipe.schedule[position.stage]
        batches = Batches(self._pairs, name, stage, self.networks, self._recipe.seed)
        learner = Learner(stage, self.networks, wavelet=self._recipe.wavelet)
        if self._resumed and position.step:
            self._resumed.restore_optimisers(learner.optimisers)
        scale = 8 if stage.scales else self._recipe.network.factor
        budget = self._budget(stage)

        began = time.monotonic() - position.seconds
        while (
            progress := self._hardware.agree(max(position.step / batches.steps, position.seconds / budget))
        ) < 1:
            losses = learner.step(batches[position.step], position.step, progress)
            saves = position.seconds // interval
            position.step, position.seconds = position.step + 1, time.monotonic() - began
            if journal:
                journal.note(name, position.step, losses)
                report(Report(name, position.step, progress, losses))
                if position.seconds // interval > saves:
                    self.save(learner)
                    if (saves + 1) % CHECKPOINTS_PER_VALIDATION == 0:
                        journal.validate(name, position.step, self.networks.as_model(), scale)
        if journal:
            journal.validate(name, position.step, self.networks.as_model(), scale)
            report(Report(name, position.step, 1, {}))
        self.position = Position(stage=position.stage + 1)
        self.save()

    def _budget(self, stage: Stage) -> float:
        """The seconds that a stage may take."""
        shares = sum(each.share for _, each in self._recipe.schedule)
        return 60 * (self._recipe.minutes or float("inf")) * stage.share / shares


def train(
    recipe: Recipe,
    dataset: Path,
    folder: Path,
    *,
    start: ModelFile | None = None,
    device: str = "auto",
    checkpoint_seconds: float = 60,
    report: Callable[[Report], None] = lambda _report: None,
) -> Path | None:
    """Train and export. Returns the model's path, or None in every process of `torchrun` but the first."""
    # NumPy's idle BLAS threads spin, and would take cores from PyTorch.
    with (
        claim_hardware(device, mixed_precision=recipe.mixed_precision) as hardware,
        threadpool_limits(1, "blas"),
    ):
        run = Run(recipe, dataset, folder, hardware, start)
        if not run.position.step:
            run.save()
        journal = Journal(folder / "journal", read_split(dataset, "validation")) if hardware.leads else None
        with closing(journal) if journal else nullcontext():
            while run.position.stage < len(recipe.schedule):
                run.train_stage(journal, report, checkpoint_seconds)
    if not hardware.leads:
        return None
    write_whole(folder / MODEL, export(run.networks, recipe).to_bytes())
    return folder / MODEL
