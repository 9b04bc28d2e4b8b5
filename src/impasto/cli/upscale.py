"""`impasto upscale`."""

import re
import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from impasto.cli.terminal import printable, progress_bar, tell
from impasto.errors import ImpastoError, OptionError

if TYPE_CHECKING:
    from impasto.jobs.batch import Outcome
    from impasto.jobs.output import Result


def _parse_region(text: str) -> tuple[int, int, int, int]:
    numbers = re.fullmatch(r"\s*(\d+)[,\s]+(\d+)[,\s]+(\d+)[,\sx×]+(\d+)\s*", text)
    if not numbers:
        raise OptionError(
            f"cannot read the region {text!r}; write LEFT,TOP,WIDTH,HEIGHT in pixels of the result"
        )
    left, top, width, height = map(int, numbers.groups())
    return left, top, width, height


def _describe(result: "Result", how: str, *, dry_run: bool) -> str:
    facts = f"{result.size}, {result.scale:.4g}×, {how}"
    if result.skipped:
        return f"Already done: {result.path} ({facts})"
    return (
        f"Would write {result.path} ({facts})"
        if dry_run
        else f"Wrote {result.path} ({facts}) in {result.seconds:.1f} s"
    )


def _summarise(outcomes: Sequence["Outcome"], seconds: float, *, dry_run: bool) -> str:
    failed = [str(assignment.source) for assignment, result in outcomes if isinstance(result, ImpastoError)]
    skipped = sum(result.skipped for _, result in outcomes if not isinstance(result, ImpastoError))
    made = len(outcomes) - len(failed) - skipped
    parts = [f"{made} to write" if dry_run else f"{made} written in {seconds:.1f} s"]
    parts += [f"{skipped} already done"] * bool(skipped) + [
        f"{len(failed)} not done: {', '.join(failed)}"
    ] * bool(failed)
    return "; ".join(parts)


def command(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Images, or folders of them.")],
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A file, or a folder for several.  [default: beside the input]",
        ),
    ] = None,
    scale: Annotated[
        float | None, typer.Option(help="Any factor above 1 and up to 32.  [default: 8]")
    ] = None,
    references: Annotated[
        list[Path] | None,
        typer.Option("--ref", metavar="IMAGE", help="A sharp image to take texture from. Repeat for more."),
    ] = None,
    texture: Annotated[float, typer.Option(help="From 0 (nothing invented) to 2.")] = 1.0,
    seed: Annotated[int, typer.Option(help="Picks among equally good matches.")] = 0,
    method: Annotated[str, typer.Option(help="texture or bicubic.")] = "texture",
    model: Annotated[Path | None, typer.Option(help="A file from `impasto train`.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda, rocm or directml.")] = "auto",
    width: Annotated[int | None, typer.Option(help="The result's width in pixels.")] = None,
    height: Annotated[int | None, typer.Option(help="The result's height in pixels.")] = None,
    print_size: Annotated[
        str | None,
        typer.Option("--print", metavar="SIZE", help="Fit a sheet, such as 60x80cm, 24x36in or A2."),
    ] = None,
    ppi: Annotated[
        float | None, typer.Option(help="The resolution that the file states.  [default for a print: 300]")
    ] = None,
    fill: Annotated[
        bool, typer.Option("--fill", help="Cover the whole sheet, and crop what is over.")
    ] = False,
    region: Annotated[
        str | None, typer.Option(metavar="LEFT,TOP,WIDTH,HEIGHT", help="Render one part, for a proof.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="jpeg, png, tiff, webp, avif, dzi or iiif.  [default: by suffix]")
    ] = None,
    quality: Annotated[
        int | None, typer.Option(help="1 to 100, for lossy formats.  [default for JPEG: 95]")
    ] = None,
    profile: Annotated[
        str | None,
        typer.Option(metavar="ICC", help="Convert to srgb or an ICC file.  [default: the input's]"),
    ] = None,
    depth: Annotated[int | None, typer.Option(help="8 or 16 bits.  [default: the input's]")] = None,
    pyramid: Annotated[bool, typer.Option("--pyramid", help="Write a TIFF as a tiled pyramid.")] = False,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where IIIF tile sets will be served.")
    ] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Render on a Dask cluster.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List sizes and names, and write nothing.")
    ] = False,
) -> None:
    """Enlarge paintings, with brush and canvas texture from sharp references."""
    from impasto.jobs.batch import run_batch
    from impasto.jobs.hiring import hire
    from impasto.jobs.naming import assign
    from impasto.jobs.output import Request
    from impasto.jobs.studio import Studio

    began = time.perf_counter()
    proof = _parse_region(region) if region else None
    request = Request(
        scale,
        {
            "width": width,
            "height": height,
            "print_size": print_size,
            "ppi": ppi,
            "fill": fill,
            "region": proof,
        },
        {
            "format": format,
            "quality": quality,
            "profile": profile,
            "depth": depth,
            "pyramid": pyramid,
            "base_url": base_url,
        },
        overwrite,
    )
    assignments = assign(inputs, output, request)
    studio = Studio(references or [], method, texture, seed, model, device)
    count = len(studio.references)
    how = f"texture from {count} reference{'s' * (count > 1)}" if count else "no texture added"
    how += "; --ref lends some" * (method == "texture" and not references and texture > 0)
    is_batch = len(inputs) > 1 or inputs[0].is_dir()

    outcomes = []
    with (
        nullcontext() if dry_run else hire(studio, cluster) as crew,
        progress_bar() as show,
        closing(run_batch(assignments, request, studio, crew, lambda done: show("Enlarging", done))) as batch,
    ):
        for outcome in batch:
            outcomes.append(outcome)
            if isinstance(outcome.result, ImpastoError):
                if not is_batch:
                    raise outcome.result
                tell(str(outcome.result))
                continue
            for notice in outcome.result.notices:
                tell(f"{outcome.assignment.source}: {notice}")
            print(printable(_describe(outcome.result, how, dry_run=dry_run)), flush=True)
    if is_batch:
        print(printable(_summarise(outcomes, time.perf_counter() - began, dry_run=dry_run)))
    if any(isinstance(outcome.result, ImpastoError) for outcome in outcomes):
        raise typer.Exit(1)
