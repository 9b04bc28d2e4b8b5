from pathlib import Path

import numpy as np
import pytest
from helpers import decibels, load, small
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

import impasto
from impasto import Epitome


@settings(max_examples=10)
@given(st.integers(0, 99), st.integers(2, 5), st.integers(5, 9), st.sampled_from([0, slice(None)]))
def test_em_never_lowers_its_objective(seed, patch, size, channels):
    history = Epitome.fit(
        small(24, 18)[..., channels], size=size, patch=patch, iterations=12, seed=seed
    ).history
    assert np.diff(history).min() > -1e-9
    assert history[-1] > history[0]


def test_the_posterior_equals_brute_force():
    random = np.random.default_rng(0)
    means, variances = random.random((4, 4, 2)), random.uniform(0.1, 0.5, (4, 4, 2))
    prior, patches = random.dirichlet(np.ones(16)).reshape(4, 4), random.random((5, 3, 3, 2))
    joint = np.tile(prior, (5, 1, 1))
    for number, top, left, y, x, channel in np.ndindex(5, 4, 4, 3, 3, 2):
        pixel = (top + y) % 4, (left + x) % 4, channel
        joint[number, top, left] *= norm.pdf(
            patches[number, y, x, channel], means[pixel], variances[pixel] ** 0.5
        )
    expected = joint / joint.sum(axis=(1, 2), keepdims=True)

    epitome = Epitome(means, variances, prior, patch=3)
    np.testing.assert_allclose(epitome.posterior(patches), expected, rtol=1e-9)
    places, weights = epitome.most_probable(patches)
    np.testing.assert_array_equal(places, expected.reshape(5, -1).argmax(axis=1))
    np.testing.assert_allclose(weights, expected.max(axis=(1, 2)))


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_texture_is_recovered(seed):
    random = np.random.default_rng(seed)
    tile = random.uniform(0.2, 0.8, (6, 6))
    clean = np.tile(tile, (10, 10))
    noisy = clean + random.normal(0, 0.04, clean.shape)
    epitome = Epitome.fit(noisy, size=6, patch=5, iterations=40, seed=seed)
    shifts = [
        np.abs(np.roll(epitome.means[..., 0], shift, (0, 1)) - tile).max() for shift in np.ndindex(6, 6)
    ]
    assert min(shifts) < 0.02
    assert decibels(epitome.reconstruct(noisy), clean) > decibels(noisy, clean) + 12


def test_its_means_are_saved_as_a_picture():
    epitome = Epitome.fit(small(), size=16, iterations=5)
    epitome.save("epitome.png")
    np.testing.assert_allclose(load(Path("epitome.png")) / 255, epitome.means, atol=0.003)
    assert (
        decibels(epitome.reconstruct(small()), small())
        > decibels(small().mean(axis=(0, 1), keepdims=True) / 255, small()) + 8
    )
    with pytest.raises(impasto.OutputError, match="another file"):
        Epitome.fit(small(), size=8, iterations=1).save("epitome.png")
    with pytest.raises(impasto.OutputError, match="no format"):
        epitome.save("epitome.xyz")


def test_what_cannot_be_fitted():
    with pytest.raises(impasto.OptionError, match="at least a patch"):
        Epitome.fit(small(4, 4))
    with pytest.raises(impasto.OptionError, match="as large as one"):
        Epitome.fit(small(), size=3)
    with pytest.raises(impasto.OptionError, match="side and channels"):
        Epitome.fit(small(), iterations=0).posterior(np.zeros((1, 5, 5)))
