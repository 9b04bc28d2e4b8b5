"""Wear: finding it, and undoing it."""

import numpy as np
import pytest
from helpers import as_jpeg, consistency, decibels, largest_gap, painting, save, shrunk, small
from PIL import Image, ImageFilter, ImageOps

import impasto
from impasto.raster.wear import compressed


def findings(pixels, **options):
    return " ".join(impasto.upscale_file(np.asarray(pixels), "a.png", dry_run=True, **options).findings)


def clean():
    return Image.fromarray(shrunk(painting(768, 576), 6))


@pytest.mark.parametrize(
    "wear",
    [
        pytest.param(lambda image: compressed(image, "JPEG", quality=75), id="jpeg"),
        pytest.param(lambda image: compressed(image, "JPEG", quality=60).crop((3, 5, 120, 90)), id="cropped"),
        pytest.param(lambda image: compressed(image, "JPEG", quality=50).resize((110, 82)), id="resized"),
        pytest.param(lambda image: compressed(image, "WEBP", quality=70), id="webp"),
        pytest.param(lambda image: compressed(image, "AVIF", quality=45), id="avif"),
    ],
)
def test_compression_shows_in_the_pixels(wear):
    assert "compression" in findings(wear(clean()))


def test_blur_and_noise_are_named():
    noise = np.random.default_rng(0).normal(0, 6, (96, 128, 3))
    assert "blur" in findings(compressed(clean().filter(ImageFilter.GaussianBlur(0.9)), "JPEG", quality=90))
    assert "noise" in findings((np.asarray(clean()) + noise).clip(0, 255).astype(np.uint8))


def test_clean_pictures_show_none():
    bordered = ImageOps.expand(clean(), 40, (200, 190, 170))
    pictures = clean(), clean().convert("L"), bordered, small(), small(4, 4), np.zeros((64, 64), np.uint8)
    assert [findings(each) for each in pictures] == [""] * len(pictures)


def test_repair_runs_from_the_inputs_own_pixels_to_the_mended_ones():
    worn = as_jpeg(np.asarray(clean())[:48, :64], 40)
    none, half, whole = (consistency(impasto.upscale(worn, 4, repair=each), worn) for each in (0, 0.5, 1))
    assert none > max(half, 50)
    assert half > whole
    assert findings(worn, repair=0).startswith("found and kept")


@pytest.mark.parametrize("scale", [2, 8, 20])
def test_edges_are_crisp_at_any_factor_and_sharpen_steepens_them(scale):
    disc = np.hypot(*np.indices((192, 192)) - 95.5) < 60
    source = shrunk(np.where(disc, 60, 200).astype(np.uint8), 8)

    def steepest(**options):
        return np.abs(np.diff(impasto.upscale(source, scale, **options).astype(float))).max()

    soft, usual, hard = (steepest(texture=0, sharpen=each) for each in (0, 1, 2))
    assert soft < usual < hard
    assert usual > (1.3 if scale == 2 else 2) * steepest(method="bicubic")


def blockiness(pixels):
    """Steps between JPEG's blocks against those within them."""
    steps = np.abs(np.diff(pixels.astype(float), axis=1)).mean(axis=(0, 2))
    return steps[7::8].mean() / steps.mean()


def test_blocks_are_not_enlarged():
    clean = shrunk(painting(768, 576), 8)
    damaged = as_jpeg(clean, 30)
    result = shrunk(impasto.upscale(damaged, 8), 8)
    assert blockiness(damaged) > 1.3
    assert blockiness(result) < 1.12
    assert decibels(result, clean) > decibels(damaged, clean) + 0.3


def test_a_web_sites_sharpening_is_undone():
    truth = Image.fromarray(painting(768, 576))
    sharpened = truth.resize((96, 72), Image.Resampling.LANCZOS).filter(ImageFilter.UnsharpMask(0.7, 60, 0))
    damaged, clean = as_jpeg(np.asarray(sharpened), 75), shrunk(painting(768, 576), 8)
    assert consistency(impasto.upscale(damaged, 8), clean) > decibels(damaged, clean) + 1


def test_a_jpeg_gives_the_same_whatever_holds_it(cli, here):
    jpeg = save(here / "a.jpg", small(96, 72), quality=60)
    copy = save(here / "a.png", Image.open(jpeg))
    assert largest_gap(impasto.upscale(jpeg, 4), impasto.upscale(copy, 4)) == 0
    cli("upscale", copy, "-o", "out.png", "--scale=2")
    shown = cli("info", "out.png").out
    assert all(name in shown for name in ("Repaired quality", "Wear", "Repair ", "Sharpen"))
