"""A study's results: for the terminal, as a page with a chart, and as a CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from string import Template

from impasto.errors import OutputError, require
from impasto.files.staging import write_whole
from impasto.jobs.destination import Originals
from impasto.study.tally import Estimate, Standing, Tally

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


def _share(estimate: Estimate) -> str:
    return "{:.0%} ({:.0%} to {:.0%})".format(*estimate)


def _score(estimate: Estimate | None) -> str:
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(*estimate) if estimate else ""


def _turnout(tally: Tally) -> str:
    return (
        f"{tally.votes:,} vote{'s' * (tally.votes > 1)} from {tally.voters:,} voter{'s' * (tally.voters > 1)}"
    )


def as_lines(tally: Tally) -> Iterator[str]:
    width = max(len("Method"), *(len(each.method) for each in tally.overall))
    yield f"{_turnout(tally)}, with 95% intervals"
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
        return (
            f'<tr><th>{label}<td><svg role="img" aria-label="{share}"><rect width="{share}" height="100%"/>'
            f'<line class="even" x1="50%" x2="50%" y2="100%"/>'
            f'<line x1="{low}" x2="{high}" y1="50%" y2="50%"/></svg>'
            f"<td>{_share(each.share)}<td>{each.wins} of {each.votes}<td>{_score(each.score)}"
        )

    return "\n".join(map(row, standings))


def write_report(tally: Tally, page: Path, votes: Path, *, overwrite: bool) -> list[Path]:
    require(page.suffix.lower() in (".html", ".htm"), f"{page}: the report is a page; end its name in .html")
    template = Template((Path(__file__).parent / "report.html").read_text(encoding="utf-8"))
    rank = [each.method for each in tally.overall].index
    leads = [each for each in tally.pairs if rank(each.method) < rank(each.against or "")]
    html = template.substitute(turnout=_turnout(tally), overall=_rows(tally.overall), pairs=_rows(leads))
    contents = {page: html.encode(), page.with_suffix(".csv"): _as_csv(tally)}
    for path, content in contents.items():
        if path in Originals([votes]):
            raise OutputError(f"{path}: it is the file of votes; choose another name")
        if path.exists() and not overwrite and not (path.is_file() and path.read_bytes() == content):
            raise OutputError(f"{path}: it exists; choose another name with -o, or pass --overwrite")
    for path, content in contents.items():
        write_whole(path, content)
    return list(contents)
