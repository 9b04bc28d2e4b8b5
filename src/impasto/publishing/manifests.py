"""A site's works as the IIIF Presentation API 3.0 describes them."""

import json
import re
from collections.abc import Iterable
from html import escape
from typing import Any

from impasto.files import iiif
from impasto.publishing.evidence import KINDS
from impasto.publishing.work import ENLARGEMENT, LABELS, Work
from impasto.raster.region import Size

CONTEXT = "http://iiif.io/api/presentation/3/context.json"
MANIFEST, COLLECTION = "manifest.json", "collection.json"
KNOWN_RIGHTS = re.compile(
    r"https?://(?:www\.)?(creativecommons\.org/(?:licenses|publicdomain)/.+?|rightsstatements\.org/vocab/.+?)"
    r"/?(?:(?<=/)(?:deed|legalcode)[\w.-]*)?"
)
"""`rights` may hold only these, and only as http. Browsers show them with https and a language."""

Resource = dict[str, Any]


def _words(text: str, language: str = "none") -> Resource:
    return {language: [text]}


def _pair(label: str, text: str, language: str = "none") -> Resource:
    """Viewers read a value as HTML, so text that could pass for markup is sent as escaped HTML."""
    value = f"<span>{escape(text)}</span>" if re.search(r"<|&\S", text) else text
    return {"label": _words(label, "en"), "value": _words(value, language)}


def _image(work: Work, name: str, base: str, size: Size) -> Resource:
    address = f"{base}/{work.link}/{name}/{iiif.file_name(iiif.whole_request(size))}"
    return {"id": address, "type": "Image", "format": "image/jpeg", **size._asdict()}


def _thumbnail(work: Work, name: str, base: str) -> list[Resource]:
    return [_image(work, name, base, work.layers[name].thumbnail)]


def _choice(work: Work, name: str, base: str) -> Resource:
    layer = work.layers[name]
    service = {  # Given a width and a height too, Mirador finds no thumbnail among a small picture's sizes.
        "id": f"{base}/{work.link}/{name}",
        "type": "ImageService3",
        "profile": "level0",
        "sizes": [each._asdict() for each in reversed(layer.wholes)],
    }
    return _image(work, name, base, layer.wholes[0]) | {
        "label": _words(LABELS[name], "en"),
        "thumbnail": _thumbnail(work, name, base),
        "service": [service],
    }


def _heading(work: Work, base: str) -> Resource:
    return {
        "id": f"{base}/{work.link}/{MANIFEST}",
        "type": "Manifest",
        "label": _words(work.title),
        "thumbnail": _thumbnail(work, ENLARGEMENT, base),
    }


def _canvas(work: Work, base: str) -> Resource:
    address, whole = f"{base}/{work.link}/canvas", work.layers[ENLARGEMENT]
    painting = {
        "id": f"{address}/painting",
        "type": "Annotation",
        "motivation": "painting",
        "target": address,
        "body": {"type": "Choice", "items": [_choice(work, name, base) for name in LABELS]},
    }
    return {
        "id": address,
        "type": "Canvas",
        "label": _words(work.title),
        "width": whole.width,
        "height": whole.height,
        "thumbnail": _thumbnail(work, ENLARGEMENT, base),
        "items": [{"id": f"{address}/page", "type": "AnnotationPage", "items": [painting]}],
    }


def _serialised(resource: Resource) -> str:
    return json.dumps({"@context": CONTEXT} | resource, indent=2, ensure_ascii=False) + "\n"


def _homepage(address: str, title: str) -> list[Resource]:
    return [{"id": f"{address}/index.html", "type": "Text", "label": _words(title), "format": "text/html"}]


def manifest(work: Work, base: str) -> str:
    key = "; ".join(f"{KINDS[name].colour_name}: {KINDS[name].meaning}" for name in work.legend)
    facts = {"Creator": work.creator, "Rights": work.rights}
    rights = KNOWN_RIGHTS.fullmatch(work.licence)
    return _serialised(
        _heading(work, base)
        | {
            "metadata": [
                *(_pair(label, text) for label, text in facts.items() if text),
                _pair("Colours of the map", key[:1].upper() + key[1:], "en"),
            ],
            "requiredStatement": _pair("What is real", work.disclosure, "en"),
            **({"rights": f"http://{rights[1]}/"} if rights else {}),
            "homepage": _homepage(f"{base}/{work.link}", work.title),
            "partOf": [{"id": f"{base}/{COLLECTION}", "type": "Collection"}],
            "items": [_canvas(work, base)],
        }
    )


def collection(title: str, works: Iterable[Work], base: str) -> str:
    return _serialised(
        {
            "id": f"{base}/{COLLECTION}",
            "type": "Collection",
            "label": _words(title),
            "homepage": _homepage(base, title),
            "items": [_heading(work, base) for work in works],
        }
    )
