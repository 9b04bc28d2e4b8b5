"""The training loop, which serves every preset."""

import time
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from impasto.errors import OutputError
from impasto.files.staging import write_whole
from impasto.methods.texture.model_file import ModelFile
from impasto.training.batches import Batches, Prepare, read_split
from impasto.training.checkpoint import Checkpoint, Position
from impasto.training.drawing_examples import DrawingExamples
from impasto.training.drawing_learner import DrawingLearner, EstimatorLearner
from impasto.training.examples import Examples
from impasto.training.export import export, load_weights
from impasto.training.hardware import Hardware, claim_hardware
from impasto.training.invention_learner import InventionLearner
from impasto.training.journal import Journal
from impasto.training.learner import Learner
from impasto.training.networks import Networks
from impasto.training.recipe import Recipe, Stage, migrated_settings
from impasto.training.surfaces import learn_prior
from impasto.training.texture_learner import TextureLearner

CHECKPOINT = "checkpoint.safetensors"
MODEL = "model.impasto"
CHECKPOINTS_PER_VALIDATION = 5


@dataclass(frozen=True)
class Report:
    stage: str
    step: int
    progress: float
    losses: dict[str, float]


def _settled(settings: dict[str, Any], position: Position) -> dict[str, Any]:
    """The settings that a run has acted on. The style, the workers and later stages are free to change."""
    stages = [(name, stage) for name, stage in settings["stages"].items() if stage["epochs"]]
    begun = stages[: position.stage + bool(position.step)]
    prior = settings["prior"] if position.has_learned_prior else None
    return settings | {"stages": begun, "prior": prior, "style": None, "workers": None}


def inherited_settings(folder: Path, start: ModelFile | None, preset: object) -> dict[str, Any]:
    """Those that a run takes from its checkpoint and, unless it names another `preset`, from its start."""
    settings: dict[str, Any] = {"prior": {"swatches": 0}} if start else {}  # It keeps the prior that it has.
    if start and preset in (None, (origin := migrated_settings(start.recipe))["preset"]):
        settings |= {name: origin[name] for name in ("preset", "network", "vgg")} | {
            "style": asdict(start.style)
        }
    if (folder / CHECKPOINT).exists():
        begun = Checkpoint.read(folder / CHECKPOINT).settings
        settings |= {name: begun[name] for name in ("preset", "network", "style")}
    return settings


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
            self.networks.prior = self._resumed.prior
        elif start:
            load_weights(self.networks, start)

    def _find_checkpoint(self) -> Checkpoint | None:
        if not (self._folder / CHECKPOINT).exists():
            if (self._folder / MODEL).exists():
                raise OutputError(f"{self._folder}: it holds a finished model; train into a new folder")
            return None
        checkpoint = Checkpoint.read(self._folder / CHECKPOINT)
        before, now = (_settled(each, checkpoint.position) for each in (checkpoint.settings, self._settings))
        if changed := [name for name, value in before.items() if now.get(name) != value]:
            raise OutputError(
                f"{self._folder}: its run differs in {', '.join(changed)}; undo that, or use a new folder"
            )
        return checkpoint

    def save(self, learner: Learner | None = None) -> None:
        if self._hardware.leads:
            optimisers = learner.optimisers if learner else {}
            Checkpoint.take(
                self._settings, self.position, self.networks.learned, optimisers, self.networks.prior
            ).write(self._folder / CHECKPOINT)

    def train_stage(self, journal: Journal | None, report: Callable[[Report], None], interval: float) -> None:
        """Finish the current stage, saving every `interval` seconds."""
        position = self.position
        name, stage = self._recipe.schedule[position.stage]
        if stage.generic:
            self.learn_prior(report)
        if stage.trains == "restorer" and not (position.step or self._settings["start"]):
            learned = self.networks.learned
            learned["restorer"].load_state_dict(learned["upscaler"].state_dict(), strict=False)
        prepare, learner = self._lessons(stage)
        batches = Batches(self._pairs, name, stage, prepare, self._hardware, self._recipe.seed)
        if self._resumed and position.step:
            self._resumed.restore_optimisers(learner.optimisers)
        scale = 8 if stage.scales else self._recipe.network.factor
        budget = self._budget(stage.share)

        upcoming = batches.starting_at(
            position.step, self._recipe.workers * isinstance(prepare, DrawingExamples)
        )
        began = time.monotonic() - position.seconds
        while (
            progress := self._hardware.agree(max(position.step / batches.steps, position.seconds / budget))
        ) < 1:
            losses = learner.step(next(upcoming), position.step, progress)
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
        self.position = replace(position, stage=position.stage + 1, step=0, seconds=0)
        self.save()

    def _lessons(self, stage: Stage) -> tuple[Prepare, Learner]:
        """How a stage makes its examples, and how it learns from them."""
        recipe, networks = self._recipe, self.networks
        if recipe.network.kind == "drawing" and not stage.uses_references:
            drawing = InventionLearner if stage.invents else DrawingLearner
            kind = EstimatorLearner if stage.trains == "estimator" else drawing
            return DrawingExamples(stage, recipe.network.factor), kind(
                stage, networks, wavelet=recipe.wavelet
            )
        return Examples(recipe, stage, networks).prepare, TextureLearner(
            stage, networks, wavelet=recipe.wavelet
        )

    def learn_prior(self, report: Callable[[Report], None]) -> None:
        """Unless that is done, or not asked for."""
        settings = self._recipe.prior
        if settings.swatches and not self.position.has_learned_prior:
            self.networks.prior = learn_prior(
                self._pairs,
                self._recipe,
                self.networks,
                self._budget(settings.share),
                lambda done: report(Report("prior", 0, done, {})),
            )
            self.position.has_learned_prior = True
            self.save()

    def _budget(self, share: float) -> float:
        """The seconds that a stage, or the prior, may take."""
        prior = self._recipe.prior
        shares = sum(each.share for _, each in self._recipe.schedule) + prior.share * bool(prior.swatches)
        return 60 * (self._recipe.minutes or float("inf")) * share / shares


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
        run.learn_prior(report)
    if not hardware.leads:
        return None
    write_whole(folder / MODEL, export(run.networks, recipe).to_bytes())
    return folder / MODEL
