"""Enlarging with no reference."""

from itertools import combinations

import numpy as np
import pytest
from helpers import as_jpeg, consistency, fine_band, largest_gap, painting, repetition, scan_of, shrunk, small
from PIL import Image, ImageDraw
from scipy import ndimage

import impasto
from impasto.methods.texture.model_file import SHIPPED, ModelFile

SURFACES = "canvas", "panel", "paper", "print"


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
    assert "use auto or canvas or panel or paper or print" in cli.refuses(
        "upscale", source, "--surface=glass"
    )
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
    web = as_jpeg(shrunk(scan, max(scan.shape) / 600), 80)
    assert ModelFile.read(SHIPPED).prior.surface_of(web) == surface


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


def test_auto_depends_on_the_picture_alone():
    for picture in (small(), 255 - small() // 4, small() // 3):
        sizes = {"scale": 2}, {"scale": 8}, {"print_size": "8x10cm"}
        assert (
            len({impasto.upscale_file(picture, "a.png", dry_run=True, **each).surface for each in sizes}) == 1
        )


def card():
    """Flat shapes on a flat ground."""
    image = Image.new("RGB", (640, 640), (225, 215, 195))
    pen = ImageDraw.Draw(image)
    pen.rectangle((50, 60, 270, 300), (40, 70, 140))
    pen.ellipse((330, 50, 600, 320), (190, 60, 45))
    pen.polygon([(70, 580), (320, 360), (350, 600)], (60, 60, 60))
    return np.asarray(image)


@pytest.mark.parametrize("surface", SURFACES)
def test_grain_is_as_strong_beside_an_edge_as_far_from_it(surface):
    distance = ndimage.distance_transform_edt(ndimage.morphological_gradient(card().sum(axis=2), 3) == 0)
    grain = fine_band(impasto.upscale(shrunk(card(), 8), surface=surface))
    beside, far = grain[(distance >= 8) & (distance <= 28)].std(), grain[distance > 48].std()
    assert far > 0.7
    assert beside < 1.25 * far


def test_a_very_dark_picture_gets_no_brighter():
    dark = small(64, 48) // 64
    assert impasto.upscale(dark, texture=2, repair=0).mean() < dark.mean() + 0.1
    assert impasto.upscale(dark).mean() < dark.mean() + 0.2
