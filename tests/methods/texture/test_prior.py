"""Enlarging with no reference."""

from itertools import combinations

import numpy as np
import pytest
from helpers import consistency, fine_band, largest_gap, painting, repetition, scan_of, shrunk, small

import impasto
from impasto.methods.texture.model_file import SHIPPED, ModelFile
from impasto.raster.compression import compressed

SURFACES = "canvas", "panel", "paper"


def test_each_surface_adds_its_own_texture_and_stays_true():
    plain = fine_band(impasto.upscale(small(), texture=0)).std()
    results = [impasto.upscale(small(), surface=surface) for surface in SURFACES]
    for result in results:
        assert 1.5 * plain < fine_band(result).std() < 1.5 * fine_band(painting()).std()
        assert consistency(result, small()) > 50
    assert min(largest_gap(*pair) for pair in combinations(results, 2)) > 10


def test_the_record_says_that_the_texture_is_invented(cli, source):
    assert "built-in paper texture" in cli("upscale", source, "-o", "out.png", "--surface=paper").out
    shown = cli("info", "out.png").out
    assert "is synthetic" in shown
    assert "paper" in shown


def test_unusable_surfaces(cli, source, reference_file):
    assert "use auto or canvas or panel or paper" in cli.refuses("upscale", source, "--surface=glass")
    assert "one or the other" in cli.refuses("upscale", source, "--surface=paper", "--ref", reference_file)
    assert "uses no" in cli.refuses("upscale", source, "--surface=paper", "--method=bicubic")


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "surface"),
    [
        ("bulwer-landscape-with-cattle", "paper"),
        ("goya-manuel-osorio", "panel"),
        ("van-gogh-wheatfield-with-a-reaper", "canvas"),
    ],
)
def test_auto_tells_the_surfaces_of_paintings_that_were_kept_aside(name, surface):
    scan = scan_of(name)
    web = compressed(shrunk(scan, max(scan.shape) / 600), 80)
    assert ModelFile.read(SHIPPED).prior.surface_of(web, 8) == surface


@pytest.mark.parametrize("surface", SURFACES)
def test_a_plain_sky_gets_texture_that_does_not_repeat(surface):
    sky = (
        np.linspace((70, 110, 170), (150, 170, 190), 128)[:, None]
        .repeat(128, axis=1)
        .round()
        .astype(np.uint8)
    )
    band = fine_band(impasto.upscale(sky, surface=surface), sigma=4)
    assert band.std() > 0.5
    assert repetition(band) < 0.15
