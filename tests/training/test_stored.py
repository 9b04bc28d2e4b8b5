"""Model files, checkpoints and data sets of format 1, as Impasto 0.1.0 wrote them."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, as_jpeg, largest_gap, load, reference, small

import impasto
from impasto.methods.texture.model_file import ModelFile
from impasto.training.batches import read_split
from impasto.training.checkpoint import Checkpoint

STORED = ROOT / "tests" / "stored"


@pytest.mark.parametrize(("kind", "references"), [("bands", []), ("features", [reference()])])
def test_a_model_paints_as_it_did(kind, references):
    result = impasto.upscale(small(12, 9), 4, references, model=STORED / f"{kind}-1.impasto")
    assert largest_gap(result, load(STORED / f"{kind}-1.png")) <= 1


def test_a_bands_model_still_repairs(here):
    worn, model = as_jpeg(small(), 40), STORED / "bands-1.impasto"
    assert "repaired" in impasto.upscale_file(worn, "out.png", 4, model=model).findings[0]
    assert largest_gap(load(here / "out.png"), impasto.upscale(worn, 4, model=model, repair=0)) > 0


def test_a_data_set_keeps_its_pairs():
    pairs = read_split(STORED / "dataset-1", "train")
    assert [(truth.name[-9:], other.name[-9:]) for truth, other in pairs] == 2 * [
        ("000_0.png", "000_1.png"),
        ("001_0.png", "001_1.png"),
    ]


@pytest.mark.slow
def test_a_checkpoint_resumes_with_the_same_command_and_its_model_can_be_trained_further(cli, here):
    (here / "run").mkdir()
    checkpoint = shutil.copy(STORED / "checkpoint-1.safetensors", here / "run" / "checkpoint.safetensors")
    assert Checkpoint.read(checkpoint).position.step == 2
    job = "train", STORED / "dataset-1", "--config", STORED / "checkpoint-1.toml"
    cli(*job, "-o", "run")
    assert ModelFile.read(here / "run" / "model.impasto").kind == "bands"
    cli(*job, "-o", "tuned", "--from", STORED / "bands-1.impasto")
    assert (
        ModelFile.read(here / "tuned" / "model.impasto").prior
        == ModelFile.read(STORED / "bands-1.impasto").prior
    )


@pytest.mark.linux
def test_a_checkpoint_is_neither_open_nor_mapped_once_it_is_read(here):
    """A resumed run keeps it, and Windows could then not replace the file."""
    path = shutil.copy(STORED / "checkpoint-1.safetensors", here)
    checkpoint = Checkpoint.read(path)
    assert path not in Path("/proc/self/maps").read_text()
    assert path not in map(os.path.realpath, Path("/proc/self/fd").iterdir())
    assert checkpoint.tensors
