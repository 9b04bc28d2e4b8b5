"""The viewer, from dropping a file to the export."""

import asyncio
import base64
import io
import json
import os
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import numpy as np
import pytest
from helpers import files_in, largest_gap, load, painting, reference, save, small
from PIL import Image
from playwright.sync_api import expect

import impasto
from impasto.files import snapshot
from impasto.render.renderer import Renderer
from impasto.viewer.app import viewer

DROP = """([zone, name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt())], name));
    document.querySelector(zone).dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""

expect.set_options(timeout=30_000)


def drop(page, zone, name, content):
    page.evaluate(DROP, [zone, name, base64.b64encode(content).decode()])


def screen(page):
    """The canvas, once all its tiles are there."""
    expect(page.locator("#canvas")).to_have_attribute("aria-busy", "false")
    content = page.locator("#canvas").evaluate("canvas => canvas.toDataURL()").partition(",")[2]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(content))).convert("RGB"))


def middle(pixels, like, right=0):
    top, left = ((whole - part) // 2 for whole, part in zip(pixels.shape[:2], like.shape[:2], strict=True))
    return pixels[top : top + len(like), left + right : left + right + like.shape[1]]


def asked(page):
    """A list that fills with the settings of each tile that is asked for."""
    found = []
    page.on(
        "request",
        lambda request: (
            "/tiles/" in request.url
            and found.append(json.loads(parse_qs(urlsplit(request.url).query)["settings"][0]))
        ),
    )
    return found


def test_the_preview_is_what_gets_saved_and_what_the_command_makes(start, visit, cli, here, reference_file):
    source = save(here / "it's a painting.png", small(200, 150))
    page = visit(start("view", source.name, "--ref", reference_file, "-o", "out").link, 1280, 721)
    expect(page.locator("#size")).to_have_text("1,600 × 1,200 pixels, 8×")
    page.get_by_label("Strength").fill("0.6")
    expect(page.locator("#command")).to_contain_text("--texture 0.6")
    page.get_by_label("Format").select_option("png")
    expect(page.locator("#command")).to_contain_text("-8x.png")
    command = shlex.split(page.locator("#command").inner_text())
    page.get_by_role("button", name="100%").click()
    divided = screen(page)
    page.get_by_role("button", name="Before and after").click()
    shown = screen(page)
    page.locator("#canvas").press("ArrowRight")
    panned = screen(page)

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    saved = load(here / "out/it's a painting-8x.png")
    assert largest_gap(load(Path(download.value.path())), saved) == 0
    assert largest_gap(shown, middle(saved, shown)) == 0
    assert largest_gap(panned, middle(saved, shown, right=120)) == 0
    assert largest_gap(divided[:, 481:], shown[:, 481:]) == 0
    assert (
        largest_gap(divided[:, :479], middle(impasto.upscale(source, method="bicubic"), shown)[:, :479]) == 0
    )
    assert "Already done" in cli(*command[1:]).out


def test_from_an_empty_page_with_awkward_files(start, visit, here, source, reference_file):
    server = start("view")
    page = visit(server.link)
    expect(page.get_by_text("Drop a painting here")).to_be_visible()
    drop(page, "#stage", "notes.png", b"not a picture")
    expect(page.get_by_role("alert")).to_contain_text("notes.png: not an image")
    drop(page, "#stage", "../../$(x) &amp;.png", source.read_bytes())
    expect(page.locator("#name")).to_have_text("$(x) &amp;.png")
    expect(page.locator("#credit")).to_contain_text("Built-in")
    page.get_by_label("Surface").select_option("paper")
    expect(page.locator("#command")).to_contain_text("'$(x) &amp;.png' --surface paper")

    drop(page, "#panel", "tiny.png", source.read_bytes())
    expect(page.get_by_role("alert")).to_have_text(
        "tiny.png: 48×36 is too small to take texture from; it needs 64 pixels a side"
    )
    page.get_by_label("Remove tiny.png").click()
    page.locator("#reference-files").set_input_files(reference_file)
    expect(page.locator("#credit")).to_have_text("Texture from detail.png")
    page.get_by_label("Give the size as").select_option("print")
    expect(page.get_by_role("alert")).to_contain_text("past the limit of 32×")
    page.get_by_label("Print size").fill("4x3in")
    page.get_by_label("Print size").press("Enter")
    expect(page.locator("#size")).to_have_text("1,200 × 900 pixels, 25×")
    page.get_by_label("Method").select_option("hft")
    expect(page.locator("#command")).to_contain_text("--method hft --print 4x3in --ppi 300")
    assert screen(page).std() > 20
    assert files_in(here) == ["in.png"]


def test_side_by_side_and_sources(start, visit, here):
    references = [save(here / "<b>bold.png", reference()), save(here / "other.png", 255 - reference())]
    source = save(here / "in.png", small(200, 150))
    page = visit(start("view", source, *(f"--ref={path}" for path in references)).link, 1286, 721)
    page.get_by_role("button", name="100%").click()
    plain = screen(page)
    page.get_by_role("button", name="Sources").click()
    expect(page.locator("#legend li")).to_have_text(["<b>bold.png", "other.png"])
    assert np.abs(screen(page).astype(int) - plain)[:, 500:].mean() > 10

    page.get_by_role("button", name="Side by side").click()
    expect(page.locator(".labels span")).to_have_text(["<b>bold.png", "other.png"])
    both = screen(page)
    for pane, path in zip((both[:, :480], both[:, 486:]), references, strict=True):
        assert largest_gap(pane, middle(impasto.upscale(source, 8, [path]), pane)) == 0


def test_only_the_screen_is_rendered_and_an_export_can_be_cancelled(start, visit, here):
    source = save(here / "in.png", np.tile(painting(), (6, 5, 1)))
    page = visit(start("view", source).link)
    tiles = asked(page)
    expect(page.locator("#status")).to_have_text("Zoom in to see the texture")
    page.get_by_label("Factor").fill("16")
    page.get_by_label("Factor").press("Enter")
    expect(page.locator("#size")).to_contain_text("30,720 × 27,648")
    assert tiles == []
    page.locator("#canvas").press("1")
    page.get_by_label("Divider").press("Home")
    screen(page)
    assert 1 <= sum(each["method"] == "texture" for each in tiles) <= 8

    page.get_by_role("button", name="Export").click()
    expect(page.get_by_role("progressbar")).not_to_have_js_property("value", 0)
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#outcome")).to_contain_text("Cancelled")
    assert files_in(here) == ["in.png"]


def test_a_tile_that_nobody_waits_for_is_not_rendered(here, source, monkeypatch):
    rendered, render = [], Renderer.render
    monkeypatch.setattr(Renderer, "render", lambda *arguments: rendered.append(1) or render(*arguments))

    async def fetch(app, *, gone):
        async def receive():
            return {"type": "http.disconnect"} if gone else await asyncio.Future()

        query = urlencode({"settings": json.dumps({"input": 1, "method": "bicubic"})}).encode()
        scope = {"type": "http", "method": "GET", "path": "/tiles/0/0", "query_string": query, "headers": []}
        await app(scope, receive, lambda _message: asyncio.sleep(0))
        return len(rendered)

    with viewer(source, [], here) as app, ThreadPoolExecutor(1) as thread:
        assert [thread.submit(asyncio.run, fetch(app, gone=gone)).result() for gone in (True, False)] == [
            0,
            1,
        ]


def test_stopping_leaves_no_upload_and_no_part_of_an_export(start, here, source, monkeypatch):
    (here / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(here / "temporary"))
    server = start("view")
    number = server.ask("/files?name=a.png", "PUT", save(source, painting()).read_bytes()).json["id"]
    query = urlencode({"settings": json.dumps({"input": number, "scale": 32}), "format": "png"})
    assert server.ask(f"/export?{query}", "POST").status == 200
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

    async def ask(app, method, path, body=b"", **query):
        messages, answers = [{"type": "http.request", "body": body}], []

        async def receive():
            return messages.pop() if messages else await asyncio.Future()

        async def send(message):
            answers.append(message)

        query = urlencode(query).encode()
        await app(
            {"type": "http", "method": method, "path": path, "query_string": query, "headers": []},
            receive,
            send,
        )
        return answers[0]["status"]

    async def use(app):
        settings = json.dumps({"input": 1, "method": "bicubic"})
        return await ask(app, "PUT", "/files", content, name="a.tif"), await ask(
            app, "GET", "/tiles/0/0", settings=settings
        )

    monkeypatch.setattr(shutil, "rmtree", checked_remove)
    with viewer(None, [], here) as app, ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, use(app)).result() == (200, 200)
    assert still_open == [[]]


@pytest.mark.parametrize("arguments", [["absent.png"], ["."], ["--ref=absent.png"]])
def test_a_bad_argument_gets_one_line(cli, arguments):
    assert cli.refuses("view", "--no-browser", *arguments)
