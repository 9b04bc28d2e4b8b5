import json
import re

import pytest
from helpers import files_in, painting, reference, save

from impasto.evaluation.comparison import MAX_SHOWN
from impasto.evaluation.measures import HIGHER_IS_BETTER
from impasto.evaluation.report import MEANINGS
from impasto.files.pairs import pairs_in

JOB = "eval", "--scans=scans", "--measure=psnr", "--measure=ssim"


@pytest.fixture
def scans(here):
    for truth, detail in (("001_0", "001_1"), ("a&b/truth", "a&b/detail"), ("<i>", "<i>_ref")):
        save(here / f"scans/{truth}.png", painting()[:131, :150])
        save(here / f"scans/{detail}.jpg", reference())
    save(here / "scans/001_2.png")
    return here / "scans"


def test_each_naming_pairs_a_truth_with_its_reference(scans):
    save(scans / "alone_1.png")
    found = [(pair.name, pair.reference and pair.reference.name) for pair in pairs_in(scans)]
    assert found == [("001", "001_1.jpg"), ("<i>", "<i>_ref.jpg"), ("a&b", "detail.jpg"), ("alone_1", None)]


def test_another_tools_results_are_scored_as_our_own(cli, here, scans):
    cli(*JOB, "--scale=4", "--scale=8", "--inputs=inputs")
    assert files_in(here / "inputs/8x") == ["001.png", "<i>.png", "a&b.png"]
    for scale in (4, 8):
        cli("upscale", f"inputs/{scale}x", "-o", f"other/{scale}x", "--method=bicubic", f"--scale={scale}")
    methods = "--method=bicubic", "--method=texture", "--method=<b>Other=other"
    scores = json.loads(cli(*JOB, "--scale=4", "--scale=8", *methods, "--json").out)
    assert scores["<b>Other"] == scores["bicubic"] != scores["texture"]
    assert scores["bicubic"]["4"]["psnr"] > scores["bicubic"]["8"]["psnr"]

    page = (here / "comparison.html").read_text()
    assert f"{scores['texture']['8']['psnr']:.2f}" in page
    assert page.count("<img") == 2 * 3 * 5
    assert "&lt;b&gt;Other" in page
    assert "<i>" not in page


@pytest.mark.parametrize(
    ("count", "words"), [(13, "Every scan is shown"), (MAX_SHOWN + 1, "24 of the 25 scans are shown")]
)
def test_the_page_shows_every_scan_or_counts_them(cli, here, count, words):
    for number in range(count):
        for folder in ("scans", "esrgan-v0.3", "esrgan-v0.4"):
            save(here / f"{folder}/{number}.png", painting()[:16, :16])
    scores = json.loads(cli(*JOB, "--method=esrgan-v0.3", "--method=esrgan-v0.4/", "--json").out)
    assert list(scores) == ["esrgan-v0.3", "esrgan-v0.4"]
    page = (here / "comparison.html").read_text()
    assert page.count("<h3>") == min(count, MAX_SHOWN)
    assert words in page


def test_the_page_explains_its_terms_and_the_measures_that_it_has(cli, here, scans):
    cli(*JOB, "--method=bicubic")
    terms = re.findall(r"<dt>(\w+)<dd>", (here / "comparison.html").read_text())
    assert terms == ["Truth", "Reference", "Factor", "PSNR", "SSIM"]
    assert MEANINGS.keys() == HIGHER_IS_BETTER.keys()


def test_refusals_come_before_the_work(cli, here, scans):
    save(here / "partial/001.png")
    assert "no result is there" in cli.refuses(*JOB, "--method=partial")
    assert "unknown method" in cli.refuses(*JOB, "--method=magic")
    (here / "comparison.html").write_text("mine")
    assert "--overwrite" in cli.refuses(*JOB)
