"""Work that is done once, whatever the job's shape, and results that do not depend on what was kept."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import largest_gap, load, reference, save, small

import impasto
from impasto.methods.texture import atlas_files, enlargement, loaded_model
from impasto.methods.texture.enlargement import Enlargement, LearnedUpscaler
from impasto.methods.texture.render import TexturePainter
from impasto.raster import mosaic
from impasto.raster.region import Size
from impasto.raster.wear import CLEAN


@pytest.fixture
def preparations(monkeypatch):
    """The factor of each atlas that is prepared."""
    made, prepare = [], loaded_model.prepare
    monkeypatch.setattr(loaded_model, "prepare", lambda *given: made.append(given[1]) or prepare(*given))
    return made


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("scale", [1.3, 2, 4, 7.5])
@pytest.mark.parametrize(("width", "height"), [(40, 300), (600, 60)])
def test_no_tile_is_computed_twice_at_any_width(monkeypatch, width, height, scale, threads):
    """All lengths are an eighth of the real ones, and no tile fits in memory."""
    block, computed, compute = 96, Counter(), LearnedUpscaler.tile
    for name, value in {"TILE": 80, "WINDOW": 1.5 * block, "TILE_MEMORY": 0}.items():
        monkeypatch.setattr(enlargement, name, value)
    monkeypatch.setattr(mosaic, "count_threads", lambda: threads)
    monkeypatch.setattr(
        LearnedUpscaler, "tile", lambda *given: computed.update(given[-1:]) or compute(*given)
    )
    upscaler = LearnedUpscaler(lambda planes: planes.repeat(4, axis=1).repeat(4, axis=2), 4, 2, 1)
    size = Size(round(width * scale), round(height * scale))
    enlarged = Enlargement(np.zeros((height, width, 1), np.uint8), size, upscaler, CLEAN)
    windows = [square.grown(12) & size.region for square in size.region.squares(block)]
    with ThreadPoolExecutor(threads) as pool:
        for first in range(0, len(windows), threads):
            list(pool.map(enlarged.drawing, windows[first : first + threads]))
    assert set(computed.values()) == {1}


def test_the_result_is_the_same_whether_tiles_wait_in_memory_or_in_a_file(monkeypatch):
    in_memory = impasto.upscale(small(170, 20), 5, texture=0)
    monkeypatch.setattr(enlargement, "TILE_MEMORY", 0)
    assert largest_gap(impasto.upscale(small(170, 20), 5, texture=0), in_memory) == 0


def on_print(scale=3, **options):
    return impasto.upscale(small(), scale, surface="print", **options)


def test_a_surface_is_prepared_once_and_the_cache_changes_nothing(
    own_cache, preparations, monkeypatch, source
):
    first = on_print()
    assert (largest_gap(on_print(), first), len(preparations)) == (0, 1)

    (kept,) = own_cache.rglob("*.npz")
    whole = kept.read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]):
        kept.write_bytes(damaged)
        assert largest_gap(on_print(), first) == 0
    assert (len(preparations), kept.stat().st_size) == (4, len(whole))

    monkeypatch.setenv("XDG_CACHE_HOME", str(source))
    assert largest_gap(on_print(), first) == 0


def test_the_cache_drops_what_was_used_longest_ago(own_cache, monkeypatch):
    on_print()
    (first,) = own_cache.rglob("*.npz")
    os.utime(first, (0, 0))
    monkeypatch.setattr(atlas_files, "CACHE_BYTES", 1.5 * first.stat().st_size)
    on_print(2.5)
    (second,) = own_cache.rglob("*.npz")
    assert second != first


def test_another_installation_has_its_own_atlases(own_cache, preparations, monkeypatch):
    on_print()
    monkeypatch.setattr(atlas_files, "_installation", lambda: "another")
    on_print()
    assert len(preparations) == 2


def test_a_batch_prepares_each_case_once_in_any_order_and_keeps_no_reference(here, own_cache, preparations):
    sides = [20, 24, 30, 36, 44] * 2
    inputs = [save(here / f"in/{number}.png", small(side, side)) for number, side in enumerate(sides)]
    results = impasto.Upscaler([reference()], repair=0).upscale_files(inputs, "out", width=160)
    assert len(preparations) == len(set(preparations)) == 5
    pixels = [load(result.path) for result in results.values()]
    assert [largest_gap(*pair) for pair in zip(pixels[:5], pixels[5:], strict=True)] == [0] * 5
    assert not own_cache.exists()


def test_a_map_of_sources_paints_no_block_again_and_is_the_same_when_made_alone(cli, here, monkeypatch):
    painted, paint = [], TexturePainter.paint
    monkeypatch.setattr(TexturePainter, "paint", lambda *given: painted.append(given[1]) or paint(*given))
    job = "upscale", save(here / "in.png", small(100, 20)), "--surface=print"
    cli(*job, "--sources=together.png")
    assert len(painted) == len(set(painted)) == 2
    cli(*job, "--sources=alone.png")
    assert len(painted) == 4
    assert largest_gap(load(here / "together.png"), load(here / "alone.png")) == 0
