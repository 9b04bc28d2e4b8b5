"""The drawing model's examples, networks and optimiser."""

import numpy as np
import pytest
import torch
from helpers import decibels, painting, shrunk
from hypothesis import given
from hypothesis import strategies as st

from impasto.raster.region import Size
from impasto.raster.wear import Wear, compression_at, quality_of, worn
from impasto.training import drawing_losses
from impasto.training.band_networks import StructureUpscaler
from impasto.training.batches import Batches, read_split
from impasto.training.drawing_examples import DrawingExamples
from impasto.training.drawing_heads import Inventor
from impasto.training.drawing_network import DrawingNetwork
from impasto.training.graphics import graphic
from impasto.training.hardware import Hardware
from impasto.training.losses import blur
from impasto.training.muon import orthogonalised
from impasto.training.random_wear import random_wear
from impasto.training.recipe import make_recipe


@given(st.integers(0, 10**6))
def test_wear_leaves_the_drawing_in_its_place(seed):
    random = np.random.default_rng(seed)
    truth = graphic(painting()[:192, :192], random)
    small, _ = random_wear(truth, Size(48, 48), random)
    clean = shrunk(truth, 4)
    shifted = [np.roll(clean, step, axis) for step in (1, -1) for axis in (0, 1)]
    assert decibels(small, clean) > max(decibels(small, each) for each in shifted)


def test_softness_is_the_contrast_that_stripes_lose():
    stripes = np.tile(128 + 40 * np.sin(np.arange(256) * np.pi / 8), (256, 1))[..., None].repeat(3, 2)
    truth, random = stripes.astype(np.uint8), np.random.default_rng(0)
    examples = [random_wear(truth, Size(64, 64), random) for _ in range(40)]
    examples.append((worn(shrunk(truth, 4), Wear(0.5, 0.3)), Wear(0.5)))
    errors = [np.log(shrunk(truth, 4).std() / small.std()) - wear.softness for small, wear in examples]
    assert np.median(np.abs(errors)) < 0.06
    assert abs(errors[-1]) < 0.06


@given(st.integers(5, 100))
def test_quality_and_compression_are_inverses(quality):
    assert quality_of(compression_at(quality)) == quality


def test_the_lines_loss_prefers_a_misplaced_line_to_a_blurred_or_a_turned_one():
    truth = torch.zeros(1, 1, 64, 64)
    truth[..., 30:32] = 0.5
    misplaced, blurred, turned = (
        drawing_losses.lines(each, truth) for each in (truth.roll(1, 3), blur(truth, 2), truth.mT)
    )
    assert 2 * misplaced < min(blurred, turned)


def test_the_inventor_cannot_paint_a_pattern():
    inventor = Inventor(4, 8)
    torch.nn.init.normal_(inventor.tail.weight, std=0.1)
    assert inventor(torch.randn(1, 8, 8, 8), torch.full((1, 3, 32, 32), 0.4)).abs().max() < 1e-5


def test_a_network_that_starts_from_a_smaller_one_draws_as_that_does():
    torch.manual_seed(0)
    smaller, grown, picture = StructureUpscaler(4, 8, 2), DrawingNetwork(4, 8, 2), torch.rand(1, 3, 24, 24)
    torch.nn.init.normal_(smaller.tail.weight)
    torch.nn.init.zeros_(grown.coarse.up.weight)
    torch.nn.init.constant_(grown.colourist.tail.bias, -20)
    grown.start_from(smaller.state_dict())
    drawn = grown(picture, torch.rand(1, 3, 1, 1))
    torch.testing.assert_close(drawn[:, :3], smaller(picture), atol=1e-4, rtol=0)
    assert not drawn[:, 3].any()


@pytest.mark.parametrize("shape", [(16, 72), (72, 16)])
def test_muon_evens_out_the_singular_values(shape):
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalised(torch.randn(shape) * torch.logspace(-1, 0, shape[1])))
    assert 0.6 < values.min() < values.max() < 1.25


@pytest.mark.slow
def test_workers_make_the_same_batches(dataset):
    stage = make_recipe([]).stages["lines"].model_copy(update={"crop": 64, "window": 96, "epochs": 4})
    pairs, hardware = read_split(dataset, "train"), Hardware(torch.device("cpu"))
    batches = Batches(pairs, "lines", stage, DrawingExamples(stage, 4), hardware, 0)
    alone, helped = (list(batches.starting_at(1, workers)) for workers in (0, 2))
    assert len(alone) == batches.steps - 1 > 1
    torch.testing.assert_close(alone, helped, atol=0, rtol=0)
