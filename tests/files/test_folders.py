"""What a folder holds beside pictures."""

import os

import pytest
from helpers import painting, reference, save

import impasto
from impasto.files.folders import images_in
from impasto.files.pairs import pairs_in

UNREAD = {"a.pdf": "PDF", "gone.jpg": "leads nowhere", "locked": "permission denied"}


@pytest.fixture
def locking(monkeypatch):
    """Modes do not bind the superuser, so a folder named `locked` is refused here."""

    def scandir(folder, real=os.scandir):
        if str(folder).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(folder)

    monkeypatch.setattr(os, "scandir", scandir)


@pytest.fixture
def untidy(here, locking):
    for name in ("locked/a.png", "z/b.png"):
        save(here / "scans" / name, reference())
    (here / "scans/a.pdf").write_bytes(b"%PDF")
    (here / "scans/gone.jpg").symlink_to("nowhere.jpg")
    return here / "scans"


def names_all_that_is_unread(lines):
    return all(any(name in line and cause in line for line in lines) for name, cause in UNREAD.items())


def test_a_folders_housekeeping_is_passed_over(here):
    housekeeping = [
        "@eaDir/a.jpg",
        "#recycle",
        "$RECYCLE.BIN",
        "System Volume Information",
        "b/@Recycle",
        "__MACOSX",
    ]
    for folder in (*housekeeping, ".Trash-1000", "@home", "#1 choice"):
        save(here / folder / "a.jpg")
    assert [path.parent.name for path in images_in(here)] == ["#1 choice", "@home"]


def test_a_batch_names_the_formats_that_it_passes_over(cli, here):
    save(here / "scans/a.png")
    others = {"a.pdf": b"%PDF", "b.svg": b"<svg/>", "c.CR3": b"?", "notes.txt": b"notes"}
    for name, content in others.items():
        (here / "scans" / name).write_bytes(content)
    lines = cli("upscale", "scans", "-o", "large", "--method=bicubic").err.splitlines()
    named = [("a.pdf", "PDF"), ("b.svg", "SVG"), ("c.CR3", "camera raw")]
    assert all(name in line and kind in line for (name, kind), line in zip(named, lines, strict=True))
    with pytest.warns(UserWarning, match="passed over"):
        assert len(impasto.Upscaler(method="bicubic").upscale_files("scans", "large")) == 1


@pytest.mark.linux
def test_a_batch_goes_on_past_what_it_cannot_open(cli, here, locking):
    for name in ("scans/locked/a.png", "scans/z/a.png", "locked/a.png", f"scans/{'y' * 251}.png"):
        save(here / name)
    (here / "loop.png").symlink_to("loop.png")
    status, out, err = cli.attempt("upscale", "scans", "locked", "loop.png", "x" * 300, "--method=bicubic")
    causes = ["permission denied", "permission denied", "too long", "symbolic links", "too long"]
    assert all(cause in line for cause, line in zip(causes, err.splitlines(), strict=True))
    assert (status, "1 written" in out, (here / "scans/z/a-8x.png").exists()) == (1, True, True)


@pytest.mark.linux
def test_so_does_a_folder_of_references(cli, source, untidy):
    finished = cli("upscale", source, "--ref", untidy, "--dry-run")
    assert "texture from b.png" in finished.out
    assert names_all_that_is_unread(finished.err.splitlines())


@pytest.mark.linux
def test_so_does_a_data_set(cli, untidy):
    save(untidy / "c.png", painting())
    finished = cli("dataset", untidy, "-o", "data", "--crop=64", "--pairs=1", "--validation=0")
    assert names_all_that_is_unread(finished.err.splitlines())


@pytest.mark.linux
def test_so_do_the_pairs_for_training_and_scoring(untidy):
    with pytest.warns(UserWarning, match="scans") as caught:
        assert [pair.name for pair in pairs_in(untidy)] == ["z/b"]
    assert names_all_that_is_unread([str(each.message) for each in caught])
