"""What an output carries of its input's metadata, as exiftool, Pillow and tifffile read it."""

import io
import json
import shutil
import struct
import subprocess
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pytest
import tifffile
from helpers import largest_gap, load, save, small
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.PngImagePlugin import PngInfo
from PIL.TiffImagePlugin import IFDRational

import impasto
from impasto.files import exif, formats, iptc, vips, vocabulary, xmp
from impasto.files.metadata import Metadata

FILES = ["out.jpg", "out.png", "out.tif", "out.webp", "out.avif"]
DECLARED = "".join(f" xmlns:{prefix}={quoteattr(name)}" for prefix, name in xmp.NAMESPACES.items())
DATE = "2024:05:06 07:08:09"


def packet(properties, attributes=""):
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"{DECLARED} xmlns:m="urn:museum"><rdf:RDF>'
        f"<rdf:Description {attributes}>{properties}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def iim(*datasets):
    return b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(text)) + text for number, text in datasets)


def make(source, name, **options):
    return impasto.upscale_file(source, name, 2, method="bicubic", **options)


def exiftool(*paths):
    """Each file's tags, as group:name, with the warnings of `-validate` among them."""
    if not shutil.which("exiftool"):
        pytest.skip("needs exiftool")
    command = ["exiftool", "-json", "-a", "-G1", "-validate", "-warning", "-all", *map(str, paths)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


@pytest.fixture
def photograph(here):
    """Every private value in it has the word SECRET."""
    tags = Image.Exif()
    tags.update({Base.Copyright: "Example Museum", Base.Model: "M1", Base.DocumentName: r"D:\SECRET\a.tif"})
    tags[Base.ImageDescription] = "/Users/SECRET/a.tif"
    tags.get_ifd(IFD.Exif).update(
        {Base.DateTimeOriginal: DATE, Base.LensModel: "50 mm", Base.FNumber: IFDRational(28, 5)}
    )
    tags.get_ifd(IFD.Exif).update({Base.BodySerialNumber: "SECRET 1", Base.CameraOwnerName: "SECRET 2"})
    tags.get_ifd(IFD.GPSInfo).update(
        {GPS.GPSLatitude: tuple(map(IFDRational, (10, 30, 0))), GPS.GPSMapDatum: "SECRET 3"}
    )
    tags.get_ifd(IFD.GPSInfo)[GPS.GPSProcessingMethod] = b"ASCII\0\0\0GPS"
    properties = (
        "<!-- SECRET 4 --><dc:title>Houses</dc:title><m:owner>SECRET 5</m:owner>"
        "<Iptc4xmpExt:ArtworkOrObject><rdf:Bag>"
        '<rdf:li Iptc4xmpExt:AOSourceInvNo="RF 2849" m:shelf="SECRET 6"/>'
        "</rdf:Bag></Iptc4xmpExt:ArtworkOrObject>"
    )
    block = iptc.as_resource(iim((0, b"\0\4"), (25, b"street"), (92, b"SECRET 7")))
    return save(
        here / "a.jpg",
        exif=tags,
        xmp=packet(properties, 'rdf:about="file:///SECRET" aux:SerialNumber="SECRET 8"'),
        comment="SECRET 9",
        extra=b"\xff\xed" + struct.pack(">H", len(block) + 2) + block,
    )


def test_by_default_only_credits_are_carried(here, photograph):
    for name in (*FILES, "out.dzi"):
        make(photograph, name)
    make(photograph, "out", format="iiif", base_url="https://example.org")
    for path in (here / name for name in (*FILES, "out.dzi", "out/info.json")):
        assert b"SECRET" not in path.read_bytes()
        assert all(text in path.read_bytes() for text in (b"Houses", b"RF 2849", b"street", b"2024-05-06T07"))
    for tags in exiftool(*FILES):
        assert tags["ExifTool:Validate"] == "OK", tags
        assert (tags["ExifIFD:DateTimeOriginal"], tags["ExifIFD:LensModel"]) == (DATE, "50 mm")
        assert (tags["IFD0:Copyright"], tags["IFD0:Model"]) == ("Example Museum", "M1")
        assert not [name for name in tags if "GPS" in name]


def test_all_keeps_everything_in_its_own_type(photograph):
    for name in FILES:
        make(photograph, name, metadata="all")
    for tags in exiftool(*FILES):
        assert tags["ExifTool:Validate"] == "OK", tags
        assert all(f"SECRET {number}" in tags.values() for number in (1, 2, 3, 5, 6, 7, 8, 9))
        assert (tags["ExifIFD:FNumber"], tags["GPS:GPSLatitude"]) == (5.6, "10 deg 30' 0.00\"")
    assert Image.open("out.jpg").getexif().get_ifd(IFD.Exif)[Base.DateTimeOriginal] == DATE


def test_a_pyramid_holds_its_metadata_once(photograph):
    """exiftool knows only baseline TIFF, and so faults any that is deflated or tiled."""
    impasto.upscale_file(photograph, "out.tif", 12, method="bicubic", pyramid=True)
    with tifffile.TiffFile("out.tif") as file:
        assert ["XMP" in page.tags for page in file.pages] == [True, False, False]
    assert exiftool("out.tif")[0]["ExifTool:Validate"] == "4 Warnings"  # Compression, and three strip tags.


def test_an_output_with_other_metadata_is_not_done(cli, photograph):
    job = "upscale", photograph, "-o", "out.jpg", "--method=bicubic"
    cli(*job, "--metadata=all")
    assert "Already done" in cli(*job, "--metadata=all").out
    assert "--overwrite" in cli.refuses(*job)


def test_none_keeps_only_the_profile_and_the_record(here, photograph):
    for name in FILES:
        content = make(photograph, name, metadata="none").path.read_bytes()
        assert not any(text in content for text in (b"SECRET", b"Houses", b"Museum", b"street", b"2024:"))
        assert b"<impasto:Factor>2<" in content
        assert Image.open(name).info["icc_profile"]


@pytest.mark.parametrize("layout", [{}, {"byteorder": ">", "bigtiff": True}])
def test_a_tiffs_own_tags_are_read_and_written(here, layout):
    tifffile.imwrite(
        "a.tif", small(), metadata=None, extratags=[(Base.Make, "s", 0, "Maker", True)], **layout
    )
    with (here / "a.tif").open("r+b") as file:
        exif.add_to(file, {(IFD.Exif, Base.DateTimeOriginal): exif.Tag(exif.ASCII, DATE.encode() + b"\0")})
    assert tifffile.TiffFile("a.tif").pages.first.tags["ExifTag"].value["DateTimeOriginal"] == DATE
    impasto.upscale_file("a.tif", "out.tif", 12, method="bicubic", pyramid=True)
    with tifffile.TiffFile("out.tif") as file:
        tags = file.pages.first.tags
        assert (tags["Make"].value, tags["ExifTag"].value["DateTimeOriginal"]) == ("Maker", DATE)
        assert len(file.pages) == 3
        assert largest_gap(file.pages.first.asarray(), impasto.upscale(small(), 12, method="bicubic")) == 0


@pytest.mark.parametrize("where", ["before", "after"])
def test_credits_in_a_pngs_text(here, where):
    chunks = PngInfo()
    chunks.add_text("Title", "Häuser")
    chunks.add_itxt("Author", "北斎", zip=True)
    chunks.add_text("Copyright", "Example Museum", zip=True)
    chunks.add_text("Creation Time", "Mon, 06 May 2024 07:08:09 +0000")
    chunks.add_text("Thumb::URI", "SECRET")
    content = save(here / "a.png", pnginfo=chunks).read_bytes()
    if where == "after":
        pixels = content.index(b"IDAT") - 4
        (here / "a.png").write_bytes(content[:33] + content[pixels:-12] + content[33:pixels] + content[-12:])
    info = Image.open(make("a.png", "out.png").path).info
    assert (info["Title"], info["Author"], "Thumb::URI" in info) == ("Häuser", "北斎", False)
    for stated in (info["xmp"], Image.open(make("a.png", "out.jpg").path).info["xmp"]):
        assert xmp.read(stated, "dc") == {
            "title": ["Häuser"],
            "creator": ["北斎"],
            "rights": ["Example Museum"],
        }
        assert xmp.read(stated, "xmp") == {"CreateDate": "2024-05-06T07:08:09+00:00"}


def test_credits_that_imagemagick_put_into_a_png(here):
    chunks, block = PngInfo(), iim((80, b"A. Painter"))
    chunks.add_text("Raw profile type iptc", f"\niptc\n{len(block):8}\n{block.hex()}\n", zip=True)
    result = make(save(here / "a.png", pnginfo=chunks), "out.png")
    assert xmp.read(Image.open(result.path).info["xmp"], "dc") == {"creator": ["A. Painter"]}


def test_a_jpegs_extended_xmp_is_read(here):
    digest, rest = b"0123456789ABCDEF" * 2, packet("<dc:description>Long</dc:description>")
    main = packet("", f'xmlns:n="http://ns.adobe.com/xmp/note/" n:HasExtendedXMP="{digest.decode()}"')
    body = b"http://ns.adobe.com/xmp/extension/\0" + digest + struct.pack(">II", len(rest), 0) + rest
    save(here / "a.jpg", xmp=main, extra=b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body)
    assert xmp.read(Image.open(make("a.jpg", "out.jpg").path).info["xmp"], "dc") == {"description": ["Long"]}


@pytest.mark.parametrize("name", ["out.jpg", "out.tif"])
def test_the_record_survives_any_number_of_keywords(name):
    block = iim((5, b"Houses"), *((25, b"keyword %d" % number) for number in range(5000)))
    tifffile.imwrite("a.tif", small(), extratags=[(33723, 7, len(block), block, True)])
    result = make("a.tif", name)
    stated = Image.open(name).info["xmp"]
    assert (xmp.read(stated, "impasto")["Factor"], xmp.read(stated, "dc")["title"]) == ("2", ["Houses"])
    assert len(xmp.read(stated, "dc").get("subject", ())) == (0 if name == "out.jpg" else 5000)
    assert ("too long for JPEG: dc:subject" in " ".join(result.notices)) == (name == "out.jpg")


def test_a_record_that_cannot_fit_stops_the_job():
    with pytest.raises(impasto.OutputError, match="use TIFF"):
        Metadata().for_output("credits", formats.JPEG, {"impasto:ReferenceSHA256s": ["0" * 64] * 1000})


@pytest.mark.parametrize("depth", [20, 1200, 50_000])
@pytest.mark.parametrize("element", ["rdf:li", "m:b", "dc:title"])
def test_deeply_nested_xmp_is_left_out_with_a_notice(here, element, depth):
    nested = f"<m:a>{f'<{element}>' * depth}x{f'</{element}>' * depth}</m:a><dc:source>Kept</dc:source>"
    result = make(save(here / "a.webp", xmp=packet(nested)), "out.png", metadata="all")
    assert "XMP is nested more than 16 deep" in result.notices[0]
    assert xmp.read(Image.open("out.png").info["xmp"], "dc") == {"source": "Kept"}


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_jpeg_states_its_resolution_in_jfif_and_exif(here, mode):
    press = vips.from_array(small()).icc_transform("cmyk", input_profile="srgb").get(vips.PROFILE)
    (here / "press.icc").write_bytes(press)
    pixels, profile = small()[..., 0] if mode == "L" else small(), "press.icc" if mode == "CMYK" else None
    path = impasto.upscale_file(
        pixels, "a.jpg", method="bicubic", print_size="1x1in", ppi=240, profile=profile
    ).path
    image = Image.open(path)
    assert path.read_bytes()[6:10] == b"JFIF"
    assert (image.mode, image.info["jfif_unit"], image.info["jfif_density"]) == (mode, 1, (240, 240))
    assert image.getexif()[Base.XResolution] == pytest.approx(240)
    assert load(path).shape[:2] == (180, 240)


NAMES = ["dc:title", "dc:subject", "dc:source", "Iptc4xmpExt:ArtworkOrObject", "Iptc4xmpExt:AOTitle"]
NAMES += ["rdf:value", "rdf:Description", "rdf:Bag", "rdf:Alt", "rdf:li", "exif:GPSLatitude", "m:a", "plain"]
TEXTS = st.text(st.characters(codec="utf-8", min_codepoint=32, max_codepoint=0xFFFD), max_size=6)
ATTRIBUTES = st.dictionaries(
    st.sampled_from([*NAMES, "rdf:resource", "xml:lang", "rdf:parseType"]), TEXTS, max_size=2
)


def element(name, attributes, children):
    listed = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
    return f"<{name}{listed}>{''.join(children)}</{name}>"


TREES = st.recursive(
    TEXTS.map(escape),
    lambda inner: st.builds(element, st.sampled_from(NAMES), ATTRIBUTES, st.lists(inner, max_size=3)),
)


def carried(fields, level):
    image = vips.with_fields(vips.from_array(small()), fields)
    return Metadata.of(image, {}).for_output(level, formats.JPEG, {"impasto:Factor": "2"})


@settings(max_examples=100)
@given(st.lists(TREES, max_size=4), st.sampled_from(["credits", "all"]))
def test_any_xmp_tree_comes_out_valid_and_within_the_list(trees, level):
    written = xmp.serialise(carried({vips.XMP: packet("".join(trees))}, level).packet)
    assert xmp.serialise(xmp.parse(written)) == written
    assert xmp.read(written, "impasto") == {"Factor": "2"}
    structure = ("rdf:Description", "rdf:Bag", "rdf:Seq", "rdf:Alt", "rdf:li", "impasto:Factor")
    allowed = {xmp.Packet().full_name(name) for name in (*vocabulary.CREDITS, *structure)}
    for node in ElementTree.fromstring(written)[0][0].iter():
        assert level == "all" or node.tag[1:].replace("}", "") in allowed
        assert {name.rpartition("}")[2] for name in node.attrib} <= {"about", "lang", "parseType"}


CODES = [
    Base.Artist,
    Base.XPTitle,
    Base.DateTime,
    Base.DateTimeOriginal,
    Base.OffsetTimeOriginal,
    Base.Orientation,
]
CODES += [
    Base.BodySerialNumber,
    Base.UserComment,
    Base.FNumber,
    GPS.GPSLatitude,
    IFD.Exif,
    IFD.GPSInfo,
    IFD.Interop,
]
ENTRIES = st.tuples(
    st.sampled_from(CODES), st.integers(0, 13), st.integers(0, 9), st.sampled_from([8, 110, 212, 2**31])
)


@settings(max_examples=100)
@given(st.lists(st.lists(ENTRIES, min_size=8, max_size=8), min_size=3, max_size=3), st.sampled_from("<>"))
def test_any_exif_tree_comes_out_valid_and_within_the_list(directories, order):
    """Three directories, whose entries have any type and point to any of them or past the end."""
    block = (b"II*\0" if order == "<" else b"MM\0*") + struct.pack(order + "I", 8)
    for entries in directories:
        block += struct.pack(order + "H" + "HHII" * 8 + "4x", 8, *np.ravel(entries))
    for level in ("credits", "all"):
        metadata = carried({vips.EXIF: block}, level)
        ElementTree.fromstring(xmp.serialise(metadata.packet))
        written, by_pillow = exif.serialise(metadata.tags), Image.Exif()
        by_pillow.load(written)
        assert exif.parse(written) == metadata.tags
        assert set(by_pillow) - {IFD.Exif, IFD.GPSInfo} == {
            code for owner, code in metadata.tags if not owner
        }
        assert level == "all" or metadata.tags.keys() <= vocabulary.EXIF_CREDITS


def test_tags_that_share_their_bytes_cost_no_more_than_a_bound():
    entries = b"".join(struct.pack("<HHII", code, exif.UNDEFINED, 60_000, 8) for code in range(5000))
    tags = exif.read(io.BytesIO(b"II*\0" + struct.pack("<IH", 8, 5000) + entries))
    assert 0 < sum(len(tag.content) for tag in tags.values()) <= exif.MAX_DIRECTORY_BYTES
