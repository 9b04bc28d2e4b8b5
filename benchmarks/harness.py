"""Time whole processes, and make the pictures that they work on. Linux and macOS."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from impasto.raster.region import Size
from impasto.sample import paint

IMPASTO = [sys.executable, "-m", "impasto"]


class Cost(NamedTuple):
    seconds: float
    processor: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.processor:7.2f} s {self.megabytes:5.0f} MB"


def measure(command: Sequence[object]) -> Cost:
    began = time.perf_counter()
    # An installed package has its bytecode, so a checkout is let keep its own.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {command}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)


def typical(costs: Sequence[Cost]) -> Cost:
    """The median times and the highest peak memory."""
    seconds, processor, megabytes = zip(*costs, strict=True)
    return Cost(median(seconds), median(processor), max(megabytes))


class Pictures:
    """Inputs and a 1024² reference from one scan, or from a simulated painting."""

    def __init__(self, folder: Path, scan: Path | None) -> None:
        self._folder = folder
        self._painting = Image.open(scan).convert("RGB") if scan else Image.fromarray(paint(Size(1600, 1200)))
        left, top = ((side - 1024) // 2 for side in self._painting.size)
        self.reference = folder / "reference.jpg"
        self._painting.crop((left, top, left + 1024, top + 1024)).save(self.reference, quality=95)

    def source(self, width: int, height: int) -> Path:
        path = self._folder / f"{width}x{height}.png"
        # Mirrored, or the reference would be a true detail of it, which is the rarer case.
        kept = min(width, self._painting.width), min(height, self._painting.height)
        part = np.asarray(ImageOps.mirror(self._painting.resize(kept, Image.Resampling.BICUBIC)))
        # Repeated and not blown up, or Impasto would find that out and have less to do.
        pixels = np.pad(part, ((0, height - kept[1]), (0, width - kept[0]), (0, 0)), mode="symmetric")
        Image.fromarray(pixels).save(path, compress_level=1)
        return path
