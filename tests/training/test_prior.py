import numpy as np
import pytest
import torch
from helpers import fine_band, period_of, stripes

from impasto.pretrained.vgg import load_vgg
from impasto.raster.planes import as_rgb, to_planes
from impasto.training.hardware import Hardware
from impasto.training.surfaces import discriminant
from impasto.training.swatches import synthesise


def test_a_swatch_has_its_samples_weave_and_none_of_its_pixels(narrow_vgg):
    random = np.random.default_rng(0)
    grain = random.normal(0, 10, (128, 128))
    sample = (stripes(8, 128) + grain).astype(np.uint8)[..., None]
    vgg, hardware = load_vgg(str(narrow_vgg["vgg16"])), Hardware(torch.device("cpu"))
    swatch = synthesise(as_rgb(to_planes(sample)), vgg, hardware, 10, float("inf"), random)
    assert period_of(swatch) == pytest.approx(8, rel=0.02)
    assert fine_band(swatch).std() == pytest.approx(fine_band(sample).std(), rel=0.2)
    assert abs(np.corrcoef(swatch[..., 1].ravel(), grain.ravel())[0, 1]) < 0.05


def test_the_discriminant_parts_two_clouds_halfway():
    cloud = np.random.default_rng(0).normal(size=(500, 3)) * (1, 1, 0)
    weights = discriminant(
        {"low": list(cloud + np.array([0, 0, 1])), "high": list(cloud + np.array([4, 0, 1]))}
    )
    lead = np.subtract(weights["high"], weights["low"])
    assert lead @ (1.8, 0, 1) < 0 < lead @ (2.2, 0, 1)
