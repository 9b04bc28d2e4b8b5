"""The viewer's server, without a browser."""

import asyncio
import json
import os
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from helpers import ROOT, files_in, painting, reference, save, small
from hypothesis import given
from hypothesis import strategies as st

from impasto.errors import OptionError
from impasto.files import snapshot, vips
from impasto.files.scan import open_scan
from impasto.options import OPTIONS, resolve
from impasto.render.renderer import Renderer
from impasto.viewer.app import viewer
from impasto.viewer.form import FOR_FILE, form
from impasto.viewer.masks import looks_like_mask
from impasto.viewer.settings import Settings

PLAIN = json.dumps({"input": 1, "method": "bicubic"})


@contextmanager
def asking(source, folder):
    """Yields a function that asks the app directly, and returns the status and the body."""

    async def exchange(method, path, body, query, is_gone):
        messages, answers = [] if is_gone else [{"type": "http.request", "body": body}], []

        async def receive():
            if is_gone:
                return {"type": "http.disconnect"}
            return messages.pop() if messages else await asyncio.Future()

        async def send(message):
            answers.append(message)

        scope = {"type": "http", "method": method, "path": path, "headers": []}
        await app(scope | {"query_string": urlencode(query).encode()}, receive, send)
        return answers[0]["status"], answers[1]["body"]

    def ask(path, method="GET", body=b"", *, is_gone=False, **query):
        return thread.submit(asyncio.run, exchange(method, path, body, own | query, is_gone)).result()

    with viewer(source, [], folder) as app, ThreadPoolExecutor(1) as thread:
        own = {}
        own["run"] = json.loads(ask("/given")[1])["run"]
        yield ask


def test_every_option_that_shapes_one_picture_has_a_control():
    page = (ROOT / "src/impasto/viewer/static/index.html").read_text()
    own_controls = {"references", "protect", "crop", "corners", "format"}
    assert {*re.findall(r'data-option="(\w+)"', page), *own_controls} == form()["options"].keys()
    lacking = {name for name, option in OPTIONS.items() if option.changes_result} - FOR_FILE.keys()
    assert lacking == {"model", "sizes", "self_similarity", "proof"}  # A proof has its own button.


@pytest.mark.parametrize(
    "more",
    [
        {"protect": "in.png"},
        {"profile": "paper.icc"},
        {"references": "in.png"},
        {"model": 1},
        {"sources": "map.png"},
        {"overwrite": True},
        {"format": "site", "bleed": "3mm"},
        {"scale": "eight"},
    ],
)
def test_the_page_can_name_no_path_and_no_other_option(more):
    with pytest.raises(OptionError):
        Settings.parse(json.dumps({"input": 1, **more}))


@given(
    st.dictionaries(
        st.sampled_from(sorted(FOR_FILE)),
        st.text("0123456789.,x%cm -", max_size=8) | st.booleans() | st.floats() | st.lists(st.integers()),
        max_size=3,
    )
)
def test_any_settings_are_taken_or_get_one_line(sent):
    try:
        options = resolve(Settings.parse(json.dumps({"input": 1, **sent})).options(lambda _: Path("a.png")))
    except OptionError as error:
        options = {"fault": str(error)}
    assert "\n" not in options.get("fault", "")


def test_a_mask_is_told_from_a_reference():
    drawn = np.tri(36, 48, -20, np.uint8) * 255
    red_on_clear = np.dstack([np.full((36, 48, 3), (200, 0, 0), np.uint8), drawn])
    pictures = [drawn, 255 - drawn, red_on_clear, reference(), small()[..., 0]]
    assert [looks_like_mask(open_scan(each)) for each in pictures] == [True, True, True, False, False]


def test_another_runs_page_exports_nothing(here, source):
    with asking(source, here) as ask:
        status, body = ask("/export", "POST", settings=PLAIN, run="earlier")
        assert (status, b"restarted" in body) == (410, True)
    assert files_in(here) == ["in.png"]


def test_a_size_past_the_formats_limit_is_no_export(here):
    with asking(save(here / "in.png", small(600, 8)), here) as ask:
        status, body = ask(
            "/export", "POST", settings=json.dumps({"input": 1, "scale": 32, "format": "webp"})
        )
        assert (status, b"WebP holds 16,383" in body, ask("/export")) == (400, True, (200, b"null"))


