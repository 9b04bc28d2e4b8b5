"""A comparison as one self-contained HTML page."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from pathlib import Path
from string import Template

from impasto.evaluation.comparison import Comparison
from impasto.evaluation.measures import HIGHER_IS_BETTER, format_score
from impasto.files import vips
from impasto.raster.planes import Pixels

PAGE = Path(__file__).with_name("report.html")


def _table(comparison: Comparison) -> str:
    rows = comparison.scores
    columns = {
        scale: [name for name in scores if all(name in row[scale] for row in rows.values())]
        for scale, scores in next(iter(rows.values())).items()
    }
    factors = "".join(
        f'<th colspan="{len(names)}" scope="colgroup">{scale}×</th>' for scale, names in columns.items()
    )
    headings = "".join(
        f'<th scope="col">{name.upper()} {"↑" if HIGHER_IS_BETTER[name] else "↓"}</th>'
        for names in columns.values()
        for name in names
    )

    def cell(label: str, scale: int, name: str) -> str:
        best = (max if HIGHER_IS_BETTER[name] else min)(row[scale][name] for row in rows.values())
        text = format_score(name, rows[label][scale][name])
        return f"<td><b>{text}</b></td>" if rows[label][scale][name] == best else f"<td>{text}</td>"

    body = "".join(
        f'<tr><th scope="row">{escape(label)}</th>'
        + "".join(cell(label, scale, name) for scale, names in columns.items() for name in names)
        + "</tr>"
        for label in rows
    )
    return f"<thead><tr><td></td>{factors}</tr><tr><td></td>{headings}</tr></thead><tbody>{body}</tbody>"


def _figure(caption: str, pixels: Pixels) -> str:
    png = b64encode(vips.from_array(pixels).pngsave_buffer(filter="all", keep="none")).decode()
    image = f'<img src="data:image/png;base64,{png}" alt="">'
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"


def render_report(comparison: Comparison, left_out: Mapping[str, str]) -> bytes:
    crops = "".join(
        f'<h3>{escape(name)}, {scale}×</h3><div class="crops">{"".join(_figure(*crop) for crop in row)}</div>'
        for (scale, name), row in comparison.crops.items()
    )
    notes = "".join(
        f"<p>{name.upper()} is left out: {escape(reason)}.</p>" for name, reason in left_out.items()
    )
    page = Template(PAGE.read_text(encoding="utf-8"))
    html = page.substitute(scans=comparison.scans, table=_table(comparison), notes=notes, crops=crops)
    return html.encode(errors="replace")
