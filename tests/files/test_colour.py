import io
import struct

import numpy as np
import pytest
import pyvips
from helpers import consistency, decibels, largest_gap, load, reference, save, small
from PIL import Image, ImageCms
from PIL.PngImagePlugin import PngInfo

import impasto
from impasto.files.icc import matrix_profile, srgb_profile

SRGB = ImageCms.createProfile("sRGB")
SPACES = {
    "Adobe RGB": (1 / 2.2, (0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)),
    "ProPhoto": (1 / 1.8, (0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001)),
    "Display P3": (None, (0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06)),
    "grey": (1 / 1.8, None),
}
PROPHOTO = matrix_profile("ProPhoto", *SPACES["ProPhoto"])


def seen(path):
    """The picture in sRGB, by Pillow's colour management."""
    image = Image.open(path)
    profile = io.BytesIO(image.info["icc_profile"])
    return np.asarray(ImageCms.profileToProfile(image, profile, SRGB, outputMode="RGB"))


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("name", ["out.png", "out.jpg", "out.tif"])
def test_profile_and_values_are_kept(enlarge, here, space, name):
    pixels, profile = small()[..., 1] if space == "grey" else small(), matrix_profile(space, *SPACES[space])
    result = Image.open(enlarge(save(here / "a.png", pixels, icc_profile=profile), name))
    assert result.info["icc_profile"] == profile
    assert consistency(np.asarray(result), pixels) > 38


@pytest.mark.parametrize("name", ["out.webp", "out.avif"])
def test_web_formats_keep_the_profile_too(enlarge, here, name):
    assert (
        Image.open(enlarge(save(here / "a.png", icc_profile=PROPHOTO), name)).info["icc_profile"] == PROPHOTO
    )


def test_untagged_input_is_tagged_as_srgb(enlarge, source):
    result = enlarge(source)
    assert largest_gap(seen(result), load(result)) <= 1


def test_a_profile_for_other_pixels_is_ignored(enlarge, here):
    result = Image.open(enlarge(save(here / "a.jpg", small()[..., 1], icc_profile=PROPHOTO)))
    assert result.info["icc_profile"] == srgb_profile(grey=True)


def test_png_gamma_becomes_a_profile(enlarge, here):
    chunks = PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 100_000))  # Linear light
    result = enlarge(save(here / "a.png", pnginfo=chunks))
    assert consistency(seen(result), 1.055 * (small() / 255) ** (1 / 2.4) - 0.055) > 36


def test_png_chromaticities_become_a_profile(enlarge, here):
    chunks = PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 45_455))
    chunks.add(
        b"cHRM", struct.pack(">8I", 31270, 32900, 30000, 60000, 64000, 33000, 15000, 6000)
    )  # Red is green.
    assert consistency(seen(enlarge(save(here / "a.png", pnginfo=chunks))), small()[..., [1, 0, 2]]) > 33


@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_cmyk_goes_through_its_profile(enlarge, here, name):
    muted = small() // 2 + 64
    pyvips.Image.new_from_array(muted, interpretation="srgb").icc_transform(
        "cmyk", input_profile="srgb"
    ).write_to_file(name, Q=98)
    assert consistency(load(enlarge(here / name)), muted) > 28
    assert "from CMYK" in enlarge.notices


def test_lab(enlarge, here):
    lab = ImageCms.profileToProfile(
        Image.fromarray(small()), SRGB, ImageCms.createProfile("LAB"), outputMode="LAB"
    )
    assert consistency(load(enlarge(save(here / "a.tif", lab))), small()) > 37
    assert "from Lab" in enlarge.notices


def test_references_are_brought_to_the_inputs_colours(here):
    wide = ImageCms.profileToProfile(Image.fromarray(reference()), SRGB, io.BytesIO(PROPHOTO))
    right, tagged, untagged = (
        impasto.upscale(small(), 8, [each]).astype(float) for each in (reference(), wide, np.asarray(wide))
    )
    assert np.abs(tagged - right).mean() < np.abs(untagged - right).mean() / 3


def test_tiles_are_converted_to_srgb(here):
    path = save(here / "a.png", small() // 2 + 64, icc_profile=PROPHOTO)
    impasto.upscale_file(path, "out.dzi", 4)
    assert consistency(load(here / "out_files/8/0_0.jpg"), seen(path)) > 36


def test_conversion_on_request(cli, here):
    path = save(here / "a.png", small() // 2 + 64, icc_profile=PROPHOTO)
    (here / "p3.icc").write_bytes(p3 := matrix_profile("P3", *SPACES["Display P3"]))
    for profile, expected in (("srgb", srgb_profile(grey=False)), ("p3.icc", p3)):
        cli("upscale", path, "-o", "out.tif", "--profile", profile, "--overwrite")
        assert Image.open("out.tif").info["icc_profile"] == expected
        assert consistency(seen("out.tif"), seen(path)) > 38


def test_conversion_for_a_press(cli, here):
    press = (
        pyvips.Image.black(1, 1, bands=3).icc_transform("cmyk", input_profile="srgb").get("icc-profile-data")
    )
    (here / "press.icc").write_bytes(press)
    path = save(here / "a.png", small() // 2 + 64)
    cli("upscale", path, "-o", "out.tif", "--profile", "press.icc")
    assert Image.open("out.tif").mode == "CMYK"
    assert decibels(seen("out.tif"), impasto.upscale(path)) > 22
    assert "TIFF or JPEG" in cli.refuses("upscale", path, "-o", "out.png", "--profile", "press.icc")
    assert "not an ICC profile" in cli.refuses("upscale", path, "-o", "b.tif", "--profile", path)
