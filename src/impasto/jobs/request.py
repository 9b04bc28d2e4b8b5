"""What is asked of each picture."""

from dataclasses import dataclass, field
from typing import Any, Self, TypedDict

from impasto.files.encoding import EncodingOptions
from impasto.files.scan import Source, StrPath
from impasto.jobs.sizing import SizeOptions, check_sizing


def take(options: Any, kind: type) -> Any:
    """Remove and return the options that a TypedDict names."""
    return {name: options.pop(name) for name in kind.__annotations__ if name in options}


class PictureOptions(TypedDict, total=False):
    """These belong to one picture, and so not to a batch."""

    painting_size: str | None
    """The real size of what the picture shows, such as 73x92cm."""
    protect: Source | None
    """A mask in the picture's shape. Nothing is invented where it is light."""


@dataclass(frozen=True)
class Request:
    scale: float | None
    sizing: SizeOptions
    encoding: EncodingOptions = field(default_factory=EncodingOptions)
    picture: PictureOptions = field(default_factory=PictureOptions)
    sources: StrPath | None = None
    """Where to write the map of the texture's sources."""
    overwrite: bool = False

    def __post_init__(self) -> None:
        check_sizing(self.scale, **self.sizing)

    @classmethod
    def take(cls, scale: float | None, options: dict[str, Any]) -> Self:
        """From the options that concern it, which are removed."""
        return cls(
            scale,
            sizing=take(options, SizeOptions),
            encoding=take(options, EncodingOptions),
            picture=take(options, PictureOptions),
            sources=options.pop("sources", None),
            overwrite=options.pop("overwrite", False),
        )

    @property
    def is_for_one(self) -> bool:
        return any(each is not None for each in (self.sources, *self.picture.values()))
