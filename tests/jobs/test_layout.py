"""The sheet, what lies beyond its trim, and a range of sizes."""

import json

import numpy as np
import pytest
from helpers import every_method, files_in, largest_gap, load, painting, save, small
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import impasto
from impasto.files.icc import PROPHOTO, matrix_profile
from impasto.files.stream import Layout
from impasto.raster.region import Region, Size
from impasto.render import sheet as sheets

QUICK = "--method=bicubic", "--ppi=100"


def enlarged(pixels=None, **options):
    return impasto.upscale(small() if pixels is None else pixels, method="bicubic", ppi=100, **options)


def mirrored(pixels, rows, columns):
    return np.pad(pixels, (rows, columns, (0, 0)), "symmetric")


spans = st.lists(st.integers(-25, 35), min_size=2, max_size=2, unique=True).map(
    lambda ends: range(*sorted(ends))
)
regions = st.builds(Region.spanning, spans, spans)


@settings(max_examples=200)
@given(regions, regions, st.integers(1, 9))
def test_any_part_of_any_sheet_streams_as_numpy_pads_it(covered, extent, at_once):
    pixels = np.arange(8 * 10 * 3, dtype=np.uint8).reshape(8, 10, 3)
    sheet, everywhere = sheets.Sheet(Size(10, 8), covered, covered, extent), Region(-40, -40, 50, 48)
    expected = np.full((88, 90, 3), 255, np.uint8)
    expected[covered.within(everywhere)] = mirrored(pixels, (40, 40), (40, 40))[covered.within(everywhere)]
    source = pixels[sheet.source.slices]
    parts = (source[top : top + at_once] for top in range(0, len(source), at_once))
    rows = np.vstack(list(sheet.lay_out(parts, Layout(sheet.source.size, 3, False))))
    assert np.array_equal(rows, expected[extent.within(everywhere)])


@every_method
def test_bleed_and_wrap_mirror_the_print_and_leave_it_as_it_was(cli, here, source, method, monkeypatch):
    monkeypatch.setattr(sheets, "MIRROR_MEMORY", 1000)
    job = "upscale", source, "--method", method, "--print=1in", "--ppi=100"
    cli(*job, "-o", "plain.png")
    said = cli(*job, "-o", "out.png", "--bleed=0.1in", "--wrap=1/4 in").out
    assert "1 × 0.75 in at 100 ppi, 1.7 × 1.45 in with wrap and bleed" in said
    assert largest_gap(load(here / "out.png"), mirrored(load(here / "plain.png"), (35, 35), (35, 35))) == 0


@pytest.mark.parametrize(("anchor", "left"), [(None, 25), ("left", 0), ("Top right", 50), ("20%", 10)])
def test_bleed_is_real_picture_where_filling_cut_some_away(anchor, left):
    with pytest.warns(UserWarning, match="cut 25% off its width"):
        result = enlarged(print_size="1.5x1.5in", fill=True, anchor=anchor, bleed="0.2in")
    expected = mirrored(enlarged(width=200), (20, 20), (20, 20))[:, left : left + 190]
    assert largest_gap(result, expected) == 0


def test_a_border_gives_exactly_the_sheet_with_the_picture_centred():
    result = enlarged(print_size="2x2in", border="0.2in", border_colour="#102030", bleed="0.1in")
    assert largest_gap(result[50:170, 30:190], enlarged(width=160)) == 0
    result[50:170, 30:190] = 16, 32, 48
    assert result.shape == (220, 220, 3)
    assert (result == (16, 32, 48)).all()


def test_a_padded_picture_bleeds_only_where_it_reaches_the_trim():
    result = enlarged(print_size="2x2in", border=0, bleed="0.1in")
    assert largest_gap(result[35:185], mirrored(enlarged(width=200), (0, 0), (10, 10))) == 0
    assert (result[:35] == 255).all()
    assert (result[185:] == 255).all()


def test_a_filled_border_is_even_and_hides_what_was_cut():
    with pytest.warns(UserWarning, match="cut 25%"):
        result = enlarged(print_size="2x2in", border="0.25in", fill=True)
    assert largest_gap(result[25:175, 25:175], enlarged(width=200)[:, 25:175]) == 0
    assert (result[:, :25] == 255).all()


def test_a_border_keeps_its_colour_in_any_picture(here):
    options = {"method": "bicubic", "print_size": "2x2in", "ppi": 100, "border": 0, "border_colour": "sienna"}
    wide = save(here / "wide.png", icc_profile=matrix_profile("Wide", *PROPHOTO))
    for source in (wide, small()[..., 0], np.dstack([small(), small()[..., 0]])):
        impasto.upscale_file(source, "out.tif", profile="srgb", depth=16, overwrite=True, **options)
        corner = load(here / "out.tif")[0, 0] / 257
        assert corner == pytest.approx([160, 82, 45, 255][: len(corner)], abs=2)
        assert len(corner) >= 3


def test_a_region_in_inches_is_that_part_of_the_whole_file():
    job = {"print_size": "2x2in", "border": "0.2in", "bleed": "0.1in"}
    for region in ("0.1,0.2,1x0.5in", "0.1 in, 20, 2.54cm, 50px", (10, 20, 100, 50)):
        assert largest_gap(enlarged(**job, region=region), enlarged(**job)[20:70, 10:110]) == 0


def test_a_map_of_sources_lies_over_the_whole_sheet(cli, here, source):
    cli(
        "upscale",
        source,
        "--print=1x1in",
        "--ppi=100",
        "--border=0",
        "--border-colour=red",
        "--sources=map.png",
    )
    assert load(here / "map.png").shape == (48, 48, 3)


