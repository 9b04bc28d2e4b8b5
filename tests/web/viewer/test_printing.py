"""A print maker's job, from the crop to the file."""

import re
from pathlib import Path

import numpy as np
import pytest
import pyvips
from helpers import files_in, fine_band, largest_gap, load, save, small
from playwright.sync_api import expect

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def value(command, flag):
    return command[command.index(flag) + 1]


def numbers(command, flag):
    return [float(number) for number in re.findall(r"[\d.]+", value(command, flag))]


def test_a_canvas_is_cropped_positioned_wrapped_and_proofed(view, cli, here, press):
    viewer = view(save(here / "in.png", small(200, 100)))
    viewer.unfold("Crop")
    viewer.field("Box").click()
    viewer.drag((0.1, 0.1), (0.8, 0.8))
    viewer.drag((0.5, 0.5), (0.55, 0.6))
    viewer.field("Bottom right corner").press("Shift+ArrowRight")
    assert numbers(viewer.command("--crop"), "--crop") == pytest.approx([30, 20, 150, 70], abs=1)
    viewer.press("Done")

    viewer.field("As a print").check()
    viewer.field("Sheet").fill("4x4in")
    viewer.field("Pixels per inch").fill("100")
    viewer.field("Fill the sheet").check()
    expect(viewer["#notices"]).to_contain_text("--fill cut 53% off its width, at the left and right")
    viewer.press("Drag the position on the picture")
    viewer.drag((0.5, 0.5), (0.367, 0.5))
    assert numbers(viewer.command("--anchor"), "--anchor") == pytest.approx([25], abs=1)
    viewer.press("Done")

    viewer.unfold("Border")
    viewer.field("Canvas wrap").fill("1in")
    viewer.drop("#panel", press)
    expect(viewer.field("Profile").locator(":checked")).to_have_text("press.icc")
    viewer.field("Format").select_option("tiff")
    viewer.press("Before and after")
    viewer.export()
    viewer.press("100%")
    shown, _ = viewer.picture()
    printed = pyvips.Image.new_from_file("out/in-print.tif")
    assert (printed.interpretation, printed.width, printed.height) == ("cmyk", 600, 600)
    seen = printed.icc_transform("srgb", embedded=True, intent="relative", black_point_compensation=True)
    differs = np.abs(shown.astype(int) - seen.numpy()).max(axis=2) > 1
    trim = np.zeros_like(differs)
    trim[98:502, 98:502], trim[102:498, 102:498] = True, False
    assert differs[trim].mean() > 0.3
    assert not differs[~trim].any()

    viewer.field("Format").select_option("pdf")
    for button, name in (("Proof", "in-proof-print.pdf"), ("Export", "in-print.pdf")):
        viewer.press(button)
        expect(viewer["#outcome"]).to_contain_text(name)
        assert "Already done" in cli(*viewer.command(name)).out


def test_four_corners_and_a_coloured_border(view, here):
    viewer = view(save(here / "in.png", small(100, 100)))
    viewer.unfold("Crop")
    viewer.field("Corners").click()
    viewer.drag((0, 0), (0.1, 0.2))
    viewer.drag((1, 1), (0.9, 0.8))
    corners = numbers(viewer.command(",90,80,"), "--corners")
    assert corners == [10, 20, 100, 0, 90, 80, 0, 100]
    viewer.page.keyboard.press("Escape")

    viewer.field("Factor").fill("3")
    viewer.unfold("Border")
    viewer.field("Border").fill("2 bananas")
    expect(viewer["#fault"]).to_contain_text("--border: cannot read the length")
    expect(viewer.field("Border")).to_have_attribute("aria-invalid", "true")
    viewer["#fault"].get_by_role("link", name="--border").click()
    viewer.page.keyboard.press("Control+a")
    viewer.page.keyboard.type("5mm")
    viewer.field("Its colour").fill("#204060")
    viewer.press("Before and after")
    viewer.export()
    viewer.press("100%")
    saved = load(here / "out/in-3x.png")
    assert saved[0, 0].tolist() == [32, 64, 96]
    assert largest_gap(viewer.picture()[0], saved) == 0


def test_a_brush_protects_and_an_eraser_takes_that_back(view, cli, here):
    viewer = view(save(here / "flat.png", np.full((60, 80, 3), (150, 120, 90), np.uint8)))
    viewer.field("Surface").select_option("canvas")
    viewer.unfold("Protect")
    viewer.press("Paint")
    viewer.field("Brush width").fill("120")
    viewer.drag((0.1, 0.5), (0.9, 0.5))
    viewer.field("Eraser").check()
    viewer.drag((0.75, 0.3), (0.75, 0.7))
    viewer.drag((0.25, 0.3), (0.25, 0.7))
    viewer.press("Undo")
    viewer.export()
    command = viewer.command("--protect")
    mask, tinted = load(Path(value(command, "--protect"))), viewer.picture()[0]
    for spot, is_protected in {(0.25, 0.5): True, (0.75, 0.5): False, (0.25, 0.1): False}.items():
        at = [each[int(spot[1] * each.shape[0]), int(spot[0] * each.shape[1])] for each in (mask, tinted)]
        assert (at[0] == 255, at[1][2] > 150) == (is_protected, is_protected)
    grain = fine_band(load(here / "out/flat-8x.png"))
    assert grain[220:260, 140:180].std() < 0.5 * grain[20:60, 140:180].std()
    assert "Already done" in cli(*command).out

    viewer.press("Clear")
    assert "--protect" not in viewer.command("flat-8x-2.png")


def test_publishing(view, cli, here, source):
    viewer = view()
    viewer.drop("#stage", source)
    viewer.field("As a print").check()
    viewer.field("Format").select_option("site")
    viewer.field("Title").fill("Fields <at> noon")
    viewer.export("Publish")
    cli(*viewer.command("publish")[:-1], "again")
    made = set(files_in(here / "again")) - {"impasto-site.json"}
    assert "works/in/index.html" in made
    assert all(Path("out/site", name).read_bytes() == Path("again", name).read_bytes() for name in made)
    viewer.page.goto(viewer["#visit"].evaluate("link => link.href"))
    expect(viewer["h1"]).to_have_text("Fields <at> noon")
    expect(viewer["#canvas"]).to_have_attribute("aria-busy", "false")
    expect(viewer["#fault"]).to_be_empty()
