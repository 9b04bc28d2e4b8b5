"""What the stage shows."""

from pathlib import Path

import numpy as np
import pytest
from helpers import largest_gap, load, painting, reference, save, small
from playwright.sync_api import expect

import impasto

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def middle(pixels, like, right=0):
    """As the stage centres it."""
    top, left = ((whole - part) // 2 for whole, part in zip(pixels.shape[:2], like.shape[:2], strict=True))
    return pixels[top : top + len(like), left + right : left + right + like.shape[1]]


def test_the_preview_is_what_gets_saved_and_what_the_command_makes(view, cli, here, reference_file):
    source = save(here / "it's a painting.png", small(200, 150))
    viewer = view(source.name, "--ref", reference_file)
    expect(viewer["#size"]).to_have_text("1,600 × 1,200 pixels, 8×")
    expect(viewer["#printed"]).to_have_text("Prints 13.5 × 10.2 cm (5.33 × 4 in)")
    viewer.press("100%")
    viewer.field("Strength").fill("0.6")
    viewer.unfold("Repair")
    viewer.field("Repair").fill("0.5")
    viewer.field("Sharpen").fill("1.5")
    command = viewer.command("--texture 0.6 --repair 0.5 --sharpen 1.5")
    divided = viewer.screen()[..., :3]
    viewer.press("Before and after")
    shown = viewer.screen()[..., :3]
    viewer["#canvas"].press("ArrowRight")
    panned = viewer.screen()[..., :3]

    viewer.export()
    saved, half = load(here / "out/it's a painting-8x.png"), shown.shape[1] // 2
    link = viewer.page.get_by_role("link", name="Download").get_attribute("href")
    assert viewer.server.ask(link).body == Path("out/it's a painting-8x.png").read_bytes()
    assert largest_gap(shown, middle(saved, shown)) == 0
    assert largest_gap(panned, middle(saved, shown, right=120)) == 0
    assert largest_gap(divided[:, half:], shown[:, half:]) == 0
    plain = middle(impasto.upscale(source, method="bicubic"), shown)
    assert largest_gap(divided[:, :half], plain[:, :half]) == 0
    assert "Already done" in cli(*command).out


def test_side_by_side_and_keeping_one(view, here):
    references = [save(here / "<b>bold.png", reference()), save(here / "other.png", 255 - reference())]
    source = save(here / "in.png", small(100, 100))
    viewer = view(source, *(f"--ref={path}" for path in references), window=(1310, 721))
    viewer.press("Side by side")
    expect(viewer[".rival b"]).to_have_text(["<b>bold.png", "other.png"])
    both = viewer.screen()[..., :3]
    for pane, path in zip((both[:, :480], both[:, 486:]), references, strict=True):
        assert largest_gap(pane, middle(impasto.upscale(source, 8, [path]), pane)) == 0

    viewer.press("Keep this one: other.png")
    expect(viewer["#facts"]).to_contain_text("texture from other.png")
    expect(viewer.field("Use <b>bold.png")).not_to_be_checked()
    viewer.press("Remove <b>bold.png")
    viewer.press("Side by side")
    viewer.press("Keep this one: Built-in paper")
    assert "--ref" not in viewer.command("--surface paper")


def test_only_the_screen_is_rendered_but_the_map_shows_at_any_zoom(view, here):
    source, mask = np.tile(painting(), (2, 1, 1)), np.zeros((576, 384), np.uint8)
    mask[:288] = 255
    viewer = view()
    viewer.drop("#stage", save(here / "in.png", source))
    viewer.field("Factor").fill("32")
    expect(viewer["#size"]).to_contain_text("12,288 × 18,432")
    viewer.drop("#panel", save(here / "mask.png", mask))
    expect(viewer["#mask-name"]).to_have_text("Protected by mask.png")
    tiles = viewer.asked("tiles")
    expect(viewer["#status"]).to_have_text("Zoom in to see the texture")
    plain, _ = viewer.picture()

    viewer.press("Sources")
    expect(viewer["#legend"]).to_contain_text("The brighter the colour, the more texture was invented")
    added = viewer.picture()[0] - 0.3 * plain
    protected, textured = added[: len(added) * 4 // 10], added[len(added) * 6 // 10 :]
    assert np.abs(protected).mean() < 3 < 30 < textured[..., 0].mean()
    assert tiles == []

    viewer.press("Sources")
    viewer["#canvas"].press("1")
    viewer.field("Divider").press("Home")
    viewer.settle()
    assert 1 <= sum("method" not in each for each in tiles) <= 8


def test_the_size_of_the_print_on_the_screen(view, here):
    viewer = view(save(here / "in.png", small(96, 72)))
    viewer.field("As a print").check()
    viewer.field("Sheet").fill("4x3in")
    expect(viewer["#printed"]).to_have_text("Prints 10.2 × 7.6 cm (4 × 3 in)")
    viewer.press("Print size")
    assert viewer.picture()[0].shape[:2] == (3 * 96, 4 * 96)
    viewer.field("Match to a ruler").fill("127")
    assert viewer.picture()[0].shape[:2] == (3 * 127, 4 * 127)
    assert viewer["#ruler-bar"].bounding_box()["width"] == pytest.approx(250, abs=0.1)

    viewer.field("By factor").check()
    viewer.field("Pixels per inch").fill("")
    viewer.page.get_by_role("button", name="length").click()
    expect(viewer["#zoom"]).to_have_text("42%")


@pytest.mark.parametrize("window", [(390, 800), (1284, 721)])
def test_every_control_fits_and_the_first_screen_is_simple(view, source, window):
    viewer = view(source, window=window)
    expect(viewer["#facts"]).to_contain_text("texture")
    assert viewer["[data-option]:visible"].count() == 4
    viewer.field("As a print").check()
    viewer.page.evaluate("document.querySelectorAll('details').forEach((section) => (section.open = true))")
    expect(viewer.button("Export")).to_be_in_viewport()
    cut_off = """[...document.querySelectorAll('html, #settings, #panel, #tools, button, [type=text]')]
        .filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.outerHTML)"""
    assert viewer.page.evaluate(cut_off) == []
