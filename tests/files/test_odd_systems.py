"""Odd drives, odd names and full folders give the right result or the true cause."""

import errno
import json
import os
import resource
import subprocess
import tempfile

import pytest
from helpers import IMPASTO, save, small
from outputs import make

import impasto
from impasto.files import icc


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
