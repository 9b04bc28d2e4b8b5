import os
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from helpers import IMPASTO, decibels, largest_gap, reference, small
from safetensors.torch import load, load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import impasto
from impasto.methods.texture.atlas import Atlas
from impasto.methods.texture.model import Controls
from impasto.methods.texture.model_file import SHIPPED, ModelFile
from impasto.methods.texture.render import TexturePainter
from impasto.methods.texture.runtime import start
from impasto.pretrained.vgg import load_vgg
from impasto.raster.planes import to_pixels, to_planes
from impasto.raster.region import Size
from impasto.raster.wear import Wear
from impasto.render import renderer
from impasto.training.checkpoint import Checkpoint
from impasto.training.export import export, load_weights
from impasto.training.hardware import Hardware
from impasto.training.loop import CHECKPOINT, MODEL, Run, train
from impasto.training.networks import Networks
from impasto.training.recipe import make_recipe, read_settings

STAGES = "upscaler", "estimator", "invention", "fuser"
BRIEF = (
    "epochs = {}\nbatch = 2\ncrop = 64\nwindow = 128\nreference_window = 96\nsamples_per_pair = 2\npool = 2\n"
)


def default_config(path, vgg, epochs=1):
    names = STAGES
    stages = "".join(f"[stages.{name}]\n{BRIEF.format(epochs)}scales = [4, 8]\n" for name in names)
    path.write_text(f"vgg = '{vgg}'\nprior = {{ swatches = 1, side = 64, iterations = 5 }}\n{stages}")
    return path


@pytest.fixture(scope="module", params=[8, 16])
def paper_run(request, tmp_path_factory, dataset, narrow_vgg):
    folder = tmp_path_factory.mktemp("paper")
    network = f"factor = {request.param}\n" + "".join(
        f"{name}_width = 8\n{name}_blocks = 1\n" for name in ("upscaler", "fuser")
    )
    stages = "".join(
        f"[stages.{name}]\n{BRIEF.format(1)}learning_rate = 1e-3\n"
        for name in ("shrinker", "warm_up", "main")
    )
    (folder / "a.toml").write_text(
        f"preset = 'paper'\nvgg = '{narrow_vgg['vgg19']}'\n[network]\n{network}{stages}"
    )
    recipe = make_recipe([read_settings(folder / "a.toml")])
    train(recipe, dataset, folder)
    return recipe, folder


def networks_of(recipe, path):
    networks = Networks(recipe, Hardware(torch.device("cpu")))
    load_weights(networks, ModelFile.read(path))
    networks.learned.eval()
    return networks


def rendered_by_torch(recipe, path, scale):
    model, size = networks_of(recipe, path).as_model(), Size(21 * scale, 13 * scale)
    atlas = Atlas.of([[to_planes(reference())]], scale, model)
    return to_pixels(
        TexturePainter(model, model.enlarge(small(21, 13), size), atlas, Controls(), 0)(size.region)
    )


WITHOUT_VGG = {
    "prior": {"swatches": 0},
    "stages": {"invention": {"epochs": 0}, "fuser": {"epochs": 0}},
}


@pytest.mark.slow
def test_the_shipped_weights_in_floats_match_pytorch(here):
    recipe = make_recipe([WITHOUT_VGG, {"network": {"integers": False}}])
    (here / MODEL).write_bytes(export(networks_of(recipe, SHIPPED), recipe).to_bytes())
    result = impasto.upscale(small(21, 13), 8, [reference()], model=here / MODEL)
    assert largest_gap(result, rendered_by_torch(recipe, SHIPPED, 8)) <= 1


def test_the_shipped_graph_in_integers_draws_as_its_weights_do():
    models = (
        networks_of(make_recipe([WITHOUT_VGG]), SHIPPED).as_model(),
        start(ModelFile.read(SHIPPED), "cpu"),
    )
    exact, rounded = (model.draw(Wear(0.1, 0.7), to_planes(small(64, 48))) for model in models)
    levels = 255 * np.sqrt(np.mean((exact - rounded) ** 2, axis=(1, 2)))
    assert levels.max() < 1.5
    assert np.corrcoef(exact[3].ravel(), rounded[3].ravel())[0, 1] > 0.9


@pytest.mark.slow
def test_the_exported_paper_model_matches_pytorch(paper_run):
    recipe, folder = paper_run
    scale = recipe.network.factor
    result = impasto.upscale(small(21, 13), scale, [reference()], model=folder / MODEL)
    assert largest_gap(result, rendered_by_torch(recipe, folder / MODEL, scale)) <= 1
    assert os.fsencode(folder.parent) not in (folder / MODEL).read_bytes()


@pytest.mark.slow
def test_the_paper_model_goes_through_the_tiled_renderer(cli, source, paper_run, monkeypatch):
    model = paper_run[1] / MODEL
    whole = impasto.upscale(source, 8, [reference()], model=model)
    assert largest_gap(whole, impasto.upscale(source, 8, [255 - reference()], model=model)) > 0
    assert (
        largest_gap(
            impasto.upscale(source, model=model, texture=0), impasto.upscale(source, method="bicubic")
        )
        == 0
    )
    assert "from a reference" in cli.refuses("upscale", source, "--model", model)
    monkeypatch.setattr(renderer, "BLOCK", 128)
    assert largest_gap(impasto.upscale(source, 8, [reference()], model=model), whole) <= 1


