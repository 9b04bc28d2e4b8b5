"""The study and the reports, as people meet them in a browser."""

import io
import shutil
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, painting, save
from PIL import Image
from playwright.sync_api import expect

from impasto.study.votes import Votes

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def cast():
    return Votes.open(Path("votes.sqlite")).cast()


def button(page, name):
    return page.get_by_role("button", name=name)


def wait_for_pair(page, number):
    expect(page.locator("#count")).to_contain_text(f"Pair {number} of")
    expect(button(page, "A looks better")).to_be_enabled()


def test_a_person_votes_blind_with_linked_panning(start, visit, folders):
    server = start("study", *folders)
    page, answers = visit(server.link, 1006, 700), []
    expect(page.get_by_role("button", name="A looks better")).to_be_enabled()
    page.on("requestfinished", lambda request: answers.append(request.response()))
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(210, 260)
    page.mouse.up()
    expect(page.locator("#canvas")).to_have_attribute("aria-busy", "false")
    # Not a screenshot: for that Playwright adds a style, which Firefox reports as against the page's policy.
    png = b64decode(page.locator("#canvas").evaluate("it => it.toDataURL()").partition(",")[2])
    shown = np.asarray(Image.open(io.BytesIO(png)).convert("L"))
    top = (864 - len(shown)) // 2 + 40
    truth = np.asarray(Image.fromarray(np.tile(painting(), (3, 3, 1))).convert("L"))[top:, 326 + 90 :]
    for left in (0, 506):
        assert np.corrcoef(shown[60:500, left : left + 500].ravel(), truth[60:500, :500].ravel())[0, 1] > 0.97

    for number in range(1, 7):
        wait_for_pair(page, number)
        page.keyboard.press("b")
    expect(page.get_by_text("Thank you")).to_be_visible()
    seen = b"".join(answer.url.encode() + answer.body() for answer in answers if "/trial" in answer.url)
    assert [
        word
        for word in ("rival", "cmd<b>", "impasto", "irises", "harbour")
        if word.encode() in seen + page.content().encode()
    ] == []
    assert len(cast()) == 6


def test_a_double_press_is_one_vote_and_a_vote_can_be_taken_back(start, visit, folders):
    page = visit(start("study", *folders).link)
    wait_for_pair(page, 1)
    expect(button(page, "Undo")).to_be_disabled()
    button(page, "A looks better").dblclick(delay=100)
    wait_for_pair(page, 2)
    # The end of a very slow double click: the next pair is already open.
    button(page, "A looks better").evaluate("it => it.dispatchEvent(new MouseEvent('click', { detail: 2 }))")
    wait_for_pair(page, 2)
    (first,) = cast()

    # The second press comes as the next pair appears, which is the worst moment.
    page.evaluate(
        """new MutationObserver((_, observer) => {
            if (!document.getElementById("waiting").hidden) return;
            observer.disconnect();
            dispatchEvent(new KeyboardEvent("keydown", { key: "b" }));
        }).observe(document.getElementById("waiting"), { attributes: true })"""
    )
    page.keyboard.press("b")
    wait_for_pair(page, 3)
    assert len(cast()) == 2

    for number in (2, 1):
        button(page, "Undo").click()
        wait_for_pair(page, number)
    button(page, "B looks better").click()
    wait_for_pair(page, 2)
    assert cast() == [first._replace(winner=first.loser, loser=first.winner)]


def test_people_take_turns_at_one_browser(start, visit, folders):
    page = visit(start("study", *folders[:2]).link, 390, 780)
    for number in (1, 2):
        wait_for_pair(page, number)
        button(page, "A looks better").click()
    expect(page.get_by_text("Thank you")).to_be_visible()
    button(page, "Next voter").click()
    wait_for_pair(page, 1)
    button(page, "A looks better").click()
    wait_for_pair(page, 2)

    page.once("dialog", lambda question: question.dismiss())
    button(page, "Next voter").click()
    wait_for_pair(page, 2)
    page.once("dialog", lambda question: question.accept())
    button(page, "Next voter").click()
    wait_for_pair(page, 1)
    assert (len(cast()), len({vote.voter for vote in cast()})) == (3, 2)


def test_a_lost_vote_is_reported_and_the_page_goes_on_after_a_restart(start, visit, folders):
    server = start("study", *folders)
    page = visit(server.link)
    button(page, "A looks better").click()
    wait_for_pair(page, 2)
    server.stop()
    button(page, "A looks better").click()
    expect(page.get_by_role("alert")).to_contain_text("This vote was not stored")
    start("study", *folders)
    button(page, "Continue").click()
    wait_for_pair(page, 2)
    button(page, "A looks better").click()
    wait_for_pair(page, 3)
    assert len(cast()) == 2


def test_both_reports_can_be_read_on_a_phone(cli, here, visit):
    cli("study", "report", shutil.copy(ROOT / "tests/stored/votes-1.sqlite", "votes.sqlite"))
    save(here / "scans/a.png", painting())
    scales = (f"--scale={scale}" for scale in (2, 4, 8, 16))
    cli("eval", "--scans=scans", "--method=bicubic", "--measure=psnr", "--measure=ssim", *scales)
    for name in ("votes.html", "comparison.html"):
        page = visit((here / name).as_uri(), 390, 780)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        heights = [cell.bounding_box()["height"] for cell in page.locator("tbody th, tbody td").all()]
        assert 0 < max(heights) < 40  # One line each.
