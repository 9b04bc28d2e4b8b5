"""`impasto dataset`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from impasto.cli.options import PATH
from impasto.cli.terminal import progress_bar, tell


@click.command("dataset")
@click.argument("folder", type=PATH)
@click.option("--output", "-o", type=PATH, required=True, help="A new folder for the data set.")
@click.option("--sizes", type=PATH, help="A CSV of physical sizes: file, width and height, in cm or inches.")
@click.option(
    "--min-ppi", type=click.FloatRange(0), default=0, help="Drop coarser scans, and those of unknown size."
)
@click.option("--keep", type=click.IntRange(1), help="Keep only this many paintings, the finest.")
@click.option("--validation", type=click.IntRange(0), help="Paintings to keep aside.  [default: 1 in 21]")
@click.option("--hold-out", metavar="NAME", multiple=True, help="Keep this painting aside.")
@click.option("--crop", type=click.IntRange(64, 4096), default=768, help="The side of each crop, in pixels.")
@click.option("--pairs", type=click.IntRange(1), default=20, help="The most pairs of crops from a painting.")
@click.option("--megabytes", type=click.FloatRange(0), help="Compress the set to at most this size.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Picks the crops and the split.")
def command(folder: Path, output: Path, sizes: Path | None, **chosen: Any) -> None:
    """Build a training set from a folder of scans."""
    from impasto.training.dataset import MANIFEST, SPLITS, Selection, build_dataset, count_reasons

    selection = Selection(**chosen)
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
