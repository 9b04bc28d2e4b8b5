import os
import subprocess
import sys
from contextlib import suppress

import pytest
from helpers import IMPASTO, files_in, save, small
from PIL import Image


def test_the_default_name_and_summary(cli, here, source, reference_file):
    finished = cli("upscale", source, "--ref", reference_file)
    assert Image.open("in-8x.png").size == (384, 288)
    assert finished.out.startswith(f"Wrote {here / 'in-8x.png'} (384×288, 8×, texture from detail.png) in ")
    assert (finished.out.count("\n"), finished.err) == (2, "")
    assert "\n  detail.png: used only as texture (" in finished.out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--scale 1", "above 1"),
        ("--scale 33", "at most 32"),
        ("--scale nan", "above 1"),
        ("--scale big", "--scale"),
        ("--texture 2.1", "0 to 2"),
        ("--seed -1", "seed"),
        ("--device abacus", "unknown device"),
        ("--device abacus --dry-run", "unknown device"),
        ("--device abacus --method bicubic", "unknown device"),
        ("--device cuda", "GPU build"),
        ("--method magic", "unknown method"),
        ("--method bicubic --ref in.png", "no references"),
        ("--ref in.png", "too small"),
        ("--ref absent.png", "absent.png"),
        ("-o out.xyz", "names no format"),
        ("-o out.png --format jpeg", "not JPEG's"),
        ("-o out.jpg --quality 101", "1 to 100"),
        ("-o out.jpg --depth 16", "8 bits only"),
        ("--pyramid", "TIFF"),
        ("--format iiif", "base URL"),
        ("--format iiif --base-url https://me:word@example.org", "password"),
        ("--scale 4 --width 200", "only one"),
        ("--print 60x80", "unit"),
        ("--width 20", "no enlarging"),
        ("--print A0", "limit of 32×"),
        ("--fill", "--print"),
        ("--region 1,2,3", "LEFT,TOP"),
        ("--region 380,0,10,10", "inside the result"),
        ("--frobnicate", "--frobnicate"),
    ],
)
def test_a_bad_option_gets_one_line(cli, here, source, options, cause):
    assert cause in cli.refuses("upscale", source, *options.split())
    assert files_in(here) == ["in.png"]


@pytest.mark.slow
def test_the_sample_runs_and_runs_again(cli, here):
    cli("sample")
    assert Image.open("sample/landscape-8x.png").size == (1600, 1200)
    save(here / "sample/landscape.png")
    assert "another file" in cli.refuses("sample")


def test_help_loads_no_numerical_library():
    script = "import sys; from impasto.cli import run; run(['--help']); assert 'numpy' not in sys.modules"
    assert (
        "upscale"
        in subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    )


@pytest.mark.linux
def test_a_terminal_gets_a_bar_with_the_time_left(here):
    screen, terminal = os.openpty()
    command = [*IMPASTO, "upscale", save(here / "a.png", small(200, 150)), "-o", "a.tif"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    assert all(part in shown for part in (b"Enlarging", b"100%", b"left"))
