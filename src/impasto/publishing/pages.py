"""A site's pages, and the scripts and styles that they share."""

import json
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

from impasto.files import iiif
from impasto.publishing.evidence import KINDS
from impasto.publishing.manifests import COLLECTION, MANIFEST
from impasto.publishing.work import ENLARGEMENT, Work

HERE = Path(__file__).parent
INDEX = "index.html"


class Markup(str):
    """Text that is HTML already. All other text is escaped on its way into a page."""


def _fill(template: str, **values: object) -> Markup:
    safe = {
        name: value if isinstance(value, Markup) else escape(str(value)) for name, value in values.items()
    }
    return Markup(Template(template).substitute(safe))


def _page(name: str, root: str, **values: object) -> str:
    """`root` leads from the page to the site's folder."""
    page, body = ((HERE / "templates" / each).read_text(encoding="utf-8") for each in ("page.html", name))
    return _fill(page, root=root, body=_fill(body, **values), **values)


def _link(address: str, text: str) -> Markup:
    return _fill('<a href="$address">$text</a>', address=address, text=text)


def assets() -> dict[str, str]:
    """By their names in the site. The stage is the viewer's own."""
    paths = [path for folder in (HERE.parent / "web", HERE) for path in (folder / "static").iterdir()]
    return {
        f"impasto/{path.name}": path.read_text(encoding="utf-8")
        for path in sorted(paths)
        if path.suffix in (".js", ".css")
    }


def _card(work: Work) -> Markup:
    layer = work.layers[ENLARGEMENT]
    picture = iiif.file_name(iiif.whole_request(layer.thumbnail), layer.suffix)
    return _fill(
        '<li><a href="$link/index.html"><img src="$link/$picture" alt="" loading="lazy">'
        '<h2 dir="auto">$title</h2><p class="quiet" dir="auto">$creator</p></a></li>',
        link=work.link,
        picture=f"{ENLARGEMENT}/{picture}",
        title=work.title,
        creator=work.creator,
    )


def index(title: str, works: Iterable[Work], *, has_manifests: bool) -> str:
    iiif_link = _link(COLLECTION, "IIIF collection") if has_manifests else ""
    return _page("index.html", "", title=title, cards=Markup("\n".join(map(_card, works))), iiif=iiif_link)


def work_page(work: Work, site_title: str, *, has_manifests: bool) -> str:
    entry = '<li><svg viewBox="-1 -1 2 2"><circle r="1" fill="$colour"/></svg>$meaning</li>'
    return _page(
        "work.html",
        "../../",
        site_title=site_title,
        title=work.title,
        creator=work.creator,
        rights=_link(work.licence, work.rights) if work.licence else work.rights,
        disclosure=work.disclosure,
        legend=Markup("".join(_fill(entry, **KINDS[name]._asdict()) for name in work.legend)),
        layers=json.dumps({name: layer._asdict() for name, layer in work.layers.items()}),
        iiif=_link(MANIFEST, "IIIF") if has_manifests else "",
    )
