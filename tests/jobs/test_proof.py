import numpy as np
import pytest
from helpers import files_in, largest_gap, load, painting, small
from PIL import Image

import impasto
from impasto.jobs import proof
from impasto.jobs.spots import telling_spots
from impasto.raster.region import Size
from impasto.render.renderer import Renderer


@pytest.fixture
def drawn(monkeypatch):
    """What is written on the sheet, and where each picture is put."""
    texts, places = [], []
    write, paste = proof._Canvas.write, proof._Canvas.paste
    monkeypatch.setattr(
        proof._Canvas,
        "write",
        lambda self, text, *at, **how: texts.append(text) or write(self, text, *at, **how),
    )
    monkeypatch.setattr(
        proof._Canvas, "paste", lambda self, part, *at: places.append(at) or paste(self, part, *at)
    )
    return texts, places


def test_each_spot_has_the_pixels_that_its_labels_make(cli, here, source, drawn, press):
    job = "upscale", source, "--print=3x3in", "--ppi=72", "--fill", "--bleed=5mm", "--profile", press
    assert (
        "an A4 proof for 3 × 3 in"
        in cli(*job, "--texture=0.8", "-o", "print.jpg", "--quality=90", "--proof=a.tif").out
    )
    assert files_in(here) == ["a.tif", "in.png"]
    assert (Image.open(here / "a.tif").size, Image.open(here / "a.tif").info["dpi"]) == ((595, 842), (72, 72))
    (texts, places), sheet = drawn, load(here / "a.tif")
    assert texts[:12:4] == ["--texture 0.4", "--texture 0.8", "--texture 1.2"]
    assert not any(str(press.parent) in text for text in texts)
    for column, row in ((0, 0), (1, 3), (2, 1)):
        flags = *texts[4 * column + row].split(), *texts[12 + row].split()[-2:]
        cli(*job, *flags, "-o", "part.tif", "--overwrite")
        part, (left, top) = load(here / "part.tif"), places[4 * column + row]
        assert largest_gap(sheet[top : top + part.shape[0], left : left + part.shape[1]], part) == 0


def test_the_work_does_not_grow_with_the_print(monkeypatch):
    blocks, render = [], Renderer.render
    monkeypatch.setattr(
        Renderer, "render", lambda self, region: blocks.extend(region.squares(768)) or render(self, region)
    )
    result = impasto.upscale_file(
        painting(), "print.tif", method="bicubic", print_size="3m", ppi=100, proof="a.pdf"
    )
    assert (result.path.name, len(blocks)) == ("a.pdf", 4)


def test_the_spots_are_what_they_are_called():
    pixels = np.random.default_rng(0).integers(120, 150, (120, 160), np.uint8)
    pixels[10:40, 10:40:2], pixels[80:110, 10:40], pixels[10:40, 120:150] = 255, pixels[:30, :30] - 110, 200
    pixels[10:40:4, 120:150] = 201
    plan = impasto.Upscaler(method="bicubic").preview(pixels, 8).plan
    spots = list(telling_spots(plan, Size(160, 160)))
    centres = [np.add(region[:2], region[2:]) / 16 for _, region in spots]
    assert np.abs(np.subtract(centres, [(25, 25), (135, 25), (25, 95), (80, 60)])).max() < 8


@pytest.mark.parametrize(
    "pixels",
    [small()[:1, :1], small()[:2], np.dstack([small(), small()[..., 0]])],
    ids=["dot", "strip", "alpha"],
)
def test_any_picture_has_a_proof_at_any_low_resolution(here, pixels):
    options = {"method": "bicubic", "print_size": "1in", "ppi": 20, "depth": 16, "proof": "a.png"}
    assert impasto.upscale_file(pixels, "print.tif", **options).size == (661, 935)
    assert load(here / "a.png").min() == 0


def test_a_proof_never_replaces_the_input(cli, source):
    assert "an input" in cli.refuses(
        "upscale", source, "--method=bicubic", "--print=1in", "--proof", source, "--overwrite"
    )
