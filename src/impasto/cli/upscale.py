"""`impasto upscale`."""

import re
import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from impasto.cli import options
from impasto.cli.options import PATH
from impasto.cli.terminal import progress_bar, tell
from impasto.errors import ImpastoError, printable

if TYPE_CHECKING:
    from impasto.jobs.batch import Outcome
    from impasto.jobs.output import Result


def _parse_region(text: str) -> tuple[int, int, int, int]:
    numbers = re.fullmatch(r"\s*(\d+)[,\s]+(\d+)[,\s]+(\d+)[,\sx×]+(\d+)\s*", text)
    if not numbers:
        raise click.BadParameter(f"write LEFT,TOP,WIDTH,HEIGHT in pixels of the result, not {text!r}")
    left, top, width, height = map(int, numbers.groups())
    return left, top, width, height


def _describe(result: "Result", *, dry_run: bool) -> str:
    facts = f"{result.size}, {result.scale:.4g}×, {result.texture}"
    if result.skipped:
        return f"Already done: {result.path} ({facts})"
    if dry_run:
        return f"Would write {result.path} ({facts})"
    return f"Wrote {result.path} ({facts}) in {result.seconds:.1f} s"


def _summarise(outcomes: Sequence["Outcome"], seconds: float, *, dry_run: bool) -> str:
    failed = [str(assignment.source) for assignment, result in outcomes if isinstance(result, ImpastoError)]
    skipped = sum(result.skipped for _, result in outcomes if not isinstance(result, ImpastoError))
    made = len(outcomes) - len(failed) - skipped
    parts = [f"{made} to write" if dry_run else f"{made} written in {seconds:.1f} s"]
    if skipped:
        parts.append(f"{skipped} already done")
    if failed:
        parts.append(f"{len(failed)} not done: {', '.join(failed)}")
    return "; ".join(parts)


@click.command("upscale")
@click.argument("inputs", metavar="INPUT...", type=PATH, nargs=-1, required=True)
@click.option(
    "--output", "-o", metavar="PATH", help="A file, or a folder for several.  [default: beside the input]"
)
@click.option("--scale", type=float, help="Any factor above 1 and up to 32.  [default: 8]")
@options.references
@click.option("--surface", default="auto", help="Without --ref: canvas, panel, paper or auto.")
@click.option("--texture", "strength", default=1.0, help="From 0 (nothing invented) to 2.")
@click.option("--seed", default=0, help="Picks among equally good matches.")
@click.option("--protect", metavar="MASK", type=PATH, help="Invent nothing where this image is white.")
@click.option("--sources", metavar="MAP.png", type=PATH, help="Also draw where the texture came from.")
@click.option("--painting-size", metavar="SIZE", help="Its real size, such as 73x92cm, for true weave.")
@click.option(
    "--ref-ppi",
    "reference_ppi",
    type=float,
    multiple=True,
    help="Pixels per inch of canvas, for all references or for each.",
)
@click.option("--sizes", metavar="CSV", type=PATH, help="Real sizes, in place of those two.")
@click.option("--method", default="texture", help="texture, bicubic, or from the picture alone, esr or hft.")
@click.option("--model", type=PATH, help="A file from `impasto train`.")
@click.option("--device", default="auto", help="auto, cpu, cuda, rocm or directml.")
@click.option("--width", type=int, help="The result's width in pixels.")
@click.option("--height", type=int, help="The result's height in pixels.")
@click.option("--print", "print_size", metavar="SIZE", help="Fit a sheet, such as 60x80cm, 24x36in or A2.")
@click.option("--ppi", type=float, help="The resolution that the file states.  [default for a print: 300]")
@click.option("--fill", is_flag=True, help="Cover the whole sheet, and crop what is over.")
@click.option("--region", metavar="LEFT,TOP,WIDTH,HEIGHT", type=_parse_region, help="One part, for a proof.")
@click.option("--format", help="jpeg, png, tiff, webp, avif, dzi or iiif.  [default: by suffix]")
@click.option("--quality", type=int, help="1 to 100, for lossy formats.  [default for JPEG: 95]")
@click.option("--profile", metavar="ICC", help="Convert to srgb or an ICC file.  [default: the input's]")
@click.option("--depth", type=int, help="8 or 16 bits.  [default: the input's]")
@click.option("--pyramid", is_flag=True, help="Write a TIFF as a tiled pyramid.")
@click.option("--base-url", metavar="URL", help="Where IIIF tile sets will be served.")
@click.option("--cluster", metavar="ADDRESS", help="Render on a Dask cluster.")
@options.overwrite("output")
@click.option("--dry-run", is_flag=True, help="List sizes and names, and write nothing.")
def command(
    inputs: Sequence[Path], output: str | None, cluster: str | None, dry_run: bool, **given: Any
) -> None:
    """Enlarge images, or folders of them."""
    from impasto.jobs.batch import run_batch
    from impasto.jobs.hiring import hire
    from impasto.jobs.naming import assign
    from impasto.jobs.request import Request
    from impasto.jobs.studio import Studio

    began = time.perf_counter()
    request = Request.take(given.pop("scale"), given)
    assignments = assign(inputs, output, request)
    studio = Studio(**given)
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
            print(printable(_describe(outcome.result, dry_run=dry_run)), flush=True)
            for colour, name in outcome.result.legend.items():
                print(printable(f"  {colour} in {request.sources}: {name}"))
    if is_batch:
        print(printable(_summarise(outcomes, time.perf_counter() - began, dry_run=dry_run)))
    if any(isinstance(outcome.result, ImpastoError) for outcome in outcomes):
        raise click.exceptions.Exit(1)