def test_a_tile_that_nobody_waits_for_is_not_rendered(here, source, monkeypatch):
    rendered, render = [], Renderer.render
    monkeypatch.setattr(Renderer, "render", lambda *arguments: rendered.append(1) or render(*arguments))
    with asking(source, here) as ask:
        for is_gone, count in ((True, 0), (False, 1)):
            ask("/tiles/0/0", settings=PLAIN, is_gone=is_gone)
            assert len(rendered) == count


def test_stopping_leaves_no_upload_and_no_part_of_an_export(start, here, source, monkeypatch):
    (here / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(here / "temporary"))
    server = start("view")
    run, content = server.ask("/given").json["run"], save(source, painting()).read_bytes()
    added = server.ask(f"/files?run={run}&role=painting&name=../../a.png", "PUT", content).json
    query = urlencode({"settings": json.dumps({"input": added["id"], "scale": 32}), "run": run})
    assert (added["name"], server.ask(f"/export?{query}", "POST").status) == ("a.png", 200)
    assert (server.stop(), files_in(here)) == ("", ["in.png"])


@pytest.mark.linux
def test_dropped_files_are_closed_before_they_are_deleted(here, monkeypatch):
    """Windows refuses to delete a file that is open or mapped."""
    monkeypatch.setattr(snapshot, "MAX_HELD_BYTES", 0)  # As a large file is, it is read in parts.
    content, remove, still_open = save(here / "a.tif").read_bytes(), shutil.rmtree, []

    def checked_remove(folder, **options):
        held = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
        held += Path("/proc/self/maps").read_text().splitlines()
        still_open.append([each for each in held if str(folder) in each])
        remove(folder, **options)

    monkeypatch.setattr(shutil, "rmtree", checked_remove)
    with asking(None, here) as ask:
        assert ask("/files", "PUT", content, name="a.tif", role="painting")[0] == 200
        assert [ask(path, settings=PLAIN)[0] for path in ("/tiles/0/0", "/rehearsal")] == [200, 200]
    assert still_open == [[]]


@pytest.mark.parametrize("arguments", [["absent.png"], ["."], ["--ref=absent.png"]])
def test_a_bad_argument_gets_one_line(cli, arguments):
    assert cli.refuses("view", "--no-browser", *arguments)


@pytest.mark.parametrize("channels", [1, 2, 4])
@pytest.mark.parametrize(
    "more",
    [
        {"print_size": "1x1in", "ppi": 20, "border": "1mm", "profile": "srgb"},
        {"scale": 2, "ppi": 99, "border": "9mm", "border_colour": "red", "region": "0,0,9,9", "profile": 2},
    ],
    ids=["resampled down", "only the border"],
)
def test_grey_transparent_and_deep_pictures_are_shown(here, press, channels, more):
    pixels = np.dstack([small(), small()])[..., :channels].astype(np.uint16) * 257
    vips.from_array(pixels).pngsave("in.png")
    with asking(here / "in.png", here) as ask:
        ask("/files", "PUT", press.read_bytes(), name="press.icc", role="profile")
        settings = json.dumps({"input": 1, "method": "bicubic", "format": "tiff", **more})
        layout = json.loads(ask("/layout", settings=settings)[1])
        sides = map(
            min, layout["size"].values(), (layout["tile"] - each for each in layout["offset"].values())
        )
        tile = vips.load(ask("/tiles/0/0", settings=settings)[1])
        assert (tile.width, tile.height, tile.bands) == (*sides, 3 + (channels > 1))
        assert [ask(path, settings=settings)[0] for path in ("/backdrop", "/rehearsal")] == [200, 200]


def test_an_iiif_set_and_its_command(cli, here, source):
    settings = json.dumps({**json.loads(PLAIN), "format": "iiif", "base_url": "https://example.org/art"})
    with asking(source, here) as ask:
        report = json.loads(ask("/rehearsal", settings=settings)[1])
    assert f"({report['facts']})" in cli(*shlex.split(report["command"])[1:]).out
    assert Path(report["path"], "info.json").exists()
