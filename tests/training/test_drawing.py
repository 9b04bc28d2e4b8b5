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
from impasto.training.drawing_network import DrawingNetwork, Inventor
from impasto.training.graphics import graphic
from impasto.training.hardware import Hardware
from impasto.training.losses import blur
from impasto.training.muon import orthogonalised
from impasto.training.narrow_vgg import telling_half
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


def line(column):
    plane = torch.zeros(1, 1, 64, 64)
    plane[..., column : column + 2] = 0.5
    return plane


def test_even_grain_takes_the_noise_and_leaves_a_line():
    torch.manual_seed(0)
    noise = 0.008 * torch.randn(1, 1, 64, 64)
    left = line(30) + noise - drawing_losses.even_grain(line(30) + noise)
    assert left[..., :24].std() < 0.45 * noise.std()
    assert left[..., 30:32].mean() > 0.49


def test_the_mesh_loss_tells_a_mesh_from_noise():
    torch.manual_seed(0)
    mesh, noise = torch.randn(1, 1, 4, 4).tile(16, 16), torch.randn(1, 1, 64, 64)
    assert drawing_losses.mesh(mesh / mesh.std(), 4) > 5 * drawing_losses.mesh(noise, 4)


def test_restraint_is_stricter_where_the_faithful_drawing_is_right():
    faithful = blur(line(30), 2)
    beside, apart = (
        drawing_losses.restraint(line(30) + 0.1 * line(column), faithful, line(30)) for column in (32, 8)
    )
    assert apart > 10 * beside


def test_the_inventor_treats_all_four_quarters_of_an_input_pixel_alike():
    torch.manual_seed(0)
    inventor, features, drawing = Inventor(4, 8), torch.ones(1, 8, 16, 16), torch.rand(1, 3, 64, 64)
    torch.nn.init.normal_(inventor.tail.weight)
    moved = inventor(features, drawing.roll((2, 2), (2, 3)))
    expected = inventor(features, drawing).roll((2, 2), (2, 3))
    assert expected.std() > 0.01
    torch.testing.assert_close(moved[..., 20:-20, 20:-20], expected[..., 20:-20, 20:-20])


@given(st.integers(0, 10**6))
def test_the_narrow_vgg_keeps_the_channels_that_explain_the_others(seed):
    torch.manual_seed(seed)
    sources = torch.randn(4, 200, dtype=torch.float64)
    channels = torch.cat([sources, 2 * sources])
    assert sorted(each % 4 for each in telling_half(channels.cov())) == [0, 1, 2, 3]


def test_a_network_that_starts_from_a_smaller_one_draws_as_that_does():
    torch.manual_seed(0)
    smaller, grown, picture = StructureUpscaler(4, 8, 2), DrawingNetwork(4, 8, 2), torch.rand(1, 3, 24, 24)
    torch.nn.init.normal_(smaller.tail.weight)
    torch.nn.init.zeros_(grown.coarse.up.weight)
    grown.start_from(smaller.state_dict())
    drawn = grown.eval()(picture, torch.rand(1, 3, 1, 1))
    torch.testing.assert_close(drawn[:, :3], smaller(picture), atol=1e-4, rtol=0)
    assert not drawn[:, 3].any()


@pytest.mark.parametrize("shape", [(16, 72), (72, 16)])
def test_muon_evens_out_the_singular_values(shape):
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalised(torch.randn(shape) * torch.logspace(-1, 0, shape[1])))
    assert 0.6 < values.min() < values.max() < 1.25


@pytest.mark.slow
def test_workers_make_the_same_batches(dataset):
    stage = make_recipe([]).stages["invention"].model_copy(update={"crop": 64, "window": 96, "epochs": 4})
    pairs, hardware = read_split(dataset, "train"), Hardware(torch.device("cpu"))
    batches = Batches(pairs, "invention", stage, DrawingExamples(stage, 4), hardware, 0)
    alone, helped = (list(batches.starting_at(1, workers)) for workers in (0, 2))
    assert len(alone) == batches.steps - 1 > 1
    torch.testing.assert_close(alone, helped, atol=0, rtol=0)
