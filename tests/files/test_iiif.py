import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, decibels, files_in, load, small
from hypothesis import example, given, settings
from hypothesis import strategies as st
from iiif_rules import check_service

import impasto
from impasto.files import iiif

OPTIONS = {"method": "bicubic", "format": "iiif", "base_url": "https://example.org/ü", "overwrite": True}


@settings(max_examples=8)
@given(st.integers(1, 1500), st.integers(1, 12), st.booleans(), st.booleans())
@example(1025, 2, False, True)
@example(256, 9, True, False)
@example(11_000, 1, False, False)
def test_every_set_meets_level_0(length, breadth, upright, transparent):
    pixels = np.full((length, breadth, 3 + transparent), 99, np.uint8)
    impasto.upscale_file(pixels if upright else pixels.swapaxes(0, 1), "set", 2 + length % 2, **OPTIONS)
    assert set(iiif.names(check_service(Path("set")))) == set(files_in(Path("set")))


def test_the_whole_picture_is_put_together_from_its_tiles(here):
    pixels = np.dstack([small(), np.full((36, 48), 255, np.uint8)])
    pixels[:, :12, 3] = 0
    impasto.upscale_file(pixels, "set", 16, **OPTIONS)
    expected = impasto.upscale(pixels, 16, method="bicubic")
    whole = load(here / "set/full/max/0/default.jpg")
    assert np.array_equal(load(here / "set/full/max/0/default.png"), expected)
    assert decibels(whole[:, 256:], expected[:, 256:, :3]) > 40
    assert whole[:, :128].min() == 255


@pytest.mark.parametrize("name", ["iiif-1", "iiif-1-transparent"])
def test_a_set_of_the_first_release_can_be_replaced(here, name):
    shutil.copytree(ROOT / "tests/stored" / name, "set")
    impasto.upscale_file(small(), "set", 2, **OPTIONS)
    assert check_service(here / "set")["width"] == 96
