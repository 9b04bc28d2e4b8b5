import json

import cv2
import numpy as np
import pytest
from helpers import decibels, every_method, largest_gap, load, painting, resized, save, small
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import impasto
from impasto.files.icc import PROPHOTO, matrix_profile
from impasto.jobs.mount import inside_mount


def mounted(pixels, colour, left, top, right, bottom):
    height, width = pixels.shape[:2]
    mount = np.full((top + height + bottom, left + width + right, 3), colour, np.uint8)
    mount[top : top + height, left : left + width] = pixels
    return mount


@every_method
def test_nothing_of_a_frame_reaches_the_print_or_its_bleed(method):
    options = {"method": method, "print_size": "1in", "ppi": 100, "bleed": "5mm"}
    cropped = impasto.upscale(mounted(small(), (255, 0, 0), 5, 7, 9, 3), crop=(5, 7, 48, 36), **options)
    assert largest_gap(cropped, impasto.upscale(small(), **options)) == 0


@pytest.mark.parametrize("crop", ["25%,25%,50%,50%", "25, 25, 50, 50 %", "12 9 24x18", "12px,25%,24,18"])
def test_a_crop_as_people_type_it(cli, source, crop):
    cli("upscale", source, "--method=bicubic", "--crop", crop, "-o", "out.png")
    record = json.loads(cli("info", "out.png", "--json").out)
    assert [record[name] for name in ("Crop", "OriginalSize", "EnlargedSize")] == [
        "12,9,24,18",
        "48x36",
        "192x144",
    ]


def test_a_mask_is_drawn_over_the_whole_input():
    mask = np.zeros((72, 96), np.uint8)
    mask[:, 44:] = 255
    options = {"scale": 4, "crop": (24, 0, 24, 36)}
    assert (
        largest_gap(
            impasto.upscale(small(), protect=mask, **options), impasto.upscale(small(), texture=0, **options)
        )
        <= 1
    )


@given(st.sampled_from([(255, 255, 255), (0, 0, 0), (200, 20, 180)]), st.tuples(*[st.integers(1, 90)] * 4))
def test_a_flat_mount_is_found_exactly(colour, sides):
    left, top = sides[:2]
    assert inside_mount(mounted(small(96, 72), colour, *sides)) == (left, top, left + 96, top + 72)


def test_a_frame_around_a_mount_with_a_caption_is_found_in_a_jpeg(here):
    pixels = mounted(mounted(painting(), (240, 235, 220), 30, 30, 30, 50), (20, 15, 10), 11, 11, 11, 11)
    pixels[350:356, 190:260:2] = 0
    assert inside_mount(load(save(here / "in.jpg", pixels, quality=75))) == pytest.approx(
        (41, 41, 425, 329), abs=2
    )


def test_a_plain_sky_or_ground_is_no_mount():
    sky = mounted(painting(), (150, 180, 230), 0, 80, 0, 0)
    figure = cv2.circle(np.full((200, 200, 3), 240, np.uint8), (100, 100), 70, (90, 20, 20), -1)
    for pixels in (sky, figure, painting(), np.zeros((50, 50, 1), np.uint8), np.zeros((1, 1, 3), np.uint8)):
        assert inside_mount(pixels).size == pixels.shape[1::-1]


def test_an_automatic_crop_says_what_it_did(cli, here, source):
    job = "--method=bicubic", "--crop=auto", "--scale=2"
    assert (
        "--crop 5,7,48,36"
        in cli("upscale", save(here / "a.png", mounted(small(), 255, 5, 7, 9, 3)), *job).err
    )
    assert "no flat border" in cli("upscale", source, *job).err
    assert largest_gap(load(here / "a-2x.png"), load(here / "in-2x.png")) == 0


def photographed(pixels, turn):
    """By a pinhole camera. Returns the photograph and the painting's corners in it."""
    height, width = pixels.shape[:2]
    flat = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    space = (
        np.column_stack([flat - (width / 2, height / 2), np.zeros(4)]) @ cv2.Rodrigues(np.array(turn))[0].T
    )
    corners = np.float32(600 * space[:, :2] / (space[:, 2:] + 600) + (300, 250))
    matrix = cv2.getPerspectiveTransform(flat - 0.5, corners - 0.5)
    return cv2.warpPerspective(pixels, matrix, (600, 500), flags=cv2.INTER_CUBIC, borderMode=1), corners


@pytest.mark.parametrize("turn", [(0.3, 0.5, 0.1), (0.0, 0.4, 0.0), (0.0, 0.0, -0.2)])
def test_corners_in_any_order_give_back_the_painting_in_its_true_shape(turn):
    photograph, corners = photographed(painting(), turn)
    result = impasto.upscale(photograph, 1.1, method="bicubic", corners=corners[[2, 0, 1, 3]])
    assert result.shape[1] / result.shape[0] == pytest.approx(4 / 3, rel=0.01)
    assert decibels(resized(result, 384, 288), painting()) > 34


@pytest.mark.parametrize("cut", [{"crop": "4,4,30,20"}, {"corners": "2,3 40,1 44,30 5,33"}], ids=str)
def test_a_cut_keeps_the_profile_and_transparency(here, cut):
    profile, pixels = matrix_profile("Wide", *PROPHOTO), np.dstack([small(), np.full((36, 48), 99, np.uint8)])
    impasto.upscale_file(
        save(here / "in.png", pixels, icc_profile=profile), "out.png", 2, method="bicubic", **cut
    )
    assert Image.open("out.png").info["icc_profile"] == profile
    assert np.abs(load(here / "out.png")[..., 3] - 99.0).max() <= 1


def test_a_known_size_settles_the_shape():
    photograph, corners = photographed(painting(), (0.3, 0.5, 0.1))
    options = {"corners": corners, "painting_size": "40x60cm", "dry_run": True}
    assert impasto.upscale_file(photograph, "out.png", width=900, **options).size == pytest.approx(
        (900, 600), abs=1
    )
