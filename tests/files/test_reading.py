"""Files as people bring them: formats, frames, orientation, depth and transparency."""

import struct
import sys
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from helpers import consistency, every_interface, every_method, files_in, largest_gap, load, save, small
from PIL import Image, ImageCms, ImageOps

import impasto

PILLOW = {
    "a.jpg": {"quality": 95, "progressive": True},
    "a.png": {},
    "a.tif": {"compression": "tiff_lzw"},
    "a.webp": {"lossless": True},
    "a.avif": {"quality": 95, "subsampling": "4:4:4"},
    "a.gif": {},
    "a.jp2": {},
    "a.bmp": {},
}
TIFFS = {
    "tiled": {"tile": (16, 16)},
    "planar": {"planarconfig": "separate"},
    "tiled-planar": {"planarconfig": "separate", "tile": (16, 16), "compression": "lzw"},
    "big-endian-bigtiff": {"bigtiff": True, "byteorder": ">"},
    "zstd": {"compression": "zstd"},
}


def deep_ramp():
    """Colours that 8 bits cannot tell apart."""
    ramp = np.linspace(0, 200, 48 * 36).reshape(36, 48, 1)
    return (ramp + np.array([20_000, 30_000, 40_000])).astype(np.uint16)


@pytest.mark.parametrize("name", PILLOW)
@every_interface
def test_common_formats(enlarge, here, name):
    path = save(here / name, **PILLOW[name])
    assert consistency(load(enlarge(path)), np.asarray(Image.open(path).convert("RGB"))) > 30


@pytest.mark.parametrize("layout", TIFFS)
def test_tiff_layouts(enlarge, here, source, layout):
    options = TIFFS[layout]
    tifffile.imwrite(
        "a.tif",
        small().transpose(2, 0, 1) if "planarconfig" in options else small(),
        photometric="rgb",
        **options,
    )
    assert largest_gap(load(enlarge(here / "a.tif")), load(enlarge(source, "plain.png"))) == 0


def test_a_tiff_with_heavy_layers(cli, here, source):
    tifffile.imwrite("a.tif", small(), extratags=[(37724, 7, 0, bytes(60 * 10**6), True)])
    cli("upscale", "a.tif", source, "--method=bicubic", "--format=png")
    assert largest_gap(load(here / "a-8x.png"), load(here / "in-8x.png")) == 0


def test_a_tiff_in_one_large_strip(cli, here):
    grain = np.random.default_rng(0).integers(256, size=(7500, 7500), dtype=np.uint8)
    tifffile.imwrite("a.tif", grain, rowsperstrip=7500, compression="zlib", compressionargs={"level": 0})
    cli("upscale", "a.tif", "-o", "out.png", "--method=bicubic", "--scale=3", "--region=0,0,30,30")
    assert largest_gap(load(here / "out.png")[1::3, 1::3].reshape(10, 10), grain[:10, :10]) == 0


def test_a_png_with_a_large_profile(cli, here):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = (2 * 10**6).to_bytes(4) + profile[4:] + np.random.default_rng(0).bytes(2 * 10**6 - len(profile))
    cli("upscale", save(here / "a.png", icc_profile=profile), "-o", "out.tif", "--method=bicubic")
    assert Image.open("out.tif").info["icc_profile"] == profile


def test_heic(enlarge, here, monkeypatch):
    pillow_heif.from_pillow(Image.fromarray(small())).save("a.heic", quality=-1, chroma=444)
    assert consistency(load(enlarge(here / "a.heic")), small()) > 35
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert "[heic]" in enlarge.refusal(here / "a.heic", "other.png")


@pytest.mark.parametrize("name", ["really-png.JPG", "no suffix", "星月夜 (v1.2) [Q=5].png", "Ünï %d{x}.tiff"])
def test_names_do_not_matter(enlarge, here, name):
    path = save(here / "a [1]" / name, format="PNG")
    assert consistency(load(enlarge(path, f"{path} [2].PNG")), small()) > 35


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.webp", "a.png", "a.mpo"])
@every_interface
def test_the_first_frame_is_used(enlarge, here, name):
    path = save(here / name, save_all=True, append_images=[Image.new("RGB", (48, 36), "red")], quality=95)
    assert consistency(load(enlarge(path))[..., :3], small()) > 25
    assert ("first of its 2" in enlarge.notices) == (name != "a.mpo")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_orientation_is_applied_once(enlarge, here, orientation, name):
    exif = Image.Exif()
    exif[0x112] = orientation
    path = save(here / name, exif=exif, **({"quality": 95} if name == "a.jpg" else {}))
    result = Image.open(enlarge(path, "out.jpg"))
    assert result.getexif().get(0x112, 1) == 1
    assert consistency(np.asarray(result), np.asarray(ImageOps.exif_transpose(Image.open(path)))) > 33


def test_heic_is_turned_once(here):
    exif = Image.Exif()
    exif[0x112] = 6
    pillow_heif.from_pillow(Image.fromarray(small())).save("a.heic", quality=-1, exif=exif.tobytes())
    assert impasto.upscale("a.heic", 2).shape == (96, 72, 3)


