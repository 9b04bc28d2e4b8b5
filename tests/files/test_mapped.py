"""A large input's pixels wait in a file."""

import numpy as np
import pytest
import tifffile
from helpers import run_measured, small

from impasto.files import mapped, scan, snapshot
from impasto.files.picture import Picture
from impasto.files.scan import open_scan

LAYOUTS = {
    "plain": {},
    "in strips": {"rowsperstrip": 5},
    "big-endian": {"byteorder": ">"},
    "compressed": {"compression": "zlib"},
    "tiled": {"tile": (16, 16)},
    "mirrored": {"extratags": [(274, "H", 1, 2)]},
    "turned": {"extratags": [(274, "H", 1, 6)]},
}


@pytest.fixture
def all_is_large(monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_HELD_BYTES", 0)
    monkeypatch.setattr(scan, "MAX_BYTES_IN_MEMORY", 0)
    for module in (scan, mapped):
        monkeypatch.setattr(module, "STRIP_BYTES", 1000)


@pytest.mark.parametrize("briefly", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "pixels", [small(), small()[..., 0], small() * np.uint16(251)], ids=["rgb", "grey", "16"]
)
def test_they_are_those_that_memory_would_hold(all_is_large, pixels, layout, briefly):
    tifffile.imwrite("a.tif", pixels, **LAYOUTS[layout])
    opened = open_scan("a.tif")
    np.testing.assert_array_equal(opened.all_pixels(briefly=briefly), opened.pixels(), strict=True)


def test_a_job_keeps_them_if_the_file_is_then_rewritten(all_is_large):
    tifffile.imwrite("a.tif", small())
    picture = Picture.of(open_scan("a.tif"))
    tifffile.imwrite("a.tif", 255 - small())
    np.testing.assert_array_equal(picture.pixels, small())


def test_a_crop_is_not_taken_for_the_whole(all_is_large, cli):
    tifffile.imwrite("a.tif", small())
    cli("upscale", "a.tif", "--crop=8,4,20,10", "--scale=2", "--method=bicubic", "-o", "cut.tif")
    tifffile.imwrite("b.tif", small()[4:14, 8:28])
    cli("upscale", "b.tif", "--scale=2", "--method=bicubic", "-o", "whole.tif")
    np.testing.assert_array_equal(tifffile.imread("cut.tif"), tifffile.imread("whole.tif"))


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize("job", ["--dry-run", "--region=9000,9000,300,300"])
def test_a_part_of_100_megapixels_takes_little_memory(job):
    tifffile.imwrite("a.tif", np.tile(small(100, 100) * np.uint16(257), (100, 100, 1)))
    done, megabytes = run_measured(["upscale", "a.tif", "--scale=2", "-o", "out.tif", job])
    assert done.returncode == 0
    assert megabytes < 500
