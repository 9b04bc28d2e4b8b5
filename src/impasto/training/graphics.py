"""Synthetic truths: flat shapes, pen strokes, chalk, hatching and lettering, which paintings seldom show."""

import string
from collections.abc import Callable, Iterator

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
from numpy.typing import NDArray

from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels

OVERSAMPLING = 2
CHALK = 0.2  # The share of pictures that are drawn in it.
LETTERS = list(string.ascii_letters + string.digits + "  ,.&")
PEN_FONTS = (cv2.FONT_HERSHEY_COMPLEX, cv2.FONT_HERSHEY_TRIPLEX, cv2.FONT_HERSHEY_SCRIPT_COMPLEX)

Mask = NDArray[np.uint8]
Random = np.random.Generator


def _between(low: float, high: float, random: Random) -> float:
    """Each doubling is as likely as any other."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _fill(mask: Mask, outline: NDArray[np.complex128]) -> None:
    corners = np.rint(16 * np.column_stack([outline.real, outline.imag])).astype(np.int32)
    cv2.fillPoly(mask, [corners], 255, shift=4)


def _place(mask: Mask, random: Random) -> complex:
    return complex(*random.uniform(0, len(mask), 2))


def _curve(length: float, bend: float, random: Random) -> NDArray[np.complex128]:
    """Points of a smooth line through the origin."""
    turning = np.polyval(random.normal(0, bend, 3), np.linspace(-1, 1, 48))
    points = np.cumsum(np.exp(1j * (turning + random.uniform(0, 2 * np.pi)))) * length / len(turning)
    return points - points.mean()


def _stroke(mask: Mask, line: NDArray[np.complex128], width: float, taper: float) -> None:
    along = np.gradient(line)
    across = 0.5j * width * along / np.abs(along) * np.sin(np.linspace(0.05, 3.1, len(line))) ** taper
    _fill(mask, np.concatenate([line + across, (line - across)[::-1]]))


def _shape(mask: Mask, random: Random) -> None:
    is_round = random.random() < 0.5
    angles = np.linspace(0, 2 * np.pi, 96) if is_round else np.sort(random.uniform(0, 2 * np.pi, 5))
    radius = _between(12, 250, random) * (1 + random.uniform(0, 0.3) * np.sin(random.integers(4) * angles))
    _fill(mask, _place(mask, random) + radius * np.exp(1j * (angles + random.uniform(0, 2 * np.pi))))


def _strokes(mask: Mask, random: Random) -> None:
    for _ in range(random.integers(1, 6)):
        line = _curve(_between(60, 700, random), random.choice([0, 0.4, 1.5]), random)
        _stroke(mask, line + _place(mask, random), _between(1.2, 22, random), random.uniform(0, 1))


def _hatching(mask: Mask, random: Random) -> None:
    line = _curve(_between(60, 350, random), 0.3, random) + _place(mask, random)
    gap, direction = _between(14, 45, random), line[-1] - line[0]
    width = gap * random.uniform(0.15, 0.5)
    for number in range(-random.integers(2, 9), random.integers(2, 9)):
        offset = (1j * gap * (number + random.normal(0, 0.07)) + random.normal(0, 4)) * direction
        _stroke(mask, line + offset / abs(direction), width * random.uniform(0.8, 1.2), 0.4)


def _lettering(mask: Mask, random: Random) -> None:
    height, (left, top) = _between(45, 170, random), random.integers(-40, len(mask) // 2, 2).tolist()
    lines = ["".join(random.choice(LETTERS, 14)) for _ in range(random.integers(1, 5))]
    if random.random() < 0.5:
        page = PIL.Image.fromarray(mask)
        font, weight = PIL.ImageFont.load_default(round(height)), round(height * random.uniform(0, 0.05))
        PIL.ImageDraw.Draw(page).text((left, top), "\n".join(lines), 255, font, stroke_width=weight)
        mask[:] = np.asarray(page)
    else:
        pen, weight = int(random.choice(PEN_FONTS)), round(height * random.uniform(0.04, 0.11))
        for number, line in enumerate(lines, 1):
            cv2.putText(mask, line, (left, top + round(number * height)), pen, height / 36, 255, weight)
    slant = np.eye(2, 3) + random.normal(0, random.choice([0.01, 0.15]), (2, 3))
    mask[:] = cv2.warpAffine(mask, slant, mask.shape)


def _chalky(mask: Mask, random: Random) -> Mask:
    """The marks with soft edges, and only where they catch the paper's tooth."""
    tooth = cv2.GaussianBlur(random.standard_normal(mask.shape, np.float32), (0, 0), _between(1, 4, random))
    pressure = cv2.blur(mask, (int(random.integers(1, 30)),) * 2) / np.float32(255)
    cover = pressure**0.5 * (
        random.uniform(0.5, 1.3) * pressure + random.uniform(0.2, 0.8) * tooth / tooth.std()
    )
    return (255 * cover.clip(0, 1)).astype(np.uint8)


MARKS: tuple[Callable[[Mask, Random], None], ...] = (
    _shape,
    _shape,
    _strokes,
    _strokes,
    _hatching,
    _lettering,
)


def graphic(ground: Pixels, random: Random) -> Pixels:
    """A square of marks on paper. A faint trace of `ground`, a square of a real picture, keeps it uneven."""
    side = len(ground)
    paper = random.uniform(170, 245) + random.normal(0, 10, 3)
    picture = np.full(
        (side, side, 3), paper if random.random() < 0.7 else random.uniform(0, 255, 3), np.float32
    )
    is_chalk = random.random() < CHALK
    for _ in range(random.integers(2, 8)):
        mark, mask = MARKS[random.integers(len(MARKS))], np.zeros((OVERSAMPLING * side,) * 2, np.uint8)
        mark(mask, random)
        if is_chalk and mark is not _lettering:
            mask = _chalky(mask, random)
        is_ink = mark is not _shape and random.random() < 0.6
        colour = random.uniform(15, 70) + random.normal(0, 8, 3) if is_ink else random.uniform(0, 255, 3)
        cover = cv2.resize(mask, (side, side), interpolation=cv2.INTER_AREA)[..., None] / np.float32(255)
        picture += min(random.uniform(0.15, 2), 1) * cover * (colour.astype(np.float32) - picture)
    picture += random.choice([0, 0.1, 0.2, 0.6]) * random.random() * (ground - ground.mean(dtype=np.float32))
    return cv2.GaussianBlur(picture, (5, 5), random.uniform(0.2, 0.6)).round().clip(0, 255).astype(np.uint8)


def specimens(count: int, side: int) -> Iterator[Pixels]:
    """Marks on ever cloudier grounds. They are the same in every run, so what is fitted to them is too."""
    random = np.random.default_rng(0)
    for cloudiness in np.linspace(0, 25, count):
        noise = random.standard_normal((side, side, 3), np.float32) @ np.float32(np.eye(3) / 3 + 0.5)
        clouds = cloudiness * sum(
            sigma * cv2.GaussianBlur(noise, (0, 0), sigma) for sigma in (0.5, 1, 2, 4, 8)
        )
        yield (graphic(np.zeros_like(noise, np.uint8), random) + clouds).clip(0, 255).astype(np.uint8)
