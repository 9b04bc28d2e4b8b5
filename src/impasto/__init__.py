"""Enlarge digitised paintings so that they still look like paint."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from impasto.errors import ImpastoError, InputError, ModelError, OptionError, OutputError, RenderError
from impasto.version import __version__

if TYPE_CHECKING:
    from impasto.publishing.publisher import publish
    from impasto.upscaler import Epitome, Result, SelfSimilarity, Upscaler, upscale, upscale_file

__all__ = [
    "Epitome",
    "ImpastoError",
    "InputError",
    "ModelError",
    "OptionError",
    "OutputError",
    "RenderError",
    "Result",
    "SelfSimilarity",
    "Upscaler",
    "__version__",
    "publish",
    "upscale",
    "upscale_file",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `impasto --help` loads no numerical library.
    if name in __all__:
        module = "impasto.publishing.publisher" if name == "publish" else "impasto.upscaler"
        return getattr(import_module(module), name)
    raise AttributeError(f"module 'impasto' has no attribute {name!r}")
