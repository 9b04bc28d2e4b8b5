import struct
from xml.etree import ElementTree

import numpy as np
import pytest
import pyvips
from helpers import consistency, save, small
from PIL import Image, IptcImagePlugin
from PIL.ExifTags import IFD, Base

import impasto
from impasto.files import xmp

DC = "{http://purl.org/dc/elements/1.1/}"
OUTPUTS = ["out.jpg", "out.png", "out.tif", "out.webp", "out.avif"]
CREDITS = {"title": "Le Berceau & <co>", "creator": "Berthe Morisot", "rights": "© Musée d'Orsay"}
PACKET = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:m="urn:museum" m:inventory="RF 2849" tiff:ImageWidth="48">
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">Le Berceau &amp; &lt;co></rdf:li></rdf:Alt></dc:title>
<dc:creator><rdf:Seq><rdf:li>Berthe Morisot</rdf:li></rdf:Seq></dc:creator>
<dc:rights><rdf:Alt><rdf:li xml:lang="x-default">© Musée d'Orsay</rdf:li></rdf:Alt></dc:rights>
<xmp:Thumbnails>stale</xmp:Thumbnails></rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def packet_of(path):
    return pyvips.Image.new_from_buffer(path.read_bytes(), "").get("xmp-data")


def credits_of(path):
    root = ElementTree.fromstring(packet_of(path))
    return {name: "".join(node.itertext()) for name in CREDITS for node in root.iter(DC + name)}


@pytest.mark.parametrize("name", OUTPUTS)
def test_xmp_is_carried_without_its_stale_parts(enlarge, here, name):
    result = enlarge(save(here / "a.jpg", xmp=PACKET), name)
    assert credits_of(result) == CREDITS
    everything = packet_of(
        impasto.upscale_file("a.jpg", f"all-{name}", 2, method="bicubic", metadata="all").path
    )
    assert b"RF 2849" in everything
    assert not any(stale in packet_of(result) + everything for stale in (b"ImageWidth", b"stale"))


@pytest.mark.parametrize("name", ["out.jpg", "out.tif"])
@pytest.mark.parametrize("source_name", ["a.jpg", "a.tif"])
def test_exif_credits_survive(enlarge, here, source_name, name):
    exif = Image.Exif()
    exif[Base.Artist], exif[Base.Copyright] = CREDITS["creator"], CREDITS["rights"].encode()
    result = enlarge(save(here / source_name, exif=exif), name)
    assert credits_of(result) == {key: CREDITS[key] for key in ("creator", "rights")}
    assert (
        name == "out.tif"
        or Image.open(result).getexif()[Base.Copyright] == Image.open(source_name).getexif()[Base.Copyright]
    )


def test_exif_loses_its_thumbnail_and_old_size(enlarge, here):
    thumbnail = save(here / "thumbnail.jpg", small(8, 6)).read_bytes()
    first = struct.pack("<HHHIII", 1, Base.ImageWidth, 4, 1, 48, 26)
    second = struct.pack("<HHHIIHHIII", 2, 0x201, 4, 1, 56, 0x202, 4, 1, len(thumbnail), 0)
    result = enlarge(
        save(here / "a.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0" + first + second + thumbnail), "out.jpg"
    )
    assert Base.ImageWidth not in Image.open(result).getexif()
    assert thumbnail not in result.read_bytes()
    assert Image.open(result).getexif().get_ifd(IFD.Exif)[Base.ExifImageWidth] == 192


def test_iptc_is_carried(enlarge, here):
    records = [
        (1, 90, "\x1b%G"),
        (2, 5, CREDITS["title"]),
        (2, 80, CREDITS["creator"]),
        (2, 116, CREDITS["rights"]),
    ]
    iim = b"".join(
        struct.pack(">BBBH", 0x1C, *tag, len(text.encode())) + text.encode() for *tag, text in records
    )
    block = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(iim)) + iim
    path = save(here / "a.jpg", extra=b"\xff\xed" + struct.pack(">H", len(block) + 2) + block)
    assert credits_of(enlarge(path)) == CREDITS
    assert IptcImagePlugin.getiptcinfo(Image.open(enlarge(path, "out.jpg")))[2, 80] == b"Berthe Morisot"


@pytest.mark.parametrize("name", ["out.jpg", "out.png", "out.tif"])
@pytest.mark.parametrize("source_name", ["a.jpg", "a.png", "a.tif"])
def test_the_physical_size_holds(enlarge, here, source_name, name):
    result = enlarge(save(here / source_name, dpi=(150, 100)), name)
    image, exif = Image.open(result), Image.open(result).getexif()
    stated = (exif[Base.XResolution], exif[Base.YResolution]) if name == "out.jpg" else image.info["dpi"]
    assert tuple(map(float, stated)) == pytest.approx((600, 400), abs=0.6)


@pytest.mark.parametrize("method", ["texture", "esr", "hft", "bicubic"])
def test_oblong_pixels_print_in_their_true_shape(here, method):
    path = save(here / "a.tif", small(48, 24), dpi=(200, 100))
    impasto.upscale_file(path, "out.tif", method=method, print_size="1x1in", ppi=120)
    result = Image.open("out.tif")
    assert (result.size, result.info["dpi"]) == ((120, 120), (120, 120))
    assert consistency(np.asarray(result), small(48, 24)) > 32


def test_one_resolution_makes_oblong_pixels_square(here):
    path = save(here / "a.png", small(48, 24), dpi=(200, 100))
    assert impasto.upscale(path, 2, method="bicubic", ppi=300).shape == (96, 96, 3)
    assert impasto.upscale(path, 2, method="bicubic").shape == (48, 96, 3)


def test_bulky_xmp_makes_room_for_credits_and_the_record(here):
    bulky = PACKET.replace(b"<dc:title>", b"<m:blob>" + b"x" * 100_000 + b"</m:blob><dc:title>")
    impasto.upscale_file(save(here / "a.webp", xmp=bulky), "out.jpg", 2, metadata="all")
    assert credits_of(here / "out.jpg") == CREDITS
    assert xmp.read(packet_of(here / "out.jpg"), "impasto")["Factor"] == "2"


@pytest.mark.parametrize("packet", [b"<broken", b'<!DOCTYPE x [<!ENTITY a SYSTEM "in.png">]><x>&a;</x>'])
def test_damaged_metadata_does_not_stop_the_job(here, packet):
    result = impasto.upscale_file(save(here / "a.jpg", xmp=packet, exif=b"Exif\0\0junk"), "out.jpg", 2)
    assert [notice.partition(",")[0] for notice in result.notices] == [
        "its XMP is damaged",
        "its EXIF is damaged",
    ]
    assert xmp.read(packet_of(here / "out.jpg"), "impasto")["Factor"] == "2"
