"""Write the ICC profile that a PNG's gAMA and cHRM chunks stand for (ICC.1:2001-04, matrix and curves)."""

import struct
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

D50 = np.array([0.9642, 1.0, 0.8249])
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
SRGB_CHROMATICITIES = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)  # White, red, green, blue.


def _fixed(values: Iterable[float]) -> bytes:
    return b"".join(struct.pack(">i", round(value * 65536)) for value in values)


def _colourants(chromaticities: Iterable[float]) -> NDArray[np.float64]:
    """Rows of XYZ for red, green and blue, adapted to D50."""
    x, y = np.reshape(list(chromaticities), (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    white, primaries = xyz[:, 0] / y[0], xyz[:, 1:]
    adapt = np.linalg.inv(BRADFORD) @ np.diag((BRADFORD @ D50) / (BRADFORD @ white)) @ BRADFORD
    return (adapt @ (primaries * np.linalg.solve(primaries, white))).T


def _curve(gamma: float | None) -> bytes:
    if gamma:
        return b"curv" + struct.pack(">4xIH", 1, min(round(256 / gamma), 65535))
    encoded = np.linspace(0, 1, 1024)
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    return b"curv" + struct.pack(">4xI", len(linear)) + (linear * 65535).round().astype(">u2").tobytes()


def matrix_profile(name: str, gamma: float | None, chromaticities: Iterable[float] | None) -> bytes:
    """A display profile: grey without chromaticities, and with sRGB's curve without an encoding gamma."""
    text = name.encode() + b"\0"
    tags = {
        b"desc": b"desc" + struct.pack(">4xI", len(text)) + text + bytes(78),
        b"cprt": b"text\0\0\0\0No copyright\0",
        b"wtpt": b"XYZ \0\0\0\0" + _fixed(D50),
    }
    if chromaticities is None:
        tags[b"kTRC"] = _curve(gamma)
    else:
        for channel, colourant in zip((b"r", b"g", b"b"), _colourants(chromaticities), strict=True):
            tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed(colourant)
            tags[channel + b"TRC"] = _curve(gamma)

    start = 132 + 12 * len(tags)
    table, body = struct.pack(">I", len(tags)), b""
    for signature, content in tags.items():
        table += struct.pack(">4sII", signature, start + len(body), len(content))
        body += content + bytes(-len(content) % 4)
    space = b"GRAY" if chromaticities is None else b"RGB "
    fields = start + len(body), 0x02100000, b"mntr", space, b"XYZ ", 2027, 1, 1, b"acsp"
    return (struct.pack(">I4xI4s4s4s3H6x4s28x", *fields) + _fixed(D50)).ljust(128, b"\0") + table + body


@cache
def srgb_profile(*, grey: bool) -> bytes:
    return (
        matrix_profile("sRGB grey", None, None) if grey else matrix_profile("sRGB", None, SRGB_CHROMATICITIES)
    )


def png_profile(info: Mapping[Any, Any], *, grey: bool) -> bytes | None:
    """The profile for the chunks in Pillow's `info`, or None where browsers take the picture for sRGB."""
    gamma, chromaticities = info.get("gamma"), info.get("chromaticity", SRGB_CHROMATICITIES)
    usual_primaries = grey or np.allclose(chromaticities, SRGB_CHROMATICITIES, atol=0.002)
    if "srgb" in info or not gamma or (usual_primaries and abs(gamma * 2.2 - 1) < 0.05):
        return None
    return matrix_profile(f"PNG gamma {1 / gamma:.3g}", gamma, None if grey else chromaticities)
