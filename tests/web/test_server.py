import os

from helpers import save

# Python reads Windows's registry into the same table.
REGISTRY = """
import mimetypes, pathlib
for suffix in (".js", ".css", ".html"):
    mimetypes.add_type("text/plain", suffix)
pathlib.Path("emulated").touch()
"""
TYPES = {
    "/": "html",
    "/static/study.js": "javascript",
    "/static/study.css": "css",
    "/shared/ask.js": "javascript",
}


def test_types_do_not_depend_on_the_system(start, here, monkeypatch):
    (here / "sitecustomize.py").write_text(REGISTRY)
    monkeypatch.setenv("PYTHONPATH", str(here), prepend=os.pathsep)
    server = start("study", *(save(here / folder / "a.png").parent for folder in ("one", "two")))
    assert (here / "emulated").exists()
    for path, expected in TYPES.items():
        assert server.ask(path).headers["content-type"] == f"text/{expected}; charset=utf-8"