def test_the_record_holds_the_layout(cli, source):
    job = "upscale", source, *QUICK, "--print=2x2in", "--border=5mm", "-o", "out.png"
    cli(*job, "--bleed=0.1in")
    record = json.loads(cli("info", "out.png", "--json").out)
    fields = [record[name] for name in ("Border", "Bleed", "Trim", "Region", "PrintedSize")]
    assert fields == ["5mm", "0.1in", "-20,-40,200,200", "-30,-50,220,220", "50.8x50.8mm"]
    assert "--overwrite" in cli.refuses(*job, "--bleed=0.1in", "--border-colour=black")


def test_a_range_is_named_by_size_and_resumes(cli, here):
    for name in ("irises", "wave.v2"):
        save(here / f"scans/{name}.tif")
    job = "upscale", "scans", *QUICK, "-o", "shop", "--print=3 x 4 cm", "--print=1 1/2 in."
    assert "4 written" in cli(*job).out
    assert "2 written" in (said := cli(*job, "--print=a6", "--print=A6").out)
    assert "4 already done" in said
    sizes = "1.5in", "3x4cm", "A6"
    assert files_in(here / "shop") == [
        f"{name}-{size}.tif" for name in ("irises", "wave.v2") for size in sizes
    ]


def test_a_range_of_one_picture_goes_on_past_a_size_that_fails(cli, here, source):
    finished = cli.attempt("upscale", source, *QUICK, "-o", "out.jpg", "--print=A0", "--print=2in")
    assert (finished.status, files_in(here)) == (1, ["in.png", "out-2in.jpg"])


def test_a_range_of_pdfs_beside_their_input_resumes_quietly(cli, source):
    job = "upscale", ".", *QUICK, "--format=pdf", "--print=1in", "--print=2in"
    cli(*job)
    finished = cli(*job)
    assert ("2 already done" in finished.out, finished.err) == (True, "")


def test_a_map_of_sources_needs_one_size_that_gets_texture(cli, source):
    job = "upscale", source, "--sources=map.png", "--ppi=20", "--print=1in"
    assert "--sources" in cli.refuses(*job, "--print=2in")
    assert "no map" in cli(*job).err


def test_all_sizes_get_one_surface_and_one_repair(here):
    source = save(here / "in.jpg", painting(), quality=50)
    sizes = ["1.5in", "5in", "12in", "40in"]
    results = impasto.Upscaler().upscale_range(source, print_size=sizes, dry_run=True)[source]
    assert len({(each.surface, each.findings) for each in results}) == 1
    assert results[0].surface


def test_a_range_in_python(here, source):
    upscaler, sizes = impasto.Upscaler(method="bicubic"), ["1in", "2in"]
    results = upscaler.upscale_range(source, print_size=sizes, ppi=100)[source]
    assert [(each.path.name, each.size) for each in results] == [
        ("in-1in.png", (100, 75)),
        ("in-2in.png", (200, 150)),
    ]
    for call in (upscaler.upscale, upscaler.upscale_files):
        with pytest.raises(impasto.OptionError, match="upscale_range"):
            call(source, print_size=sizes)


@every_method
def test_a_picture_that_is_large_enough_is_only_resampled(cli, here, method):
    source = save(here / "in.png", painting())
    assert "only resampled" in cli("upscale", source, "--method", method, "--print=1in", "--ppi=100").out
    expected = np.asarray(Image.open(source).resize((100, 75), Image.Resampling.LANCZOS))
    assert np.abs(load(here / "in-print.png") - expected.astype(int)).mean() < 1
    assert "no texture added" in cli("info", "in-print.png").out


@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 40))
def test_a_reduction_has_the_exact_size_and_keeps_white(width, height, side):
    result = impasto.upscale(
        np.full((height + 40, width, 4), 255, np.uint8), method="bicubic", print_size="1in", ppi=side
    )
    assert max(result.shape[:2]) == side
    assert (result == 255).all()


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--bleed=3mm", "--ppi"),
        ("--print=A6 --bleed=3", "--bleed"),
        ("--print=A6 --wrap=-1cm", "--wrap"),
        ("--print=2in --wrap=900m", "--wrap"),
        ("--print=A6 --border=6cm", "--border"),
        ("--width=99 --ppi=100 --border=1in", "--border"),
        ("--print=A6 --border=0 --border-colour=mauvish", "--border-colour"),
        ("--print=A6 --border-colour=red", "--border"),
        ("--print=A6 --anchor=top", "--fill"),
        ("--print=A6 --fill --anchor=top-bottom", "--anchor"),
        ("--print=8cm --fill", "--fill"),
        ("--print=A6 --print=A9", "--print"),
        ("--region=1,1,2,2cm", "--ppi"),
        ("--print=8cm --region=1,1,8,2cm", "--region"),
        ("--crop=0.1,0.1,0.8,0.8", "--crop"),
        ("--print=8cm --region=1.5,1,2,2", "--region"),
        ("--crop=1,2,3", "--crop"),
        ("--crop=1,1,2,2cm", "--crop"),
        ("--crop=10,10,95,50%", "--crop"),
        ("--crop=auto --corners=0,0,9,0,9,9,0,9", "--crop"),
        ("--corners=0,0,9,0,9,9,0,99", "--corners"),
        ("--corners=0,0,9,9,20,20,0,9", "--corners"),
        ("--intent=perceptual", "--profile"),
        ("--proof=a.pdf", "--print"),
        ("--print=A6 --proof=a.jpg", "--proof"),
        ("--print=A6 --proof=a.pdf --region=0,0,9,9", "--region"),
    ],
)
def test_a_bad_layout_names_the_flag_to_change(cli, here, source, flags, named):
    assert named in cli.refuses("upscale", source, "--method=bicubic", *flags.split())
    assert files_in(here) == ["in.png"]
