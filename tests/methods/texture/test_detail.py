"""A reference that shows a part of the input itself."""

import numpy as np
import pytest
from helpers import consistency, decibels, fine_band, largest_gap, load, painting, save, shrunk
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

import impasto
from impasto.methods.texture.references.detail import Detail

INSIDE = np.s_[140:400, 220:480]


def truth():
    return painting(768, 576)


def photograph(zoom=1.2, turn=3, gain=0.85, gamma=1.1):
    """Of 320 pixels a side around INSIDE."""
    large = Image.fromarray(truth()).resize((round(768 * zoom), round(576 * zoom)), Image.Resampling.LANCZOS)
    turned = large.rotate(turn, Image.Resampling.BICUBIC, center=(350 * zoom, 270 * zoom))
    part = np.asarray(turned.crop([round(edge * zoom) for edge in (190, 110, 510, 430)]))
    return (255 * (gain * part / 255).clip(0, 1) ** gamma).round().astype(np.uint8)


def gain_inside(result):
    plain = impasto.upscale(shrunk(truth(), 8), texture=0)
    return decibels(result[INSIDE], truth()[INSIDE]) - decibels(plain[INSIDE], truth()[INSIDE])


@settings(max_examples=6)
@given(st.floats(0.85, 2), st.floats(-6, 6), st.floats(0.7, 1.05), st.floats(0.8, 1.25))
def test_it_comes_back_true(zoom, turn, gain, gamma):
    result = impasto.upscale(shrunk(truth(), 8), 8, [photograph(zoom, turn, gain, gamma)])
    assert gain_inside(result) > 4
    assert consistency(result, shrunk(truth(), 8)) > 50


def test_its_border_does_not_show(monkeypatch):
    def enlarged(seed):
        return impasto.upscale(shrunk(truth(), 8), 8, [photograph(turn=0, gain=0.7)], seed=seed)

    def grain_by_column(results):  # Over several seeds, since invented grain varies from column to column.
        grains = [fine_band(each)[130:410].std(axis=0) for each in (*results, truth())]
        return np.mean(grains[:-1], axis=0) / grains[-1]

    results = [*map(enlarged, range(4))]
    error = (results[0].astype(float) - truth())[130:410].mean(axis=(0, 2))
    grain = grain_by_column(results)
    assert np.abs(error[170:230]).max() < 2
    assert 0.75 * grain[120:190].mean() < grain[190:230].min() < grain[190:230].max() < 1.3
    monkeypatch.setattr(Detail, "lay", lambda *_: None)
    invented = grain_by_column(map(enlarged, range(4)))
    # No column is smoother than both of the grains that meet there. The truth's is 1.
    assert (grain / np.minimum(invented, 1))[190:230].min() > 0.93


def test_a_frame_and_a_label_on_the_photograph_stay_out():
    framed = np.array(ImageOps.expand(Image.fromarray(photograph()), 40, "saddlebrown"))
    framed[60:110, 60:160] = 255 * (np.indices((50, 100, 3))[1] // 3 % 2)
    result = impasto.upscale(shrunk(truth(), 8), 8, [framed])
    assert decibels(result[220:400, 220:480], truth()[220:400, 220:480]) > 38
    assert largest_gap(result[120:180, 200:300], truth()[120:180, 200:300]) < 90


def test_a_grey_input_and_a_coarser_photograph():
    grey = np.asarray(Image.fromarray(truth()).convert("L"))
    result = impasto.upscale_file(shrunk(grey, 8), "out.png", 16, [photograph()])
    assert result.details
    assert decibels(shrunk(load(result.path), 2)[INSIDE], grey[INSIDE]) > 36


def test_it_is_found_in_a_folder_and_recorded(cli, here):
    save(here / "details/sun.png", photograph())
    save(here / "details/other.png", painting(384, 384, seed=2))
    source = save(here / "in.png", shrunk(truth(), 8))
    job = "upscale", source, "-o", "out.png", "--ref=details", "--sources=map.png"
    assert "true detail from sun.png)" in cli(*job).out
    assert gain_inside(load(here / "out.png")) > 4
    assert "sun.png" in cli("info", "out.png").out.split("Detail names")[1]
    assert load(here / "map.png")[20:48, 30:58].min() > 240


@pytest.mark.parametrize("other", ["same scene", "mirrored", "beside it", "the input", "an enlargement"])
def test_nothing_else_is_ever_aligned(other):
    source = shrunk(truth()[:, :384], 4)
    reference = {
        "same scene": lambda: painting(768, 576, seed=1)[:, :384],
        "mirrored": lambda: truth()[:, 383::-1],
        "beside it": lambda: truth()[:, 384:],
        "the input": lambda: source,
        "an enlargement": lambda: impasto.upscale_file(source, "earlier.png", 4).path,
    }[other]()
    assert impasto.upscale_file(source, "out.png", 4, [reference]).details == ()
