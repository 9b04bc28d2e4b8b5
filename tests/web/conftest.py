import json
import re
import shutil
import signal
import subprocess
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from helpers import IMPASTO
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser(request):
    """The system's Chromium, or its Firefox for a test that is parametrised with "firefox"."""
    name = getattr(request, "param", "chromium")
    if not (program := shutil.which(name)):
        pytest.skip(f"needs {name}")
    options = (
        {"args": QUIET} if name == "chromium" else {"channel": "moz-firefox"}
    )  # Not Playwright's own build.
    with sync_playwright() as playwright:
        yield getattr(playwright, name).launch(executable_path=program, **options)


@pytest.fixture
def visit(browser):
    """Opens a link as a new person would. The page may raise nothing, and ask nothing of another server."""
    pages, strays = [], []

    def visit(link, width=1280, height=720):
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: strays.append(error))
        page.on(
            "request",
            lambda request: (
                urlsplit(request.url).netloc == urlsplit(link).netloc or strays.append(request.url)
            ),
        )
        page.goto(link)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert strays == []


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """A command that serves a page, in a process of its own."""

    def __init__(self, *arguments):
        command = [*IMPASTO, *map(str, arguments), "--no-browser"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.link = re.search(r"http://\S+", line)[0]
        self.address = urlsplit(self.link)

    def ask(self, path, method="GET", body=None, **headers):
        connection = HTTPConnection(self.address.netloc, timeout=60)
        connection.request(
            method, path, body, {name.replace("_", "-"): value for name, value in headers.items()}
        )
        response = connection.getresponse()
        return Answer(response.status, dict(response.getheaders()), response.read())

    def stop(self, how=signal.SIGTERM):
        """Returns what it complained of."""
        self.process.send_signal(how)
        return self.process.communicate(timeout=30)[1]


@pytest.fixture
def start():
    servers = []
    yield lambda *arguments: servers.append(Server(*arguments)) or servers[-1]
    for server in servers:
        if server.process.returncode is None:
            assert "Traceback" not in server.stop()
