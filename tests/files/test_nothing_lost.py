"""Impasto removes only what it wrote, and publishes only what is whole."""

import errno
import hashlib
import json
import os
import resource
import shutil
import stat
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from helpers import IMPASTO, consistency, files_in, save, small
from hypothesis import example, given, settings
from hypothesis import strategies as st

import impasto
from impasto.files import formats, icc, snapshot, staging
from impasto.files.encoding import Encoding
from impasto.files.metadata import Metadata
from impasto.files.scan import open_scan
from impasto.files.stream import Layout
from impasto.files.write import Tags, write
from impasto.raster.region import Size

IIIF = {"format": "iiif", "base_url": "https://example.org"}
TILE_SETS = ["out.dzi", "out"]
OUTPUTS = ["out.jpg", "out.png", "out.tif", "out.pdf", "out.webp", "out.avif", *TILE_SETS]


def make(name, scale=2, source=None, **options):
    options |= {} if Path(name).suffix else IIIF
    return impasto.upscale_file(source or small(), name, scale, method="bicubic", **options)


def tiles(name):
    return Path(str(name).replace(".dzi", "_files"))


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}


def open_files(folder):
    targets = map(os.path.realpath, Path("/proc/self/fd").iterdir())
    return [each for each in targets if each.startswith(str(folder)) and Path(each).name != staging.LOCK]


def test_a_folder_that_only_looks_like_a_tile_set(cli, here, source):
    save(here / "shop/full/front.jpg")
    (here / "shop/info.json").write_text('{"open": "9 to 5"}')
    before = contents(here)
    options = "--format=iiif", "--base-url=https://example.org", "--method=bicubic", "--overwrite"
    assert "a folder has that name" in cli.refuses("upscale", source, "-o", "shop", *options)
    assert contents(here) == before


def test_another_programs_tile_set(here):
    make("out.dzi")
    descriptor = here / "out.dzi"
    descriptor.write_bytes(descriptor.read_bytes().partition(b"<?xpacket")[0] + b"</Image>")
    with pytest.raises(impasto.OutputError, match="a folder has that name"):
        make("out.dzi", overwrite=True)


PARTS = ["0", "7", "full", "max", "200,", "0_0.jpg", "9_9.jpg", "default.jpg", "manifest.json", ".DS_Store"]


@pytest.mark.parametrize("name", TILE_SETS)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=4), st.sampled_from(["file", "folder", "link"]))
@settings(max_examples=12)
@example(["manifest.json"], "file")
@example(["full", "200,", "0", "default.jpg"], "file")
@example(["7", "9_9.jpg"], "file")
def test_whatever_the_user_put_into_a_tile_set_is_still_there(tmp_path_factory, name, parts, kind):
    destination = tmp_path_factory.mktemp("set") / name
    make(destination)
    mine = tiles(destination).joinpath(*parts)
    try:
        mine.parent.mkdir(parents=True, exist_ok=True)
        {
            "file": lambda: mine.touch(exist_ok=False),
            "folder": mine.mkdir,
            "link": lambda: mine.symlink_to("x"),
        }[kind]()
    except (FileExistsError, NotADirectoryError):
        return  # The name is one of the tile set's own.
    assert make(destination).skipped
    with pytest.raises(impasto.OutputError, match="which Impasto did not write"):
        make(destination, 3, overwrite=True)
    assert os.path.lexists(mine)


@pytest.mark.parametrize("name", TILE_SETS)
def test_a_note_that_is_added_at_the_last_moment(here, name, monkeypatch):
    make(name)
    before = contents(here)
    monkeypatch.setattr("impasto.files.tilesets.inherit_access", lambda *_: (tiles(name) / "note").touch())
    with pytest.raises(impasto.OutputError, match="it holds note"):
        make(name, 3, overwrite=True)
    assert contents(here) == before | {f"{tiles(name)}/note": b""}


