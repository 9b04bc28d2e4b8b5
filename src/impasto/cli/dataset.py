"""`impasto dataset`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from impasto.cli.terminal import progress_bar, tell


def command(
    folder: Annotated[Path, typer.Argument(help="Scans of paintings, in subfolders too.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the data set.")],
    sizes: Annotated[
        Path | None, typer.Option(help="A CSV of physical sizes: file, width and height, in cm or inches.")
    ] = None,
    min_ppi: Annotated[
        float, typer.Option(min=0, help="Drop scans with fewer pixels per inch of canvas, or no known size.")
    ] = 0,
    keep: Annotated[
        int | None, typer.Option(min=1, help="Keep only this many paintings, the finest.")
    ] = None,
    validation: Annotated[
        int | None, typer.Option(min=0, help="Paintings to keep aside.  [default: 1 in 21]")
    ] = None,
    hold_out: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Keep this painting aside.")
    ] = None,
    crop: Annotated[int, typer.Option(min=64, max=4096, help="The side of each crop, in pixels.")] = 768,
    pairs: Annotated[int, typer.Option(min=1, help="The most pairs of crops from one painting.")] = 20,
    seed: Annotated[int, typer.Option(min=0, help="Picks the crops and the split.")] = 0,
) -> None:
    """Build a training set from scans, by PaintHD's recipe."""
    from impasto.training.dataset import MANIFEST, SPLITS, Selection, build_dataset, count_reasons

    selection = Selection(crop, pairs, min_ppi, keep, validation, tuple(hold_out or ()), seed)
    with progress_bar() as show:

        def track(items: Sequence[Any], label: str) -> Iterator[Any]:
            for number, item in enumerate(items):
                show(label, number / len(items))
                yield item

        manifest = build_dataset(folder, output, sizes, selection, track)

    for file, reason in manifest["dropped"].items():
        if reason.startswith("unreadable"):
            tell(f"{file}: {reason}")
    for split in SPLITS:
        paintings = [painting for painting in manifest["paintings"] if painting["split"] == split]
        pair_count = sum(len(painting["pairs"]) for painting in paintings)
        measured = sum(bool(painting["ppi"]) for painting in paintings)
        print(f"{split}: {pair_count} pairs from {len(paintings)} paintings, {measured} of known size")
    if manifest["dropped"]:
        print(f"dropped: {count_reasons(manifest['dropped'])} (see {output / MANIFEST})")
