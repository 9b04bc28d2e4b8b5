"""A published site in headless Chromium: its own pages, and its manifests in other viewers."""

import io
import shutil
import subprocess
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from helpers import decibels, painting, save
from PIL import Image
from playwright.sync_api import expect

import impasto

TITLE = "<b>Irises</b> & co"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Served below the root, as on a shared host."""
    root = tmp_path_factory.mktemp("host")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/site"
        source = save(root / "a.png", painting())
        impasto.publish(
            source, root / "site", 3, method="bicubic", base_url=address, title=TITLE, creator=TITLE
        )
        yield root / "site", address
        server.shutdown()


def drawn(page):
    page.wait_for_selector('canvas[aria-busy="false"]')
    assert page.locator("#fault").inner_text() == ""
    return Image.open(io.BytesIO(page.locator("#canvas").screenshot())).convert("RGB")


def likeness(shown):
    """To the painting, of what lies inside a plain surround."""
    pixels = np.asarray(shown).astype(int)
    coloured = np.ptp(pixels, axis=2) > 8
    rows, columns = (np.flatnonzero(coloured.mean(axis=axis) > 0.15).tolist() for axis in (1, 0))
    picture = shown.crop((columns[0], rows[0], columns[-1] + 1, rows[-1] + 1))
    return decibels(*(np.asarray(each.resize((32, 24))) for each in (picture, Image.fromarray(painting()))))


def test_the_pages_work_by_keyboard(site, visit):
    page = visit(f"{site[1]}/", 1000, 600)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_url("**/works/a/index.html")
    expect(page.get_by_role("heading")).to_have_text(TITLE)
    whole = drawn(page)
    assert likeness(whole) > 33

    page.locator("#canvas").press("1")
    close = drawn(page)
    left, top = (1152 - close.width) // 2, (864 - close.height) // 2
    expected = impasto.upscale(painting(), 3, method="bicubic")[top + 9 : top + 300, left + 9 : left + 800]
    assert decibels(np.asarray(close)[9:300, 9:800], expected) > 36

    page.get_by_role("button", name="Beside the original").press("Space")
    beside = np.asarray(drawn(page))
    assert decibels(beside[150:400, 20:400], beside[150:400, 523:903]) > 33
    page.get_by_role("button", name="What is real?").press("Enter")
    expect(page.locator("#legend")).to_contain_text("no texture added")
    original, tinted = np.hsplit(np.ptp(np.asarray(drawn(page))[150:400], axis=2), 2)
    assert tinted.mean() < 0.6 * original.mean()  # Grey, since bicubic invents nothing.
    assert page.url.endswith("/site/works/a/index.html")


def test_a_phone_fits_the_page_and_pinches(site, browser):
    page = browser.new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    page.goto(f"{site[1]}/works/a/")
    whole = drawn(page)
    assert likeness(whole) > 25  # The buttons cover a corner.
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [
        360,
        640,
    ]
    touch = page.context.new_cdp_session(page)
    for kind, spread in (("touchStart", 20), ("touchMove", 50), ("touchMove", 90), ("touchEnd", 0)):
        points = [{"x": 180 + side * spread, "y": 300} for side in (-1, 1) if spread]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert np.ptp(np.asarray(drawn(page))[5:30, 5:200], axis=2).mean() > 8  # The picture now reaches the top.
    page.get_by_role("button", name="Fit").tap()
    assert likeness(drawn(page)) > 25
    page.close()


def from_npm(folder, package, member):
    packed = subprocess.run(["npm", "pack", "--silent", package], capture_output=True, text=True, check=True)
    with tarfile.open(packed.stdout.strip()) as archive:
        (folder / f"{package}.js").write_bytes(archive.extractfile(f"package/{member}").read())
    page = '<meta charset="utf-8"><body style="margin: 0"><div id="view" style="height: 100vh"></div>'
    (folder / f"{package}.html").write_text(f'{page}<script src="{package}.js"></script>')


def missing_from(page):
    missing = []
    page.on("response", lambda answer: answer.ok or "favicon" in answer.url or missing.append(answer.url))
    return missing


needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")


@needs_npm
@pytest.mark.download
def test_openseadragon_opens_every_layer(site, visit):
    from_npm(site[0], "openseadragon", "build/openseadragon/openseadragon.min.js")
    for name in ("enlargement", "original", "evidence"):
        page = visit(f"{site[1]}/openseadragon.html", 1152, 864)
        missing = missing_from(page)
        page.evaluate(
            """source => new Promise((resolve, reject) => OpenSeadragon(
                {id: "view", showNavigationControl: false, drawer: "canvas", maxZoomPixelRatio: 9}
            ).addTiledImage({tileSource: source, error: reject, success: ({item}) =>
                item.addHandler("fully-loaded-change", e => e.fullyLoaded && setTimeout(resolve, 500))}))""",
            f"works/a/{name}/info.json",
        )
        assert missing == []
        shown = Image.open(io.BytesIO(page.screenshot())).convert("RGB").reduce(36)
        match = decibels(np.asarray(shown), np.asarray(Image.fromarray(painting()).reduce(12)))
        assert 10 < match < 25 if name == "evidence" else match > 33


@needs_npm
@pytest.mark.download
def test_mirador_opens_the_manifest(site, visit):
    from_npm(site[0], "mirador", "dist/mirador.min.js")
    page = visit(f"{site[1]}/mirador.html")
    missing = missing_from(page)
    with page.expect_response("**/enlargement/*,*,*,*/*/0/default.jpg", timeout=90_000):
        page.evaluate(
            """manifestId => { Mirador.viewer({id: "view", osdConfig: {drawer: "canvas"},
                windows: [{manifestId, sideBarOpen: true}], window: {panels: {layers: true}}}); }""",
            f"{site[1]}/works/a/manifest.json",
        )
    expect(page.get_by_text(TITLE, exact=True).last).to_be_visible()
    page.get_by_role("tab", name="Rights").click()
    expect(page.get_by_text("No texture was invented")).to_be_visible()
    page.get_by_role("tab", name="Layers").click()
    for label in ("Enlargement", "Original", "Photographed or invented"):
        expect(page.get_by_text(label, exact=True)).to_be_visible()
    page.wait_for_load_state("networkidle")
    page.add_style_tag(content=".mirador-canvas-nav { display: none !important }")  # It covers the picture.
    shown = Image.open(io.BytesIO(page.locator(".openseadragon-canvas").screenshot())).convert("RGB")
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
    assert likeness(shown) > 25
    assert missing == []
