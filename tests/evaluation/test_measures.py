import importlib.util
import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import SHARED, painting, resized, save, small
from PIL import Image
from scipy import io
from skimage import color, metrics

from impasto.evaluation import perceptual, pixel
from impasto.raster.planes import to_planes

PIXEL_MEASURES = "--measure=psnr", "--measure=ssim"


@pytest.fixture
def pair(here):
    blurred = (255 * resized(small(96, 72), 384, 288)).round().clip(0, 255).astype(np.uint8)
    return (
        "eval",
        save(here / "result.png", blurred),
        "--truth",
        save(here / "truth.png", painting()),
        "--json",
    )


@pytest.fixture
def niqe_model(here):
    np.savez("niqe.npz", mu_pris_param=np.ones(36), cov_pris_param=np.eye(36))
    return "--niqe-model=niqe.npz"


@pytest.mark.parametrize("shave", [0, 8])
def test_psnr_and_ssim_agree_with_scikit_image(cli, pair, shave, monkeypatch):
    monkeypatch.setattr(pixel, "STRIP_PIXELS", 1)
    a, b = (
        color.rgb2ycbcr(np.asarray(Image.open(path)))[shave : 288 - shave, shave : 384 - shave, 0]
        for path in pair[1:4:2]
    )
    expected = {
        "psnr": metrics.peak_signal_noise_ratio(a, b, data_range=255),
        "ssim": metrics.structural_similarity(
            a, b, data_range=255, gaussian_weights=True, use_sample_covariance=False
        ),
    }
    assert json.loads(cli(*pair, *PIXEL_MEASURES, f"--shave={shave}").out) == pytest.approx(
        expected, rel=1e-5
    )


def test_identical_pictures_give_valid_json(cli, source):
    assert json.loads(cli("eval", source, "--truth", source, "--json", *PIXEL_MEASURES).out) == {
        "psnr": 100,
        "ssim": 1,
    }


def test_the_base_install_says_what_it_leaves_out(cli, pair, monkeypatch):
    for name in ("impasto.evaluation.niqe", "impasto.evaluation.perceptual", "pyiqa"):
        monkeypatch.setitem(sys.modules, name, None)
    finished = cli(*pair)
    assert list(json.loads(finished.out)) == ["psnr", "ssim"]
    assert all(part in finished.err for part in ("[eval]", "pi left out", "Ma's score"))
    assert "[eval]" in cli.refuses(*pair, "--measure=dists")


def test_pi_joins_mas_score_with_niqe(cli, pair, niqe_model, monkeypatch):
    monkeypatch.setitem(
        sys.modules, "pyiqa", SimpleNamespace(create_metric=lambda name, device: lambda images: 7.0)
    )
    scores = json.loads(cli(*pair, niqe_model, "--measure=pi", "--measure=niqe").out)
    assert scores["pi"] == pytest.approx((10 - 7 + scores["niqe"]) / 2)


def test_niqes_model_is_read_from_either_kind_of_file(cli, pair, source, niqe_model):
    io.savemat("niqe.mat", {"mu_prisparam": np.ones((1, 36)), "cov_prisparam": np.eye(36)})
    assert (
        cli(*pair, "--measure=niqe", niqe_model).out
        == cli(*pair, "--measure=niqe", "--niqe-model=niqe.mat").out
    )
    assert "not NIQE's model" in cli.refuses(*pair, "--measure=niqe", "--niqe-model", source)
    assert "two squares" in cli("eval", source, "--truth", source, "--measure=niqe", niqe_model).err


def test_folders_are_paired_by_name(cli, here, source):
    for name, shift in (("a", 1), ("b/c", 2)):
        save(here / f"truths/{name}.png", small() // 2)
        save(here / f"results/{name}-8x.tif", small() // 2 + shift)
    job = "eval", "results", "--truth", "truths", "--json", *PIXEL_MEASURES
    report = json.loads(cli(*job).out)
    assert report["files"]["a"]["psnr"] == pytest.approx(20 * np.log10(255**2 / 219), abs=1e-3)
    assert report["mean"]["psnr"] == pytest.approx(report["files"]["a"]["psnr"] - 3.01, abs=0.01)
    save(here / "truths/d.png")
    assert "no result is there for d" in cli.refuses(*job)


def test_mismatches_are_refused(cli, pair, source):
    assert "same size" in cli.refuses("eval", source, "--truth", pair[3], *PIXEL_MEASURES)
    assert "shave" in cli.refuses(*pair, "--shave=140", *PIXEL_MEASURES)
    assert "--truth" in cli.refuses("eval", source)


@pytest.mark.download
def test_tiles_do_not_change_the_perceptual_scores(monkeypatch):
    measure = perceptual.Perceptual("vgg16")
    a, b = to_planes(painting()[:50, :370]), to_planes(painting()[20:70, :370])
    whole = measure.lpips(a, b), measure.dists(a, b)
    monkeypatch.setattr(perceptual, "TILE", 128)
    assert (measure.lpips(a, b), measure.dists(a, b)) == pytest.approx(whole, rel=1e-4)


@pytest.mark.shared
@pytest.mark.download
def test_all_measures_agree_with_the_yardstick(cli, here, monkeypatch):
    if not all(map(importlib.util.find_spec, ("lpips", "DISTS_pytorch"))):
        pytest.skip("the yardstick needs the weights that .ci/run installs")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    spec = importlib.util.spec_from_file_location("yardstick", SHARED / "tools/yardstick.py")
    spec.loader.exec_module(yardstick := importlib.util.module_from_spec(spec))
    truth = Image.open(SHARED / "data/cases/hals-portrait-of-a-man/truth.jpg").crop((100, 100, 420, 310))
    paths = (
        save(here / "result.jpg", truth.resize((160, 105)).resize(truth.size)),
        save(here / "truth.png", truth),
    )
    model = SHARED / "data/metrics/niqe_pristine.npz"
    scores = json.loads(cli("eval", paths[0], "--truth", paths[1], "--json", "--niqe-model", model).out)
    a, b = map(yardstick.read, paths)
    assert scores["psnr"] == pytest.approx(yardstick.psnr(a, b), abs=0.05)
    assert scores["niqe"] == pytest.approx(yardstick.niqe(a), rel=0.01)
    for name in ("ssim", "lpips", "dists"):
        assert scores[name] == pytest.approx(getattr(yardstick, name)(a, b), rel=0.01)
