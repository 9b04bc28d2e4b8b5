"""Book scans and blown-up copies: finding the detail that is really there, and enlarging from it."""

import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from copies import blown_up, book_scan, dithered
from helpers import SHARED, consistency, decibels, fine_band, largest_gap, load, painting, save, shrunk
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFilter, ImageOps
from real_detail import honest_copies, jpeg, pictures, real_detail

import impasto
from impasto.jobs.provenance import read_record
from impasto.methods.texture.resolution.real_detail import MAX_SCALE
from impasto.publishing import evidence
from impasto.raster.region import Region
from impasto.raster.wear import compressed

KERNELS = st.sampled_from(["nearest", "bilinear", "bicubic", "lanczos"])


def truth():
    return painting(768, 576)


def original():
    return Image.fromarray(shrunk(truth(), 8))


def tripled(kernel="nearest"):
    return np.asarray(blown_up(original(), 3, kernel))


@cache
def scan():
    return np.asarray(book_scan(original(), 192, 150, 300))


def plan_of(pixels, scale=2, references=None, **options):
    return impasto.Upscaler(references).preview(pixels, scale, **options).plan


def findings(pixels, **options):
    return " ".join(impasto.upscale_file(pixels, "a.png", dry_run=True, **options).findings)


@given(st.floats(1.6, 8), KERNELS)
def test_a_copy_gives_its_original_back(factor, kernel):
    found = real_detail(blown_up(original(), factor, kernel))
    assert found.causes == ("doubled pixels" if kernel == "nearest" else "interpolation",)
    assert found.size == original().size
    assert decibels(found.picture.pixels, np.asarray(original())) > {"nearest": 90, "bilinear": 36}.get(
        kernel, 40
    )


@pytest.mark.parametrize("kernel", ["nearest", "bicubic", "lanczos"])
def test_it_shows_through_a_jpeg(kernel):
    assert real_detail(jpeg(blown_up(original(), 3, kernel), 85)).size == original().size


def test_a_jpeg_that_was_blown_up_is_still_repaired():
    copy = np.asarray(blown_up(jpeg(original(), 50), 3, "bicubic"))
    assert plan_of(copy).wear == pytest.approx(plan_of(np.asarray(jpeg(original(), 50))).wear, abs=0.1)
    assert "real detail is about 96×72 repaired compression" in findings(copy)


@settings(max_examples=8)
@given(st.integers(0, 20), st.integers(0, 20), KERNELS)
def test_a_cropped_copy_keeps_its_place(left, top, kernel):
    found = real_detail(blown_up(original(), 4, kernel).crop((left, top, 370, 281)))
    assert consistency(truth()[2 * top : 562, 2 * left : 740], found.picture.pixels) > 37


def test_a_wide_copy_stays_in_step_to_its_far_end():
    pixels = np.random.default_rng(0).integers(60, 200, (40, 1500), np.uint8)
    found = real_detail(blown_up(Image.fromarray(pixels), 3.37, "lanczos"))
    assert decibels(found.picture.pixels, pixels) > 40


@settings(max_examples=6)
@given(st.integers(133, 175), st.integers(300, 600), st.integers(0, 99))
def test_a_screen_is_removed_without_moire(lines, ppi, seed):
    found = real_detail(book_scan(original(), 192, lines, ppi, seed))
    assert found.causes == ("halftone",)
    assert 94 <= found.size.width <= 122
    assert consistency(truth(), found.picture.pixels) > 33


def test_so_is_one_of_a_single_ink_on_toned_paper():
    grey = book_scan(original().convert("L"), 192, 150, 400)
    for page in grey, ImageOps.colorize(grey, (40, 25, 10), (245, 235, 205)):
        assert real_detail(page).causes == ("halftone",)


def test_a_sharp_plate_keeps_more_pixels_than_a_soft_one():
    grain = Image.fromarray(np.random.default_rng(0).integers(60, 200, (192, 192, 3), np.uint8))
    soft, sharp = (book_scan(each, 192, 150, 400) for each in (grain.resize((96, 96)), grain))
    assert (real_detail(soft).size.width, real_detail(sharp).size.width) == (96, 120)


