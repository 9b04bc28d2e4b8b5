"""PDFs, as qpdf checks them and poppler draws them."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
import pyvips
from helpers import decibels, largest_gap, load, save, small

import impasto
from impasto.files.icc import PROPHOTO, matrix_profile

pytestmark = pytest.mark.skipif(
    not (shutil.which("qpdf") and shutil.which("pdftoppm")), reason="needs qpdf and poppler"
)
JOB = {"method": "bicubic", "print_size": "2in", "ppi": 100}


def run(*words):
    done = subprocess.run(words, capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout


def content(number):
    return run("qpdf", f"--show-object={number}", "--filtered-stream-data", "out.pdf")


def drawn():
    run("qpdf", "--check", "out.pdf")
    return pyvips.Image.new_from_buffer(run("pdftoppm", "-r", "100", "-png", "out.pdf"), "").numpy()


def boxes():
    lines = re.findall(r"(\w+)Box:(.*)", run("pdfinfo", "-box", "out.pdf").decode())
    return {name: [*map(float, numbers.split())] for name, numbers in lines}


def test_the_boxes_are_exact_and_the_record_lets_a_job_resume(cli, source):
    job = (
        "upscale",
        source,
        "--method=bicubic",
        "--print=60x80cm",
        "--ppi=7",
        "--fill",
        "--bleed=3mm",
        "-o",
        "out.pdf",
    )
    assert "80 × 60 cm" in cli(*job).out
    millimetres = {name: np.array(box) / 72 * 25.4 for name, box in boxes().items()}
    assert millimetres["Media"] == pytest.approx([0, 0, 806, 606], abs=0.01)
    assert millimetres["Bleed"] == pytest.approx([0, 0, 806, 606], abs=0.01)
    assert millimetres["Trim"] == pytest.approx([3, 3, 803, 603], abs=0.01)
    assert json.loads(cli("info", "out.pdf", "--json").out)["Bleed"] == "3mm"
    assert b"impasto:Bleed" in run("pdfinfo", "-meta", "out.pdf")
    assert cli(*job).out.startswith("Already done")


@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize("channels", [1, 3])
def test_it_is_lossless_and_looks_as_a_tiff_does(here, channels, depth, monkeypatch):
    monkeypatch.setattr("impasto.files.pdf.BYTES_AT_ONCE", 5000)
    for name in ("out.pdf", "out.tif"):
        impasto.upscale_file(small()[..., :channels], name, depth=depth, **JOB)
    expected = load(here / "out.tif")
    assert largest_gap(np.frombuffer(content(7), f">u{depth // 8}").reshape(expected.shape), expected) == 0
    assert decibels(drawn()[:150, :200], expected) > 30


def test_it_carries_the_profile(here):
    profile = matrix_profile("Wide", *PROPHOTO)
    impasto.upscale_file(save(here / "in.png", icc_profile=profile), "out.pdf", **JOB)
    assert content(6) == profile


@pytest.mark.parametrize("quality", [None, 95])
@pytest.mark.parametrize("in_inks", [False, True])
def test_inks_and_jpeg_keep_the_look(press, in_inks, quality):
    muted = small() // 2 + 70
    impasto.upscale_file(muted, "out.pdf", profile=press if in_inks else None, quality=quality, **JOB)
    assert decibels(drawn()[:150, :200], impasto.upscale(muted, **JOB)) > 25
    assert (b"/OutputIntents" in run("qpdf", "--show-object=2", "out.pdf")) == in_inks


def test_a_page_past_five_metres_counts_in_larger_units():
    impasto.upscale_file(small(), "out.pdf", method="bicubic", print_size="300in", ppi=1)
    assert b"/MediaBox [ 0 0 10800 8100 ]" in (page := run("qpdf", "--show-object=4", "out.pdf"))
    assert b"/UserUnit 2" in page
