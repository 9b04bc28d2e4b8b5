import re
import tomllib

import pytest
from helpers import ROOT

from impasto.training.recipe import make_recipe
from impasto.training.sizes import read_sizes

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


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
