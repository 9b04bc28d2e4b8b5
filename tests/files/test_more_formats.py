"""JPEG XL and Photoshop files, and the formats that cannot be read."""

import struct
import sys

import imagecodecs
import numpy as np
import pytest
import tifffile
from helpers import ROOT, consistency, decibels, largest_gap, save, small
from PIL import Image

import impasto
from impasto.files import icc, vips
from impasto.files.picture import Picture
from impasto.files.scan import open_scan

XMP = b'<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description'
XMP += b' xmlns:d="http://purl.org/dc/elements/1.1/" d:source="Museum"/></r:RDF>'
WIDE = icc.matrix_profile("wide", *icc.PROPHOTO)


def with_channels(count, dtype=np.uint8):
    pixels = np.dstack([small()[..., : 3 if count > 2 else 1], small()[::-1, :, 0] | 128])[..., :count]
    return pixels.astype(dtype) * (np.iinfo(dtype).max // 255)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_jpeg_xl(here, channels, dtype):
    pixels = with_channels(channels, dtype)
    (here / "a").write_bytes(imagecodecs.jpegxl_encode(pixels, lossless=True, effort=1))
    scan = open_scan(here / "a")
    assert bool(scan.linear_profile) == (dtype == np.uint16)  # So imagecodecs marks them.
    assert largest_gap(Picture.of(scan).as_stored(scan.pixels())[0], pixels) <= (dtype == np.uint16)


def test_jpeg_xl_with_twelve_bits_and_metadata(here):
    twelve = small().astype(np.uint16) * 16
    content = imagecodecs.jpegxl_encode(twelve, lossless=True, effort=1, bitspersample=12, usecontainer=True)
    packed = b"brobxml " + imagecodecs.brotli_encode(XMP)
    (here / "a.jxl").write_bytes(content + (len(packed) + 4).to_bytes(4) + packed)
    picture = Picture.of(open_scan(here / "a.jxl"))
    assert consistency(picture.as_stored(picture.pixels)[0], twelve / 4095) > 80
    assert picture.metadata.packet.properties["dc:source"].text == "Museum"


def test_jpeg_xl_that_was_a_jpeg(here):
    original = save(here / "a.jpg", icc_profile=WIDE)
    (here / "a.jxl").write_bytes(imagecodecs.jpegxl_encode_jpeg(original.read_bytes(), usecontainer=True))
    picture = Picture.of(open_scan(here / "a.jxl"))
    assert (picture.profile, largest_gap(picture.pixels, open_scan(original).pixels())) == (WIDE, 0)


def test_jpeg_xl_with_a_profile(enlarge, here, monkeypatch):
    content = (
        ROOT / "tests/files/profile.jxl"
    ).read_bytes()  # By cjxl -d 0, from four pixels and that profile.
    (here / "a.jxl").write_bytes(content)
    result = Image.open(enlarge(here / "a.jxl"))
    assert (result.info["icc_profile"], result.getpixel((0, 0))) == (WIDE, (203, 74, 60))
    monkeypatch.setitem(sys.modules, "pillow_jxl", None)
    assert "[jxl]" in enlarge.refusal(here / "a.jxl", "other.png")


@pytest.mark.parametrize("name", ["lossy-profile.jxl", "lossy-grey.jxl"])
def test_a_lossy_jpeg_xl_whose_colours_need_a_profile(name):
    """By cjxl -d 0.3, from this ramp in ProPhoto RGB, and from its red as grey with a D50 white."""
    rows, columns = np.indices((16, 24))
    ramp = np.dstack([10 * columns, 2 * rows, 255 - 10 * columns]).astype(np.uint8)
    picture = Picture.of(open_scan(ROOT / "tests/files" / name))
    assert picture.profile == (None if "grey" in name else icc.prophoto_profile())
    assert decibels(picture.pixels, ramp[..., : picture.pixels.shape[2]]) > 40


def test_an_animated_jpeg_xl(here):
    (here / "a.jxl").write_bytes(
        imagecodecs.jpegxl_encode(np.stack([small(), ~small()]), lossless=True, effort=1)
    )
    scan = open_scan(here / "a.jxl")
    assert (largest_gap(scan.pixels(), small()), scan.notices) == (0, ("used the first of its frames",))


def photoshop(pixels, mode=3, *, version=1, packed=False, resources=(), is_transparent=False):
    height, width, channels = pixels.shape
    content = struct.pack(
        ">4sH6xHIIHHI", b"8BPS", version, channels, height, width, 8 * pixels.itemsize, mode, 0
    )
    block = b"".join(
        struct.pack(">4sH2xI", b"8BIM", number, len(body)) + body + bytes(len(body) % 2)
        for number, body in resources
    )
    layers = (2).to_bytes(4 * version) + b"\xff\xff" if is_transparent else b""
    content += (
        len(block).to_bytes(4) + block + len(layers).to_bytes(4 * version) + layers + packed.to_bytes(2)
    )
    rows = [
        row.tobytes() for plane in pixels.astype(f">u{pixels.itemsize}").transpose(2, 0, 1) for row in plane
    ]
    if packed:
        rows = [imagecodecs.packbits_encode(row) for row in rows]
        content += b"".join(len(row).to_bytes(2 * version) for row in rows)
    return content + b"".join(rows)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_photoshop_files_merged_picture(here, version, packed, dtype):
    pixels = with_channels(4, dtype)  # The last is a saved selection.
    resources = [(0x40F, WIDE), (0x424, XMP), (0x3ED, struct.pack(">I4xI4x", 300 << 16, 300 << 16))]
    (here / "a.psd").write_bytes(photoshop(pixels, version=version, packed=packed, resources=resources))
    scan = open_scan(here / "a.psd")
    assert largest_gap(scan.pixels(), pixels[..., :3]) == 0
    assert (scan.ppi, scan.image.get(vips.PROFILE), scan.image.get(vips.XMP)) == ((300, 300), WIDE, XMP)


@pytest.mark.parametrize(
    ("mode", "channels"), [(1, 1), (3, 3), (4, 4), (9, 3)], ids=["grey", "RGB", "CMYK", "Lab"]
)
def test_photoshops_colour_modes_agree_with_pillow(here, mode, channels):
    (here / "a.psd").write_bytes(photoshop(with_channels(channels), mode, packed=True))
    Image.open("a.psd").save("a.tif")
    assert largest_gap(open_scan(here / "a.psd").pixels(), open_scan(here / "a.tif").pixels()) == 0


def test_photoshops_white_matte_is_taken_out(here):
    pixels = with_channels(4)
    opacity = pixels[..., 3:] / 255
    matted = (
        np.dstack([pixels[..., :3] * opacity + 255 * (1 - opacity), pixels[..., 3]]).round().astype(np.uint8)
    )
    (here / "a.psd").write_bytes(photoshop(matted, is_transparent=True))
    assert largest_gap(open_scan(here / "a.psd").pixels(), pixels) <= 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (photoshop(small(), resources=[(0x421, bytes([0, 0, 0, 1, 0]))]), "no merged picture"),
        (photoshop(small())[:-50], "cut short"),
        (photoshop(small(), packed=True)[:-500], "cut short|damaged"),
        (imagecodecs.jpegxl_encode(small(), effort=1)[:-50], "damaged"),
        (b"%PDF-1.7", "PDF files cannot be read"),
        (b"II*\0\x10\0\0\0CR\2\0", "develop it first"),
    ],
    ids=["no merged picture", "short PSD", "short packed PSD", "short JPEG XL", "PDF", "Canon raw"],
)
def test_refusals_name_the_cause(here, content, cause):
    (here / "a").write_bytes(content)
    with pytest.raises(impasto.InputError, match=cause):
        open_scan(here / "a").pixels()


@pytest.mark.parametrize(
    ("name", "sign"), [("a.dng", "version"), ("a.tif", "version"), ("a.tif", "sensor"), ("a.NEF", "name")]
)
def test_a_raw_file_is_not_taken_for_its_thumbnail(enlarge, here, name, sign):
    with tifffile.TiffWriter(name) as file:
        version = [(50706, 1, 4, b"\1\4\0\0", True)] * (sign == "version")
        file.write(small(), subfiletype=1, subifds=1, extratags=version)
        file.write(small(96, 72)[..., 0], photometric="cfa" if sign == "sensor" else "minisblack")
    assert "develop it first" in enlarge.refusal(here / name)


@pytest.mark.parametrize("subifds", [0, 1])
def test_a_tiff_that_starts_with_a_thumbnail(here, subifds):
    with tifffile.TiffWriter("a.tif") as file:
        file.write(small(8, 6), subfiletype=1, subifds=subifds)
        file.write(small())
    assert largest_gap(open_scan(here / "a.tif").pixels(), small()) == 0
