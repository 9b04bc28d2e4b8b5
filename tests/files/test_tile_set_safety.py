"""A tile set is published only when it is whole, and replaces only what Impasto wrote."""

import os

import numpy as np
import pytest
from helpers import files_in, save
from hypothesis import example, given, settings
from hypothesis import strategies as st
from outputs import TILE_SETS, contents, make, tiles

import impasto
from impasto.files import formats
from impasto.files.encoding import Encoding
from impasto.files.metadata import Metadata
from impasto.files.stream import Layout
from impasto.files.write import Tags, write
from impasto.raster.region import Size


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
