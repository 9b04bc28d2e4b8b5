"""Reloads, slips of the hand, bad files and lost connections lose nothing."""

import re
import shutil

import numpy as np
import pytest
import pyvips
from helpers import files_in, largest_gap, load, painting, reference, save, small
from playwright.sync_api import expect

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture
def long_job(view, here):
    viewer = view(save(here / "in.png", np.tile(painting(), (6, 5, 1))))
    viewer.field("Format").select_option("jpeg")
    return viewer


def test_a_reload_or_a_new_tab_has_the_same_work(view, visit, here, reference_file):
    viewer = view()
    viewer.drop("#stage", save(here / "in.png", small(200, 150)), reference_file)
    expect(viewer["#references"]).to_contain_text("detail.png")
    viewer.press("100%")
    viewer["#canvas"].press("ArrowRight")
    viewer.field("Strength").fill("0.5")
    viewer.unfold("Border")
    viewer.field("Bleed").fill("3mm")
    before = viewer.screen()
    viewer.field("Format").select_option("webp")

    viewer.page.reload()
    expect(viewer["#facts"]).to_contain_text("with bleed, 8×, texture from detail.png")
    expect(viewer.field("Bleed")).to_be_visible()
    expect(viewer.field("Format")).to_have_value("webp")
    assert largest_gap(viewer.screen(), before) == 0
    other = visit(viewer.server.link)
    expect(other.get_by_label("Bleed")).to_have_value("3mm")
    expect(other.locator("#name")).to_have_text("in.png")


def test_an_export_outlasts_a_double_click_a_lost_request_and_a_reload(long_job, here):
    viewer = long_job
    viewer.button("Export").dblclick()
    expect(viewer["#progress"]).to_have_attribute("value", re.compile("0.0"))
    viewer.page.evaluate("() => { window.real = fetch; fetch = () => Promise.reject(new TypeError()); }")
    expect(viewer["#banner"]).to_contain_text("does not answer")
    viewer.page.evaluate("() => { fetch = real; }")
    expect(viewer["#banner"]).to_be_hidden()
    expect(viewer["#progress"]).not_to_have_attribute("value", viewer["#progress"].get_attribute("value"))

    viewer.page.reload()
    viewer.press("Cancel")
    expect(viewer["#outcome"]).to_have_text("Cancelled. Nothing was written.")
    expect(viewer.button("Export")).to_be_focused()
    assert files_in(here) == ["in.png"]


def test_cancelling_while_an_avif_is_encoded(view, here):
    viewer = view(save(here / "in.png", np.tile(painting(), (2, 2, 1))))
    viewer.unfold("More")
    viewer.field("Method").select_option("bicubic")
    viewer.field("Format").select_option("avif")
    status = viewer.page.expect_response(
        lambda answer: "/export" in answer.url and (answer.json() or {}).get("progress") == 1, timeout=120_000
    )
    with status:
        viewer.press("Export")
    viewer.press("Cancel")
    expect(viewer["#outcome"]).to_have_text("Cancelled. Nothing was written.", timeout=120_000)
    assert files_in(here) == ["in.png"]


def test_export_takes_what_was_just_typed_and_its_outcome_goes_when_stale(view, here, source):
    viewer = view(source)
    viewer.button("Export").dblclick()
    expect(viewer["#outcome"]).to_contain_text("in-8x.png")
    expect(viewer.button("Export")).to_be_focused()
    viewer.field("Factor").fill("3")
    assert viewer["#outcome"].text_content() == ""
    viewer.field("Factor").fill("4")
    viewer.press("Export")
    expect(viewer["#outcome"]).to_contain_text("in-4x.png")
    assert files_in(here) == ["in.png", "out/in-4x.png", "out/in-8x.png"]


