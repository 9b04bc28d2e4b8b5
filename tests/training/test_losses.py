"""Each loss against a value worked out by hand, or with SciPy."""

import numpy as np
import pytest
import torch
from pytest import approx  # noqa: PT013
from scipy import ndimage

from impasto.training import losses


def maps(*channels):
    return torch.tensor([channels], dtype=torch.float32)


def test_reconstruction():
    assert losses.reconstruction(maps([[1, 2], [3, 4]]), maps([[1, 0], [4, 9]])) == (0 + 2 + 1 + 5) / 4


def test_haar_hh_is_the_papers_kernel():
    high = np.array([-1, 1]) / np.sqrt(2)
    image = np.random.default_rng(0).random((6, 8))
    expected = np.einsum("yixj,i,j->yx", image.reshape(3, 2, 4, 2), high, high)
    np.testing.assert_allclose(losses.haar_hh(torch.tensor(image)), expected)


def test_texture():
    result = maps([[4, 0], [0, 0]], [[0, 2], [0, 0]])  # HH is (2, −1).
    target = maps([[1, 1], [1, 1]], [[2, 0], [0, 0]])  # HH is (0, 1).
    # The Gram matrices are [[4, −2], [−2, 1]] and [[0, 0], [0, 1]].
    assert losses.texture([result] * 3, [target] * 3, wavelet=True) == approx(3 * np.sqrt(16 + 4 + 4) / 2)
    # Without the wavelet, [[4, 0], [0, 1]] and [[1, ½], [½, 1]].
    assert losses.texture([result], [target], wavelet=False) == approx(np.sqrt(9 + 0.25 + 0.25) / 2)


def test_only_the_wavelet_makes_texture_blind_to_colour():
    features = torch.rand(2, 4, 8, 8)
    assert losses.texture([features + 1], [features], wavelet=True) == approx(0, abs=1e-6)
    assert losses.texture([features + 1], [features], wavelet=False) > 1


def test_degradation():
    result = maps([[1, 3, 0, 0], [5, 7, 0, 8]])  # It shrinks to (4, 2).
    assert losses.degradation(result, maps([[3, 5]]), torch.nn.AvgPool2d(2)) == (1 + 3) / 2


def test_perceptual():
    assert (
        losses.perceptual(maps([[3, 0], [0, 4]], [[5, 12], [0, 0]]), torch.zeros(1, 2, 2, 2)) == (5 + 13) / 2
    )


def test_adversarial_and_its_gradient_penalty():
    def critic(images):  # Its slope at x is 2x.
        return images.square().sum((1, 2, 3))

    result, truth = maps([[0, 4]]), maps([[6, 0]])  # A quarter of the way is (1.5, 3).
    assert losses.adversarial(result, critic) == -16
    expected = 16 - 36 + 10 * (np.hypot(3, 6) - 1) ** 2
    assert losses.critic_loss(result, truth, critic, torch.tensor([0.25])).item() == approx(expected)


def test_the_penalty_trains_the_critic():
    slope = torch.tensor(3.0, requires_grad=True)
    losses.critic_loss(
        maps([[1]]), maps([[1]]), lambda images: slope * images.flatten(), torch.zeros(1)
    ).backward()
    assert slope.grad == 10 * 2 * (3 - 1)


def gaussian(plane, sigma):
    return np.divide(
        *(ndimage.gaussian_filter(each, sigma, mode="constant") for each in (plane, np.ones_like(plane)))
    )


@pytest.fixture
def greys():
    planes = np.random.default_rng(0).random((2, 40, 50)) * np.array([0.5, 1])[:, None, None]
    return planes, [torch.tensor(plane, dtype=torch.float32).expand(1, 3, -1, -1) for plane in planes]


def test_contour(greys):
    (result, truth), images = greys
    weights = np.square(np.gradient(gaussian(truth, 3))).sum(axis=0) + 1e-7
    assert losses.contour(*images) == approx(
        np.sqrt(np.average(gaussian(result - truth, 1.5) ** 2, weights=weights)), rel=1e-3
    )


def test_fraying(greys):
    (result, truth), images = greys
    edges = np.hypot(*np.gradient(gaussian(truth, 3))) > 0.01
    after, before = (np.mean(gaussian(each - truth, 1.5)[edges] ** 2) for each in (result, 0.4))
    found = losses.fraying(images[0], torch.full_like(images[0], 0.4), images[1], torch.tensor(0.01))
    assert 0 < edges.mean() < 0.5
    assert found.item() == approx(np.log(after / before) * edges.mean(), rel=1e-2)


def test_style_ignores_where_features_lie_and_likeness_does_not():
    maps = torch.rand(2, 4, 6, 6)
    assert losses.likeness(3 * maps, maps).tolist() == pytest.approx([(8 / 10) ** 0.5] * 2)
    assert losses.style(3 * maps, maps).tolist() == pytest.approx([(128 / 82) ** 0.5] * 2)
    assert losses.style(maps.flip(3), maps).max() < 1e-3 < losses.likeness(maps.flip(3), maps).min()
