"""The parameters that the paper leaves open."""

from dataclasses import asdict, astuple, dataclass, fields

from impasto.errors import require

LIMITS = {
    "step": (1.1, 2),
    "smoothing": (0.5, 2),
    "gain": (0, 2),
    "patch": (3, 11),
    "stride": (1, 11),
    "search": (0, 8),
    "epitome": (4, 48),
    "candidates": (1, 1024),
    "iterations": (0, 1000),
    "epitomic_gain": (0, 2),
}


@dataclass(frozen=True)
class SelfSimilarity:
    """Settings for the methods `hft` and `esr`. The last four are for `esr` alone."""

    step: float = 1.45
    """The largest factor of one step. A picture resembles itself only across small ones."""
    smoothing: float = 1.1
    """How strongly a picture is smoothed to find its high band, against shrinking it by one step."""
    gain: float = 0.5
    """The share of the local match's high band that is laid. With all of it, errors grow with each step."""
    patch: int = 7
    stride: int = 2
    """Pixels from one patch to the next. In steps that end beyond 5×, it is half as many again."""
    search: int = 3
    """How many pixels the local search looks each way."""
    epitome: int = 12
    """Its side."""
    candidates: int = 256
    """K in the paper."""
    iterations: int = 8
    epitomic_gain: float = 1
    """The share of the epitomic match's high band that is laid."""

    def __post_init__(self) -> None:
        for field, value in zip(fields(self), astuple(self), strict=True):
            least, most = LIMITS[field.name]
            is_kind = isinstance(value, int) or field.type is float
            require(
                is_kind and least <= value <= most,
                f"{field.name} must be from {least} to {most}, not {value}",
            )
        require(
            self.stride <= self.patch <= self.epitome,
            "the patch must be from the stride to the epitome's side",
        )

    def __str__(self) -> str:
        return " ".join(f"{name}={value:g}" for name, value in asdict(self).items())
