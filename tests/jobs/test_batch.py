import pytest
from helpers import files_in, largest_gap, load, save, small

import impasto
from impasto.jobs import studio

JOB = "upscale", "scans", "-o", "out", "--scale=2"
OUTPUTS = ["a.jpg", "b.png", "room 2/c.tif"]


@pytest.fixture
def scans(here):
    for name in OUTPUTS:
        save(here / "scans" / name)
    for name in ("desktop.ini", ".DS_Store", "._a.jpg", "notes.txt", "README"):
        (here / "scans" / name).write_text("BMW")
    return here / "scans"


def test_a_folder_is_mirrored_with_references_prepared_once(cli, here, scans, reference_file, monkeypatch):
    made, atlas = [], studio.Atlas
    monkeypatch.setattr(studio, "Atlas", lambda *arguments: made.append(1) or atlas(*arguments))
    assert "3 written" in cli(*JOB, "--ref", reference_file).out
    assert (files_in(here / "out"), len(made)) == (OUTPUTS, 1)
    assert largest_gap(load(here / "out/b.png"), impasto.upscale(small(), 2, [reference_file])) == 0


def test_only_names_that_collide_are_changed(cli, here, scans):
    for name in ("A.png", "a-jpg.png"):
        save(scans / name)
    cli(*JOB, "--format=png")
    assert files_in(here / "out") == ["A-png.png", "a-jpg-2.png", "a-jpg.png", "b.png", "room 2/c.png"]


def test_several_files_and_folders(cli, here, scans, source):
    save(here / "more/b.png")
    cli("upscale", "scans/room 2", "more", source, source, "-o", "out", "--scale=2")
    assert files_in(here / "out") == ["in.png", "more/b.png", "room 2/c.tif"]
    assert "need a folder" in cli.refuses("upscale", "scans", "-o", "out.png")


def test_a_damaged_file_does_not_stop_the_rest(cli, here, scans):
    (scans / "a0.png").write_bytes((scans / "b.png").read_bytes()[:900])
    finished = cli.attempt(*JOB)
    assert (finished.status, files_in(here / "out")) == (1, OUTPUTS)
    assert finished.out.splitlines()[-1].endswith("1 not done: scans/a0.png")


def test_running_again_resumes(cli, here, scans):
    cli(*JOB)
    (here / "out/a.jpg").unlink()
    kept = (here / "out/b.png").stat().st_mtime_ns
    assert cli(*JOB).out.splitlines()[-1].endswith("; 2 already done")
    assert ((here / "out/b.png").stat().st_mtime_ns, files_in(here / "out")) == (kept, OUTPUTS)


@pytest.mark.parametrize(
    "change", ["--seed=1", "--ppi=300", "--depth=8", "--method=bicubic", "input", "reference"]
)
def test_any_other_output_is_left_alone_and_reported(cli, here, scans, reference_file, change):
    cli(*JOB)
    (here / "out/a.jpg").unlink()
    before = (here / "out/b.png").read_bytes()
    if change == "input":
        save(scans / "b.png", 255 - small())
    finished = cli.attempt(*JOB, *{"input": [], "reference": ["--ref", reference_file]}.get(change, [change]))
    assert (finished.status, files_in(here / "out")) == (1, OUTPUTS)
    assert "b.png: it exists" in finished.err
    assert (here / "out/b.png").read_bytes() == before


@pytest.mark.parametrize("options", [["-o", "scans/large"], ["-o", "scans"], [], ["--format=dzi"]])
def test_outputs_are_never_taken_as_inputs(cli, scans, options):
    cli("upscale", "scans", "--scale=2", *options)
    first = files_in(scans)
    assert "0 written" in cli("upscale", "scans", "--scale=2", *options).out
    assert files_in(scans) == first


def test_no_output_replaces_another_input(cli, scans):
    other = save(scans / "b-2x.png", 255 - small())
    before = other.read_bytes()
    assert cli.attempt("upscale", "scans", "--scale=2", "--overwrite").status == 1
    assert other.read_bytes() == before


def test_a_dry_run_lists_and_writes_nothing(cli, here, scans):
    assert "Would write out/room 2/c.tif (96×72" in cli(*JOB, "--dry-run").out
    assert not (here / "out").exists()
