"""Colour that is stated without an ICC profile, linear light, and printers' profiles."""

import io
import struct

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from helpers import decibels, fine_band, load, save, small
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base

import impasto
from impasto.files import exif, icc
from impasto.files.containers import png_chunk

SRGB = ImageCms.createProfile("sRGB")
LINEAR = icc.matrix_profile("linear", 1, icc.SRGB_CHROMATICITIES)
# Linear sRGB to each space, from their standards' published matrices.
TO_ADOBE = np.array([[0.7152, 0.2848, 0], [0, 1, 0], [0, 0.0412, 0.9588]])
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
VIVID = (
    np.array([[[220, 60, 50], [60, 200, 70]], [[50, 70, 210], [128, 128, 128]]], np.uint8)
    .repeat(16, 0)
    .repeat(16, 1)
)


def in_space(matrix, curve=icc.linear_to_srgb):
    return (255 * curve(icc.srgb_to_linear(VIVID / 255) @ matrix.T)).round().astype(np.uint8)


def seen(path):
    """In sRGB, by Pillow's colour management."""
    image = Image.open(path)
    return np.asarray(ImageCms.profileToProfile(image, io.BytesIO(image.info["icc_profile"]), SRGB))


def assert_vivid(path):
    assert (
        np.abs(seen(path)[32::64, 32::64].astype(int) - VIVID[8::16, 8::16]).max() <= 8
    )  # Unconverted, it is off by 50 or so.


def with_code_points(path, pixels, primaries, transfer):
    if path.suffix == ".png":
        content = save(path, pixels).read_bytes()
        path.write_bytes(content[:33] + png_chunk(b"cICP", bytes([primaries, transfer, 0, 1])) + content[33:])
    elif path.suffix == ".avif":
        path.write_bytes(
            imagecodecs.avif_encode(pixels, 95, primaries=primaries, transfer=transfer, speed=10)
        )
    else:
        points = {"color_primaries": primaries, "transfer_characteristics": transfer}
        pillow_heif.from_pillow(Image.fromarray(pixels)).save(path, quality=-1, chroma=444, **points)
    return path


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
@pytest.mark.parametrize("way", ["index", "code", "numbers"])
def test_adobe_rgb_that_only_exif_states(enlarge, here, name, way):
    tags = Image.Exif()
    tags[IFD.Exif] = {Base.ColorSpace: 2 if way == "code" else 65535}
    if way == "index":
        tags[IFD.Exif][IFD.Interop] = {Base.InteropIndex: "R03"}
    if way == "numbers":
        tags.update({Base.WhitePoint: icc.D65, Base.PrimaryChromaticities: icc.ADOBE_RGB[1][2:]})
        tags[IFD.Exif][Base.Gamma] = 2.2
    pixels = in_space(TO_ADOBE, lambda light: light ** (1 / 2.2))
    assert_vivid(enlarge(save(here / name, pixels, exif=tags.tobytes(), quality=100)))


