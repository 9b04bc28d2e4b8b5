"""A small stroke simulator. It paints the landscape that the sample and the tests use."""

import numpy as np
from numpy.typing import NDArray

from impasto.raster.planes import Pixels, Plane, Planes, to_pixels
from impasto.raster.region import Region, Size
from impasto.raster.resample import resize

PIXELS_PER_STROKE = 700
THREAD = 5.3  # Pixels from one thread of the canvas to the next.
GROUND = (0.72, 0.64, 0.5)
FIELDS = ((0.25, 0.36, 0.45), (0.27, 0.45, 0.27), (0.8, 0.63, 0.2), (0.55, 0.36, 0.16))


def _scene(x: float, y: float) -> tuple[NDArray[np.float64], float]:
    """The colour, and the direction of the brush, at a point of the unit square."""
    sun = np.hypot(1.3 * (x - 0.7), y - 0.22)
    for number, field in reversed(list(enumerate(FIELDS))):
        phase = (5 - number) * x + 2.1 * number
        if y > 0.48 + 0.125 * number + 0.045 * np.sin(phase):
            return np.array(field), 0.25 * np.cos(phase) - 0.9 * (number == 2)
    if sun < 0.2:
        glow = np.array([0.98, 0.82, 0.3]) if sun < 0.09 else np.array([0.8, 0.8, 0.62])
        return glow, np.arctan2(y - 0.22, x - 0.7) + np.pi / 2
    return np.array([0.2, 0.35, 0.62]) + y * np.array([0.8, 0.7, 0.3]), 0.6 * np.sin(9 * x + 7 * y)


def _weave(size: Size, random: np.random.Generator) -> Plane:
    down, across = (
        np.cumsum(random.normal(np.pi / THREAD, 0.08, length)) for length in (size.height, size.width)
    )
    threads = np.outer(np.sin(down), np.sin(across))
    return (0.35 * threads + random.normal(0, 0.09, threads.shape)).astype(np.float32)


def _stroke(colours: Planes, relief: Plane, size: Size, random: np.random.Generator) -> None:
    """One curved stroke, grooved by its bristles, that runs dry toward its end."""
    x, y = random.random(2) * size
    colour, angle = _scene(x / size.width, y / size.height)
    angle += random.normal(0, 0.18)
    length, width = random.uniform(25, 70), random.uniform(5, 13)
    box = Region(int(x), int(y), int(x) + 1, int(y) + 1).grown(int(length + width)) & size.region
    dx, dy = np.array(box.columns) - x, np.array(box.rows)[:, None] - y
    along = (dx * np.cos(angle) + dy * np.sin(angle)) / length
    across = (dy * np.cos(angle) - dx * np.sin(angle)) / width + random.normal(0, 0.4) * along**2
    outline = 1 - along**4 - across**2
    inside = outline > 0
    along, across, outline = along[inside], across[inside], outline[inside]

    count = int(1.3 * width)
    bristles = np.interp(across, np.linspace(-1, 1, count), random.normal(0, 1, count))
    under = relief[box.slices]
    cover = (6 * outline).clip(0, 1) * (1.6 - 1.3 * along + 0.5 * bristles + under[inside] / 3).clip(0, 1)
    paint = (colour * random.normal(1, 0.09) + random.normal(0, 0.025, 3))[:, None] * (1 + 0.035 * bristles)
    window = colours[:, *box.slices]
    window[:, inside] += cover * (paint - window[:, inside])
    under[inside] += cover * (np.sqrt(outline) * (1.3 - along) + 0.3 * bristles - 0.65 * under[inside])


def paint(size: Size, seed: int = 0) -> Pixels:
    """A landscape in oils, lit from the upper left. Strokes have the same size in a picture of any size."""
    random = np.random.default_rng(seed)
    wash = np.array([[_scene(x, y)[0] for x in np.linspace(0, 1, 24)] for y in np.linspace(0, 1, 24)])
    colours = resize(((2 * wash + GROUND) / 3).transpose(2, 0, 1).astype(np.float32), size)
    relief = _weave(size, random)
    for _ in range(size.area // PIXELS_PER_STROKE):
        _stroke(colours, relief, size, random)
    down, across = np.gradient(relief + 0.3 * _weave(size, random))
    return to_pixels(colours * (1 + 0.2 * (down + 0.6 * across)))
