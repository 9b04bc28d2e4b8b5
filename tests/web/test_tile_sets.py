"""Tile sets, opened in OpenSeadragon in headless Chromium."""

import io
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from helpers import decibels, fine_band, small
from PIL import Image

import impasto

PAGE = """<body style="margin: 0; background: white"><div id="view" style="width: 100vw; height: 100vh"></div>
<script src="openseadragon.min.js"></script>"""
OPEN = """source => new Promise((resolve, reject) => {
    const viewer = OpenSeadragon({id: "view", showNavigationControl: false, drawer: "canvas", blendTime: 0});
    for (const event of ["open-failed", "tile-load-failed"]) viewer.addHandler(event, e => reject(e.message));
    viewer.addTiledImage({tileSource: source, error: e => reject(e.message), success: ({item}) =>
        item.addHandler("fully-loaded-change", e => e.fullyLoaded && setTimeout(resolve, 500))});
    setTimeout(() => reject("it never finished loading"), 30000);
})"""

pytestmark = [
    pytest.mark.download,
    pytest.mark.skipif(not shutil.which("npm"), reason="needs npm"),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run(
        [
            "npm",
            "install",
            "--prefix",
            folder,
            "--no-audit",
            "--no-fund",
            "--ignore-scripts",
            "openseadragon",
        ],
        check=True,
    )
    shutil.copy(folder / "node_modules/openseadragon/build/openseadragon/openseadragon.min.js", folder)
    (folder / "index.html").write_text(PAGE)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("format", ["dzi", "iiif"])
@pytest.mark.parametrize(("scale", "zoom", "channels"), [(24, 1, 3), (23.125, 2, 4), (4, 1, 3)])
def test_tile_sets_show_the_picture(site, browser, reference_file, format, scale, zoom, channels):
    folder, address = site
    name = f"painting {scale}" + ".dzi" * (format == "dzi")
    pixels = np.dstack([small(), np.full((36, 48), 255, np.uint8)])[..., :channels]
    impasto.upscale_file(
        pixels,
        folder / name,
        scale,
        [reference_file],
        format=format,
        base_url=address if format == "iiif" else None,
    )
    expected = Image.fromarray(impasto.upscale(small(), scale, [reference_file])).reduce(zoom)

    page = browser.new_page(viewport={"width": expected.width, "height": expected.height})
    page.goto(address)
    page.evaluate(OPEN, name + "/info.json" * (format == "iiif"))
    shown = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    # The viewer stretches tiles that do not overlap by a pixel, so grain cannot be compared pixel for pixel.
    assert decibels(np.asarray(shown.reduce(12)), np.asarray(expected.reduce(12))) > 35
    grain = [fine_band(np.asarray(image)).std() for image in (shown, expected)]
    assert grain[0] == pytest.approx(grain[1], rel=0.25)
