"""A folder of references."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import pyvips
from helpers import largest_gap, load, painting, run_measured, save, stripes

import impasto
from impasto.methods.texture import looks
from impasto.methods.texture.references import library

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def folder(here):
    random = np.random.default_rng(0)
    save(here / "refs/oils/landscape.png", painting(448, 448, seed=1))
    save(here / "refs/pale.png", random.normal((235, 230, 220), 2, (400, 400, 3)).astype(np.uint8))
    save(here / "refs/dark.jpg", random.normal((30, 24, 20), 3, (400, 400, 3)).astype(np.uint8))
    save(here / "refs/tiny.png", stripes(5, 20))
    (here / "refs/notes.txt").write_text("lent by the estate")
    return here / "refs"


def chosen(source):
    result = impasto.upscale_file(source, "out.png", 8, ["refs"], overwrite=True)
    return [Path(name).name for name in result.references]


@pytest.fixture
def indexed(monkeypatch):
    """The names of the files that are read for the index."""
    names, of = [], library.IndexEntry.of
    monkeypatch.setattr(library.IndexEntry, "of", lambda path: names.append(path.name) or of(path))
    return names


def test_it_picks_what_suits_and_says_which(cli, folder, source):
    assert "texture from landscape.png)" in cli("upscale", source, "--ref", folder).out
    assert chosen(np.full((40, 40, 3), 232, np.uint8)) == ["pale.png"]


def test_it_picks_the_same_at_every_size(folder, source):
    picks = {
        impasto.upscale_file(source, "a.png", scale, folder, dry_run=True).references for scale in (2, 8, 24)
    }
    assert len(picks) == 1


def test_the_index_is_cached_elsewhere_and_follows_the_folder(here, folder, source, indexed):
    before = sorted(folder.rglob("*"))
    chosen(source)
    first = load(here / "out.png")
    assert (len(indexed), sorted(folder.rglob("*"))) == (4, before)
    chosen(source)
    assert (len(indexed), largest_gap(load(here / "out.png"), first)) == (4, 0)

    (folder / "oils/landscape.png").unlink()
    times = (folder / "pale.png").stat()
    os.utime(save(folder / "pale.png", painting(448, 448, seed=1)), ns=(times.st_atime_ns, times.st_mtime_ns))
    assert (chosen(source), indexed[4:]) == (["pale.png"], ["pale.png"])


@pytest.mark.linux
def test_a_damaged_or_unwritable_cache_changes_nothing(folder, source, monkeypatch):
    expected = chosen(source)
    (cache,) = Path(os.environ["XDG_CACHE_HOME"]).rglob("*.sqlite")
    cache.write_bytes(b"junk" * 999)
    assert chosen(source) == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(source))
    assert chosen(source) == expected


@pytest.mark.linux
@pytest.mark.parametrize(
    "damage", ["looks = NULL", "width = 'x'", "height = 9", "looks = zeroblob(length(looks))", "spots = x''"]
)
def test_a_damaged_row_of_the_cache_is_made_again(here, damage):
    save(here / "refs/a.png", painting(96, 96))
    (expected,), _ = library.read_library(here / "refs")
    (cache,) = Path(os.environ["XDG_CACHE_HOME"]).rglob("*.sqlite")
    with closing(sqlite3.connect(cache, isolation_level=None)) as index:
        assert index.execute(f"UPDATE entries SET {damage}").rowcount == 1
    (found,), _ = library.read_library(here / "refs")
    assert found.to_row() == expected.to_row()


def test_damaged_files_the_input_and_its_enlargements_are_passed_over(cli, folder):
    (folder / "cut.png").write_bytes((folder / "pale.png").read_bytes()[:999])
    source = save(folder / "input.png", painting(96, 96))
    finished = cli("upscale", source, "--ref", folder)
    assert "passed over" in finished.err
    assert "input.png" not in finished.out.partition("texture from")[2]
    assert "Already done" in cli("upscale", source, "--ref", folder).out
    assert "a reference" in cli.refuses(
        "upscale", source, "--ref", folder, "-o", folder / "pale.png", "--overwrite"
    )


def test_a_folder_with_nothing_usable(cli, here, source):
    save(here / "few/tiny.png", stripes(5, 20))
    assert "few: no other image there has 64 pixels" in cli.refuses("upscale", source, "--ref=few")


def test_each_kind_of_area_gets_a_part():
    wanted = np.array([[0.0], [0.1], [5], [5.1]])
    offers = [np.array([[9.0]]), np.array([[5.0], [7]]), np.array([[0.0]])]
    assert looks.closest_parts(wanted, offers, images=3, parts=2) == {1: [0], 2: [0]}


@pytest.mark.linux
@pytest.mark.slow
def test_a_huge_reference_takes_little_memory(here, source):
    (here / "refs").mkdir()
    pyvips.Image.new_from_array(painting()).replicate(40, 50).jpegsave("refs/huge.jpg")  # 660 MB decoded
    done, peak = run_measured(["upscale", source, "--ref=refs"])
    assert done.returncode == 0, done.stderr
    assert peak < 600
