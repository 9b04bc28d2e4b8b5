"""What keeps each test a few lines long."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import pyvips
from PIL import Image

from impasto.options.method import METHODS
from impasto.raster.region import Size
from impasto.raster.wear import compressed
from impasto.sample import paint

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
IMPASTO = [sys.executable, "-m", "impasto"]

# These multiply a test that uses the `enlarge` fixture.
every_method = pytest.mark.parametrize("method", METHODS)
every_interface = pytest.mark.parametrize("interface", ["command", "python"])


@cache
def painting(width=384, height=288, seed=0):
    pixels = paint(Size(width, height), seed)
    pixels.flags.writeable = False
    return pixels


def reference():
    return painting(192, 192, seed=1)


def small(width=48, height=36):
    return np.asarray(Image.fromarray(painting()).resize((width, height), Image.Resampling.BICUBIC))


def save(path, pixels=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = (
        pixels if isinstance(pixels, Image.Image) else Image.fromarray(small() if pixels is None else pixels)
    )
    image.save(path, **options)
    return path


def load(path):
    """Pixels at the file's own depth."""
    return pyvips.Image.new_from_buffer(path.read_bytes(), "", fail_on="warning").numpy()


def unit(pixels):
    pixels = np.atleast_3d(pixels)
    return pixels / np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else pixels


def resized(pixels, width, height):
    """By Pillow, as floats from 0 to 1."""
    planes = unit(pixels).astype(np.float32).transpose(2, 0, 1)
    return np.dstack(
        [Image.fromarray(plane).resize((width, height), Image.Resampling.BICUBIC) for plane in planes]
    )


def decibels(first, second):
    return -10 * np.log10(np.mean((unit(first) - unit(second)) ** 2) + 1e-12)


def consistency(result, source):
    """How closely a result shrinks back to its source."""
    return decibels(resized(result, source.shape[1], source.shape[0]), source)


def largest_gap(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).max()


def fine_band(pixels, sigma=2):
    grey = 255 * unit(pixels).mean(axis=2)
    return (
        grey - pyvips.Image.new_from_array(grey).gaussblur(sigma, precision="float", min_ampl=0.001).numpy()
    )


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def run_measured(arguments, timeout=120, cap=-1):
    """Run Impasto alone, in at most `cap` bytes. Returns the finished process and its peak memory in MB."""
    # The kernel's count for a child starts at its parent's, so the child reports its own.
    script = (
        f"import re, resource, sys; resource.setrlimit(resource.RLIMIT_DATA, ({cap}, {cap}));"
        "from impasto.host import tune_process; tune_process();"
        "from impasto.cli import run; status = run(sys.argv[1:]);"
        r"print(re.search(r'VmHWM:\s*(\d+)', open('/proc/self/status').read())[1]); sys.exit(status)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True, timeout=timeout
    )
    assert done.stdout, done.stderr
    return done, int(done.stdout.split()[-1]) / 1024


def shrunk(pixels, scale):
    image = Image.fromarray(pixels)
    return np.asarray(image.resize([round(side / scale) for side in image.size], Image.Resampling.BICUBIC))


def stripes(period, side=256):
    line = 128 + 20 * np.sin(np.arange(side) * 2 * np.pi / period)
    return np.tile(line.astype(np.uint8), (side, 1))


def period_of(pixels):
    """Of upright stripes: the centre of the spectrum's highest peak."""
    grey = unit(pixels).mean(axis=2)
    power, frequencies = (
        (np.abs(np.fft.rfft(grey - grey.mean())) ** 2).mean(axis=0),
        np.fft.rfftfreq(grey.shape[1]),
    )
    near = np.abs(frequencies - frequencies[power.argmax()]) < 0.06
    return 1 / np.average(frequencies[near], weights=power[near])


def scan_of(name):
    """One of the shared paintings."""
    return np.asarray(Image.open(next((SHARED / "data/paintings").glob(f"{name}.*"))).convert("RGB"))


def repetition(band):
    """The highest autocorrelation beyond 16 pixels."""
    power = np.fft.irfft2(np.abs(np.fft.rfft2(band - band.mean())) ** 2, band.shape)
    down, across = (np.fft.fftfreq(side, 1 / side) for side in band.shape)
    return power[np.hypot(down[:, None], across) > 16].max() / power[0, 0]


def as_jpeg(pixels, quality):
    return np.asarray(compressed(Image.fromarray(pixels), "JPEG", quality=quality))
