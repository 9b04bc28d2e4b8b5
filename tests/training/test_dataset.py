import json
from itertools import chain, combinations

import numpy as np
import pytest
from helpers import decibels, files_in, load, run_measured, save
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from impasto.files.pairs import pairs_in
from impasto.raster.region import Size
from impasto.training.batches import read_split
from impasto.training.dataset import crop_pairs


def abstract(seed, size=(384, 256)):
    return Image.fromarray(
        np.random.default_rng(seed).integers(256, size=(20, 20, 3), dtype=np.uint8)
    ).resize(size)


@pytest.fixture
def scans(here):
    for seed, name in enumerate(["fine.png", "coarse.png", "room/middle.png", "unmeasured.png"]):
        save(here / "scans" / name, abstract(seed))
    save(here / "scans/copy.jpg", abstract(0).resize((300, 200)).point(lambda level: 0.9 * level), quality=70)
    save(here / "scans/tiny.png", abstract(9, (200, 200)))
    (here / "scans/broken.jpg").write_bytes(b"\xff\xd8\xff")
    (here / "sizes.csv").write_text("file,width_in,height_in\nfine.png,3,2\ncoarse,12,8\nmiddle.png,4,6\n")
    return "dataset", "scans", "-o", "data", "--sizes", "sizes.csv", "--crop", "128"


def manifest(here):
    return json.loads((here / "data/dataset.json").read_text())


def test_the_recipe(cli, here, scans):
    assert "broken.jpg: unreadable" in cli(*scans, "--hold-out", "coarse").err
    paintings, dropped = manifest(here)["paintings"], manifest(here)["dropped"]
    assert [(each["file"], each["ppi"], each["split"]) for each in paintings] == [
        ("fine.png", 128, "train"),
        ("room/middle.png", 64, "train"),
        ("coarse.png", 32, "validation"),
        ("unmeasured.png", None, "train"),
    ]
    assert {name: reason.partition(":")[0] for name, reason in dropped.items()} == {
        "broken.jpg": "unreadable",
        "copy.jpg": "duplicate",
        "tiny.png": "too small",
    }
    for pair, boxes in zip(pairs_in(here / "data/validation"), paintings[2]["pairs"], strict=True):
        for path, box in zip((pair.truth, pair.reference), boxes, strict=True):
            np.testing.assert_array_equal(load(path), abstract(1).crop(box))


@pytest.mark.parametrize("option", ["--min-ppi=50", "--keep=2"])
def test_filtering_keeps_the_finest(cli, here, scans, option):
    cli(*scans, option)
    assert [each["file"] for each in manifest(here)["paintings"]] == ["fine.png", "room/middle.png"]


def test_refusals_leave_nothing(cli, here, scans):
    before = files_in(here)
    assert "no usable scans" in cli.refuses(*scans, "--crop=999")
    assert "none to train on" in cli.refuses(*scans, "--validation=4")
    assert "cannot hold out" in cli.refuses(*scans, "--hold-out=absent")
    assert "not empty" in cli.refuses(*scans, "-o", "scans")
    assert files_in(here) == before


@given(st.integers(128, 900), st.integers(64, 900), st.integers(1, 30))
def test_no_reference_overlaps_its_truth(width, height, count):
    size = Size(width, height)
    pairs = crop_pairs(size, 64, count, np.random.default_rng(0))
    assert len(pairs) == min(count, (width // 64) * (height // 64))
    assert all(crop & size.region == crop for pair in pairs for crop in pair)
    assert all(min((a & b).size) <= 0 for a, b in [*pairs, *combinations([truth for truth, _ in pairs], 2)])


@pytest.mark.linux
@pytest.mark.slow
def test_memory_does_not_grow_with_the_paintings(here):
    peaks = []
    for count in (4, 30):
        for seed in range(count):
            save(here / f"scans/{seed}.jpg", abstract(seed, (1500, 1500)))
        done, megabytes = run_measured(["dataset", "scans", "-o", f"data{count}", "--crop=128", "--pairs=2"])
        assert done.returncode == 0
        peaks.append(megabytes)
    assert peaks[1] < peaks[0] + 40  # The further scans hold 175 MB.


def test_a_compact_set_keeps_to_its_size_and_pairs_the_same_crops(cli, here, scans):
    cli(*scans, "--megabytes=0.1")
    cli(*scans, "-o", "lossless")
    assert 80_000 < sum((here / "data" / name).stat().st_size for name in files_in(here / "data")) <= 100_000
    compact, lossless = (chain(*read_split(here / name, "train")) for name in ("data", "lossless"))
    assert min(decibels(load(a), load(b)) for a, b in zip(compact, lossless, strict=True)) > 30
    assert "do not fit" in cli.refuses(*scans, "-o", "tiny", "--megabytes=0.02")
    assert not (here / "tiny").exists()
