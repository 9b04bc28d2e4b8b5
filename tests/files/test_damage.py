"""Damage to the pixels is refused. Damage beside them gets a notice."""

import logging
import re
import struct
from collections import Counter

import numpy as np
import pytest
from helpers import decibels, largest_gap, painting, run_measured, save, small
from PIL import Image
from PIL.PngImagePlugin import PngInfo

import impasto
from impasto.files import icc
from impasto.files.scan import open_scan
from impasto.host import library_call

LAYOUTS = {
    "baseline": {},
    "optimised": {"optimize": True, "subsampling": 0},
    "progressive": {"progressive": True},
    "restarts": {"restart_marker_blocks": 3},
}
ODDITIES = {
    "none": lambda content: content,
    "newer JFIF": lambda content: content.replace(b"JFIF\0\1", b"JFIF\0\3"),
    "padded header": lambda content: content.replace(b"\xff\xdb", b"junk\xff\xdb", 1),
    "padded end": lambda content: content[:-2] + bytes(300) + content[-2:],
    "padded data": lambda content: re.sub(
        rb"(?s)(\xff\xda.*?)(\xff[\xc4\xd0\xd9])", rb"\1\0\0\0\0\0\0\0\0\0\0\2", content, count=1
    ),
    "no end marker": lambda content: content[:-2],
}


@pytest.fixture(params=LAYOUTS)
def jpeg(request, here):
    return save(here / "a.jpg", small(100, 75), quality=92, **LAYOUTS[request.param])


@pytest.mark.parametrize("oddity", ODDITIES)
def test_a_whole_jpeg_is_used_whatever_else_is_odd(jpeg, oddity):
    expected = open_scan(jpeg).pixels()
    jpeg.write_bytes(ODDITIES[oddity](jpeg.read_bytes()))
    scan = open_scan(jpeg)
    assert largest_gap(scan.pixels(), expected) == 0
    assert ("no end marker" in " ".join(scan.notices)) == (oddity == "no end marker")


@pytest.mark.parametrize("oddity", ODDITIES)
@pytest.mark.parametrize("missing", [slice(-1100, -500), slice(-30, -2)], ids=["middle", "last rows"])
def test_a_jpeg_that_lacks_bytes_is_refused_whatever_else_is_odd(jpeg, oddity, missing):
    content = bytearray(jpeg.read_bytes())
    del content[missing]
    jpeg.write_bytes(ODDITIES[oddity](bytes(content)))
    with pytest.raises(impasto.InputError, match="damaged"):
        open_scan(jpeg)


def test_a_download_that_ends_in_zeros_is_refused(jpeg):
    jpeg.write_bytes(jpeg.read_bytes()[:-300] + bytes(30_000))
    with pytest.raises(impasto.InputError, match="damaged"):
        open_scan(jpeg)


def test_a_jpeg_with_a_stretch_twice_is_refused(jpeg):
    content = jpeg.read_bytes()
    jpeg.write_bytes(content[:-300] + content[-700:])
    with pytest.raises(impasto.InputError, match="damaged"):
        open_scan(jpeg)


def test_most_slight_damage_that_would_show_is_refused_or_named(here):
    path, random = save(here / "a.jpg", painting(), quality=90), np.random.default_rng(0)
    content, sound = path.read_bytes(), open_scan(path)
    assert not sound.notices
    outcomes = Counter()
    for start in random.integers(1000, len(content) - 1000, 60):
        path.write_bytes(content[:start] + content[start + 4 :])
        try:
            scan = open_scan(path)
        except impasto.InputError:
            outcomes["refused"] += 1
            continue
        if decibels(scan.pixels(), sound.pixels()) < 25:
            outcomes[re.search("jump|left over|$", " ".join(scan.notices))[0] or "missed"] += 1
    assert min(outcomes["jump"], outcomes["left over"]) > 0
    assert outcomes["missed"] < outcomes.total() / 2


def test_sound_jpegs_of_any_size_get_no_notice(here):
    random = np.random.default_rng(0)
    for width, height, quality in random.integers(60, (300, 300, 96), (60, 3)).tolist():
        path = save(here / "a.jpg", painting()[:height, :width], quality=quality)
        assert not open_scan(path).notices


def test_a_progressive_jpeg_that_stops_between_scans_is_refused(here):
    content = save(here / "a.jpg", progressive=True).read_bytes()
    (here / "a.jpg").write_bytes(content[: content.rindex(b"\xff\xc4")])
    with pytest.raises(impasto.InputError, match="damaged"):
        open_scan(here / "a.jpg")


def test_a_jpeg_with_endless_scans_is_refused(here):
    content = save(here / "a.jpg", progressive=True).read_bytes()
    (here / "a.jpg").write_bytes(
        content[:-2] + content[content.rindex(b"\xff\xda") : -2] * 500 + content[-2:]
    )
    with pytest.raises(impasto.InputError, match="more than 500 scans"):
        open_scan(here / "a.jpg")


def test_checking_a_sound_jpeg_logs_no_warning(jpeg, caplog):
    with library_call(), caplog.at_level(logging.WARNING):
        caplog.clear()  # Of what libvips says as it drops the images that earlier tests left in its cache.
        open_scan(jpeg).pixels()
    assert not caplog.records


@pytest.mark.linux
@pytest.mark.parametrize(("side", "cause"), [(36_000, "250 megapixels"), (15_000, "damaged")])
def test_a_tiny_progressive_jpeg_that_claims_a_huge_picture(here, source, side, cause):
    content = bytearray(save(here / "a.jpg", progressive=True).read_bytes())
    struct.pack_into(">HH", content, content.index(b"\xff\xc2") + 5, side, side)
    (here / "a.jpg").write_bytes(content)
    done, megabytes = run_measured(["upscale", source, "--ref=a.jpg", "--scale=2"], cap=4 * 2**30)
    assert cause in done.stderr
    assert megabytes < 300


@pytest.mark.parametrize("chunk", [b"tEXt", b"iCCP", b"pHYs"])
def test_a_bad_checksum_beside_a_pngs_pixels(enlarge, here, chunk):
    texts = PngInfo()
    texts.add_text("Comment", "damaged")
    texts.add_itxt("Title", "Houses")
    options = {"pnginfo": texts, "dpi": (300, 300), "icc_profile": icc.srgb_profile(grey=False)}
    content = bytearray(save(here / "a.png", **options).read_bytes())
    content[content.index(chunk) + 8] ^= 1
    (here / "a.png").write_bytes(content)
    assert Image.open(enlarge(here / "a.png")).info["Title"] == "Houses"
    assert f"{chunk.decode()} chunk is damaged" in enlarge.notices


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize("damage", ["cut short", "no tags", "junk"])
def test_a_damaged_profile_is_left_out_with_a_notice(enlarge, here, name, damage):
    whole = icc.matrix_profile("wide", *icc.PROPHOTO)
    junk = np.random.default_rng(0).bytes(400)
    profile = {"cut short": whole[:300], "no tags": whole[:128].ljust(len(whole), b"\0"), "junk": junk}[
        damage
    ]
    path = save(here / name, icc_profile=profile)
    assert Image.open(enlarge(path)).info["icc_profile"] == icc.srgb_profile(grey=False)
    assert "colour profile is damaged" in enlarge.notices
    assert enlarge(path, "out.dzi").exists()