@pytest.mark.slow
def test_tensorboard_gets_every_loss_and_pictures(paper_run):
    events = EventAccumulator(str(paper_run[1] / "journal"))
    tags = events.Reload().Tags()
    losses = ("reconstruction", "texture", "degradation", "perceptual", "adversarial", "critic")
    assert all(events.Scalars(f"main/{name}")[-1].value != 0 for name in losses)
    assert {"shrinker/reconstruction", "warm_up/texture"} <= set(tags["scalars"])
    assert "main/validation" in tags["images"]


@pytest.mark.slow
def test_each_stage_changes_only_its_networks(paper_run, dataset, here):
    run = Run(paper_run[0], dataset, here, Hardware(torch.device("cpu")), None)
    for expected in ({"shrinker"}, {"upscaler", "fuser"}, {"upscaler", "fuser", "critic"}):
        before = {name: tensor.clone() for name, tensor in run.networks.learned.state_dict().items()}
        run.train_stage(None, print, 60)
        after = run.networks.learned.state_dict()
        assert {
            name.split(".")[0] for name in after if not torch.equal(before[name], after[name])
        } == expected


@pytest.mark.parametrize(("name", "last"), [("vgg16", "relu5_3"), ("vgg19", "relu5_4")])
def test_the_depth_of_vgg_follows_from_its_file(narrow_vgg, name, last):
    vgg = load_vgg(str(narrow_vgg[name]))
    assert list(vgg.layers)[-1] == last
    assert vgg(torch.rand(1, 3, 32, 32), ["relu3_1"])["relu3_1"].shape == (1, 8, 8, 8)


def test_a_pickle_is_never_opened(here):
    torch.save({"features.0.weight": torch.zeros(1)}, "vgg.pth")
    with pytest.raises(impasto.ModelError, match="safetensors"):
        load_vgg("vgg.pth")


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(cli, here, dataset, narrow_vgg):
    job = (
        "train",
        dataset,
        "--config",
        default_config(here / "a.toml", narrow_vgg["vgg16"], 6),
        "--checkpoint-seconds=0.1",
    )
    with subprocess.Popen([*IMPASTO, *job, "-o", "killed"]) as process:
        while not (
            (here / "killed" / CHECKPOINT).exists()
            and Checkpoint.read(here / "killed" / CHECKPOINT).position.step
        ):
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert "differs in seed" in cli.refuses(*job, "-o", "killed", "--set=seed=1")
    cli(*job, "-o", "killed")
    cli(*job, "-o", "whole")
    assert (here / "killed" / MODEL).read_bytes() == (here / "whole" / MODEL).read_bytes()
    bicubic = impasto.upscale(small(), 4, method="bicubic")
    assert 25 < decibels(impasto.upscale(small(), 4, model=here / "whole" / MODEL, texture=0), bicubic) < 60
    assert impasto.upscale_file(small(), "out.png", 4, model=here / "whole" / MODEL).surface == "canvas"


@pytest.mark.slow
def test_fine_tuning_starts_from_the_shipped_model_and_keeps_to_a_budget(cli, here, dataset, narrow_vgg):
    rates = [f"--set=stages.{name}.learning_rate=1e-6" for name in STAGES]
    cli(
        "train",
        dataset,
        "-o",
        "run",
        "--from=shipped",
        "--config",
        default_config(here / "a.toml", narrow_vgg["vgg16"], 10**6),
        "--set=prior.swatches=0",
        "--minutes=0.01",
        *rates,
    )
    shipped, tuned = (load(ModelFile.read(path).weights) for path in (SHIPPED, here / "run" / MODEL))
    assert 0 < max((shipped[name] - tuned[name]).abs().max() for name in shipped) < 1e-3
    assert ModelFile.read(here / "run" / MODEL).prior == ModelFile.read(SHIPPED).prior


RANK_SCRIPT = """
import os, sys
from safetensors.torch import save_file
from impasto.cli import run
from impasto.training import checkpoint, loop

def save(self, learner=None, original=loop.Run.save):
    original(self, learner)
    weights = checkpoint.portable(self.networks.learned.state_dict())
    save_file(weights, f"rank{os.environ['RANK']}.safetensors")
loop.Run.save = save
sys.exit(run(sys.argv[1:]))
"""


@pytest.mark.linux
@pytest.mark.slow
def test_two_processes_share_the_work_and_stay_in_step(here, dataset, narrow_vgg):
    (here / "rank.py").write_text(RANK_SCRIPT)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    job = [
        "rank.py",
        "train",
        dataset,
        "-o",
        "run",
        "--config",
        default_config(here / "a.toml", narrow_vgg["vgg16"]),
        "--device=cpu",
    ]
    done = subprocess.run(
        [*torchrun, *job],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("after 4 steps") == len(STAGES)  # One process takes 8 for each stage.
    first, second, exported = (
        load_file("rank0.safetensors"),
        load_file("rank1.safetensors"),
        load(ModelFile.read(here / "run" / MODEL).weights),
    )
    for name, tensor in exported.items():
        np.testing.assert_array_equal(first[name], tensor)
        np.testing.assert_array_equal(second[name], tensor)
    assert exported["fuser.tail.weight"].any()
