"""What differs on Windows, by emulation."""

import io
import sys

import pytest
from helpers import files_in, save

from impasto import shell
from impasto.cli import run


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(shell, "is_windows", lambda: True)


@pytest.mark.parametrize("code_page", ["cp1251", "cp1252", "cp437"])
def test_a_batch_goes_on_when_its_output_is_redirected(here, monkeypatch, code_page):
    for name in ("Gdańsk.png", "星.png"):
        save(here / "scans" / name)
    log = io.TextIOWrapper(io.BytesIO(), code_page)
    monkeypatch.setattr(sys, "stdout", log)
    assert run(["upscale", "scans", "-o", "out", "--scale=2", "--method=bicubic"]) == 0
    log.seek(0)
    assert "2 written" in log.read()


def test_wildcards_are_expanded(cli, here, windows):
    for name in ("a.jpg", "b.jpg", "c.png", "d[1].png", "d1.png"):
        save(here / "scans [old]" / name)
    job = "-o", "out", "--method=bicubic", "--print", "1*1in"
    cli("upscale", "scans [old]/*.jpg", "scans [old]/d[1].png", *job)
    assert files_in(here / "out") == ["a.jpg", "b.jpg", "d[1].png"]
    assert "*.tif" in cli.refuses("upscale", "*.tif", *job)


def test_commands_are_quoted_for_the_system(windows):
    words = ["impasto", r"C:\art\a.jpg", "it's (1) & 2.jpg", "1,2,3,4", "my folder\\", '24"x36"']
    expected = r'''impasto C:\art\a.jpg "it's (1) & 2.jpg" "1,2,3,4" "my folder\\" "24""x36"""'''
    assert shell.command_line(words) == expected
