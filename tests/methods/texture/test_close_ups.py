"""Many close-ups, small ones, and those from a phone."""

import pickle
import re
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import pytest
from close_ups import close_up
from helpers import (
    as_jpeg,
    consistency,
    decibels,
    fine_band,
    largest_gap,
    load,
    painting,
    reference,
    run_measured,
    save,
    scan_of,
    shrunk,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import impasto
from impasto.files.spool import Spool
from impasto.files.stream import Layout
from impasto.jobs.provenance import read_record
from impasto.methods.texture.references import close_ups
from impasto.raster.region import Region, Size


def truth():
    return painting(768, 576)


def alone(source, scale, references):
    return impasto.Upscaler(references, texture=0).preview(source, scale)


def holds(place, inside, scale):
    """Whether a close-up's place is around the square in its middle."""
    return place.scaled(scale) & inside == inside and max(place.size) * scale < 2.4 * inside.size.width


def test_at_texture_0_true_details_are_laid_and_nothing_is_invented(cli, here):
    source, (photograph, inside) = (
        save(here / "in.png", shrunk(truth(), 4)),
        close_up(truth(), (300, 300), 240, 0),
    )
    job = "upscale", source, "--scale=4", "--texture=0"
    finished = cli(*job, "-o", "out.png", "--ref", save(here / "a.png", photograph), "--sources=map.png")
    cli(*job, "-o", "plain.png")
    result, plain, record = load(here / "out.png"), load(here / "plain.png"), read_record(here / "out.png")
    assert "no texture added; true detail from a.png" in finished.out
    assert (
        decibels(result[inside.slices], truth()[inside.slices])
        > decibels(plain[inside.slices], truth()[inside.slices]) + 4
    )
    assert largest_gap(result[:, 520:], plain[:, 520:]) <= 1
    assert (record["Strength"], record["DetailNames"], len(record["DetailPlaces"])) == ("0", ["a.png"], 1)
    assert record["DigitalSourceType"].endswith("algorithmicallyEnhanced")
    assert "true detail of close-up" in cli("info", "out.png").out
    assert (load(here / "map.png")[75, 75].min(), load(here / "map.png")[:, 130:].max()) == (255, 0)


def test_a_preview_keeps_its_true_details_at_texture_0():
    source, photographs = shrunk(truth(), 4), [close_up(truth(), (300, 300), 240, 0)[0]]
    weakened, region = (
        impasto.Upscaler(photographs).preview(source, 4).with_texture(0),
        Region(200, 200, 400, 400),
    )
    assert largest_gap(weakened.render(region), alone(source, 4, photographs).render(region)) == 0


def test_every_reference_is_accounted_for(cli, here):
    save(here / "folder/near.png", close_up(truth(), (300, 300), 240, 0)[0])
    save(here / "folder/blank.png", np.full((200, 200), 255, np.uint8))
    save(here / "other.png", reference())
    save(here / "soft.png", shrunk(truth(), 4)[:100, :120])
    source = save(here / "in.png", shrunk(truth(), 4))
    out = cli(
        "upscale", source, "--scale=4", "--dry-run", "--ref=folder", "--ref=other.png", "--ref=soft.png"
    ).out
    left, top, width, height = map(
        int, re.search(r"near.png: placed at (\d+),(\d+) .* (\d+)×(\d+)", out).groups()
    )
    assert (left + width / 2, top + height / 2) == pytest.approx((75, 75), abs=3)
    assert "  other.png: used only as texture (" in out
    assert "  soft.png: used only as texture (not much sharper than the picture)" in out
    assert "  blank.png: not used (not found in the picture)" in out


@settings(max_examples=4)
@given(st.integers(0, 999))
def test_a_small_close_up_is_found_without_landmarks(seed):
    centre = 150 + seed % 450, 380 + seed % 90
    photograph, inside = close_up(truth(), centre, 128, seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(close_ups, "locate", lambda *_: None)
        (detail,) = alone(shrunk(truth(), 4), 4, [photograph, photograph[:, ::-1]]).plan.details
    assert holds(detail.place, inside, 4)


def test_a_large_close_up_of_faint_grain_is_placed_in_a_jpeg():
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 27, (576, 768)), (0, 0), 1.2)
    paper = (150 + grain[..., None] + 0.15 * cv2.GaussianBlur(truth(), (0, 0), 3)).astype(np.uint8)
    photograph, inside = close_up(paper, (380, 290), 440, 0)
    (detail,) = alone(as_jpeg(shrunk(paper, 3), 60), 3, [photograph]).plan.details
    assert holds(detail.place, inside, 3)


