"""JPEG damage: noticing it, and undoing it."""

import numpy as np
import pytest
from helpers import consistency, decibels, largest_gap, painting, save, shrunk, small
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

import impasto
from impasto.raster.compression import compressed, jpeg_quality


@given(st.integers(20, 95), st.integers(0, 7), st.integers(0, 3), st.booleans())
def test_the_quality_shows_in_the_pixels_however_they_are_turned(quality, extra, turns, subsampled):
    damaged = compressed(small(96 + extra, 72 + extra), quality, subsampled=subsampled)
    assert jpeg_quality(np.rot90(damaged, turns)) == pytest.approx(quality, abs=3)


def test_clean_pictures_show_none():
    random = np.random.default_rng(0)
    gradient = np.linspace(0, 255, 96).astype(np.uint8)[:, None, None].repeat(96, axis=1)
    line_art = 255 * random.integers(2, size=(200, 200, 1), dtype=np.uint8)
    pictures = painting(), small(), small(4, 4), gradient, 0 * gradient, line_art, compressed(small(), 100)
    assert [jpeg_quality(pixels) for pixels in pictures] == [None] * len(pictures)


def blockiness(pixels):
    """Steps between JPEG's blocks against those within them."""
    steps = np.abs(np.diff(pixels.astype(float), axis=1)).mean(axis=(0, 2))
    return steps[7::8].mean() / steps.mean()


def test_blocks_are_not_enlarged():
    clean = shrunk(painting(768, 576), 8)
    damaged = compressed(clean, 30)
    result = shrunk(impasto.upscale(damaged, 8), 8)
    assert blockiness(damaged) > 1.3
    assert blockiness(result) < 1.12
    assert decibels(result, clean) > decibels(damaged, clean) + 0.3


def test_a_web_sites_sharpening_is_undone():
    truth = Image.fromarray(painting(768, 576))
    sharpened = truth.resize((96, 72), Image.Resampling.LANCZOS).filter(ImageFilter.UnsharpMask(0.7, 60, 0))
    damaged, clean = compressed(np.asarray(sharpened), 75), shrunk(painting(768, 576), 8)
    assert consistency(impasto.upscale(damaged, 8), clean) > decibels(damaged, clean) + 1


def test_a_jpeg_gives_the_same_whatever_holds_it(cli, here):
    jpeg = save(here / "a.jpg", small(96, 72), quality=60)
    copy = save(here / "a.png", Image.open(jpeg))
    assert largest_gap(impasto.upscale(jpeg, 4), impasto.upscale(copy, 4)) == 0
    cli("upscale", copy, "-o", "out.png", "--scale=2")
    assert "Repaired quality" in cli("info", "out.png").out
