"""Drafts: locked while they are written, and put in place as other programs would."""

import errno
import stat

import pytest
from outputs import OUTPUTS, contents, make

import impasto
from impasto.files import staging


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
