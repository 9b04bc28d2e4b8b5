"""The batch for each step of a stage."""

import json
import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from impasto.errors import InputError
from impasto.files.pairs import pairs_in
from impasto.training.dataset import FORMAT, MANIFEST
from impasto.training.examples import Example, random_sample
from impasto.training.hardware import Hardware
from impasto.training.recipe import Stage

Batch = dict[str, Tensor]
Pairs = Sequence[tuple[Path, Path]]
Prepare = Callable[[Path, Path, np.random.Generator], Example]


def read_split(dataset: Path, split: str) -> Pairs:
    """Each truth with its reference."""
    try:
        newer = json.loads((dataset / MANIFEST).read_bytes())["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{dataset}: not a data set; make one with `impasto dataset`") from error
    if newer:
        raise InputError(f"{dataset}: made by a newer Impasto; upgrade to use it")
    if split != "train" and not any((dataset / split).glob("*")):
        return []
    pairs = []
    for _, group in groupby(pairs_in(dataset / split), key=lambda pair: pair.stem.rpartition("-")[0]):
        # A compact set stores no references, since each is the next truth of the same painting.
        own = list(group)
        pairs += [
            (pair.truth, pair.reference or after.truth)
            for pair, after in zip(own, own[1:] + own[:1], strict=True)
        ]
    return pairs


class Batches(Dataset[Example]):
    """Draws samples from a pool of prepared pairs that slides through the data set.

    A batch depends on the seed and the step alone, so a resumed run goes on exactly as it would have.
    """

    def __init__(
        self, pairs: Pairs, name: str, stage: Stage, prepare: Prepare, hardware: Hardware, seed: int
    ) -> None:
        self._pairs = pairs
        self._stage, self._prepare, self._hardware = stage, prepare, hardware
        self._seed = [seed, zlib.crc32(name.encode())]
        self._pool: dict[int, Example] = {}
        samples = stage.epochs * len(pairs) * stage.samples_per_pair
        self.steps = math.ceil(samples / (stage.batch * self._hardware.processes))

    def starting_at(self, step: int, workers: int) -> Iterator[Batch]:
        """With `workers`, that many processes make the batches ahead. They are the same batches."""
        context = "spawn" if workers else None  # libvips does not survive a fork.
        loader: DataLoader[Example] = DataLoader(
            self, None, sampler=range(step, self.steps), num_workers=workers, multiprocessing_context=context
        )
        for arrays in loader:
            yield {name: self._hardware.put(array.numpy()) for name, array in arrays.items()}

    def __getitem__(self, step: int) -> Example:
        stage, hardware = self._stage, self._hardware
        oldest = step * stage.batch // stage.samples_per_pair
        self._pool = {number: example for number, example in self._pool.items() if number >= oldest}
        random = np.random.default_rng([*self._seed, 0, step, hardware.rank])
        numbers = (oldest + random.integers(stage.pool, size=stage.batch)).tolist()
        samples = [random_sample(self._example(number), stage.crop, random) for number in numbers]
        return {name: np.stack([sample[name] for sample in samples]) for name in samples[0]}

    def _example(self, number: int) -> Example:
        if number not in self._pool:
            hardware = self._hardware
            epoch, place = divmod(number * hardware.processes + hardware.rank, len(self._pairs))
            order = np.random.default_rng([*self._seed, 1, epoch]).permutation(len(self._pairs))
            truth, reference = self._pairs[order[place]]
            random = np.random.default_rng([*self._seed, 2, epoch, place])
            self._pool[number] = self._prepare(truth, reference, random)
        return self._pool[number]
