"""Weave at its true size."""

import numpy as np
import pytest
from helpers import load, period_of, save, stripes

import impasto


@pytest.fixture
def job(here):
    """A painting 4 inches wide, and so 128 ppi at 8×, and a weave of 25 threads an inch at 200 ppi."""
    save(here / "weaves/linen.png", stripes(8, 600))
    return "upscale", save(here / "sky.png", np.full((64, 64), 128, np.uint8)), "-o", "out.png"


@pytest.mark.parametrize("reference", ["weaves/linen.png", "weaves"])
@pytest.mark.parametrize("options", ["--painting-size=4x4in --ref-ppi=200", "--sizes=sizes.csv"])
def test_by_options_or_by_the_table(cli, here, job, reference, options):
    (here / "sizes.csv").write_text("file;width (cm);height (cm)\nsky;10,16;10,16\nlinen.png;7,62;7,62\n")
    assert not cli(*job, "--ref", reference, *options.split()).err
    assert period_of(load(here / "out.png")) == pytest.approx(128 / 25, rel=0.04)


def test_a_coarser_reference_is_enlarged():
    sky = np.full((64, 64), 128, np.uint8)
    result = impasto.upscale(sky, 16, [stripes(4)], reference_ppi=128, painting_size="4x4in")
    assert period_of(result) == pytest.approx(8, rel=0.04)


def test_a_missing_row_is_told(cli, here, job):
    (here / "sizes.csv").write_text("file,width_in,height_in\nsky.png,4,4\n")
    assert "linen.png has no known size" in cli(*job, "--ref=weaves/linen.png", "--sizes=sizes.csv").err
    assert period_of(load(here / "out.png")) == pytest.approx(8, rel=0.04)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--ref=weaves --ref-ppi=200", "--painting-size"),
        ("--ref=weaves --painting-size=4x4in", "--ref-ppi"),
        ("--ref=weaves --ref-ppi=200 --painting-size=4x4", "painting's size '4x4'"),
        ("--ref=weaves --ref-ppi=200 --painting-size=0x30cm", "above 0"),
        (f"--ref=weaves --ref-ppi=200 --painting-size={'9' * 400}x30cm", "at most"),
        ("--ref=weaves --ref-ppi=200 --ref-ppi=300", "one for each"),
        ("--ref=weaves --ref-ppi=0", "from 1"),
        ("--ref=weaves/linen.png --ref-ppi=200 --painting-size=4x4m", "too far"),
        ("--ref-ppi=200", "give one"),
    ],
    ids=lambda text: text[:60],
)
def test_what_cannot_be_worked_out(cli, job, options, cause):
    assert cause in cli.refuses(*job, *options.split())
