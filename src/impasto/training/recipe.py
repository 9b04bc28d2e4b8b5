"""A training run's settings: a preset, with a TOML file and single settings laid over it."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from impasto.errors import InputError, OptionError, os_reason, require
from impasto.methods.texture.model import Kind
from impasto.methods.texture.prior import Surface
from impasto.methods.texture.style import FORMAT_1_STYLE, Style

PRESETS = Path(__file__).parent / "presets"

Loss = Literal[
    "reconstruction",
    "texture",
    "degradation",
    "perceptual",
    "adversarial",
    "contour",
    "fraying",
    "style",
    "likeness",
    "chroma",
    "repair",
    "restraint",
    "blocks",
    "mesh",
    "wear",
]
VGG_LOSSES: set[Loss] = {"texture", "perceptual", "style", "likeness"}
TEXTURE_LOSSES: set[Loss] = VGG_LOSSES | {
    "reconstruction",
    "degradation",
    "adversarial",
    "contour",
    "fraying",
}
INVENTION_LOSSES: set[Loss] = {"restraint", "mesh", "perceptual", "adversarial"}
DRAWING_LOSSES: dict[str, set[Loss]] = {
    "estimator": {"wear"},
    "upscaler": {"reconstruction", "chroma", "contour", "repair", "blocks", *INVENTION_LOSSES},
}
PARTS: dict[Kind, tuple[str, ...]] = {
    "drawing": ("estimator", "upscaler", "fuser"),
    "bands": ("upscaler", "restorer", "fuser"),
    "features": ("shrinker", "generator"),
}
Share = Annotated[float, Field(ge=0, le=1)]
Scale = Annotated[float, Field(ge=2, le=32)]
Side = Annotated[int, Field(ge=64, multiple_of=16)]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Architecture(_Settings):
    kind: Kind
    factor: Literal[2, 4, 8, 16]
    upscaler_width: Annotated[int, Field(ge=4)]
    upscaler_blocks: PositiveInt
    fuser_width: PositiveInt
    fuser_blocks: PositiveInt
    integers: bool = False
    """Whether a drawing network is exported in 8-bit integers."""


class Stage(_Settings):
    trains: Literal["shrinker", "estimator", "upscaler", "restorer", "fuser", "generator"]
    """`generator` is the upscaler and the fuser together."""
    epochs: NonNegativeFloat
    share: PositiveFloat
    """Its part of a time budget, against the other stages' shares."""
    learning_rate: PositiveFloat
    anneal: bool = False
    """Warm the learning rate up, and lower it to nothing over the second half."""
    clip: bool = False
    """Limit the gradient's length, so that one odd sample cannot throw a small batch off."""
    muon: bool = False
    """Learn the inner convolutions with Muon, and only the rest with Adam."""
    batch: PositiveInt
    crop: Side
    """A sample's side, in pixels of the network's output."""
    window: Side
    """The side of the part of a truth that is prepared at once. Samples are cut from it."""
    reference_window: Side = 768
    samples_per_pair: PositiveInt
    pool: PositiveInt
    """How many prepared pairs a batch is drawn from."""
    scales: tuple[Scale, Scale] | None = None
    """The range of factors that inputs are shrunk by. By default, the network's own factor."""
    damaged: Share = 0
    """The share of inputs that are shrunk as web sites do."""
    synthetic: Share = 0
    """The share of truths that are drawn: flat shapes, strokes, hatching and lettering."""
    generic: Share = 0
    """The share of pairs whose texture is the prior's, in place of their reference's."""
    losses: dict[Loss, NonNegativeFloat]

    @property
    def weights(self) -> dict[Loss, float]:
        return {name: weight for name, weight in self.losses.items() if weight}

    @property
    def uses_references(self) -> bool:
        return self.trains in ("fuser", "generator")

    @property
    def invents(self) -> bool:
        """For a drawing network, whether its invented luma learns too."""
        return not INVENTION_LOSSES.isdisjoint(self.weights)

    def random_scale(self, default: float, random: np.random.Generator) -> float:
        return float(np.exp(random.uniform(*np.log(sorted(self.scales))))) if self.scales else default

    def faults(self, network: Architecture, trained: set[str]) -> Iterator[str]:
        """What keeps it from running on this network, after the parts that earlier stages train."""
        parts = PARTS[network.kind]
        draws = network.kind == "drawing" and not self.uses_references
        widest = max(self.scales) if self.scales and not (self.uses_references or draws) else network.factor
        if self.trains not in parts:
            yield f"a {network.kind} model trains its {' or '.join(parts)}"
            return
        if not self.weights:
            yield "every loss has weight 0"
        if self.crop * widest / network.factor > self.window:
            yield "the crop does not fit in the window"
        if self.scales and network.kind == "features":
            yield "a features model trains at its own factor, so leave out scales"
        if self.generic and self.trains != "fuser":
            yield "only a fuser takes the prior's texture, so leave out generic"
        if not (draws or self.trains == "fuser") and self.damaged != (self.trains == "restorer"):
            yield "a restorer's inputs are all damaged, and those of the others in this model are clean"
        if self.synthetic and not draws:
            yield "only a drawing model's estimator and upscaler learn from synthetic truths"
        if unknown := sorted(set(self.weights) - (DRAWING_LOSSES[self.trains] if draws else TEXTURE_LOSSES)):
            yield f"this {self.trains} has no {unknown[0]} loss"
        if "fraying" in self.weights and self.trains != "fuser":
            yield "only a fuser has the fraying loss"
        if "adversarial" in self.weights and network.kind == "drawing" and not draws:
            yield "a drawing model's critic judges its upscaler, so leave out this adversarial loss"
        if "degradation" in self.weights and "shrinker" not in trained:
            yield "the degradation loss needs a shrinker stage before it"
        if self.trains == "shrinker" and set(self.weights) != {"reconstruction"}:
            yield "a shrinker learns from reconstruction alone"


