"""Loss curves and validation pictures, for TensorBoard."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

import numpy as np
from torch.utils.tensorboard import SummaryWriter

from impasto.evaluation.pixel import psnr
from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.model import Controls, Model
from impasto.methods.texture.render import TexturePainter
from impasto.raster.planes import size_of, to_pixels
from impasto.raster.resample import resize
from impasto.training.batches import Pairs
from impasto.training.examples import random_window

STEPS_PER_POINT = 20
PICTURES = 4
SIDE = 256


class Journal:
    def __init__(self, folder: Path, validation: Pairs) -> None:
        self._writer = SummaryWriter(str(folder))
        self._validation = validation[:: max(len(validation) // PICTURES, 1)][:PICTURES]
        self._losses: dict[str, list[float]] = defaultdict(list)

    def note(self, stage: str, step: int, losses: Mapping[str, float]) -> None:
        for name, value in losses.items():
            self._losses[f"{stage}/{name}"].append(value)
        if step % STEPS_PER_POINT == 0:
            self._plot(step)

    def validate(self, stage: str, step: int, model: Model, scale: float) -> None:
        """Enlarge a few held-out crops as `impasto upscale` would. Each row is bicubic, result, truth."""
        self._plot(step)
        rows, scores = [], []
        for paths in self._validation:
            truth, reference = (random_window(path, SIDE, np.random.default_rng(0)) for path in paths)
            size = size_of(truth)
            enlargement = model.enlarge(to_pixels(resize(truth, size.shrunk(scale))), size)
            paint = TexturePainter(
                model, enlargement, Atlas.of([[reference]], scale, model), Controls(), seed=0
            )
            bicubic, result = enlargement.bicubic(size.region), paint(size.region).clip(0, 1)
            rows.append(np.hstack([to_pixels(planes) for planes in (bicubic, result, truth)]))
            scores.append(psnr(result, truth))
        if rows:
            self._writer.add_image(f"{stage}/validation", np.vstack(rows), step, dataformats="HWC")
            self._writer.add_scalar(f"{stage}/validation_psnr", fmean(scores), step)
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()

    def _plot(self, step: int) -> None:
        for name, values in self._losses.items():
            self._writer.add_scalar(name, fmean(values), step)
        self._losses.clear()
