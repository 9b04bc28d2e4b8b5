"""A job's result in words, for the command line and the viewer alike."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from impasto.upscaler import Result

MAX_NAMED = 30


def facts(result: "Result") -> str:
    sizes = filter(None, [str(result.size), result.printed, f"{result.scale:.4g}×"])
    return ", ".join([*sizes, *result.findings, result.texture])


def accounts(result: "Result") -> Iterator[str]:
    """A line for each reference that was used. The others share a line for each reason."""
    unused: dict[str, list[str]] = {}
    for name, place, gave_texture, reason in result.placements:
        if place:
            yield f"{name}: placed at {place.left},{place.top} of the input, over {place.size} pixels"
        elif gave_texture:
            yield f"{name}: used only as texture ({reason})"
        else:
            unused.setdefault(reason, []).append(name)
    for reason, names in unused.items():
        others = f" and {len(names) - MAX_NAMED} more" * (len(names) > MAX_NAMED)
        yield f"{', '.join(names[:MAX_NAMED])}{others}: not used ({reason})"
