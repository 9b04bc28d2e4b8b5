"""Whatever goes wrong, no partial file stands under the output's name, and an older one is whole."""

import re
import resource
import signal
import struct
import subprocess
import threading
import time
import zlib
from contextlib import suppress

import pytest
from helpers import IMPASTO, files_in, run_measured, save, small

import impasto
from impasto.render.renderer import Renderer

NAMES = ["out.jpg", "out.png", "out.tif", "out.dzi"]


def snapshot(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder) if not name.startswith(".")}


@pytest.fixture(params=NAMES)
def job(request, here):
    """A long job whose output's name is taken by an older result."""
    source = save(here / "in.png", small(600, 600))
    impasto.upscale_file(small(), request.param, 2, method="bicubic")
    return ["upscale", source, "-o", request.param, "--scale=32", "--method=bicubic", "--overwrite"]


def drafted_bytes(folder):
    with suppress(OSError):
        return sum((folder / name).stat().st_size for name in files_in(folder) if name.startswith("."))
    return 0


@pytest.mark.linux
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_job(cli, here, job, stop):
    before = snapshot(here)
    with subprocess.Popen(
        [*IMPASTO, *job],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while drafted_bytes(here) < 10_000 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == (-9 if stop == signal.SIGKILL else 130)
    assert snapshot(here) == before
    if stop == signal.SIGKILL:
        cli(*job, "--scale=1.1")
    assert not list(here.glob(".*"))


@pytest.mark.linux
def test_an_interrupt_that_reaches_another_thread(cli, here, monkeypatch):
    render, first = Renderer.render, iter([True])

    def interrupted(renderer, region):
        if next(first, False):
            signal.pthread_kill(threading.get_ident(), signal.SIGINT)
        return render(renderer, region)

    monkeypatch.setattr(Renderer, "render", interrupted)
    source = save(here / "in.png", small(300, 300))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert cli.attempt("upscale", source, "--scale=32", "--method=bicubic").status == 130
    finally:
        signal.signal(signal.SIGINT, usual)
    assert files_in(here) == ["in.png"]


@pytest.mark.linux
def test_a_full_disk(here, job):
    before = snapshot(here)
    no_room = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))  # noqa: E731
    done = subprocess.run(
        [*IMPASTO, *job, "--scale=4"], capture_output=True, text=True, preexec_fn=no_room, timeout=60
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "free space" in done.stderr
    assert (snapshot(here), list(here.glob(".*"))) == (before, [])


def test_a_failing_block(cli, here, job, monkeypatch):
    before, render = snapshot(here), Renderer.render
    monkeypatch.setattr(
        Renderer, "render", lambda renderer, region: 1 / 0 if region.top else render(renderer, region)
    )
    assert "rendering failed (ZeroDivisionError" in cli.refuses(*job, "--scale=2")
    assert (snapshot(here), list(here.glob(".*"))) == (before, [])


def claiming(path, side):
    content = bytearray(path.read_bytes())
    if path.suffix == ".png":
        content[16:24] = struct.pack(">II", side, side)
        content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    elif path.suffix == ".jpg":
        struct.pack_into(">HH", content, re.search(b"\xff[\xc0\xc2]", content).start() + 5, side, side)
    elif path.suffix == ".bmp":
        struct.pack_into("<ii", content, 18, side, side)
    else:
        for tag in (b"\x00\x01\x04\x00", b"\x01\x01\x04\x00"):
            struct.pack_into("<I", content, content.index(tag) + 8, side)
    path.write_bytes(content)
    return path


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize("name", ["a.png", "a.jpg", "progressive.jpg", "a.tif", "a.bmp"])
@pytest.mark.parametrize("side", [15_000, 60_000], ids=["under the limit", "past the limit"])
@pytest.mark.parametrize("role", ["input", "reference"])
def test_a_tiny_file_that_claims_a_huge_picture(here, source, name, side, role):
    liar = claiming(save(here / name, progressive=name == "progressive.jpg"), side)
    arguments = [liar] if role == "input" else [source, "--ref", liar]
    done, megabytes = run_measured(
        ["upscale", *arguments, "-o", "out.tif", "--scale=2"], timeout=30, cap=4 * 2**30
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert name in done.stderr
    assert megabytes < 300


@pytest.mark.linux
def test_a_progressive_reference_is_refused_by_its_header(here, source):
    liar = claiming(save(here / "a.jpg", progressive=True), 36_000)
    done, megabytes = run_measured(["upscale", source, "--ref", liar], cap=2**31)
    assert "250 megapixels" in done.stderr
    assert megabytes < 300


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize("name", ["out.png", "out.dzi"])
def test_memory_does_not_grow_with_the_output(here, name):
    peaks = []
    for height in (150, 900):
        source = save(here / "in.png", small(150, height))
        done, megabytes = run_measured(
            ["upscale", source, "-o", name, "--scale=24", "--method=bicubic", "--overwrite"]
        )
        assert done.returncode == 0
        peaks.append(megabytes)
    assert peaks[1] < peaks[0] + 60  # The larger output alone is 230 MB.
