"""A study's results: for the terminal, as a page with a chart, and as a CSV."""

import csv
import hashlib
import io
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from string import Template

from impasto.errors import OutputError, os_reason, require
from impasto.files.staging import write_whole
from impasto.jobs.destination import Originals
from impasto.study.bradley_terry import Estimate
from impasto.study.tally import Standing, Tally
from impasto.study.votes import Votes

COLUMNS = (
    "method",
    "against",
    "wins",
    "votes",
    "share",
    "share_low",
    "share_high",
    "score",
    "score_low",
    "score_high",
)
# The page's last line has a checksum of the rest of it and one of the CSV. Files that still match are this
# study's own report, unedited, and so may be replaced.
CHECKSUMS = re.compile(rb"<!-- Impasto's checksums: (\w+) (\w+) -->\n\Z")


def _share(estimate: Estimate) -> str:
    return "{:.0%} ({:.0%} to {:.0%})".format(*estimate)


def _score(estimate: Estimate | None) -> str:
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(*estimate) if estimate else ""


def as_lines(tally: Tally) -> Iterator[str]:
    width = max(len("Method"), *(len(each.method) for each in tally.overall))
    yield f"{tally.turnout}, with 95% intervals"
    yield f"{'Method':{width}}  {'Preferred':20}  Bradley–Terry score"
    for each in tally.overall:
        yield f"{each.method:{width}}  {_share(each.share):20}  {_score(each.score)}"


def _as_text(name: str) -> str:
    """Spreadsheets run a cell that starts like a formula."""
    return f"'{name}" if re.match(r"\s*[=+\-@]|[\t\r]", name) else name


def _as_csv(tally: Tally) -> bytes:
    writer = csv.writer(file := io.StringIO())
    writer.writerow(COLUMNS)
    for each in (*tally.overall, *tally.pairs):
        figures = [f"{figure:.4f}" for figure in (*each.share, *(each.score or ()))]
        row = [_as_text(each.method), _as_text(each.against or ""), each.wins, each.votes, *figures]
        writer.writerow(row + [""] * (len(COLUMNS) - len(row)))
    return file.getvalue().encode("utf-8-sig")


def _rows(standings: Sequence[Standing]) -> str:
    def row(each: Standing) -> str:
        share, low, high = (f"{figure:.1%}" for figure in each.share)
        label = escape(each.method) + (f" <i>over</i> {escape(each.against)}" if each.against else "")
        score = f'<td data-label="Score">{_score(each.score)}' if each.score else ""
        return (
            f'<tr><th scope="row">{label}'
            f'<td><svg role="img" aria-label="{share}"><rect width="{share}" height="100%"/>'
            f'<line class="even" x1="50%" x2="50%" y2="100%"/>'
            f'<line x1="{low}" x2="{high}" y1="50%" y2="50%"/></svg>'
            f'<td data-label="Preferred">{_share(each.share)}'
            f'<td data-label="Votes won">{each.wins:,} of {each.votes:,}{score}'
        )

    return "\n".join(map(row, standings))


def _as_html(tally: Tally) -> bytes:
    template = Template((Path(__file__).parent / "report.html").read_text(encoding="utf-8"))
    rank = [each.method for each in tally.overall].index
    leads = [each for each in tally.pairs if rank(each.method) < rank(each.against or "")]
    return template.substitute(
        turnout=tally.turnout, overall=_rows(tally.overall), pairs=_rows(leads)
    ).encode()


def _checksum(study: str, content: bytes) -> bytes:
    return hashlib.sha256(study.encode() + content).hexdigest().encode()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise OutputError(f"{path}: {os_reason(error)}; choose another name with -o") from error


def write_report(tally: Tally, page: Path, votes: Votes, *, overwrite: bool) -> list[Path]:
    """Write the page and the CSV beside it, or bring them up to date."""
    require(page.suffix.lower() in (".html", ".htm"), f"{page}: the report is a page; end its name in .html")
    study, html, table = votes.identity(), _as_html(tally), _as_csv(tally)
    html += b"<!-- Impasto's checksums: %b %b -->\n" % (_checksum(study, html), _checksum(study, table))
    # The CSV goes first. If a spreadsheet has it locked, the page must keep the checksum that it has.
    contents = {page.with_suffix(".csv"): table, page: html}

    stated = CHECKSUMS.search(_read(page))
    for path, content in contents.items():
        if path in Originals([votes.path]):
            raise OutputError(f"{path}: it is the file of votes; choose another name")
        old = _read(path)
        is_own = old == content or (stated and _checksum(study, CHECKSUMS.sub(b"", old)) in stated.groups())
        if path.exists() and not (is_own or overwrite):
            raise OutputError(
                f"{path}: it was edited, or is not this study's report; choose another name with -o, "
                "or pass --overwrite"
            )
    for path, content in contents.items():
        write_whole(path, content)
    return list(reversed(contents))
