"""Index, noise, transfer and projection, each on its own."""

from functools import partial

import numpy as np
import pytest
from helpers import consistency, small
from hypothesis import given
from hypothesis import strategies as st

from impasto.methods.texture.index import Index
from impasto.methods.texture.noise import noise
from impasto.methods.texture.patches import Matches, Patching
from impasto.methods.texture.screening import shows_paint
from impasto.methods.texture.transfer import transfer
from impasto.raster.planes import read_planes
from impasto.raster.project import projected
from impasto.raster.region import Region, Size

PATCHING = Patching(cell=4, side=8, stride=6, step=3, context=6, focus=10)
regions = st.builds(
    lambda x, y, w, h: Region(x, y, x + w, y + h), *[st.integers(0, 60)] * 2, *[st.integers(1, 90)] * 2
)


def test_the_index_finds_points_that_it_holds():
    points = np.random.default_rng(0).normal(size=(5000, 12)).astype(np.float32)
    np.testing.assert_array_equal(
        Index.of(points).nearest(points, np.zeros((5000, 8), np.float32)), np.arange(5000)
    )


def test_the_index_copes_with_identical_points():
    assert Index.of(np.ones((300, 8), np.float32)).nearest(*np.zeros((2, 2, 8), np.float32)).tolist() == [
        0,
        0,
    ]


@given(regions, st.integers(0, 2**63))
def test_noise_depends_on_position_alone(region, seed):
    outer = region.grown(70)
    np.testing.assert_array_equal(noise(region, 3, seed), noise(outer, 3, seed)[region.within(outer)])


def test_noise_is_uniform_and_uncorrelated():
    values = noise(Region(-99, -99, 101, 101), 2, 0)
    assert (values.mean(), values.var()) == pytest.approx((0, 1 / 3), abs=0.01)
    for other in (
        noise(Region(-98, -99, 102, 101), 2, 0),
        noise(Region(-99, -99, 101, 101), 2, 1),
        values[..., ::-1],
    ):
        assert abs((values * other).mean()) < 0.01


@given(regions, st.integers(1, 5))
def test_continuing_matches_copy_maps_of_any_depth_exactly(region, depth):
    atlas = np.random.default_rng(0).normal(size=(depth, 240, 240)).astype(np.float32)
    patches = PATCHING.covering(region)
    rows, columns = np.meshgrid(
        np.array(patches.rows) * 6 + 7, np.array(patches.columns) * 6 + 9, indexing="ij"
    )
    matches = Matches(patches, rows, columns, np.ones(rows.shape, np.float32))
    laid, halved = transfer([atlas, atlas[:2, ::2, ::2].copy()], PATCHING, matches, region, average=False)
    np.testing.assert_allclose(
        halved, atlas[:2, ::2, ::2][:, *region.shifted(36, 28).cells(2).slices], atol=1e-5
    )
    np.testing.assert_allclose(laid, atlas[:, *region.shifted(36, 28).slices], atol=1e-5)


@pytest.mark.parametrize("average", [False, True])
def test_overlaps_keep_the_variance_or_the_mean(average):
    random = np.random.default_rng(0)
    atlas = (np.ones((1, 900, 900)) if average else random.normal(size=(1, 900, 900))).astype(np.float32)
    region = Size(1200, 1200).region
    patches = PATCHING.covering(region)
    rows, columns = random.integers(200, size=(2, *patches.size))
    matches = Matches(patches, rows, columns, np.ones(rows.shape, np.float32))
    (laid,) = transfer([atlas], PATCHING, matches, region, average=average)
    power_by_phase = (laid**2).reshape(50, 24, 50, 24).mean(axis=(0, 2))
    np.testing.assert_allclose(power_by_phase, 1, atol=1e-5 if average else 0.13)


@given(st.floats(1.6, 20))
def test_projection_makes_anything_shrink_to_the_source(scale):
    source = small(20, 15)
    size = Size(round(20 * scale), round(15 * scale))
    planes = np.random.default_rng(0).normal(0.5, 0.05, (3, size.height, size.width)).astype(np.float32)
    planes = projected(lambda _: planes, size.region, size, partial(read_planes, source), Size(20, 15))
    assert consistency(planes.transpose(1, 2, 0), source) > 55


def test_a_line_of_colour_alone_is_not_paint():
    random = np.random.default_rng(0)
    luma = random.normal(0, 0.02, (1, 256, 256)).astype(np.float32)
    chroma = random.normal(0, 0.005, (2, 128, 128)).astype(np.float32)
    chroma[0, :, 100:102] += 0.1
    usable = shows_paint(luma, chroma, np.ones((1, 64, 64), np.float32), PATCHING)
    assert usable[:, :35].all()
    assert not usable[:, 44:51].any()


def test_levels_down_to_one_sample_a_cell_are_laid_alike():
    patching, region = Patching(cell=4, side=3, stride=2, step=2, context=0, focus=3), Region(0, 0, 40, 24)
    patches = patching.covering(region)
    rows, columns = np.random.default_rng(0).integers(10, size=(2, *patches.size[::-1]))
    matches = Matches(patches, rows, columns, np.ones(rows.shape, np.float32))
    levels = [np.ones((5, 64 >> level, 64 >> level), np.float32) for level in range(3)]
    for level, laid in enumerate(transfer(levels, patching, matches, region, average=True)):
        np.testing.assert_allclose(laid, np.ones((5, 24 >> level, 40 >> level)), atol=1e-5)
