"""What IIIF requires of a level 0 image service and of Presentation 3 documents.

See sections 5.2 to 5.7 of the Image API 3.0, its compliance document, and sections 3 and 4 of the
Presentation API 3.0.
"""

import json
import math
import re
from itertools import chain, product
from xml.etree import ElementTree

from PIL import Image


def check_service(folder):
    """Returns its info.json."""
    info = json.loads((folder / "info.json").read_text())
    assert next(iter(info.items())) == ("@context", "http://iiif.io/api/image/3/context.json")
    assert (info["type"], info["profile"]) == ("ImageService3", "level0")
    assert info["protocol"] == "http://iiif.io/api/image"
    assert re.fullmatch(r"https?://[!-~]+", info["id"])
    assert set(info.get("preferredFormats", [])) <= {"jpg", *info.get("extraFormats", [])}
    assert not info["id"].endswith("/")
    width, height = info["width"], info["height"]

    def size_of(request):
        sizes = set()
        for suffix in ("jpg", *info.get("extraFormats", [])):
            with Image.open(folder / request / f"0/default.{suffix}") as image:
                assert image.format == {"jpg": "JPEG", "png": "PNG"}[suffix]
                sizes.add(image.size)
        (size,) = sizes
        assert size[0] <= info["maxWidth"]
        assert size[1] <= info["maxHeight"]
        return size

    fit = min(1, info["maxWidth"] / width, info["maxHeight"] / height)
    assert math.dist(size_of("full/max"), (width * fit, height * fit)) < 1.5
    for size in info["sizes"]:
        assert size_of(f"full/{size['width']},{size['height']}") == (size["width"], size["height"])
    (tiles,) = info["tiles"]
    for factor in tiles["scaleFactors"]:
        step = tiles["width"] * factor
        for x, y in product(range(0, width, step), range(0, height, step)):
            w, h = min(step, width - x), min(step, height - y)
            region = "full" if (w, h) == (width, height) else f"{x},{y},{w},{h}"
            wanted = math.ceil(w / factor), math.ceil(h / factor)
            assert size_of("{}/{},{}".format(region, *wanted)) == wanted
    assert step >= max(width, height)
    return info


def _check_language_map(value):
    assert value
    assert all(
        isinstance(texts, list) and all(isinstance(text, str) for text in texts) for texts in value.values()
    )


def _walk(value):
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _walk(child)


def check_presentation(path, locate):
    """A manifest or a collection. `locate` gives the file that an address leads to. Returns the document."""
    document = json.loads(path.read_bytes())
    assert next(iter(document.items())) == ("@context", "http://iiif.io/api/presentation/3/context.json")
    assert locate(document["id"]) == path
    for node in filter(lambda node: node.keys() & {"type", "label"}, _walk(document)):
        kind = node.get("type")
        for key in node.keys() & {"label", "value", "summary"}:
            _check_language_map(node[key])
        for key in node.keys() & {"items", "thumbnail", "homepage", "partOf", "service", "metadata"}:
            assert isinstance(node[key], list)
        assert node is document or "@context" not in node
        assert kind in (None, "Choice") or re.fullmatch(r"https?://[!-~]+", node["id"])
        if kind in ("Collection", "Manifest", "Text"):
            assert locate(node["id"]).is_file()
            assert "label" in node or node in document["partOf"]
        if kind == "Canvas":
            assert "#" not in node["id"]
            assert min(node["width"], node["height"]) > 0
            for annotation in (each for page in node["items"] for each in page["items"]):
                assert (annotation["motivation"], annotation["target"]) == ("painting", node["id"])
        if kind == "Image":
            with Image.open(locate(node["id"])) as image:
                assert (image.size, image.get_format_mimetype()) == (
                    (node["width"], node["height"]),
                    node["format"],
                )
        if kind == "ImageService3":
            assert node.items() <= check_service(locate(node["id"])).items()
    for pair in (*document.get("metadata", ()), *filter(None, [document.get("requiredStatement")])):
        assert pair.keys() == {"label", "value"}
        for text in chain(*pair["value"].values()):
            assert not text.startswith("<") or ElementTree.fromstring(text).tag == "span"  # Well-formed.
    assert re.match(r"http://(creativecommons|rightsstatements)\.org/|$", document.get("rights", ""))
    return document