@pytest.mark.parametrize("name", TILE_SETS)
@given(st.sampled_from([1, 2, 509, 510, 511, 512, 513, 1020, 1025, 2049]), st.integers(1, 5), st.booleans())
@settings(max_examples=10)
@example(33_001, 2, False)
@example(1025, 513, False)
def test_the_list_of_tiles_is_right_at_any_size(tmp_path_factory, name, long, short, is_tall):
    """Writing checks that every listed tile is there, and replacing that no other is."""
    destination, size = tmp_path_factory.mktemp("set") / name, Size(*(long, short)[:: -1 if is_tall else 1])
    layout = Layout(size, 1 + short % 2, is_16bit=False)
    encoding = (
        Encoding(formats.DEEP_ZOOM) if destination.suffix else Encoding(formats.IIIF, base_url="http://a")
    )
    tags = Tags(None, None, Metadata(), {"impasto:Method": "test"})
    for _ in range(2):
        write([np.zeros_like(layout.empty(size))], layout, destination, encoding, tags, lambda: None)
    assert files_in(tiles(destination))


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_second_run_leaves_a_live_draft_alone(here, name):
    refusals = []

    def start_another(_):
        if list(here.glob(".*.part")) and not refusals:
            with pytest.raises(impasto.OutputError) as refusal:
                make(name, 3, overwrite=True)
            refusals.append(refusal)

    make(name, progress=start_another)
    assert "another run is writing it" in str(refusals[0].value)
    assert make(name).skipped
    assert not list(here.glob(".*"))


def test_a_drive_without_locks(here, monkeypatch):
    def no_lock(_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(staging, "_lock", no_lock)
    with staging.staged(here / "a") as draft:
        draft.write_bytes(b"first")
        staging.write_whole(here / "a", b"second")
    assert contents(here) == {"a": b"first"}


@pytest.mark.parametrize("name", TILE_SETS)
def test_a_draft_that_lost_tiles_is_not_published(here, name, monkeypatch):
    def save_and_lose(image, draft, *rest, save_tiles=impasto.files.write.save_tiles):
        save_tiles(image, draft, *rest)
        next(draft.rglob("*.jpg")).unlink()

    monkeypatch.setattr("impasto.files.write.save_tiles", save_and_lose)
    with pytest.raises(impasto.OutputError, match="tiles went missing"):
        make(name)
    assert not files_in(here)


@pytest.mark.parametrize("name", TILE_SETS)
def test_a_set_that_lacks_tiles_is_not_done(here, name):
    make(name)
    whole = contents(here)
    next(tiles(name).rglob("*.jpg")).unlink()
    assert not make(name).skipped
    assert contents(here) == whole


@pytest.mark.linux
@pytest.mark.parametrize("name", OUTPUTS)
def test_overwriting_keeps_the_mode_and_follows_a_link(here, name):
    real = here / "real" / name
    make(real)
    modes = {path: 0o700 if path.is_dir() else 0o600 for path in real.parent.iterdir()}
    for path, mode in modes.items():
        path.chmod(mode)
    (link := here / f"link-{name}").symlink_to(real)
    make(link, 3, overwrite=True)
    assert link.is_symlink()
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in real.parent.iterdir()} == modes
    assert sorted(here.iterdir()) == [link, real.parent]
    assert make(real, 3).skipped
    assert make(link, 3).skipped


@pytest.mark.linux
def test_a_draft_is_private_but_a_new_output_is_not(here):
    with staging.staged(here / "a") as draft:
        draft.touch()
        assert not draft.parent.stat().st_mode & 0o077
    (here / "b").touch()
    assert (here / "a").stat().st_mode == (here / "b").stat().st_mode


@pytest.mark.linux
@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize("fails", [False, True])
def test_nothing_is_open_when_it_is_removed_or_replaced(here, name, fails, monkeypatch):
    """Windows refuses both while a file is open."""
    still_open = []

    def watching(action):
        def watched(*arguments, **options):
            still_open.append(open_files(here))
            return action(*arguments, **options)

        return watched

    def progress(done):
        if fails and done == 1:
            raise KeyboardInterrupt

    source = save(here / "in.png", small(8, 200))
    make(name, source=source)
    for module, action in ((shutil, "rmtree"), (os, "replace"), (os, "rename")):
        monkeypatch.setattr(module, action, watching(getattr(module, action)))
    with suppress(KeyboardInterrupt):
        make(name, 5, source, overwrite=True, progress=progress)
    assert still_open
    assert not any(still_open)


