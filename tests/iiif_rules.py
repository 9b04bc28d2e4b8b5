"""What the IIIF Image API 3.0 requires of a service at level 0, written from its text."""

import json
import math
from itertools import product

from PIL import Image


def check_service(folder):
    """Returns its info.json."""
    info = json.loads((folder / "info.json").read_text())
    assert next(iter(info.items())) == ("@context", "http://iiif.io/api/image/3/context.json")
    assert (info["type"], info["profile"]) == ("ImageService3", "level0")
    assert info["protocol"] == "http://iiif.io/api/image"
    assert info["id"].startswith("http")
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
