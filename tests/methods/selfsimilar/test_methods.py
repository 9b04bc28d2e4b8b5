from collections import Counter

import numpy as np
import pytest
from helpers import SHARED, consistency, decibels, largest_gap, painting, resized, shrunk, small
from PIL import Image, ImageDraw

import impasto
from impasto import SelfSimilarity
from impasto.evaluation.pixel import psnr
from impasto.methods.selfsimilar import render
from impasto.methods.selfsimilar.bands import cut
from impasto.methods.selfsimilar.local import LocalSearch
from impasto.raster.planes import to_planes
from impasto.render import renderer

both = pytest.mark.parametrize("method", ["hft", "esr"])


def discs():
    image, random = Image.new("L", (1152, 1152), 60), np.random.default_rng(0)
    for x, y, radius, level in random.integers((0, 0, 30, 30), (1152, 1152, 200, 220), (40, 4)).tolist():
        ImageDraw.Draw(image).circle((x, y), radius, level)
    return shrunk(np.asarray(image), 4)


def test_the_local_search_finds_the_least_squared_difference():
    smooth, high, wanted = np.random.default_rng(0).random((3, 20, 20), np.float32)
    tops, lefts = np.array([2, 9]), np.array([4, 5, 13])
    patches = cut(wanted, tops, lefts, 5)
    patches -= patches.mean(axis=(0, 1))
    found = LocalSearch(smooth, high, 5, 2).high_band(patches, tops, lefts)
    for number, (top, left) in enumerate((top, left) for top in tops for left in lefts):
        near = [
            np.s_[y : y + 5, x : x + 5] for y in range(top - 2, top + 3) for x in range(left - 2, left + 3)
        ]
        best = np.argmin([np.var(smooth[place] - patches[..., number]) for place in near])
        np.testing.assert_array_equal(found[number], high[near[best]].ravel())


def test_the_patches_add_to_back_projection_and_the_epitome_adds_more():
    routes = [
        {"method": "bicubic"},
        {"method": "hft", "self_similarity": SelfSimilarity(gain=0)},
        {"method": "hft"},
        {"method": "esr"},
    ]
    scores = [decibels(impasto.upscale(shrunk(discs(), 3), 3, **route), discs()) for route in routes]
    assert np.diff(scores).min() > 0.3


@both
@pytest.mark.parametrize("scale", [1.05, 2, 3.7, 32])
def test_any_factor_shrinks_back_to_the_input(method, scale):
    source = small(20, 16) // 2 + 64
    result = impasto.upscale(source, scale, method=method)
    assert result.shape == (int(16 * scale + 0.5), int(20 * scale + 0.5), 3)
    assert consistency(result, source) > (50 if scale >= 2 else 42)


@both
def test_blocks_leave_no_seams(method, monkeypatch):
    whole = impasto.upscale(small(96, 72), 4, method=method)
    monkeypatch.setattr(renderer, "BLOCK", 100)
    assert largest_gap(impasto.upscale(small(96, 72), 4, method=method), whole) <= 1
    assert decibels(whole, painting()) > decibels(resized(small(96, 72), 384, 288), painting())
    monkeypatch.setattr(render, "TILE", 90)
    gaps = np.abs(impasto.upscale(small(96, 72), 4, method=method).astype(int) - whole)
    assert (gaps > 1).mean() < 0.001  # Rounding may flip a near-tied match.


def test_each_step_computes_each_pixel_once(monkeypatch):
    areas, compute = Counter(), render._Step.__call__

    def counted(step, window):
        areas[step.size] += window.size.area
        return compute(step, window)

    monkeypatch.setattr(render._Step, "__call__", counted)
    monkeypatch.setattr(renderer, "BLOCK", 100)
    monkeypatch.setattr(render, "TILE", 96)
    impasto.upscale(small(40, 30), 8, method="hft")
    assert [area / size.area for size, area in areas.items()] == [1] * 6


@both
def test_nothing_comes_from_outside(cli, source, reference_file, method):
    assert "uses no references" in cli.refuses("upscale", source, "--method", method, "--ref", reference_file)
    cli("upscale", source, "--method", method, "-o", "out.png")
    shown = cli("info", "out.png").out
    assert ("no texture added" in shown, "patch=7" in shown, "Model" in shown) == (True, True, False)


@pytest.mark.parametrize(
    "change",
    [
        {"step": 2},
        {"smoothing": 1.5},
        {"gain": 1},
        {"patch": 4},
        {"stride": 3},
        {"search": 0},
        {"epitome": 8},
        {"candidates": 1},
        {"iterations": 0},
        {"epitomic_gain": 0.5},
    ],
    ids=str,
)
def test_each_parameter_counts(change):
    usual, changed = (
        impasto.upscale(small(), 3, method="esr", self_similarity=SelfSimilarity(**each))
        for each in ({}, change)
    )
    assert 30 < decibels(usual, changed) < 70


def test_unusable_parameters():
    for wrong in ({"step": 1}, {"patch": 5.5}, {"stride": 9}, {"candidates": 0}):
        with pytest.raises(impasto.OptionError):
            SelfSimilarity(**wrong)
    with pytest.raises(impasto.OptionError, match="esr and hft"):
        impasto.upscale(small(), self_similarity=SelfSimilarity())


@pytest.mark.shared
@pytest.mark.parametrize(("scale", "least"), [(3, 31.8), (4, 29.6)])
def test_set5(scale, least):
    def score(path, method):
        truth = np.asarray(Image.open(path))
        truth = truth[: len(truth) // scale * scale, : truth.shape[1] // scale * scale]
        pair = impasto.upscale(shrunk(truth, scale), scale, method=method), truth
        return psnr(*(to_planes(each[scale:-scale, scale:-scale]) for each in pair))

    hft, esr = (
        np.mean([score(path, method) for path in SHARED.glob("data/set5/*.png")]) for method in ("hft", "esr")
    )
    assert esr > max(hft, least)
