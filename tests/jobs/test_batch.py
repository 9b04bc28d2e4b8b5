from pathlib import Path

import pytest
from helpers import every_interface, every_method, files_in, largest_gap, load, save, small

import impasto
from impasto.methods.texture import loaded_model

OUTPUTS = ["a.jpg", "b.png", "room 2/c.tif"]


@pytest.fixture
def scans(here):
    for name in OUTPUTS:
        save(here / "scans" / name)
    for name in ("desktop.ini", ".DS_Store", "._a.jpg", "notes.txt", "README"):
        (here / "scans" / name).write_text("BMW")
    return here / "scans"


@pytest.fixture
def batch(method, interface, reference_file, cli):
    """Enlarge the scans 2×. Returns how many were written, and the faults as text."""
    references = [reference_file] * (method == "texture")

    def batch(output="out", **options):
        if interface == "python":
            upscaler = impasto.Upscaler(references, method=method)
            results = upscaler.upscale_files("scans", output, 2, **options).values()
            faults = [str(each) for each in results if isinstance(each, impasto.ImpastoError)]
            return sum(isinstance(each, impasto.Result) and not each.skipped for each in results), "\n".join(
                faults
            )
        flags = [f"--{name}" + f"={value}" * (value is not True) for name, value in options.items()]
        flags += [f"--method={method}", *(f"--ref={path}" for path in references)]
        finished = cli.attempt("upscale", "scans", *["-o", output] * bool(output), "--scale=2", *flags)
        assert finished.status == bool(finished.err)
        return finished.out.count("Wrote "), finished.err

    return batch


@every_method
@every_interface
def test_a_folder_is_mirrored(batch, method, reference_file, here, scans):
    assert (batch(), files_in(here / "out")) == ((3, ""), OUTPUTS)
    alone = impasto.upscale(small(), 2, [reference_file] * (method == "texture"), method=method)
    assert largest_gap(load(here / "out/b.png"), alone) == 0


def test_references_are_prepared_once_for_clean_files_and_once_for_jpegs(
    cli, scans, reference_file, monkeypatch
):
    save(scans / "d.jpg", 255 - small(), quality=78)
    made, atlas = [], loaded_model.Atlas
    monkeypatch.setattr(
        loaded_model, "Atlas", lambda *given, **named: made.append(1) or atlas(*given, **named)
    )
    assert "4 written" in cli("upscale", "scans", "-o", "out", "--scale=2", "--ref", reference_file).out
    assert len(made) == 2


@every_interface
def test_only_names_that_collide_are_changed(batch, here, scans):
    for name in ("A.png", "a-jpg.png"):
        save(scans / name)
    batch(format="png")
    assert files_in(here / "out") == ["A-png.png", "a-jpg-2.png", "a-jpg.png", "b.png", "room 2/c.png"]


def test_several_files_and_folders(cli, here, scans, source):
    save(here / "more/b.png")
    cli("upscale", "scans/room 2", "more", source, source, "-o", "out", "--scale=2")
    assert files_in(here / "out") == ["in.png", "more/b.png", "room 2/c.tif"]
    assert "need a folder" in cli.refuses("upscale", "scans", "-o", "out.png")


@every_interface
def test_a_damaged_file_does_not_stop_the_rest(batch, here, scans):
    (scans / "a0.png").write_bytes((scans / "b.png").read_bytes()[:900])
    written, faults = batch()
    assert (written, files_in(here / "out")) == (3, OUTPUTS)
    assert "a0.png: the file is damaged" in faults


def test_the_summary_counts_and_names(cli, scans):
    (scans / "a0.png").touch()
    job = "upscale", "scans", "-o", "out", "--scale=2", "--texture=0"
    assert cli.attempt(*job).out.splitlines()[-1].endswith("1 not done: scans/a0.png")
    assert "; 3 already done" in cli.attempt(*job).out.splitlines()[-1]


def test_python_maps_each_input_to_its_result(scans):
    results = impasto.Upscaler(texture=0).upscale_files([Path("scans/b.png")], "out.v2", 2)
    assert {source: result.path for source, result in results.items()} == {
        Path("scans/b.png"): Path("out.v2/b.png")
    }


@every_interface
def test_running_again_resumes(batch, here, scans):
    batch()
    (here / "out/a.jpg").unlink()
    kept = (here / "out/b.png").stat().st_mtime_ns
    assert batch() == (1, "")
    assert ((here / "out/b.png").stat().st_mtime_ns, files_in(here / "out")) == (kept, OUTPUTS)


def test_the_output_of_a_changed_input_is_left_alone_and_reported(batch, here, scans):
    batch()
    (here / "out/a.jpg").unlink()
    before = (here / "out/b.png").read_bytes()
    save(scans / "b.png", 255 - small())
    written, faults = batch()
    assert (written, files_in(here / "out"), (here / "out/b.png").read_bytes()) == (1, OUTPUTS, before)
    assert "b.png: it exists" in faults


@pytest.mark.parametrize(
    "change",
    [
        "--seed=1",
        "--ppi=300",
        "--depth=8",
        "--method=bicubic",
        "--texture=0.9",
        "--surface=paper",
        "--ref={}",
    ],
)
def test_so_is_one_with_other_settings(cli, here, source, reference_file, change):
    job = "upscale", source, "-o", "out.png", "--scale=2"
    cli(*job)
    before = (here / "out.png").read_bytes()
    assert "out.png: it exists" in cli.refuses(*job, change.format(reference_file))
    assert (here / "out.png").read_bytes() == before


@pytest.mark.parametrize(
    ("output", "format"), [("scans/large", "png"), ("scans", "png"), (None, "png"), (None, "dzi")]
)
def test_outputs_are_never_taken_as_inputs(batch, scans, output, format):
    batch(output, format=format)
    first = files_in(scans)
    assert batch(output, format=format) == (0, "")
    assert files_in(scans) == first


@every_interface
def test_no_output_replaces_another_input(batch, scans):
    other = save(scans / "b-2x.png", 255 - small())
    before = other.read_bytes()
    assert "an input or a reference" in batch(None, overwrite=True)[1]
    assert other.read_bytes() == before


def test_a_dry_run_lists_and_writes_nothing(cli, here, scans):
    assert (
        "Would write out/room 2/c.tif (96×72"
        in cli("upscale", "scans", "-o", "out", "--scale=2", "--dry-run").out
    )
    assert not (here / "out").exists()
