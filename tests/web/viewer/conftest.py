import base64
import io
import json
import re
import shlex
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

DROP = """([zone, files]) => {
    const dataTransfer = new DataTransfer();
    for (const [name, content] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(content), (each) => each.charCodeAt())], name));
    }
    document.querySelector(zone).dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


class Viewer:
    """The page, with what a person does on it."""

    def __init__(self, page, server):
        self.page, self.server = page, server

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def field(self, label):
        return self.page.get_by_label(re.compile(rf"^\s*{re.escape(label)}"))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def unfold(self, heading):
        self.page.locator("details:not([open]) > summary", has_text=heading).click()

    def drop(self, zone, *paths):
        files = [[path.name, base64.b64encode(path.read_bytes()).decode()] for path in paths]
        self.page.evaluate(DROP, [zone, files])

    def settle(self):
        for part in ("#stage", "#canvas"):
            expect(self[part]).to_have_attribute("aria-busy", "false")

    def screen(self):
        """The canvas, once all its tiles are there."""
        self.settle()
        content = self["#canvas"].evaluate("canvas => canvas.toDataURL()").partition(",")[2]
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(content))))

    def picture(self):
        """The part of the canvas that is drawn on, and where that lies in the window."""
        pixels = self.screen()
        rows, columns = (np.flatnonzero((pixels[..., 3] == 255).mean(axis=axis) > 0.1) for axis in (1, 0))
        return pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1, :3], (columns[0], rows[0])

    def drag(self, *spots):
        """Through points that are given as fractions of the picture."""
        pixels, corner = self.picture()
        first, *others = (np.multiply(spot, pixels.shape[1::-1]) + corner for spot in spots)
        self.page.mouse.move(*first.tolist())
        self.page.mouse.down()
        for spot in others:
            self.page.mouse.move(*spot.tolist(), steps=3)
        self.page.mouse.up()

    def export(self, name="Export"):
        self.press(name)
        expect(self["#outcome"]).to_contain_text("Saved")

    def command(self, containing):
        """Its words after `impasto`."""
        expect(self["#command"]).to_contain_text(containing)
        return shlex.split(self["#command"].text_content())[1:]

    def asked(self, kind):
        """A list that fills with the settings of each such request."""
        found = []

        def note(request):
            if urlsplit(request.url).path.startswith(f"/{kind}"):
                found.append(json.loads(parse_qs(urlsplit(request.url).query)["settings"][0]))

        self.page.on("request", note)
        return found


@pytest.fixture
def view(start, visit):
    """Starts the viewer, which exports into `out`, and opens it."""

    def view(*arguments, window=(1284, 721)):
        server = start("view", *arguments, "-o", "out")
        viewer = Viewer(visit(server.link, *window), server)
        expect(viewer["#size" if arguments else "#empty"]).to_be_visible()
        return viewer

    return view
