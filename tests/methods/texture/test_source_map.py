"""The map of sources, and the mask that keeps texture off."""

import numpy as np
import pytest
from helpers import files_in, largest_gap, load, reference, save, small
from PIL import Image, ImageColor

import impasto
from impasto.methods.texture.protection import Protection
from impasto.raster.region import Size


def left_half(width=48, height=36):
    return (255 * (np.indices((height, width))[1] < width // 2)).astype(np.uint8)


def test_the_map_shows_each_reference_and_the_strength(cli, here):
    tones = {"dark.png": (40, 30, 20), "light.png": (200, 210, 230)}
    for name, tone in tones.items():
        save(here / name, np.random.default_rng(0).normal(tone, 5, (192, 192, 3)).astype(np.uint8))
    halves = np.hstack([np.asarray(Image.open(name).resize((24, 24))) for name in tones])
    job = "upscale", save(here / "in.png", halves), "--ref=dark.png", "--ref=light.png", "--sources=map.png"
    lines = [line.split() for line in cli(*job).out.splitlines() if line.startswith("  #")]
    legend = {name: colour for colour, *_, name in lines}
    full = load(here / "map.png").astype(float)
    assert full.shape == halves.shape
    for name, part in (("dark.png", full[:, :16]), ("light.png", full[:, 32:])):
        assert 255 * part.mean(axis=(0, 1)) / part.mean(axis=(0, 1)).max() == pytest.approx(
            ImageColor.getrgb(legend[name]), abs=6
        )
    assert "dark.png" in cli("info", "map.png").out.partition("Legend")[2]
    cli(*job, "--texture=0.25", "--overwrite")
    assert load(here / "map.png").mean() / full.mean() == pytest.approx(0.5, abs=0.1)


def test_a_map_is_added_to_a_finished_job_and_replaces_nothing(cli, here, source):
    cli("upscale", source)
    kept = (here / "in-8x.png").stat().st_mtime_ns
    cli("upscale", source, "--sources=map.png")
    assert (files_in(here), (here / "in-8x.png").stat().st_mtime_ns) == (
        ["in-8x.png", "in.png", "map.png"],
        kept,
    )
    assert "an input" in cli.refuses("upscale", source, "--sources", source, "--overwrite")
    assert "that name too" in cli.refuses("upscale", source, "--sources=in-8x.png", "--overwrite")
    assert "is a PNG" in cli.refuses("upscale", source, "--sources=map.jpg")


@pytest.mark.parametrize("kind", ["grey", "large", "red", "black on clear", "1-bit"])
def test_nothing_is_invented_under_the_mask(kind):
    none = 0 * left_half()
    mask = {
        "grey": left_half(),
        "large": left_half(384, 288),
        "red": np.dstack([left_half(), none, none]),
        "black on clear": np.dstack([none, left_half()]),
        "1-bit": Image.fromarray(left_half()).convert("1"),
    }[kind]
    upscaler = impasto.Upscaler([reference()])
    result = upscaler.upscale(small(), protect=mask)
    assert largest_gap(result[:, :165], impasto.upscale(small(), texture=0)[:, :165]) <= 1
    assert largest_gap(result[:, 220:], upscaler.upscale(small())[:, 220:]) <= 1


def test_the_mask_on_the_command_line(cli, here, source):
    mask = save(here / "mask.png", left_half())
    cli("upscale", source, "--protect", mask, "--sources=map.png")
    assert load(here / "map.png")[:, :18].max() < 25 < load(here / "map.png")[:, 28:].mean()
    assert "not this job's" in cli.refuses("upscale", source)
    assert "an input" in cli.refuses("upscale", source, "--protect", mask, "-o", mask, "--overwrite")
    assert "does not fit" in cli.refuses(
        "upscale", source, "--protect", save(here / "a.png", left_half(36, 48))
    )
    assert "one picture" in cli.refuses("upscale", source, "a.png", "--protect", mask)


def with_clear(lightness, clear):
    alpha = np.full_like(lightness, 255)
    alpha[clear] = 0
    return np.dstack([lightness, alpha])


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        (with_clear(left_half(), np.s_[0, -1]), left_half()),
        (with_clear(left_half(), np.s_[:, 36:]), left_half()),
        (with_clear(left_half() // 2, np.s_[0, -1]), left_half() // 2),
        (with_clear(0 * left_half(), np.s_[0, -1]), 0 * left_half()),
        (with_clear(small()[..., 0], np.s_[:, 24:]), left_half()),
        (with_clear(left_half(), np.s_[:]), 0 * left_half()),
    ],
    ids=["a clear pixel", "a clear margin", "grey", "all black", "a cut-out", "all clear"],
)
def test_a_mask_with_transparency_means_what_it_shows(mask, expected):
    assert largest_gap(Protection.read(mask, Size(48, 36)).mask[..., 0], expected) == 0