@pytest.mark.linux
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "gif", "avif", "jp2", "bmp"])
def test_even_a_large_input_is_not_kept_open(here, suffix, monkeypatch):
    """So the viewer can delete the files that were dropped on it."""
    monkeypatch.setattr(snapshot, "MAX_HELD_BYTES", 0)
    scan = open_scan(save(here / f"a.{suffix}"))
    assert not open_files(here)
    scan.pixels()
    assert not open_files(here)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.bmp"])
def test_the_hash_and_the_pixels_come_from_the_same_bytes(here, name):
    first = save(here / name).read_bytes()
    scan = open_scan(here / name)
    save(here / name, 255 - small())
    assert scan.identity.sha256 == hashlib.sha256(first).hexdigest()
    assert consistency(scan.pixels(), small()) > 25


def test_a_large_file_that_changes_is_refused(here, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_HELD_BYTES", 100)
    scan = open_scan(save(here / "a.png"))
    assert consistency(scan.pixels(), small()) > 100
    save(here / "a.png", small(40, 30))
    for reading in (lambda: scan.identity, scan.pixels):
        with pytest.raises(impasto.InputError, match="changed while"):
            reading()


def test_a_drive_that_reports_inode_0(here, source, monkeypatch):
    def without_inode(*arguments, real_stat=os.stat, **options):
        status = real_stat(*arguments, **options)
        return os.stat_result((status[0], 0, *status[2:]), {"st_mtime_ns": status.st_mtime_ns})

    monkeypatch.setattr(os, "stat", without_inode)
    assert [make("out.png", source=source).skipped for _ in range(2)] == [False, True]
    (here / "link.png").symlink_to(source)
    for name in ("in.png", "link.png"):
        with pytest.raises(impasto.OutputError, match="an input"):
            make(name, source=source, overwrite=True)


@pytest.mark.linux
@pytest.mark.parametrize("suffix", [".png", ".dzi"])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("x" * 300, "too long"),
        ("new/" + "x" * 300 + "/a", "too long"),
        ("loop", "links"),
        ("loop.png/a", "links"),
    ],
    ids=["long name", "long folder", "looping name", "looping folder"],
)
def test_names_that_the_system_rejects(cli, here, source, name, suffix, cause):
    for loop in ("loop.png", "loop.dzi"):
        (here / loop).symlink_to(loop)
    assert cause in cli.refuses("upscale", source, "-o", name + suffix, "--method=bicubic", "--overwrite")


@pytest.mark.linux
def test_names_that_are_not_utf_8(here):
    name = os.fsdecode(b"caf\xe9")
    source = save(here / name / f"{name}.png")
    for suffix in (".dzi", "", ".jpg"):
        assert [make(here / name / (name + suffix), source=source).skipped for _ in range(2)] == [False, True]
    assert json.loads((here / name / name / "info.json").read_bytes())["id"].endswith("/caf%E9")


def test_a_full_temporary_folder_is_named(here, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(tempfile, "mkdtemp", full)
    with pytest.raises(impasto.OutputError, match="the temporary folder is full"):
        make("out.dzi", source=save(here / "a.png", icc_profile=icc.matrix_profile("wide", *icc.PROPHOTO)))


@pytest.mark.linux
def test_a_picture_that_cannot_be_unpacked_for_lack_of_room_is_not_called_damaged(here):
    done = subprocess.run(
        [*IMPASTO, "upscale", save(here / "a.png", small(300, 300)), "--method=bicubic"],
        env=os.environ | {"VIPS_DISC_THRESHOLD": "1k"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        capture_output=True,
        text=True,
    )
    assert "the temporary folder is full" in done.stderr
