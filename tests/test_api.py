import gc

import numpy as np
import pytest
from helpers import decibels, largest_gap, load, reference, small
from PIL import Image

import impasto
from impasto.files.picture import Picture
from impasto.methods.texture import loaded_model
from impasto.methods.texture.atlas import Atlas
from impasto.raster.mosaic import Mosaic
from impasto.raster.region import Region


@pytest.fixture(scope="module")
def upscaler():
    """Shared, so that the built-in texture is prepared once."""
    return impasto.Upscaler()


def test_arrays_images_paths_and_files_give_the_same_pixels(source, reference_file):
    expected = impasto.upscale(small(), scale=8, references=[reference()])
    image = impasto.upscale(Image.open(source), scale=8, references=[Image.open(reference_file)])
    assert isinstance(image, Image.Image)
    assert largest_gap(np.asarray(image), expected) == 0
    assert largest_gap(impasto.upscale(str(source), references=reference_file), expected) == 0
    assert (
        largest_gap(load(impasto.upscale_file(source, "out.png", references=[reference_file]).path), expected)
        == 0
    )


@pytest.mark.parametrize(("dtype", "white"), [(np.uint16, 65535), (np.float32, 1), (np.float64, 1)])
@pytest.mark.parametrize("channels", [0, slice(0, 1), slice(None, None, -1), [0, 1, 2, 2]], ids=str)
def test_an_array_keeps_its_type_and_channels(upscaler, dtype, white, channels):
    pixels = small()[..., channels]
    result = upscaler.upscale((pixels / 255 * white).astype(dtype), 2)
    assert (result.dtype, result.shape) == (dtype, (72, 96, *pixels.shape[2:]))
    assert decibels(result, upscaler.upscale(pixels, 2)) > 50


@pytest.mark.parametrize(
    ("mode", "expected"), [("1", "L"), ("LA", "LA"), ("P", "RGB"), ("RGBA", "RGBA"), ("I;16", "I;16")]
)
def test_pillow_modes(upscaler, mode, expected):
    assert upscaler.upscale(Image.new(mode, (8, 8)), 2).mode == expected


def test_an_upscaler_prepares_its_references_once(monkeypatch):
    made, prepare = [], loaded_model.prepare
    monkeypatch.setattr(loaded_model, "prepare", lambda *given: made.append(1) or prepare(*given))
    upscaler = impasto.Upscaler(references=[reference()], scale=4)
    assert [upscaler.upscale(small(side, side)).shape[0] for side in (10, 20, 30)] == [40, 80, 120]
    assert len(made) == 1


def test_a_finished_job_holds_nothing_for_the_garbage_collector(source):
    gc.collect()
    gc.disable()
    try:
        kinds = (Atlas, Mosaic, Picture)
        before = sum(type(each) in kinds for each in gc.get_objects())
        impasto.upscale_file(source, "out.jpg", 4, [reference()])
        impasto.upscale(source, 4, [reference()])
        assert sum(type(each) in kinds for each in gc.get_objects()) == before
    finally:
        gc.enable()


def test_progress_rises_to_one(source):
    seen = []
    impasto.upscale_file(source, "out.tif", 32, progress=seen.append)
    assert seen == sorted(seen)
    assert (len(seen), seen[-1]) == (5, 1)  # After each block, and when the file is whole.


@pytest.mark.parametrize(
    "image",
    [
        np.zeros(5),
        np.zeros((0, 4)),
        np.zeros((3, 9, 9)),
        np.zeros((4, 4), int),
        np.full((4, 4), np.nan),
        np.full((4, 4), 255.0),
        b"x",
    ],
)
def test_unusable_images(image):
    with pytest.raises(impasto.InputError):
        impasto.upscale(image)


def test_a_misspelt_option_is_not_ignored(source):
    with pytest.raises(TypeError, match="textur"):
        impasto.upscale(source, textur=0)
    with pytest.raises(TypeError, match="qualty"):
        impasto.upscale_file(source, "out.jpg", qualty=9)


def test_a_preview_has_the_files_pixels_at_any_strength():
    preview, region = impasto.Upscaler([reference()]).preview(small(), 4), Region(10, 20, 100, 90)
    for strength in (0, 0.5):
        expected = impasto.upscale(small(), 4, [reference()], texture=strength)
        assert largest_gap(preview.with_texture(strength).render(region), expected[region.slices]) == 0


def test_a_dry_run_from_python(here, source):
    result = impasto.upscale_file(source, "out.png", 2, method="bicubic", dry_run=True)
    assert (result.size, result.skipped, (here / "out.png").exists()) == ((96, 72), False, False)
