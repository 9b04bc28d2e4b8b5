import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from impasto.raster.edges import steepened
from impasto.raster.region import Region

AREA = Region(20, 20, 44, 44)


def steepen(planes, region=AREA, sigma=1.2, amount=2):
    return steepened(lambda part: planes[:, *part.slices].copy(), region, sigma, amount, 0.08)


def step(height):
    return np.broadcast_to(0.5 + height / 2 * np.tanh((np.arange(64) - 32) / 2), (3, 64, 64)).astype(
        np.float32
    )


def test_a_strong_edge_gets_steeper_with_no_ring_and_a_faint_one_hardly_changes():
    strong, faint = (np.diff(steepen(step(each))) / np.diff(step(each)).max() for each in (0.6, 0.02))
    assert strong.max() > 1.3
    assert strong.min() > -0.01
    assert faint.max() < 1.05


@given(st.integers(0, 99), st.floats(0.6, 5), st.integers(0, 12), st.integers(0, 12))
def test_a_part_agrees_with_the_whole_and_stays_in_range(seed, sigma, left, top):
    planes = np.random.default_rng(seed).random((3, 64, 64), np.float32) * np.float32(
        [[[0.1]], [[1]], [[0.5]]]
    )
    part, whole = Region(20 + left, 20 + top, 40, 40), steepen(planes, sigma=sigma)
    np.testing.assert_allclose(steepen(planes, part, sigma), whole[:, *part.within(AREA)], atol=1e-5)
    assert (whole.max(axis=(1, 2)) <= planes.max(axis=(1, 2))).all()
