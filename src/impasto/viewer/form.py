"""The options that the page offers. It makes its controls from their declarations."""

from typing import Any

from impasto.files.formats import FORMATS
from impasto.option import Option
from impasto.options import OPTIONS, EncodingOptions, WritingOptions, declared
from impasto.publishing.options import OWN, SECTIONS

SITE = "site"
"""Offered beside the formats. It stands for `impasto publish`."""

_WITHHELD = {"model", "sizes", "self_similarity", "device", "cluster", "sources", "proof"}
_WITHHELD |= declared(WritingOptions).keys()
FOR_FILE = {name: option for name, option in OPTIONS.items() if name not in _WITHHELD}
FOR_SITE = {
    name: option for section in SECTIONS.values() for name, option in section.items() if name not in _WITHHELD
}
COLOUR = ("profile", "intent")
UNSEEN = {*declared(EncodingOptions), *OWN, "proof"} - {*COLOUR}
"""Those that change nothing on the screen."""


def _described(option: Option) -> dict[str, Any]:
    return {
        "flag": option.spelling,
        "help": option.help.partition("  [")[0],
        "type": option.type.__name__,
        "default": option.default,
        "range": option.range,
        "choices": option.choices,
        "methods": option.methods,
        "forFile": option.name in FOR_FILE,
        "forSite": option.name in FOR_SITE,
        "isSeen": option.name not in UNSEEN,
    }


def form() -> dict[str, Any]:
    formats = {
        each.name: {"title": each.title, "lossy": each.lossy, "deep": each.is_16bit, "tiled": each.tiled}
        for each in FORMATS
    }
    return {
        "options": {name: _described(option) for name, option in (FOR_SITE | FOR_FILE).items()},
        "formats": formats | {SITE: {"title": "Website", "lossy": True, "deep": False, "tiled": True}},
    }
