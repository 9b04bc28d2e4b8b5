"""IPTC's Digital Source Type, by which a file says whether what it shows is synthetic."""

import re

from impasto.files import xmp

VOCABULARY = "http://cv.iptc.org/newscodes/digitalsourcetype/"
ENHANCED = "algorithmicallyEnhanced"
WITH_SYNTHETIC_PARTS = "compositeWithTrainedAlgorithmicMedia"
SYNTHETIC = (
    "trainedAlgorithmicMedia",
    "algorithmicMedia",
    "dataDrivenMedia",
    "virtualRecording",
    WITH_SYNTHETIC_PARTS,
    "compositeSynthetic",
)
"""Those that mark a picture as wholly synthetic come first."""


def stated_in(packet: bytes | None) -> str:
    return str(xmp.read(packet, "Iptc4xmpExt").get("DigitalSourceType", ""))


def synthetic_mark(stated: str) -> str | None:
    """Programs write the term as an address, with a prefix or alone, and not always in its own case."""
    words = re.findall(r"[a-z]+", stated.lower())
    return next((term for term in SYNTHETIC if term.lower() in words), None)


def of_output(input_packet: bytes | None, *, is_synthetic: bool) -> str:
    """What was synthetic in the input is still in the picture, so the input's own mark is kept."""
    own = WITH_SYNTHETIC_PARTS if is_synthetic else ENHANCED
    return VOCABULARY + (synthetic_mark(stated_in(input_packet)) or own)
