"""`impasto eval`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from impasto.cli.terminal import printable, progress_bar, tell
from impasto.errors import OptionError, OutputError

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
    scans: Path, specs: list[str], scales: list[int], references: list[Path], page: Path, measures: "Measures"
) -> tuple[Rows, object]:
    from impasto.evaluation.comparison import compare, parse_methods
    from impasto.evaluation.report import render_report
    from impasto.imaging.pairs import pairs_in
    from impasto.imaging.staging import write_whole

    pairs = pairs_in(scans)
    methods = parse_methods(specs, pairs, scales, references)
    if not references and (alone := sum(pair.reference is None for pair in pairs)):
        tell(f"{alone} of {len(pairs)} scans have no reference; name one NAME_ref, or pass --ref")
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


def command(
    result: Annotated[Path | None, typer.Argument(help="An enlargement, or a folder of them.")] = None,
    truth: Annotated[Path | None, typer.Option(help="The real picture, or a folder of them.")] = None,
    scans: Annotated[
        Path | None, typer.Option(help="Or: shrink these scans, and compare methods on them.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            metavar="[NAME=]WHAT",
            help="bicubic, texture, a model file, or a folder of results.  [default: the first two]",
        ),
    ] = None,
    scales: Annotated[
        list[int] | None, typer.Option("--scale", min=2, max=32, help="Repeat for several.  [default: 8]")
    ] = None,
    references: Annotated[
        list[Path] | None,
        typer.Option("--ref", metavar="IMAGE", help="Use this for every scan, in place of its own."),
    ] = None,
    page: Annotated[
        Path | None, typer.Option("--output", "-o", help="The comparison's page.  [default: comparison.html]")
    ] = None,
    inputs: Annotated[
        Path | None, typer.Option(help="Only write the shrunken scans here, for other tools.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an existing page.")] = False,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--measure",
            metavar="NAME",
            help="psnr, ssim, niqe, pi, lpips or dists.  [default: all that load]",
        ),
    ] = None,
    shave: Annotated[int, typer.Option(min=0, help="Pixels to drop from each border.")] = 0,
    vgg: Annotated[
        str | None,
        typer.Option(envvar="IMPASTO_VGG16", help="VGG16's weights: a name on the hub, or a path."),
    ] = None,
    niqe_model: Annotated[
        str | None,
        typer.Option(envvar="IMPASTO_NIQE_MODEL", help="NIQE's model: a name on the hub, or a path."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score results against their truths, or compare methods on a folder of scans."""
    from impasto.evaluation.comparison import write_inputs
    from impasto.evaluation.measures import Measures
    from impasto.imaging.pairs import pairs_in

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

    measures = Measures(names or (), shave=shave, vgg=vgg, niqe_model=niqe_model)
    if result and truth:
        rows, document = _score(result, truth, measures)
    else:
        assert scans
        rows, document = _compare(
            scans, methods or ["bicubic", "texture"], scales, references or [], page, measures
        )
    for reason in dict.fromkeys(measures.left_out.values()):
        missing = [name for name, each in measures.left_out.items() if each == reason]
        tell(f"{', '.join(missing)} left out: {reason}")
    if as_json:
        print(json.dumps(document))
    else:
        _print_rows(rows)
