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
MEANINGS = {
    "psnr": "How closely each pixel's brightness matches the truth's, in decibels. It favours a blur, since "
    "texture that is not in exactly the right place counts as error.",
    "ssim": "How closely brightness, contrast and pattern match the truth's in each small area, where 1 is "
    "a perfect match. It too favours a blur.",
    "niqe": "How far the result's fine detail is from that of typical sharp photographs. It does not look at "
    "the truth, so it cannot tell whether the detail is right.",
    "pi": "The perceptual index: NIQE averaged with a second estimate of quality, which was learned from "
    "people's ratings. It does not look at the truth either.",
    "lpips": "How different the result looks from the truth, where 0 is identical. A neural network judges "
    "this, and was fitted to people's judgements.",
    "dists": "Like LPIPS, but it accepts texture that resembles the truth's without lying in the same place, "
    "which suits paint. Scratchy noise can fool it.",
}


def _columns(comparison: Comparison) -> dict[int, list[str]]:
    """For each factor, the measures that every method has."""
    rows = comparison.scores.values()
    return {
        scale: [name for name in scores if all(name in row[scale] for row in rows)]
        for scale, scores in next(iter(rows)).items()
    }


def _table(comparison: Comparison) -> str:
    rows, columns = comparison.scores, _columns(comparison)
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


def _meanings(comparison: Comparison) -> str:
    used = set().union(*_columns(comparison).values())
    return "".join(
        f"<dt>{name.upper()}<dd>{'Higher' if higher else 'Lower'} is better. {MEANINGS[name]}"
        for name, higher in HIGHER_IS_BETTER.items()
        if name in used
    )


def _shown(comparison: Comparison) -> str:
    count = len({name for _, name in comparison.crops})
    if count == comparison.scans:
        return "Every scan is shown."
    return f"{count} of the {comparison.scans:,} scans are shown, evenly spaced. The scores cover them all."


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
    html = page.substitute(
        scans=f"{comparison.scans:,} scan{'s' * (comparison.scans > 1)}",
        table=_table(comparison),
        meanings=_meanings(comparison),
        notes=notes,
        shown=_shown(comparison),
        crops=crops,
    )
    return html.encode(errors="replace")
