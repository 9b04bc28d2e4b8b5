"""Windows cannot remove or replace an open file, so none may be open by then."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import save, small
from outputs import OUTPUTS, make

from impasto.files import snapshot, staging
from impasto.files.scan import open_scan


def open_files(folder):
    targets = map(os.path.realpath, Path("/proc/self/fd").iterdir())
    return [each for each in targets if each.startswith(str(folder)) and Path(each).name != staging.LOCK]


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
