"""Close-ups of a picture as a phone takes them: turned, slanted, bent by the lens, and unevenly lit."""

import cv2
import numpy as np

from impasto.raster.region import Region


def close_up(truth, centre, width, seed, zoom=1.25):
    """A 4:3 photograph of `width` pixels of the truth, and a square of the truth that is well inside it."""
    random = np.random.default_rng(seed)
    rows, columns = np.indices((round(0.75 * width * zoom), round(width * zoom)), np.float32)
    points = columns - columns.mean() + 1j * (rows - rows.mean())
    points /= np.abs(points).max()
    squared = np.abs(points) ** 2
    bent = points * (1 + random.uniform(-0.05, 0.05) * squared + random.uniform(-0.015, 0.015) * squared**2)
    slanted = bent / (1 + (bent * complex(*random.uniform(-0.05, 0.05, 2))).real)
    turn = np.exp(1j * (random.uniform(-0.2, 0.2) + np.pi / 2 * random.choice([0, 0, 0, 1, 2])))
    places = (complex(*centre) + slanted * turn * 0.625 * width).astype(np.complex64)
    seen = cv2.remap(truth, places.real.copy(), places.imag.copy(), cv2.INTER_LANCZOS4) / np.float32(255)

    light = 1 - random.uniform(0.05, 0.3) * squared + (points * complex(*random.uniform(-0.12, 0.12, 2))).real
    gains = random.uniform(0.7, 0.95) * random.uniform(0.93, 1.07, 3)
    exposed = (seen * light[..., None] * gains).clip(0, 1) ** random.uniform(0.85, 1.2)
    reach = round(0.28 * width)
    inside = Region(centre[0] - reach, centre[1] - reach, centre[0] + reach, centre[1] + reach)
    return (255 * exposed).round().astype(np.uint8), inside