def test_adobe_rgb_in_a_tiffs_exif(enlarge, here):
    with save(here / "a.tif", in_space(TO_ADOBE, lambda light: light ** (1 / 2.2))).open("r+b") as file:
        exif.add_to(file, {(IFD.Interop, Base.InteropIndex): exif.Tag(exif.ASCII, b"R03\0")})
    assert_vivid(enlarge(here / "a.tif"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [("ff0a08101090c98d08", None), ("ff0a08100104e4d1230e070000000808", "PQ")],
    ids=["P3", "PQ"],
)
def test_code_points_in_jpeg_xl(enlarge, here, content, cause):
    """Each is cjxl's lossless file of four pixels of (203, 74, 60)."""
    (here / "a.jxl").write_bytes(bytes.fromhex(content + "02010044004b12a5428524166860f3c007600cf75000"))
    if cause:
        assert cause in enlarge.refusal(here / "a.jxl")
    else:
        assert seen(enlarge(here / "a.jxl"))[0, 0] == pytest.approx(VIVID[0, 0], abs=2)


def test_uncalibrated_alone_is_not_adobe_rgb(enlarge, here):
    tags = Image.Exif()
    tags[IFD.Exif] = {Base.ColorSpace: 65535}
    assert_vivid(enlarge(save(here / "a.png", VIVID, exif=tags)))


@pytest.mark.parametrize("name", ["a.avif", "a.heic", "a.png"])
@pytest.mark.parametrize(
    ("points", "pixels"),
    [
        ((12, 13), in_space(TO_P3)),
        ((9, 4), in_space(TO_2020, lambda light: light ** (1 / 2.2))),
        ((1, 13), VIVID),
    ],
    ids=["Display P3", "BT.2020", "sRGB"],
)
def test_code_points(enlarge, here, name, points, pixels):
    assert_vivid(enlarge(with_code_points(here / name, pixels, *points)))


@pytest.mark.parametrize("name", ["a.avif", "a.heic", "a.png"])
@pytest.mark.parametrize(("transfer", "curve"), [(16, "PQ"), (18, "HLG")])
def test_hdr_is_refused_by_name(enlarge, here, name, transfer, curve):
    assert f"HDR ({curve})" in enlarge.refusal(with_code_points(here / name, VIVID, 9, transfer))


def test_floats_past_white_get_a_notice(enlarge, here):
    tifffile.imwrite("a.tif", (VIVID / 150).astype(np.float32))
    assert load(enlarge(here / "a.tif")).max() == 65535
    assert "HDR highlights" in enlarge.notices


def test_a_png_in_video_range(enlarge, here):
    content = save(here / "a.png", (VIVID / 255 * 219 + 16).round().astype(np.uint8)).read_bytes()
    (here / "a.png").write_bytes(content[:33] + png_chunk(b"cICP", bytes([1, 13, 0, 0])) + content[33:])
    assert_vivid(enlarge(here / "a.png"))


def paper_profile():
    """An RGB printer whose black is L* 18, as a matrix profile whose curves start there."""
    profile = icc.srgb_profile(grey=False)
    light = 0.0252 + 0.9748 * icc.srgb_to_linear(np.linspace(0, 1, 1024))
    start = profile.index(b"curv") + 12
    return profile.replace(profile[start : start + 2048], (light * 65535).astype(">u2").tobytes()).replace(
        b"mntr", b"prtr"
    )


def test_shadows_stay_apart_on_a_paper_with_a_weak_black(here):
    (here / "paper.icc").write_bytes(paper_profile())
    ramp = np.tile(np.arange(2, 40, 4, dtype=np.uint8).repeat(4)[:, None], (4, 1, 3))
    result = load(impasto.upscale_file(ramp, "out.tif", 2, method="bicubic", profile="paper.icc").path)
    assert (np.diff(result[4, 4::8, 1].astype(int)) > 0).all()


def lamps():
    """Bright squares on a dark ground, where ringing in linear light reaches black."""
    pixels = small(32, 32) // 8 + 30
    pixels[8:14, 8:14] = pixels[20:23, 18:28] = 245
    return pixels


def in_linear_light(path, pixels, profile=LINEAR):
    tifffile.imwrite(path, icc.srgb_to_linear(pixels / 255).astype(np.float32), iccprofile=profile)
    return path


@pytest.mark.parametrize("method", ["texture", "esr", "hft", "bicubic"])
def test_linear_light_looks_as_its_srgb_copy_does(enlarge, here, method):
    copy, linear = save(here / "copy.png", lamps()), in_linear_light(here / "a.tif", lamps())
    expected, result = load(enlarge(copy, "expected.png")), seen(enlarge(linear, "out.webp"))
    assert result.min() >= int(expected.min()) - 3
    if method == "texture":  # The least difference can pick other patches, so only their strength must agree.
        assert fine_band(result).std() == pytest.approx(fine_band(expected).std(), rel=0.05)
        expected = impasto.upscale(copy, 4, texture=0)
        result = seen(impasto.upscale_file(linear, "plain.webp", 4, texture=0).path)
    assert decibels(result, expected) > 40


@pytest.mark.parametrize("grey", [False, True])
def test_linear_light_comes_back_under_its_own_profile(enlarge, here, grey):
    profile, pixels = (icc.matrix_profile("linear", 1, None), lamps()[..., 1]) if grey else (LINEAR, lamps())
    path = in_linear_light(here / "a.tif", pixels, profile)
    expected = icc.srgb_to_linear(impasto.upscale(pixels, 4, method="bicubic") / 255)
    with tifffile.TiffFile(enlarge(path, "out.tif")) as file:
        assert file.pages.first.iccprofile == profile
        assert decibels(file.asarray(), expected) > 50
    assert decibels(impasto.upscale(path, 4, method="bicubic"), expected) > 50


def test_nearly_linear_light_is_converted(enlarge, here):
    profile = icc.matrix_profile("scanner", 1 / 1.2, icc.SRGB_CHROMATICITIES)
    pixels = (65535 * icc.srgb_to_linear(VIVID / 255) ** (1 / 1.2)).astype(np.uint16)
    tifffile.imwrite("a.tif", pixels, iccprofile=profile)
    assert_vivid(enlarge(here / "a.tif"))
    assert "to ProPhoto RGB" in enlarge.notices


def test_a_bitmaps_profile(enlarge, here):
    profile, rows = (
        icc.matrix_profile("P3", None, icc.PRIMARIES[12]),
        in_space(TO_P3)[::-1, :, ::-1].tobytes(),
    )
    header = struct.pack("<IiiHH40x4s52xII4x", 124, 32, 32, 1, 24, b"DEBM", 124 + len(rows), len(profile))
    (here / "a.bmp").write_bytes(struct.pack("<2s8xI", b"BM", 138) + header + rows + profile)
    assert_vivid(enlarge(here / "a.bmp"))
