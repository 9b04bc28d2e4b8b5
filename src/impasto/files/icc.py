"""Write ICC profiles of a matrix and curves (ICC.1:2001-04), for files that state their colours otherwise."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import IFD, Base

from impasto.errors import InputError
from impasto.files import exif

D50 = np.array([0.9642, 1.0, 0.8249])
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
D65, C, DCI = (0.3127, 0.329), (0.31, 0.316), (0.314, 0.351)
SRGB_CHROMATICITIES = (*D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)  # White, red, green, blue.
ADOBE_RGB = 256 / 563, (*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
PROPHOTO = 1 / 1.8, (0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001)

# Code points, from tables 2 and 3 of ITU-T H.273. Browsers show the curves of video as they do sRGB's.
PRIMARIES: dict[int, tuple[float, ...]] = {
    **dict.fromkeys((0, 1, 2), SRGB_CHROMATICITIES),
    4: (*C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),
    **dict.fromkeys((6, 7), (*D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)),
    8: (*C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    11: (*DCI, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
    12: (*D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
    22: (*D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077),
}
GAMMAS = {**dict.fromkeys((0, 1, 2, 6, 7, 11, 12, 13, 14, 15)), 4: 1 / 2.2, 5: 1 / 2.8, 8: 1.0, 17: 1 / 2.6}
HDR_CURVES = {16: "PQ", 18: "HLG"}


def _fixed(values: Iterable[float]) -> bytes:
    return b"".join(struct.pack(">i", round(value * 65536)) for value in values)


def _colourants(chromaticities: Iterable[float]) -> NDArray[np.float64]:
    """Rows of XYZ for red, green and blue, adapted to D50."""
    x, y = np.reshape(list(chromaticities), (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    white, primaries = xyz[:, 0] / y[0], xyz[:, 1:]
    adapt = np.linalg.inv(BRADFORD) @ np.diag((BRADFORD @ D50) / (BRADFORD @ white)) @ BRADFORD
    return (adapt @ (primaries * np.linalg.solve(primaries, white))).T


def srgb_to_linear(encoded: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(linear: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def _curve(gamma: float | None) -> bytes:
    if gamma:
        return b"curv" + struct.pack(">4xIH", 1, min(round(256 / gamma), 65535))
    linear = srgb_to_linear(np.linspace(0, 1, 1024))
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


def prophoto_profile() -> bytes:
    return matrix_profile("Compatible with ProPhoto RGB", *PROPHOTO)


@cache
def _srgb_to_prophoto() -> NDArray[np.float64]:
    return _colourants(SRGB_CHROMATICITIES) @ np.linalg.inv(_colourants(PROPHOTO[1]))


def linear_srgb_to_prophoto(linear: NDArray[np.floating]) -> NDArray[np.floating]:
    """Channels come last. Values below 0 and above 1 stand for colours outside sRGB."""
    return (linear @ _srgb_to_prophoto()).clip(0, 1) ** PROPHOTO[0]


def stated_profile(gamma: float | None, chromaticities: Sequence[float], *, grey: bool) -> bytes | None:
    """The profile for a gamma and chromaticities, or None where browsers take the picture for sRGB."""
    usual_primaries = grey or np.allclose(chromaticities, SRGB_CHROMATICITIES, atol=0.002)
    if usual_primaries and (not gamma or abs(gamma * 2.2 - 1) < 0.05):
        return None
    name = f"gamma {1 / gamma:.3g}" if gamma else "sRGB's curve"
    with np.errstate(all="raise"), suppress(ArithmeticError, ValueError, struct.error):
        return matrix_profile(f"Stated primaries, {name}", gamma, None if grey else chromaticities)
    return None  # The numbers describe no colour space, and browsers ignore them too.


def png_profile(info: Mapping[Any, Any], *, grey: bool) -> bytes | None:
    """For gAMA and cHRM chunks, under Pillow's names for them."""
    if "srgb" in info or not info.get("gamma"):
        return None
    return stated_profile(info["gamma"], info.get("chromaticity", SRGB_CHROMATICITIES), grey=grey)


def gamma_of(transfer: int) -> float | None:
    """For a code point. None stands for sRGB's curve."""
    if transfer in HDR_CURVES:
        raise InputError(f"it is HDR ({HDR_CURVES[transfer]}), which a print cannot show; export it as SDR")
    if transfer not in GAMMAS:
        raise InputError(f"its tone curve (code point {transfer}) is not known; export it with a profile")
    return GAMMAS[transfer]


def code_point_profile(primaries: int, transfer: int, *, grey: bool) -> bytes | None:
    gamma = gamma_of(transfer)
    if primaries not in PRIMARIES:
        raise InputError(f"its primaries (code point {primaries}) are not known; export it with a profile")
    return stated_profile(gamma, PRIMARIES[primaries], grey=grey)


def exif_profile(tags: exif.Tags) -> bytes | None:
    """Cameras embed no profile. They name Adobe RGB as DCF 2.0 says, or give its numbers as TIFF does."""

    def numbers(directory: int, code: int) -> list[float]:
        return tags[directory, code].numbers if (directory, code) in tags else []

    space = numbers(IFD.Exif, Base.ColorSpace)
    if space == [1]:
        return None
    if space == [2] or numbers(IFD.Interop, Base.InteropIndex)[:3] == list(b"R03"):
        return matrix_profile("Compatible with Adobe RGB (1998)", *ADOBE_RGB)
    stated = numbers(exif.MAIN, Base.WhitePoint) + numbers(exif.MAIN, Base.PrimaryChromaticities)
    gamma = next((1 / each for each in numbers(IFD.Exif, Base.Gamma) if each > 0), None)
    return stated_profile(gamma, stated, grey=False) if len(stated) == 8 else None
