"""Public test files, each shrunk back and compared with another decoder's picture of it."""

import io
from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import pyvips
from helpers import SHARED, consistency, load, resized, unit
from PIL import Image, ImageCms, ImageOps

import impasto
from impasto.files.icc import linear_to_srgb

CORPUS = SHARED / "data/formats"
FILES = sorted(path for path in CORPUS.glob("*/*") if path.parent.name != "icc")
REFUSED = "10ct_32bit_128.tiff"
SRGB = ImageCms.createProfile("sRGB")

pytestmark = [pytest.mark.shared, pytest.mark.filterwarnings("ignore")]


def decoded(path):
    """In the file's own colour space unless that is CMYK or Lab."""
    if path.parent.name == "pngsuite":  # Pillow misses the transparency of some grey ones.
        return imagecodecs.png_decode(path.read_bytes())
    pillow_heif.register_heif_opener()
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode.startswith("I"):
        grey = np.asarray(image) / (4095 if path.name.startswith("12bit") else 65535)
        return np.dstack([grey] * 3 + [np.asarray(image) != image.info.get("transparency", -1)])
    if image.mode == "CMYK":
        press = (
            pyvips.Image.black(1, 1, bands=3)
            .icc_transform("cmyk", input_profile="srgb")
            .get("icc-profile-data")
        )
        profile = io.BytesIO(image.info.get("icc_profile") or press)
        flags = ImageCms.Flags.BLACKPOINTCOMPENSATION
        image = ImageCms.profileToProfile(
            image, profile, SRGB, ImageCms.Intent.RELATIVE_COLORIMETRIC, "RGB", flags=flags
        )
    if image.mode == "LAB":
        image = ImageCms.profileToProfile(image, ImageCms.createProfile("LAB"), SRGB, outputMode="RGB")
    return unit(np.asarray(image.convert("RGBA")))


def under_srgb_curve(pixels, gamma):
    pixels = unit(pixels)
    colours = pixels[..., : 3 if pixels.shape[2] > 2 else 1]
    colours[:] = linear_to_srgb(colours ** (1 / gamma))
    return pixels


def on_grey(pixels):
    pixels = unit(pixels)
    if pixels.shape[2] % 2:
        return pixels * np.ones(3)
    return 0.5 + (pixels[..., :-1] - 0.5) * pixels[..., -1:] * np.ones(3)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["texture"])
@pytest.mark.parametrize("path", [path for path in FILES if path.name != REFUSED], ids=lambda path: path.name)
def test_result_shrinks_back_to_the_picture(path, enlarge, reference_file):
    # A PNG in or near linear light is enlarged under sRGB's curve, so it shrinks back under that curve.
    gamma = Image.open(path).info.get("gamma", 0) if path.suffix == ".png" else 0
    expected = on_grey(under_srgb_curve(decoded(path), gamma) if gamma >= 1 else decoded(path))
    height, width = expected.shape[:2]
    part = min(width, 300), min(height, 300)
    left, top = (width - part[0]) // 2, (height - part[1]) // 2
    region = tuple(2 * value for value in (left, top, *part))
    if path.name == "pal4rle.bmp":  # It is dithered, and a repair rightly takes that away.
        impasto.upscale_file(path, "out.tif", 2, [reference_file], region=region, repair=0)
    else:
        enlarge(path, "out.tif", 2, region)
    result = load(Path("out.tif"))
    result = on_grey(under_srgb_curve(result, 1) if gamma == 1 else result)  # Only that gets its curve back.
    expected = expected[top : top + part[1], left : left + part[0]]
    # Hard edges cannot shrink back exactly without overshooting white, so bicubic's round trip sets the bar.
    bar = consistency(resized(expected, *region[2:]).clip(0, 1), expected)
    assert consistency(result, expected) > min(bar - 1, 38)


def test_a_tiff_without_a_colour_model_is_refused(enlarge):
    assert "what colours" in enlarge.refusal(CORPUS / "tiff" / REFUSED)
