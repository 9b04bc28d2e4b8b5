import numpy as np
from helpers import resized
from hypothesis import given
from hypothesis import strategies as st

from impasto.raster.mosaic import Mosaic
from impasto.raster.region import Region, Size
from impasto.raster.resample import doubled, resample, resize, shrink_cells

sizes = st.builds(Size, st.integers(1, 90), st.integers(1, 90))


def noise(size):
    return np.random.default_rng(0).random((2, size.height, size.width), np.float32)


@st.composite
def parts(draw):
    size = draw(sizes)
    left, top = (draw(st.integers(0, side - 1)) for side in size)
    right, bottom = draw(st.integers(left + 1, size.width)), draw(st.integers(top + 1, size.height))
    return size, Region(left, top, right, bottom)


@given(sizes, sizes)
def test_resizing_agrees_with_pillow(size, target):
    planes = noise(size)
    expected = resized(planes.transpose(1, 2, 0), *target)
    np.testing.assert_allclose(resize(planes, target).transpose(1, 2, 0), expected, atol=1e-5)


@given(sizes, parts())
def test_a_region_is_a_crop_of_the_whole(size, part):
    planes, (target, region) = noise(size), part
    window = resample(lambda wanted: planes[:, *wanted.slices], size, target, region)
    np.testing.assert_allclose(window, resize(planes, target)[:, *region.slices], atol=1e-5)


@given(parts(), st.integers(3, 40), st.sampled_from([0, 2000, 10**6]))
def test_a_mosaic_reads_as_the_array_whatever_it_can_keep(part, side, memory):
    size, region = part
    planes = noise(size)
    mosaic, roomy = (
        Mosaic(size, side, lambda tile: planes[:, *tile.slices], 2, each) for each in (memory, 10**9)
    )
    for wanted in (region, size.region, region):
        np.testing.assert_array_equal(mosaic.read(wanted), roomy.read(wanted))
        np.testing.assert_allclose(mosaic.read(wanted, slice(1)), planes[:1, *wanted.slices], atol=2**-15)


@given(st.integers(1, 30), st.integers(1, 30))
def test_doubling_is_resizing_but_for_the_border(width, height):
    planes = np.random.default_rng(0).random((3, height, width), np.float32)
    quick, general = doubled(planes), resize(planes, Size(2 * width, 2 * height))
    assert quick.shape == general.shape
    np.testing.assert_allclose(quick[:, 4:-4, 4:-4], general[:, 4:-4, 4:-4], atol=1e-5)


def test_shrinking_from_cells_reads_only_its_window():
    cells, region = np.random.default_rng(0).random((1, 60, 80), np.float32), Region(5, 4, 12, 9)
    window = Region(10, 8, 60, 50)
    part = shrink_cells(cells[:, *window.slices], window, 2, Size(160, 120), Size(20, 15), region)
    np.testing.assert_allclose(part, resize(cells, Size(20, 15))[:, *region.slices], atol=1e-5)
