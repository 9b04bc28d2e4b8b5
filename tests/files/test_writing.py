import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
from helpers import decibels, every_interface, files_in, fine_band, largest_gap, load, painting, save, small
from PIL import Image, JpegImagePlugin

import impasto
from impasto.render import strips

IIIF = ("--format", "iiif", "--base-url", "https://example.org/iiif/")


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_lossless_files_hold_the_rendered_pixels(source, reference_file, suffix):
    path = impasto.upscale_file(source, f"out.{suffix}", 20, [reference_file]).path
    assert largest_gap(np.asarray(Image.open(path)), impasto.upscale(source, 20, [reference_file])) == 0


@pytest.mark.parametrize("suffix", ["jpg", "avif"])
def test_lossy_defaults_keep_the_texture(source, reference_file, suffix):
    result = np.asarray(Image.open(impasto.upscale_file(source, f"out.{suffix}", 8, [reference_file]).path))
    exact = impasto.upscale(source, 8, [reference_file])
    assert decibels(result, exact) > 38
    assert fine_band(result).std() == pytest.approx(fine_band(exact).std(), rel=0.04)


@pytest.mark.parametrize("suffix", ["jpg", "webp", "avif"])
def test_quality_trades_size(cli, here, suffix):
    job = "upscale", save(here / "in.png", painting()), "--scale=1.1", "--method=bicubic"
    cli(*job, "-o", f"high.{suffix}")
    cli(*job, "-o", f"low.{suffix}", "--quality=40")
    assert Path(f"low.{suffix}").stat().st_size < Path(f"high.{suffix}").stat().st_size / 1.5
    if suffix == "jpg":
        assert JpegImagePlugin.get_sampling(Image.open("low.jpg")) == 0


@pytest.mark.parametrize("suffix", ["png", "tif", "webp", "avif", "jpg"])
@pytest.mark.parametrize("channels", [1, 2, 4])
def test_every_kind_of_pixel_reaches_every_format(suffix, channels):
    pixels = np.dstack([small()[..., : 3 if channels == 4 else 1], np.full((36, 48), 255)])[..., :channels]
    deep = pixels.astype(np.uint16) * 257
    result = np.atleast_3d(load(impasto.upscale_file(deep, f"out.{suffix}", 2, method="bicubic").path))
    assert decibels(result[..., 0], impasto.upscale(deep, 2, method="bicubic")[..., 0]) > 36


def test_a_sixteen_bit_pyramid(cli, source):
    cli("upscale", source, "-o", "out.tif", "--scale=24", "--pyramid", "--depth=16")
    with tifffile.TiffFile("out.tif") as file:
        assert [page.imagewidth for page in file.pages] == [1152, 576, 288, 144]
        assert file.pages.first.is_tiled
        pixels = file.pages.first.asarray()
    assert (pixels % 257).any()
    assert decibels(pixels, impasto.upscale(source, 24)) > 55


def test_wide_strips_that_wait_on_disk_come_back_the_same(source, monkeypatch):
    monkeypatch.setattr(strips, "STRIP_MEMORY", 1000)
    assert (
        largest_gap(load(impasto.upscale_file(source, "out.png", 32).path), impasto.upscale(source, 32)) == 0
    )


def test_a_strip_that_finds_the_temporary_folder_full(source, monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(strips, "STRIP_MEMORY", 1000)
    monkeypatch.setattr("tempfile.TemporaryFile", full)
    with pytest.raises(impasto.OutputError, match="the temporary folder is full"):
        impasto.upscale_file(source, "out.png", method="bicubic")


def test_deep_zoom(cli, here, source):
    cli("upscale", source, "-o", "a [1].dzi", "--scale=16")
    assert decibels(load(here / "a [1]_files/10/1_0.jpg"), impasto.upscale(source, 16)[:511, 509:]) > 38
    assert all(name.endswith(".jpg") for name in files_in(here / "a [1]_files"))


def test_iiif(cli, here, source):
    cli("upscale", source, "-o", "my painting", "--scale=16", *IIIF)
    info = json.loads((here / "my painting/info.json").read_text())
    assert (info["id"], info["width"], info["type"]) == (
        "https://example.org/iiif/my%20painting",
        768,
        "ImageService3",
    )
    assert (
        decibels(
            load(here / "my painting/0,0,512,512/512,512/0/default.jpg"),
            impasto.upscale(source, 16)[:512, :512],
        )
        > 38
    )


@pytest.mark.parametrize("options", [("-o", "out.dzi"), ("-o", "out", *IIIF)])
def test_a_tile_set_is_replaced_whole(cli, here, source, options):
    options += ("--method=bicubic",)
    cli("upscale", source, "--scale=2", *options)
    few = files_in(here)
    assert "Already done" in cli("upscale", source, "--scale=2", *options).out
    assert "--overwrite" in cli.refuses("upscale", source, "--scale=16", *options)
    cli("upscale", source, "--scale=16", "--overwrite", *options)
    cli("upscale", source, "--scale=2", "--overwrite", *options)
    assert files_in(here) == few


def test_no_folder_of_the_users_is_ever_replaced(cli, here, source):
    save(here / "out_files/holiday.png")
    assert "a folder has that name" in cli.refuses("upscale", source, "-o", "out.dzi", "--overwrite")
    with pytest.raises(impasto.OutputError, match="a folder has that name"):
        impasto.upscale_file(
            source, "out_files", format="iiif", base_url="https://example.org", overwrite=True
        )
    assert files_in(here) == ["in.png", "out_files/holiday.png"]


@pytest.mark.parametrize(("suffix", "width"), [("webp", 4096), ("avif", 4097), ("jpg", 16_376)])
def test_sizes_that_a_format_cannot_hold(enlarge, here, suffix, width):
    assert "use TIFF" in enlarge.refusal(save(here / "a.png", small(width, 2)), f"out.{suffix}")


@every_interface
def test_existing_files_are_safe(enlarge, here, source):
    (here / "out.png").write_text("mine")
    assert "--overwrite" in enlarge.refusal(source)
    assert (here / "out.png").read_text() == "mine"


def test_inputs_and_references_are_never_replaced(cli, here, source):
    detail = save(here / "detail.png", small(96, 96))
    os.link(source, "alias.png")
    before = source.read_bytes(), detail.read_bytes()
    for name in ("in.png", "alias.png", "detail.png"):
        assert "an input or a reference" in cli.refuses(
            "upscale", source, "--ref", detail, "-o", name, "--overwrite"
        )
    assert (source.read_bytes(), detail.read_bytes()) == before


def test_a_file_that_appears_meanwhile_is_safe(here, source):
    with pytest.raises(impasto.OutputError, match="exists"):
        impasto.upscale_file(source, "out.png", progress=lambda _: (here / "out.png").write_text("mine"))
    assert (here / "out.png").read_text() == "mine"


@every_interface
def test_a_folder_that_cannot_be_written(enlarge, source):
    assert "can be written" in enlarge.refusal(source, "in.png/out.png")
