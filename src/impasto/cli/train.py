"""`impasto train`."""

from collections import ChainMap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from impasto.cli.options import PATH
from impasto.cli.terminal import progress_bar, tell
from impasto.errors import needs_extra


@click.command("train")
@click.argument("dataset", type=PATH)
@click.option("--output", "-o", type=PATH, required=True, help="The run's folder. Run again to resume.")
@click.option("--config", type=PATH, help="A TOML file of settings, laid over the preset.")
@click.option("--preset", help="default, paper or bands.")
@click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="One setting, such as vgg=vgg16.")
@click.option("--minutes", type=float, help="A time budget. Every stage is shortened to fit.")
@click.option("--from", "start", metavar="MODEL", help="Fine-tune a model file, or `shipped`.")
@click.option("--device", default="auto", help="auto, cpu or cuda.")
@click.option(
    "--checkpoint-seconds", type=click.FloatRange(0.1), default=60, help="Time between checkpoints."
)
def command(
    dataset: Path,
    output: Path,
    config: Path | None,
    preset: str | None,
    settings: Sequence[str],
    minutes: float | None,
    start: str | None,
    device: str,
    checkpoint_seconds: float,
) -> None:
    """Train a model for `impasto upscale --model` on a data set."""
    with needs_extra("train"):
        from impasto.methods.texture.model_file import SHIPPED, ModelFile
        from impasto.training.loop import Report, inherited_settings, train
        from impasto.training.recipe import make_recipe, parse_setting, read_settings

    origin = ModelFile.read(SHIPPED if start == "shipped" else Path(start)) if start else None
    layers: list[dict[str, Any]] = [
        read_settings(config) if config else {},
        {name: value for name, value in (("preset", preset), ("minutes", minutes)) if value is not None},
        *map(parse_setting, settings),
    ]
    named = ChainMap(*reversed(layers)).get("preset")
    recipe = make_recipe([inherited_settings(output, origin, named), *layers])
    with progress_bar() as show:

        def report(state: Report) -> None:
            losses = (f"{name[:5]} {value:.4f}" for name, value in state.losses.items())
            show("  ".join([state.stage, *losses]), state.progress)
            if state.progress >= 1:
                tell(f"finished the stage {state.stage} after {state.step:,} steps")

        model = train(
            recipe,
            dataset,
            output,
            start=origin,
            device=device,
            checkpoint_seconds=checkpoint_seconds,
            report=report,
        )
    if model:
        print(f"Wrote {model}")
