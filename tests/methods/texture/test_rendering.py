"""The shipped model, through the whole renderer."""

import numpy as np
import pytest
from helpers import (
    consistency,
    decibels,
    fine_band,
    largest_gap,
    painting,
    period_of,
    reference,
    repetition,
    resized,
    small,
    stripes,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

import impasto
from impasto.jobs.input import Input
from impasto.methods.catalogue import CATALOGUE
from impasto.options import resolve
from impasto.options.method import METHODS
from impasto.raster.region import Region
from impasto.render import renderer

UPSCALER = impasto.Upscaler([reference()])


def test_the_reference_brings_back_the_grain():
    truth = fine_band(painting()).std()
    assert 0.7 < fine_band(UPSCALER.upscale(small())).std() / truth < 1.3
    assert fine_band(impasto.upscale(small(), texture=0)).std() / truth < 0.5


def test_with_nothing_invented_it_is_closer_than_bicubic():
    plain = impasto.upscale(small(), references=[reference()], texture=0)
    assert largest_gap(plain, impasto.upscale(small(), texture=0)) == 0
    assert decibels(plain, painting()) > decibels(resized(small(), 384, 288), painting()) + 0.2


def test_strength_scales_what_is_added():
    plain, half, full, double = (
        impasto.upscale(small(), 8, [reference()], texture=each).astype(float) for each in (0, 0.5, 1, 2)
    )
    assert [(each - plain).std() / (full - plain).std() for each in (half, double)] == pytest.approx(
        [0.5, 2], rel=0.05
    )


def test_a_seed_repeats_its_result():
    first, again, other = (impasto.upscale(small(), 8, [reference()], seed=seed) for seed in (5, 5, 6))
    assert largest_gap(first, again) == 0
    assert largest_gap(first, other) > 5


@pytest.mark.parametrize("scale", [1.05, 1.5, 2, 3.3, 4, 8, 9.6, 16, 32])
def test_results_shrink_back_to_the_input(scale):
    source = small(60, 45) // 2 + 64
    result = UPSCALER.upscale(source, scale)
    assert result.shape == (int(45 * scale + 0.5), int(60 * scale + 0.5), 3)
    assert consistency(result, source) > (50 if scale >= 1.5 else 42)


@pytest.mark.parametrize("scale", [4, 16, 32])
def test_texture_keeps_the_references_pixel_size(scale):
    result = impasto.upscale(np.full((512 // scale,) * 2, 128, np.uint8), scale, [stripes(5)])
    assert period_of(result) == pytest.approx(5, abs=0.2)


@pytest.fixture(scope="module")
def whole():
    return UPSCALER.upscale(small(100, 90), 9.6)


@settings(max_examples=10)
@given(st.integers(0, 859), st.integers(0, 763), st.integers(1, 100), st.integers(1, 100))
def test_any_region_agrees_with_the_whole(whole, left, top, width, height):
    part = UPSCALER.upscale(small(100, 90), 9.6, region=(left, top, width, height))
    assert largest_gap(part, whole[top : top + height, left : left + width]) <= 1


@pytest.mark.parametrize("method", METHODS)
def test_neighbouring_blocks_agree_where_their_windows_overlap(method):
    """Each window is painted on its own, so a margin that is too narrow shows as a difference."""
    options = resolve({"method": method, "references": [reference()] * (method == "texture"), "scale": 4.8})
    chosen = CATALOGUE[method](options)
    paint = chosen.renderer(Input(small(100, 90)).plan(chosen, options)).paint
    first, shared = Region(0, 0, 240, 240), Region(200, 192, 240, 240)
    for second in (Region(200, 0, 480, 240), Region(0, 192, 240, 432), Region(200, 192, 480, 432)):
        ours, theirs = (paint(block)[:, *shared.within(block)] for block in (first, second))
        assert (np.abs(ours - theirs) > 1 / 255).mean() < 0.002  # Rounding may flip a near-tied match.


def test_blocks_leave_no_seams(whole, monkeypatch):
    monkeypatch.setattr(renderer, "BLOCK", 160)
    gaps = np.abs(UPSCALER.upscale(small(100, 90), 9.6).astype(int) - whole)
    assert (gaps > 1).mean() < 0.002  # Rounding may flip a near-tied match.


def test_a_plain_area_gets_texture_that_does_not_repeat():
    sky = (
        np.linspace((70, 110, 170), (150, 170, 190), 96)[:, None].repeat(96, axis=1).round().astype(np.uint8)
    )
    result = impasto.upscale(sky, 8, [painting()])
    band, finest = fine_band(result, sigma=4), fine_band(result)
    power = np.fft.irfft2(np.abs(np.fft.rfft2(band - band.mean())) ** 2)
    assert band.std() > 1
    assert (power[:384, 17:384] / power[0, 0]).max() < 0.15
    assert finest.reshape(48, 16, 48, 16).mean(axis=(0, 2)).std() / finest.std() < 0.06


def test_a_reference_in_other_colours_changes_none():
    result = impasto.upscale(small(), 8, [255 - reference()])
    assert consistency(result, small()) > 48


def test_a_frame_and_a_label_lend_nothing():
    framed = np.array(ImageOps.expand(Image.fromarray(painting(320, 320, seed=1)), 40, "white"))
    framed[60:110, 60:160] = 255 * (np.indices((50, 100, 3))[1] // 3 % 2)
    plain = impasto.upscale(small(96, 72), texture=0).astype(float)
    bare, laid = (
        impasto.upscale(small(96, 72), 8, [each]) - plain for each in (painting(320, 320, seed=1), framed)
    )
    assert np.abs(laid).max() < 1.3 * np.abs(bare).max()
    assert laid.std() == pytest.approx(bare.std(), rel=0.2)


@pytest.mark.slow
def test_thirty_megapixels_from_one_small_reference_are_no_wallpaper():
    sky = (
        np.linspace((70, 110, 170), (150, 170, 190), 600)[:, None]
        .repeat(800, axis=1)
        .round()
        .astype(np.uint8)
    )
    band = fine_band(impasto.upscale(sky, 8, [reference()]), sigma=4).astype(np.float32)
    assert band.std() > 1
    assert repetition(band) < 0.15


def test_a_huge_or_flat_reference_is_usable():
    for detail in (
        np.tile(reference(), (16, 16, 1)),
        np.tile(reference(), (1, 200, 1)),
        np.zeros((64, 64), np.uint8),
    ):
        assert consistency(impasto.upscale(small(), 8, [detail]), small()) > 48