def test_the_command_finds_added_files_even_if_they_share_a_name(view, cli, here, source, monkeypatch):
    added = [save(here / "a/detail.jpg", reference()), save(here / "b/detail.jpg", 255 - reference())]
    viewer = view()
    viewer["#painting-file"].set_input_files(shutil.copy(source, "a/$(x) &amp;.png"))
    viewer["#reference-file"].set_input_files(added)
    expect(viewer["#facts"]).to_contain_text("texture from detail.jpg, detail.jpg")
    viewer.unfold("Command line")
    viewer.press("Keep them now")
    command = viewer.command("--ref")
    viewer.page.evaluate("addEventListener('copy', () => (window.copied = `${getSelection()}`))")
    viewer.press("Copy")
    expect(viewer.button("Copied")).to_be_visible()
    assert viewer.page.evaluate("copied") == viewer["#command"].text_content()
    viewer.export()
    viewer.server.stop()

    saved = (here / "out/$(x) &amp;-8x.png").rename(here / "saved.png")
    monkeypatch.chdir(here / "b")
    cli(*command)
    assert largest_gap(load(here / "out/$(x) &amp;-8x.png"), load(saved)) == 0


def test_each_refusal_stays_beside_its_file(view, here, source, reference_file):
    (notes := here / "notes.png").write_text("not a picture")
    (cut := here / "cut.png").write_bytes(reference_file.read_bytes()[:9000])
    tiny, mask = save(here / "tiny.png", small()), save(here / "mask.png", np.eye(50, dtype=bool))
    viewer = view()
    viewer.drop("#stage", notes, cut, source)
    expect(viewer["#name"]).to_have_text("in.png")
    viewer.drop("#protect", mask)
    viewer.drop("#panel", notes, tiny, cut, reference_file)
    expect(viewer["#facts"]).to_contain_text("texture from detail.png")
    viewer.export()
    viewer.page.reload()
    for part, lines in {
        "#refused-painting li": ["notes.pngNot an image", "cut.pngThe file is damaged"],
        "#refused-reference li": ["notes.pngNot an image", "cut.pngThe file is damaged"],
        "#references li": ["tiny.pngNot used: 48×36 is too small to take texture from", "detail.png"],
        "#refused-mask li": ["mask.pngA mask of 50×50 does not fit 48×36"],
    }.items():
        expect(viewer[part]).to_contain_text(lines)
        expect(viewer[part].first).to_be_visible()
    viewer.press("Dismiss mask.png")
    expect(viewer["#refused-mask li"]).to_have_count(0)


def test_an_export_has_the_command_lines_notices(view, cli, here):
    pixels = np.dstack([small(), np.tri(36, 48, dtype=np.uint8) * 255]).astype(np.uint16) * 257
    pyvips.Image.new_from_array(pixels, interpretation="rgb16").pngsave("deep.png")
    viewer = view("deep.png")
    for format, name, loss in (
        ("dzi", "a.dzi", "reduced to 8 bits"),
        ("jpeg", "a.jpg", "flattened on white"),
    ):
        viewer.field("Format").select_option(format)
        viewer.export()
        told = cli("upscale", "deep.png", "--ppi=300", "-o", name)
        notices = [line.lower() for line in viewer["#notices li"].all_text_contents()]
        assert notices == told.err.lower().replace("impasto: deep.png: ", "").splitlines()
        assert any(loss in notice for notice in notices)
        assert f"({viewer['#facts'].text_content()})" in told.out


def test_what_a_format_cannot_hold_is_refused_before_any_export(long_job, here):
    viewer = long_job
    viewer.field("Factor").fill("16")
    viewer.field("Format").select_option("webp")
    expect(viewer["#fault"]).to_contain_text("WebP holds 16,383 pixels a side at most")
    with viewer.page.expect_response(
        lambda answer: answer.request.method == "POST" and "/export" in answer.url
    ) as sent:
        viewer.press("Export")
    assert sent.value.status == 400
    viewer.field("Format").select_option("tiff")
    expect(viewer["#fault"]).to_be_empty()
    assert files_in(here) == ["in.png"]


def test_a_page_that_outlives_its_viewer_says_so(view, start, here, source):
    viewer = view(source)
    expect(viewer["#facts"]).to_contain_text("texture")
    viewer.server.stop()
    viewer.press("Export")
    expect(viewer["#banner"]).to_contain_text("Impasto does not answer")
    viewer.press("Close this message")
    expect(viewer["#banner"]).to_be_hidden()

    start("view", save(here / "other.png"), "--port", viewer.server.address.port)
    expect(viewer.page.get_by_role("dialog")).to_contain_text("The viewer was restarted")
    viewer.press("Open the new viewer")
    expect(viewer["#name"]).to_have_text("other.png")
    assert files_in(here) == ["in.png", "other.png"]
