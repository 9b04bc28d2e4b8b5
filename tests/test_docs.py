import re
import shlex
import shutil
import tomllib

import pytest
from helpers import ROOT, files_in, load, painting, reference, save, small

from impasto.files.sizes import read_sizes
from impasto.methods.texture.model_file import SHIPPED
from impasto.training.recipe import make_recipe

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def commands(page):
    """The words after `impasto` in each line of a page's examples."""
    text = (ROOT / "docs" / page).read_text().replace("\\\n", "")
    lines = re.findall(r"^impasto (.*)", text, re.MULTILINE)
    assert lines
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", ["../README.md", "enlarging.md", "references.md", "self-similar.md"])
@pytest.mark.slow
def test_the_examples_of_enlarging(cli, here, page):
    save(here / "painting.jpg", painting() if page == "../README.md" else small(160, 120))
    save(here / "signature.png", small()[..., 0])
    save(here / "details/a.jpg", reference())
    save(here / "detail.jpg", reference())
    for words in commands(page):  # Prints are made as proofs, to save time.
        proof = ["--region=0,0,99,99"] * ("--print" in words and "--region" not in words)
        assert cli(*words, *proof).out.startswith("Wrote" if words[0] == "upscale" else "The fine texture")


@pytest.mark.slow
def test_the_print_order(cli, here, press):
    save(here / "wave.jpg", small(96, 64))
    shutil.copy(press, "paper.icc")
    for words in commands("printing.md"):
        cli(*words, "--ppi=10")
    made = {"proof.pdf", "canvas.pdf", "shop/wave-A3+.pdf", "shop/wave-18x24in.pdf"}
    assert set(files_in(here)) == made | {"wave.jpg", "paper.icc"}


def test_the_batch_examples(cli, here):
    for name, pixels in {"scans/a.png": small(), "more.tif": small(), "detail.jpg": reference()}.items():
        save(here / name, pixels)
    rehearsal, batch, _cluster = commands("batches.md")
    assert "2 to write" in cli(*rehearsal).out
    assert "2 written" in cli(*batch).out


def test_the_publishing_examples(cli, here):
    for name, pixels in {
        "painting.jpg": small(),
        "scans/a.png": small(),
        "close-ups/b.jpg": reference(),
    }.items():
        save(here / name, pixels)
    for words in commands("publishing.md"):
        assert "To preview it" in cli(*words, "--scale=2").out
    assert (here / "site/works/painting/manifest.json").exists()


def test_the_evaluation_examples(cli, here):
    truth = painting()[:128, :128]
    for name in ("result", "truth", "results/a", "truths/a", "scans/a", "esrgan/8x/a", "esrgan/16x/a"):
        save(here / f"{name}.png", truth)
    save(here / "scans/a_ref.png", reference())
    (here / "run").mkdir()
    shutil.copy(SHIPPED, "run/model.impasto")
    *_, table = (cli(*words, "--measure=psnr").out for words in commands("evaluation.md"))
    assert "16× ESRGAN   psnr 100.00" in table
    assert (here / "inputs/16x/a.png").exists()


@pytest.mark.download
def test_the_training_commands(cli, here):
    for name, pixels in {"irises": painting(), "b": 255 - painting()[::-1]}.items():
        save(here / f"scans/{name}.jpg", pixels)
    save(here / "painting.jpg", small(16, 16))
    save(here / "detail.jpg", reference()[:128, :128])
    (here / "sizes.csv").write_text(example("training.md", "csv"))
    shutil.copytree(ROOT / "recipes", "recipes")
    dataset, train, upscale = commands("training.md")
    assert "1 of known size" in cli(*dataset, "--crop=128", "--pairs=2").out
    cli(*train, "--minutes=0.01")
    assert "Wrote painting-8x.jpg" in cli(*upscale).out


@pytest.mark.slow
def test_the_epitome_example(cli, here):
    cli("sample")
    exec(example("self-similar.md", "python"), names := {})
    assert (names["large"].shape, load(here / "epitome.png").shape) == ((450, 600, 3), (24, 24, 3))


@pytest.mark.slow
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
