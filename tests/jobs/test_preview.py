"""Parts of a sheet on demand."""

import numpy as np
import pytest
from helpers import decibels, largest_gap, shrunk, small
from hypothesis import given
from hypothesis import strategies as st

import impasto
from impasto.errors import Cancelled
from impasto.raster.region import Region

SHEETS = [
    {"print_size": "2x2in", "fill": True, "anchor": "20%", "wrap": "1in", "ppi": 50},
    {"print_size": "3x3in", "border": "1cm", "border_colour": "navy", "bleed": "3mm", "ppi": 50},
]
ENDS = st.lists(st.integers(0, 160), min_size=2, max_size=2, unique=True).map(sorted)


@pytest.mark.filterwarnings("ignore:.*--fill cut")
@pytest.mark.parametrize("sheet", SHEETS)
def test_any_part_of_a_sheet_is_that_part_of_the_file(sheet):
    upscaler = impasto.Upscaler(method="bicubic")
    whole, preview = upscaler.upscale(small(), **sheet), upscaler.preview(small(), **sheet)
    extent = preview.plan.geometry.sheet.extent

    @given(ENDS, ENDS)
    def check(rows, columns):
        part = Region.spanning(range(*rows), range(*columns))
        assert largest_gap(preview.render_sheet(part.shifted(*extent[:2])), whole[part.slices]) == 0

    check()
    assert decibels(shrunk(preview.overview(2), 9), shrunk(whole, 18)) > 30


def test_samples_of_the_map_follow_the_map():
    mask = np.zeros((36, 48), np.uint8)
    mask[:, :24] = 255
    source_map = impasto.Upscaler().preview(small(), 8, protect=mask).source_map()
    whole = source_map.plan.geometry.sheet.extent
    samples, exact = source_map.sample_sheet(whole, 48), source_map.render_sheet(whole)
    assert samples.shape == (6, 8, 3)
    assert samples[:, :4].max() < 0.2 * samples[:, 5:].max()
    assert samples[:, 5:].mean() == pytest.approx(exact[:, 240:].mean(), rel=0.2)


def test_an_adjusted_upscaler_is_a_new_one_with_those_strengths():
    first = impasto.Upscaler(surface="paper", texture=0.5)
    before, strengths = first.upscale(small(), 4), {"repair": 0.3, "sharpen": 0, "seed": 2}
    fresh = impasto.upscale(small(), 4, surface="paper", texture=0.5, **strengths)
    assert largest_gap(first.adjusted(**strengths).upscale(small(), 4), fresh) == 0
    assert largest_gap(first.upscale(small(), 4), before) == 0 < largest_gap(before, fresh)


def test_a_job_can_be_stopped_after_its_last_row_is_rendered(here, source):
    """AVIF's encoder does all its work then."""

    def progress(_done):
        if any(draft.stat().st_size for draft in here.glob(".*.part/draft")):
            raise Cancelled

    with pytest.raises(Cancelled):
        impasto.upscale_file(source, "out.avif", method="bicubic", progress=progress)
    assert list(here.iterdir()) == [source]
