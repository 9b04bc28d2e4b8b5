"""The method behind each name in `options.METHODS`."""

from collections.abc import Callable
from typing import Any

from impasto.methods.bicubic import BicubicMethod
from impasto.methods.protocol import Method
from impasto.methods.selfsimilar.method import SelfSimilarMethod
from impasto.methods.texture.method import TextureMethod
from impasto.options import Options

CATALOGUE: dict[str, Callable[[Options], Method[Any]]] = {
    "texture": TextureMethod,
    "esr": lambda _options: SelfSimilarMethod(epitomic=True),
    "hft": lambda _options: SelfSimilarMethod(epitomic=False),
    "bicubic": lambda _options: BicubicMethod(),
}
