import re
import shlex
import tomllib

import pytest
from helpers import ROOT, load, painting, reference, save, small

from impasto.imaging.sizes import read_sizes
from impasto.training.recipe import make_recipe

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


@pytest.mark.parametrize(
    "page", ["../README.md", "enlarging.md", "references.md", "files.md", "self-similar.md"]
)
def test_the_examples_of_enlarging(cli, here, page):
    save(here / "painting.jpg", painting() if page in ("files.md", "../README.md") else small(160, 120))
    save(here / "signature.png", small()[..., 0])
    save(here / "details/a.jpg", reference())
    save(here / "detail.jpg", reference())
    lines = re.findall(r"^impasto upscale .*", (ROOT / "docs" / page).read_text(), re.MULTILINE)
    assert lines
    for line in lines:  # Prints are made as proofs, to save time.
        proof = ["--region=0,0,99,99"] * ("--print" in line and "--region" not in line)
        assert "Wrote" in cli(*shlex.split(line, comments=True)[1:], *proof).out


def test_the_epitome_example(cli, here):
    cli("sample")
    exec(example("self-similar.md", "python"), names := {})
    assert (names["large"].shape, load(here / "epitome.png").shape) == ((450, 600, 3), (24, 24, 3))


def test_the_python_example(cli, here):
    cli("sample")
    exec(example("python.md", "python"), names := {})
    assert (names["large"].size, names["proof"].shape) == ((800, 600), (256, 256, 3))
    assert (here / "zoom.dzi").exists()


def test_the_training_examples(here):
    assert make_recipe([tomllib.loads(example("training.md", "toml"))]).network.factor == 16
    (here / "sizes.csv").write_text(example("training.md", "csv"))
    assert list(read_sizes(here / "sizes.csv")) == ["irises.jpg"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
