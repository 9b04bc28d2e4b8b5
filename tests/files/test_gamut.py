import re

import numpy as np
import pytest
from helpers import load, small
from PIL import Image, ImageCms

import impasto


def notices(pixels, profile, **options):
    result = impasto.upscale_file(
        pixels, "out.tif", 2, method="bicubic", profile=profile, overwrite=True, **options
    )
    return " ".join(result.notices)


def test_the_share_that_a_press_cannot_print(press):
    pixels = np.tile(np.linspace(0, 255, 40).astype(np.uint8)[None, :, None], (40, 1, 3))
    assert notices(pixels, press) == notices(pixels[..., 0], press) == notices(small(), "srgb") == ""
    pixels[:10] = 0, 0, 255
    assert re.match("25% of the picture is outside", notices(pixels, press))
    assert notices(np.dstack([pixels, 255 - pixels[..., 2] + pixels[..., 0]]), press) == ""


@pytest.mark.parametrize("intent", ["relative", "perceptual"])
def test_the_intent_reaches_the_conversion(here, press, intent):
    """Against Pillow, with one table spoilt so that the two intents differ widely."""
    profile = bytearray(press.read_bytes())
    perceptual, other = profile.index(b"B2A0"), profile.index(b"B2A1")
    start, length = (int.from_bytes(profile[other + at : other + at + 4]) for at in (4, 8))
    table = profile[start : start + length]
    table[length // 2 :] = bytes(length - length // 2)
    profile[perceptual + 4 : perceptual + 12] = len(profile).to_bytes(4) + length.to_bytes(4)
    profile += table
    profile[:4] = len(profile).to_bytes(4)
    (here / "spoilt.icc").write_bytes(profile)
    notices(small(), "spoilt.icc", intent=intent)
    plain = Image.fromarray(impasto.upscale(small(), 2, method="bicubic"))
    for number, name in enumerate(("perceptual", "relative")):
        flags = ImageCms.Flags.BLACKPOINTCOMPENSATION
        inks = ImageCms.profileToProfile(
            plain, ImageCms.createProfile("sRGB"), "spoilt.icc", number, "CMYK", flags=flags
        )
        assert (np.abs(load(here / "out.tif") - np.asarray(inks, int)).mean() < 2) == (name == intent)


def test_a_profile_without_tables_has_no_perceptual_intent():
    assert "no perceptual table" in notices(small(), "srgb", intent="perceptual")
