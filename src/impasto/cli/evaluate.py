"""`impasto eval`."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from impasto.cli import options
from impasto.cli.options import PATH
from impasto.cli.terminal import progress_bar, tell
from impasto.errors import OptionError, OutputError, printable

if TYPE_CHECKING:
    from impasto.evaluation.measures import Measures

Rows = Mapping[str, Mapping[str, float]]


def _print_rows(rows: Rows) -> None:
    from impasto.evaluation.measures import format_score

    width = max(map(len, rows))
    for label, scores in rows.items():
        print(
            printable(label.ljust(width)),
            *(f" {name} {format_score(name, value)}" for name, value in scores.items()),
        )


def _score(result: Path, truth: Path, measures: "Measures") -> tuple[Rows, object]:
    """Rows to print, and the same as JSON."""
    from impasto.evaluation.measures import mean_scores
    from impasto.evaluation.results import pair_results, score_file

    if not (result.is_dir() or truth.is_dir()):
        scores = score_file(result, truth, measures)
        return {str(result): scores}, scores
    pairs = pair_results(result, truth)
    files = {}
    with progress_bar() as show:
        for name, pair in pairs.items():
            files[name] = score_file(*pair, measures)
            show("Scoring", len(files) / len(pairs))
    mean = mean_scores(list(files.values()))
    return files | {f"mean of {len(files)}": mean}, {"files": files, "mean": mean}


def _compare(
    scans: Path,
    specs: Sequence[str],
    scales: Sequence[int],
    references: Sequence[Path],
    page: Path,
    measures: "Measures",
) -> tuple[Rows, object]:
    from impasto.evaluation.comparison import compare, parse_methods
    from impasto.evaluation.report import render_report
    from impasto.files.pairs import pairs_in
    from impasto.files.staging import write_whole

    pairs = pairs_in(scans)
    methods = parse_methods(specs, pairs, scales, references)
    if not references and (alone := sum(pair.reference is None for pair in pairs)):
        tell(f"{alone} of {len(pairs)} scans have no reference, and get the built-in texture")
    with progress_bar() as show:
        comparison = compare(
            pairs, methods, scales, references, measures, lambda done: show("Comparing", done)
        )
    write_whole(page, render_report(comparison, measures.left_out))
    tell(f"wrote {page}")
    rows = {
        f"{scale}× {label}": scores[scale] for scale in scales for label, scores in comparison.scores.items()
    }
    return rows, comparison.scores


@click.command("eval")
@click.argument("result", type=PATH, required=False)
@click.option("--truth", type=PATH, help="The real picture, or a folder of them.")
@click.option("--scans", type=PATH, help="Or: shrink these scans, and compare methods on them.")
@click.option(
    "--method",
    "methods",
    metavar="[NAME=]WHAT",
    multiple=True,
    help="A method, a model file, or a folder of results.  [default: bicubic and texture]",
)
@click.option(
    "--scale", "scales", type=click.IntRange(2, 32), multiple=True, help="Repeat for several.  [default: 8]"
)
@click.option("--ref", "references", type=PATH, multiple=True, help="For every scan, in place of its own.")
@click.option("--output", "-o", "page", type=PATH, help="The comparison's page.  [default: comparison.html]")
@click.option("--inputs", type=PATH, help="Only write the shrunken scans here, for other tools.")
@options.overwrite("page")
@click.option(
    "--measure",
    "names",
    metavar="NAME",
    multiple=True,
    help="psnr, ssim, niqe, pi, lpips or dists.  [default: all that load]",
)
@click.option("--shave", type=click.IntRange(0), default=0, help="Pixels to drop from each border.")
@click.option("--vgg", envvar="IMPASTO_VGG16", help="VGG16's weights: a name on the hub, or a path.")
@click.option("--niqe-model", envvar="IMPASTO_NIQE_MODEL", help="NIQE's model: a name on the hub, or a path.")
@options.as_json
def command(
    result: Path | None,
    truth: Path | None,
    scans: Path | None,
    methods: Sequence[str],
    scales: Sequence[int],
    references: Sequence[Path],
    page: Path | None,
    inputs: Path | None,
    overwrite: bool,
    names: Sequence[str],
    shave: int,
    vgg: str | None,
    niqe_model: str | None,
    as_json: bool,
) -> None:
    """Score results, or compare methods on scans."""
    from impasto.evaluation.comparison import write_inputs
    from impasto.evaluation.measures import Measures
    from impasto.files.pairs import pairs_in

    scoring = result and truth and not any((scans, methods, scales, references, page, inputs))
    if not (scoring or (scans and not result and not truth)):
        raise OptionError("give either RESULT --truth TRUTH, or --scans FOLDER with the methods to compare")
    scales, page = list(dict.fromkeys(scales or [8])), page or Path("comparison.html")
    if scans and inputs:
        write_inputs(pairs_in(scans), scales, inputs)
        print(printable(f"Wrote the shrunken scans to {inputs}"))
        return
    if page.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"{page}: the comparison is a web page; end its name in .html")
    if scans and page.exists() and not overwrite:
        raise OutputError(f"{page}: it exists; choose another name or pass --overwrite")

    measures = Measures(names, shave=shave, vgg=vgg, niqe_model=niqe_model)
    if result and truth:
        rows, document = _score(result, truth, measures)
    else:
        assert scans
        rows, document = _compare(
            scans, methods or ["bicubic", "texture"], scales, references, page, measures
        )
    for reason in dict.fromkeys(measures.left_out.values()):
        missing = [name for name, each in measures.left_out.items() if each == reason]
        tell(f"{', '.join(missing)} left out: {reason}")
    if as_json:
        print(json.dumps(document))
    else:
        _print_rows(rows)