def test_references_are_turned_upright(here, reference_file):
    exif = Image.Exif()
    exif[0x112] = 6
    turned = save(
        here / "turned.png", Image.open(reference_file).transpose(Image.Transpose.ROTATE_90), exif=exif
    )
    assert (
        largest_gap(impasto.upscale(small(), 4, [turned]), impasto.upscale(small(), 4, [reference_file])) == 0
    )


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jp2", "float.tif"])
@every_method
def test_sixteen_bits_pass_through_no_coarser_step(enlarge, here, name):
    pixels = deep_ramp()
    if name == "float.tif":
        tifffile.imwrite(name, (pixels / 65535).astype(np.float32), photometric="rgb")
    else:
        imagecodecs.imwrite(name, pixels)
    result = load(enlarge(here / name, "out.tif"))
    assert result.dtype == np.uint16
    assert consistency(result, pixels) > 70  # Rounding to 8 bits would leave 59.


@pytest.mark.parametrize("name", ["a.tif", "a.jp2"])
@every_method
def test_twelve_bits_fill_sixteen(enlarge, here, name):
    grey = small()[..., 1].astype(np.uint16) * 16
    (tifffile if name == "a.tif" else imagecodecs).imwrite(name, grey, bitspersample=12)
    assert consistency(load(enlarge(here / name)), grey / 4095) > 38


@every_method
def test_depth_never_comes_from_the_values(enlarge, here):
    tifffile.imwrite("dark.tif", small().astype(np.uint16))
    assert load(enlarge(here / "dark.tif")).mean() < 600


@pytest.mark.parametrize("mode", ["L", "1"])
@every_method
def test_grey_stays_grey(enlarge, here, mode):
    assert Image.open(enlarge(save(here / "a.png", Image.fromarray(small()).convert(mode)))).mode == "L"


@every_method
def test_a_colourless_picture_gains_no_colour(enlarge, here):
    result = load(enlarge(save(here / "a.png", small()[..., [1, 1, 1]])))
    assert np.ptp(result, axis=2).max() == 0


@every_method
def test_a_palette_keeps_its_transparency(enlarge, here):
    image = Image.fromarray(small()).quantize(59)
    image.putpalette([*image.getpalette(), 255, 0, 255])
    image.paste(59, (0, 0, 20, 36))
    alpha = load(enlarge(save(here / "a.png", image, transparency=59)))[..., 3]
    assert (alpha[:, :70].max(), alpha[:, 90:].min()) == (0, 255)


def with_hole(junk):
    pixels = np.dstack([small(), np.full((36, 48), 255, np.uint8)])
    pixels[8:28, 10:30] = (*junk, 0)
    return pixels


@every_method
def test_junk_under_transparency_leaves_no_fringe(enlarge, here):
    first, second = (
        load(enlarge(save(here / f"{junk}.png", with_hole(junk)), f"{junk}-out.png"))
        for junk in ((255, 0, 255), (0, 0, 0))
    )
    assert largest_gap(first, second) == 0
    rim, opaque = (first[..., 3] > 127) & (first[..., 3] < 255), load(enlarge(save(here / "opaque.png")))
    assert first[rim, :3].mean(axis=0) == pytest.approx(opaque[rim].mean(axis=0), abs=4)


@every_method
def test_jpeg_output_is_flattened_on_white(enlarge, here):
    assert load(enlarge(save(here / "a.png", with_hole((0, 0, 0))), "out.jpg"))[48:96, 56:104].min() == 255
    assert "flattened on white" in enlarge.notices


@pytest.mark.parametrize("level", [0, 255])
@every_method
def test_pure_margins_stay_pure(enlarge, here, level):
    result = load(
        enlarge(save(here / "a.png", np.pad(small(), ((5, 5), (5, 5), (0, 0)), constant_values=level)))
    )
    result[20:-20, 20:-20] = level
    assert (result == level).all()


@pytest.mark.parametrize("size", [(1, 1), (4, 4), (197, 23), (200, 5), (1, 9)])
@every_method
def test_the_size_is_exact(enlarge, here, size):
    assert Image.open(enlarge(save(here / "a.png", small(*size)))).size == (4 * size[0], 4 * size[1])


@pytest.mark.parametrize("name", PILLOW)
@every_interface
def test_truncated_files_are_refused(enlarge, here, name):
    path = save(here / name, small(200, 150))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert name in enlarge.refusal(path)
    assert files_in(here) == [name]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"<svg width='9' height='9'/>", "not an image"), (None, "no such file")],
)
@every_interface
def test_other_files_are_refused(enlarge, here, content, cause):
    if content is not None:
        (here / "a.png").write_bytes(content)
    assert cause in enlarge.refusal(here / "a.png")


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
def test_a_file_with_a_hole_is_refused(enlarge, here, name):
    content = bytearray(save(here / name, **PILLOW[name]).read_bytes())
    content[900:1000] = b"\xff\xd9" * 50
    (here / name).write_bytes(content)
    assert "damaged" in enlarge.refusal(here / name)


def test_harmless_oddities_are_accepted(enlarge, here):
    (here / "b.jpg").write_bytes(
        save(here / "a.jpg", quality=95).read_bytes()[:-2] + bytes(40) + b"\xff\xd9 and a trailer"
    )
    tifffile.imwrite("b.tif", small(), extratags=[(65000, "s", 0, "a scanner's own tag", True)])
    for name in ("b.jpg", "b.tif"):
        assert consistency(load(enlarge(here / name, f"{name}.png")), small()) > 30


def test_a_huge_picture_is_refused_by_its_header(enlarge, source):
    content = bytearray(source.read_bytes())
    content[16:24] = struct.pack(">II", 60_000, 60_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    source.write_bytes(content)
    assert "250 megapixels" in enlarge.refusal(source)