def test_a_close_up_of_a_careful_copy_is_not_placed():
    strays = np.random.default_rng(0).normal(0, 8, (2, 24, 32)).astype(np.float32)
    rows, columns = np.indices((576, 768), np.float32) + [cv2.resize(each, (768, 576)) for each in strays]
    copy = cv2.remap(truth(), columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    assert not alone(shrunk(truth(), 3), 3, [close_up(copy, (380, 290), 440, 0)[0]]).plan.details


def test_a_close_up_of_a_motif_that_repeats_exactly_is_not_placed():
    twice = np.tile(truth()[256:, :320], (1, 2, 1))
    plan = alone(shrunk(twice, 4), 4, [close_up(twice, (160, 160), 128, 0)[0]]).plan
    assert (plan.details, plan.summary().placements[0].reason) == ((), close_ups.REPEATED)


def test_a_close_up_keeps_the_colours_that_a_jpeg_has_smeared():
    source, (photograph, inside) = as_jpeg(shrunk(truth(), 6), 60), close_up(truth(), (380, 290), 440, 0)
    ours, plain = (
        decibels(alone(source, 6, each).render(inside), truth()[inside.slices])
        for each in ([photograph], None)
    )
    assert ours > plain + 8
    unrepaired = impasto.upscale(source, 6, [photograph], texture=0, repair=0)
    assert consistency(unrepaired, source) > 48


@pytest.mark.parametrize("quality", [None, 75])
def test_overlaps_leave_no_seam(quality):
    photographs = [
        truth()[100:420, left : left + 300] * np.float32(gain / 255) for left, gain in ((80, 0.7), (300, 1))
    ]
    source = as_jpeg(shrunk(truth(), 4), quality) if quality else shrunk(truth(), 4)
    result = impasto.upscale(source, 4, photographs)[130:390, 110:570]
    wanted = truth()[130:390, 110:570]
    assert np.abs((result.astype(float) - wanted).mean(axis=(0, 2))).max() < 1
    assert np.abs(fine_band(result).std(axis=0) / fine_band(wanted).std(axis=0) - 1).max() < 0.1


@given(st.integers(1, 9), st.integers(1, 9), st.sampled_from([1, 3]), st.booleans())
def test_spooled_pixels_come_back_here_and_on_another_machine(width, height, channels, is_16bit):
    layout, spool = Layout(Size(width, height), channels, is_16bit), Spool()
    pixels = (
        (251 * np.arange(width * height * channels)).astype(layout.dtype).reshape(height, width, channels)
    )
    spool.add([pixels[::-1]], layout)
    spooled, region = (
        spool.add([pixels[:1], pixels[1:]], layout),
        Region(width // 2, height // 3, width, height),
    )
    for each in (spooled, pickle.loads(pickle.dumps(spooled))):
        assert np.array_equal(each.read(region), pixels[region.slices])


@pytest.mark.slow
@pytest.mark.shared
@pytest.mark.linux
def test_thirty_close_ups_of_a_large_scan(here):
    scan = scan_of("gauguin-farm-in-brittany")[:2400, :3200]
    grid = [(440 + 464 * column, 440 + 380 * row) for column, row in product(range(6), range(5))]
    insides = {}
    for seed, centre in enumerate(grid):
        photograph, insides[f"{seed}.jpg"] = close_up(scan, centre, 640, seed, zoom=2.5)
        save(here / f"close-ups/{seed}.jpg", photograph, quality=95)
    source = save(here / "in.png", shrunk(scan, 8))
    done, peak = run_measured(["upscale", source, "-o", "out.tif", "--ref=close-ups"], timeout=900)
    assert done.returncode == 0, done.stderr
    assert peak < 1000

    record, result, without = read_record(here / "out.tif"), load(here / "out.tif"), impasto.upscale(source)
    assert sorted(record["DetailNames"]) == sorted(insides)
    gains = []
    for name, place in zip(record["DetailNames"], record["DetailPlaces"], strict=True):
        left, top, width, height = map(int, place.split(","))
        assert holds(Region(left, top, left + width, top + height), insides[name], 8)
        part = insides[name].slices
        gains.append(decibels(result[part], scan[part]) - decibels(without[part], scan[part]))
    print(f"peak {peak:.0f} MB; gains from {min(gains):.1f} to {max(gains):.1f} dB")
    assert min(gains) > 8


@pytest.mark.slow
@pytest.mark.shared
@pytest.mark.parametrize("name", ["van-gogh-pollard-birches", "van-gogh-bedroom"])
@pytest.mark.parametrize("quality", [None, 75])
def test_close_ups_of_a_twentieth_of_the_width(name, quality):
    scan, random = scan_of(name)[:2400, :3840], np.random.default_rng(0)
    centres = random.integers(192, (3648, 2208), (6, 2)).tolist()
    cuts = [close_up(scan, centre, 192, seed) for seed, centre in enumerate(centres)]
    mirrored = [photograph[:, ::-1] for photograph, _ in cuts]
    references = [photograph for photograph, _ in cuts] + mirrored
    paths = [save(Path(f"{number}.png"), pixels) for number, pixels in enumerate(references)]
    source = as_jpeg(shrunk(scan, 6), quality) if quality else shrunk(scan, 6)
    placed, without = impasto.Upscaler(paths, texture=0).preview(source, 6), alone(source, 6, None)
    gains = []
    for detail in placed.plan.details:
        _, inside = cuts[int(Path(detail.name).stem)]  # A mirrored one would be out of range.
        assert holds(detail.place, inside, 6)
        ours, plain = (decibels(each.render(inside), scan[inside.slices]) for each in (placed, without))
        gains.append(ours - plain)
    print(f"{len(gains)} of 6 placed; gains from {min(gains):.1f} to {max(gains):.1f} dB")
    if quality:  # Some hundred worn pixels fix a close-up's shape and colours less exactly.
        assert len(gains) >= 3
        assert np.median(gains) > 4
    else:
        assert len(gains) >= 5
        assert min(gains) > 8
