import pytest
from helpers import largest_gap, load
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import impasto
from impasto.jobs.sizing import output_geometry
from impasto.lengths import parse_size
from impasto.options import resolve
from impasto.raster.region import Size


def geometry(source, **options):
    return output_geometry(source, None, resolve(options))


@pytest.mark.parametrize(
    ("text", "centimetres"),
    [
        ("60x80cm", (60, 80)),
        ("60 × 80 cm", (60, 80)),
        ("60cm X 800mm", (60, 80)),
        ("59,4x84,1cm", (59.4, 84.1)),
        ("24x36in", (60.96, 91.44)),
        ('24" x 36"', (60.96, 91.44)),
        ("A2", (42, 59.4)),
        ("din a4", (21, 29.7)),
        ("A3+", (32.9, 48.3)),
        ("b2", (50, 70.7)),
        ("8 1/2 x 11 in", (21.59, 27.94)),
        ("8½ × 11″", (21.59, 27.94)),
        ("11 x 8-1/2 inches", (21.59, 27.94)),
        ("24x36 in.", (60.96, 91.44)),
        ("24 in. x 36 in.", (60.96, 91.44)),
        ("24''x36''", (60.96, 91.44)),
    ],
)
def test_paper_sizes(text, centimetres):
    assert sorted(2.54 * side for side in parse_size(text)) == pytest.approx(centimetres)


@pytest.mark.parametrize(
    "text", ["60x80", "60", "81/2x11in", "A9", "1,189x841mm", "60x80furlongs", "0x80cm", ""]
)
def test_unclear_paper_sizes(text):
    with pytest.raises(impasto.OptionError):
        geometry(Size(1000, 800), print_size=text)


@given(
    st.builds(Size, st.integers(400, 3000), st.integers(400, 3000)), st.sampled_from(["60x80cm", "80x60cm"])
)
def test_a_print_fits_or_fills_either_way_up(source, paper):
    sheet = (9449, 7087) if source.width > source.height else (7087, 9449)
    fitted = geometry(source, print_size=paper).region.size
    assert max(side - limit for side, limit in zip(fitted, sheet, strict=True)) == 0
    assert geometry(source, print_size=paper, fill=True).region.size == sheet


@given(st.builds(Size, st.integers(100, 999), st.integers(100, 999)), st.integers(1000, 3200))
def test_a_width_or_height_is_exact(source, side):
    assert geometry(source, width=side).size.width == side
    assert geometry(source, height=side).size.height == side


def test_one_side_alone_is_the_longer():
    assert geometry(Size(400, 500), print_size="10in").size == (2400, 3000)
    assert geometry(Size(500, 400), print_size="10in", border="1in").sheet.extent.size == (3000, 2520)


def test_a_great_factor_from_a_small_input_says_what_to_expect(cli, source):
    job = "upscale", source, "--method=bicubic", "--dry-run"
    assert "across a room" in cli(*job, "--print=4in").err
    assert cli(*job, "--scale=16").err == ""
    assert "lower --ppi to 153" in cli.refuses(*job, "--print=10in")


def test_the_output_limits():
    with pytest.raises(impasto.OptionError, match="20 gigapixels"):
        geometry(Size(15_000, 15_000), scale=10)


def test_a_print_states_its_resolution_and_a_proof_is_part_of_it(cli, here, source, reference_file):
    job = "upscale", source, "--ref", reference_file, "--print", "3 × 3 in", "--ppi", "150", "--fill"
    cli(*job)
    cli(*job, "--region", "100,50,64,32")
    whole, proof = here / "in-print.png", here / "in-print-proof.png"
    assert Image.open(whole).size == (450, 450)
    assert Image.open(proof).info["dpi"] == pytest.approx((150, 150), abs=0.05)
    assert largest_gap(load(proof), load(whole)[50:82, 100:164]) == 0
