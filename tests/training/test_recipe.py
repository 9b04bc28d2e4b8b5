import pytest
from helpers import ROOT

from impasto.methods.texture.model_file import SHIPPED, ModelFile
from impasto.training.recipe import make_recipe, parse_setting, read_settings


def test_the_paper_preset_has_the_published_schedule():
    recipe = make_recipe([{"preset": "paper"}])
    shrinker, warm_up, main = (stage for _, stage in recipe.schedule)
    assert (recipe.vgg, recipe.wavelet, shrinker.trains) == ("vgg19", True, "shrinker")
    assert (warm_up.epochs, warm_up.weights) == (2, {"reconstruction": 1, "texture": 1e-4})
    assert (main.epochs, main.learning_rate, main.anneal) == (20, 1e-4, False)
    assert main.weights == warm_up.weights | {"degradation": 1, "perceptual": 1e-4, "adversarial": 1e-6}


def test_the_default_preset_is_what_shipped():
    changes = {
        "stages": {"fuser": {"epochs": 0}},
        "prior": {"keep": ["canvas", "panel"]},
    }  # As shipped.sh has.
    file = ModelFile.read(SHIPPED)
    recipe = make_recipe([read_settings(ROOT / "recipes/surfaces.toml"), changes])
    assert (recipe, recipe.style) == (make_recipe([file.recipe]), file.style)


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/**/*.toml")), ids=lambda path: path.stem)
def test_the_kept_recipes_load(path):
    assert make_recipe([read_settings(path)]).schedule


def test_later_layers_win_and_the_rest_stays(here):
    (here / "a.toml").write_bytes(
        b'\xef\xbb\xbfpreset = "paper"\r\nseed = 3\r\n[stages.main.losses]\r\ntexture = 0\r\n'
    )
    recipe = make_recipe(
        [read_settings(here / "a.toml"), parse_setting("seed=4"), parse_setting("vgg=my/vgg.safetensors")]
    )
    assert (recipe.seed, recipe.vgg) == (4, "my/vgg.safetensors")
    assert list(recipe.stages["main"].weights) == [
        "reconstruction",
        "degradation",
        "perceptual",
        "adversarial",
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--preset fancy", "unknown preset"),
        ("--set stages.fuser.epoch=1", "stages.fuser.epoch: no such setting"),
        ("--set stages.fusr.epochs=1", "stages.fusr"),
        ("--set stages.fuser.losses.gan=1", "stages.fuser.losses.gan"),
        ("--set stages.fuser.crop=1024", "does not fit"),
        ("--set stages.fuser.losses.degradation=1", "needs a shrinker"),
        ("--set seed", "cannot read"),
        ("--minutes 0", "minutes"),
        ("--config absent.toml", "no such file"),
        ("--preset paper --set vgg=absent.safetensors", "no such file"),
        ("--device abacus", "unknown device"),
        ("--from shipped --set network.fuser_width=8", "another shape"),
    ],
)
def test_bad_settings_get_one_line(cli, here, dataset, options, cause):
    assert cause in cli.refuses("train", dataset, "-o", "run", *options.split())
    assert not (here / "run").exists()
