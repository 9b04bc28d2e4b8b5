"""`impasto train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from impasto.cli.terminal import progress_bar, tell
from impasto.errors import needs_extra


def command(
    dataset: Annotated[Path, typer.Argument(help="A folder that `impasto dataset` wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The run's folder. Run again to resume.")],
    config: Annotated[
        Path | None, typer.Option(help="A TOML file of settings, laid over the preset.")
    ] = None,
    preset: Annotated[str | None, typer.Option(help="default or paper.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting, such as vgg=vgg16.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="A time budget. Every stage is shortened to fit.")
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="Fine-tune a model file, or `shipped`.")
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    checkpoint_seconds: Annotated[float, typer.Option(min=0.1, help="Time between checkpoints.")] = 60,
) -> None:
    """Train a model for `impasto upscale --model`."""
    with needs_extra("train"):
        from impasto.texture.model_file import SHIPPED, ModelFile
        from impasto.training.loop import Report, train
        from impasto.training.recipe import make_recipe, parse_setting, read_settings

    origin = ModelFile.read(SHIPPED if start == "shipped" else Path(start)) if start else None
    layers: list[dict[str, Any]] = [
        {name: origin.recipe[name] for name in ("preset", "network", "vgg")} if origin else {},
        read_settings(config) if config else {},
        {name: value for name, value in (("preset", preset), ("minutes", minutes)) if value is not None},
        *map(parse_setting, settings or []),
    ]
    recipe = make_recipe(layers)
    with progress_bar() as show:

        def report(state: Report) -> None:
            show(
                "  ".join(
                    [state.stage, *(f"{name[:5]} {value:.4f}" for name, value in state.losses.items())]
                ),
                state.progress,
            )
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
