"""An input is read once, or else must not change while it is read."""

import hashlib

import pytest
from helpers import consistency, save, small

import impasto
from impasto.files import snapshot
from impasto.files.scan import open_scan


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
