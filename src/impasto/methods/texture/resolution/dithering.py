"""Find dithering: few colours, and noise that grows towards the finest frequency, as no detail does."""

import numpy as np

from impasto.methods.texture.resolution.spectrum import Spectrum

MIDDLING, FINEST = (0.2, 0.3), (0.5, 1)  # Cycles a pixel.
MOST_COLOURS, MOST_GREYS = 256, 64
CHROMA_RISE, LUMA_RISE = 1.2, 2  # Fine hatching can rise in luma too, but hardly in chroma.
LEAST_NOISE = 4 / 255  # Lighter dithering hides less detail than a reduction would lose.
LEAST_STEP = 1.3
STEP_EXPONENT = 0.16  # Of the noise. It gives about 1.7 for the web's palette, and 2.3 for black and white.


def dither_step(spectrum: Spectrum) -> float | None:
    """How many pixels stand for one of real detail, if the picture is dithered."""
    luma, chroma = (
        [power[spectrum.ring(*band)].mean() for band in (MIDDLING, FINEST)]
        for power in (spectrum.luma, spectrum.chroma)
    )
    noise = np.sqrt(luma[1] + chroma[1])
    in_chroma = chroma[1] > max(CHROMA_RISE * chroma[0], luma[1] / 8)
    if noise < LEAST_NOISE or not (in_chroma or luma[1] > LUMA_RISE * luma[0]):
        return None
    channels = spectrum.parts.shape[2]
    colours = len(np.unique(spectrum.parts[::3, ::3] @ 2 ** (16 * np.arange(channels, dtype=np.int64))))
    if colours > (MOST_COLOURS if in_chroma else MOST_GREYS):
        return None
    return float(LEAST_STEP * (noise / LEAST_NOISE) ** STEP_EXPONENT)