def test_dithering_is_removed():
    whole = Image.fromarray(shrunk(truth(), 4))
    for copy, clean in (dithered(whole), whole), (whole.convert("1").convert("L"), whole.convert("L")):
        found, clean = real_detail(copy), np.asarray(clean)
        assert found.causes == ("dithering",)
        assert consistency(clean, found.picture.pixels) > decibels(clean, np.asarray(copy)) + 10
    assert real_detail(blown_up(dithered(whole), 2, "nearest")).causes == ("doubled pixels", "dithering")


def real_content():
    whole, (y, x) = Image.fromarray(painting()), 2 * np.pi * np.indices((288, 384))
    soft = whole.filter(ImageFilter.GaussianBlur(3))
    yield from (image for _, image in honest_copies(whole))
    yield from (soft, jpeg(soft, 50), compressed(soft, "WEBP", quality=40), jpeg(whole, 5))
    yield from (whole.quantize(16).convert("RGB"), Image.new("RGB", (99, 99)))
    yield Image.fromarray((np.indices((256, 256)) // 16).sum(axis=0).astype(np.uint8) % 2 * 200)
    for period in (3.3, 4, 8):
        weave, hatching = np.sin(x / period) * np.sin(y / period), np.sin((x + y) / period)
        for pattern in 0.15 * weave, 0.4 * hatching, -0.6 * (weave > 0.5):
            yield Image.fromarray((painting() * (1 + pattern[..., None])).clip(0, 255).astype(np.uint8))


def test_softness_compression_weave_hatching_and_dots_are_left_alone():
    assert [number for number, image in enumerate(real_content()) if real_detail(image)] == []


@pytest.mark.shared
@pytest.mark.slow
def test_real_pictures_are_left_alone():
    for name, image in pictures([SHARED / "data/works"], "*"):
        assert [kind for kind, copy in honest_copies(image) if real_detail(copy)] == [], name


def test_the_result_is_the_originals_at_the_size_asked_for():
    assert largest_gap(impasto.upscale(tripled(), 2), impasto.upscale(np.asarray(original()), 6)) == 0


def test_a_region_is_its_part_of_the_whole():
    whole, part = (impasto.upscale(scan(), 2.5, region=each) for each in (None, (700, 100, 200, 50)))
    assert largest_gap(whole[100:150, 700:900], part) == 0


def test_the_summary_and_the_record_say_what_was_found(cli, here):
    job = "upscale", save(here / "a.png", scan()), "-o", "out.png", "--scale=2", "--region=0,0,64,64"
    assert "halftone removed; real detail is about 96×72" in "".join(cli(*job, "--dry-run")[1:])
    cli(*job)
    record = read_record(Path("out.png"))
    assert [record[name] for name in ("RealDetail", "Removed", "OriginalSize", "Factor")] == [
        "96x72",
        "halftone",
        "384x288",
        "2",
    ]
    assert impasto.upscale_file("a.png", "out.png", 2, region=(0, 0, 64, 64)).skipped
    assert "--overwrite" in cli.refuses(*job, "--repair=0")


def test_only_a_repair_by_the_texture_method_does_it():
    assert "real detail" in findings(tripled(), repair=0.2)
    for options in {"repair": 0}, {"method": "bicubic"}, {"method": "hft"}:
        assert "real detail" not in findings(tripled(), **options)
    assert consistency(impasto.upscale(scan()[:128, :128], 4, repair=0), scan()[:128, :128]) > 40


def test_only_what_a_crop_keeps_is_judged():
    page = np.tile(painting(), (2, 2, 1))
    page[5:221, 7:295] = tripled()
    assert "real detail" not in findings(page)
    assert "real detail is about 96×72" in findings(page, crop=(7, 5, 288, 216))


def test_a_print_no_larger_than_the_scan_loses_the_screen_too():
    see_through = np.dstack([scan(), np.full((288, 384), 200, np.uint8)])
    result = impasto.upscale(see_through, print_size="2.88x2.16in", ppi=100, texture=0)
    assert result.shape == (216, 288, 4)
    ours, plain = (fine_band(each, 0.6).std() for each in (result[..., :3], shrunk(scan(), 4 / 3)))
    assert ours < plain / 1.5
    assert set(result[..., 3].flat) == {200}
    assert "only resampled" in findings(scan(), print_size="0.8x0.6in", ppi=100)


def test_grey_and_16_bits_are_kept():
    deep = np.asarray(original().convert("L")).astype(np.uint16) * 250 + 77
    copy = deep.repeat(3, axis=0).repeat(3, axis=1)
    assert largest_gap(impasto.upscale(copy, 1.5), impasto.upscale(deep, 4.5)) == 0


def test_transparency_is_reduced_only_if_it_was_doubled_too():
    def disc(height, width):
        rows, columns = np.indices((height, width))
        return 255 * (np.hypot(rows / height - 0.5, columns / width - 0.5) < 0.55).astype(np.uint8)

    for alpha, kept in (disc(72, 96).repeat(3, 0).repeat(3, 1), disc(72, 96)), (disc(216, 288),) * 2:
        plan = plan_of(np.dstack([tripled(), alpha]))
        assert plan.real_detail.size == (96, 72)
        assert np.array_equal(plan.source.alpha[..., 0], kept)
    assert consistency(impasto.upscale(np.dstack([tripled(), alpha]), 2)[..., 3], alpha) > 28


def test_white_between_the_dots_is_no_margin():
    ramp = Image.fromarray(np.tile(np.linspace(190, 245, 160).astype(np.uint8), (160, 1)))
    assert np.mean(impasto.upscale(np.asarray(ramp.convert("1").convert("L")), 2) == 255) < 0.05


def test_a_mask_and_the_map_of_sources_have_the_inputs_size(here):
    mask = np.zeros((216, 288), np.uint8)
    mask[:, :144] = 255
    impasto.upscale_file(tripled(), "a.png", 2, protect=mask, sources="map.png")
    sources = load(here / "map.png")
    assert sources.shape == (216, 288, 3)
    assert sources[:, :120].max() < 20 < sources[:, 170:].max(axis=2).mean()


def test_references_are_prepared_for_the_real_factor_and_keep_their_true_size():
    def atlas_key(pixels, scale):
        upscaler = impasto.Upscaler([painting(192, 192, seed=1)], reference_ppi=80)
        return upscaler.preview(pixels, scale, painting_size="8x6in").plan.atlas_key

    assert atlas_key(tripled(), 2) == atlas_key(np.asarray(original()), 6)


def test_a_true_detail_is_placed_in_a_book_scan():
    (detail,) = plan_of(scan(), references=[truth()[110:430, 190:510]]).details
    assert np.abs(np.subtract(detail.place, (95, 55, 255, 215))).max() < 16


def test_the_largest_factor_renders():
    preview = impasto.Upscaler().preview(tripled(), 32)
    assert preview.plan.source.pixels.shape[1] == round(288 * 32 / MAX_SCALE)
    assert preview.plan.atlas_key == plan_of(np.asarray(original()), 20).atlas_key
    assert preview.plan.real_detail.size == (96, 72)
    assert consistency(np.asarray(preview.render(Region(0, 0, 768, 768))), tripled()[1:24:3, 1:24:3]) > 32


def test_a_plan_carries_it_to_other_machines_and_to_visitors():
    plan = pickle.loads(pickle.dumps(plan_of(scan())))
    assert np.array_equal(plan.picture.pixels, scan())
    assert plan.source.pixels.shape == (72, 96, 3)
    assert "384×288 pixels, whose real detail is about 96×72" in evidence.disclosure(
        plan, evidence.shares(plan)
    )