class PriorSettings(_Settings):
    swatches: Annotated[int, Field(ge=0, le=64)] = 0
    """For each surface. With 0, no prior is learned."""
    side: Side = 256
    iterations: Annotated[int, Field(ge=0)] = 40
    share: PositiveFloat = 1
    keep: list[Surface] = []
    """Surfaces whose swatches stay as they are, if the model that the run starts from has them."""
    surfaces: dict[Surface, list[str]] = {}
    """Paintings by name, without the suffix. Those that are not listed are canvas."""


class Recipe(_Settings):
    preset: str
    seed: Annotated[int, Field(ge=0)] = 0
    minutes: PositiveFloat | None = None
    mixed_precision: bool = True
    workers: Annotated[int, Field(ge=0)] = 0
    """Processes that wear the examples of a drawing model's estimator and upscaler, to keep a GPU busy."""
    vgg: str
    wavelet: bool
    """Whether the texture loss looks at the Haar HH band, or at the features themselves."""
    network: Architecture
    style: Style = FORMAT_1_STYLE
    prior: PriorSettings = PriorSettings()
    stages: dict[str, Stage]

    @property
    def schedule(self) -> list[tuple[str, Stage]]:
        return [(name, stage) for name, stage in self.stages.items() if stage.epochs]

    @property
    def losses(self) -> set[Loss]:
        return {loss for _, stage in self.schedule for loss in stage.weights}

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.schedule, "every stage has 0 epochs")
        require(self.network.kind != "features" or not self.prior.swatches, "a features model has no prior")
        require(
            self.network.kind == "drawing" or not self.network.integers,
            "only a drawing model runs in integers",
        )
        trained: set[str] = set()
        for name, stage in self.schedule:
            for fault in stage.faults(self.network, trained):
                raise OptionError(f"stages.{name}: {fault}")
            trained.add(stage.trains)
        return self


def migrated_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A stored recipe in today's terms. In format 1, the preset that is now `bands` was `default`."""
    is_renamed = settings["preset"] == "default" and settings["network"]["kind"] == "bands"
    return {**settings, "preset": "bands"} if is_renamed else dict(settings)


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {os_reason(error)}; check the path") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error


def parse_setting(text: str) -> dict[str, Any]:
    """`key.path=value`, where a bare word or path is taken as a string."""
    key, equals, value = text.partition("=")
    if not equals:
        raise OptionError(f"cannot read the setting {text!r}; write it like stages.fuser.epochs=4")
    try:
        setting = tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        setting = value
    for part in reversed(key.strip().split(".")):
        setting = {part: setting}
    return setting


def make_recipe(layers: Iterable[Mapping[str, Any]]) -> Recipe:
    """Lay settings over the preset that they name, the later over the earlier."""
    changes: dict[str, Any] = {"preset": "default"}
    for layer in layers:
        changes = _merged(changes, layer)
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    if str(changes["preset"]) not in presets:
        raise OptionError(f"unknown preset {changes['preset']!r}; use {' or '.join(presets)}")
    try:
        return Recipe.model_validate(_merged(read_settings(presets[changes["preset"]]), changes))
    except ValidationError as error:
        fault = error.errors()[0]
        message = (
            "no such setting"
            if fault["type"] == "extra_forbidden"
            else fault["msg"].removeprefix("Value error, ")
        )
        place = ".".join(str(part) for part in fault["loc"] if part != "[key]")
        raise OptionError(f"{place}: {message}" if place else message) from error
