"""The blind test, with simulated voters."""

import csv
import io
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from helpers import painting, save
from PIL import Image
from playwright.sync_api import expect

from impasto.study.tally import tally
from impasto.study.votes import Vote, Votes

LEVELS = {"impasto": 200, "rival": 120, "=cmd<b>": 40}


@pytest.fixture
def folders(here):
    """Each method's results have a brightness of their own, and a format and notes that would betray it."""
    for (method, level), suffix in zip(LEVELS.items(), ("png", "tif", "jpg"), strict=True):
        for picture in ("irises", "room/harbour"):
            pixels = np.tile(painting(), (3, 3, 1)) // 8 + level
            options = {"quality": 98} if suffix == "jpg" else {"description": method}
            save(here / method / f"{picture}.{suffix}", pixels, dpi=(level, level), **options)
    return list(LEVELS)


def vote_for_the_brighter(server, count):
    """As one new voter. Returns their cookie, and the sides that they chose."""
    cookie, sides = server.ask("/trial", "POST").headers["set-cookie"].partition(";")[0], []
    for _ in range(count):
        trial = server.ask("/trial", "POST", Cookie=cookie).json["id"]
        tiles = {side: server.ask(f"/trials/{trial}/{side}/1/1").body for side in "ab"}
        assert len(tiles["a"]) == len(tiles["b"])
        sides.append(max(tiles, key=lambda side: np.mean(Image.open(io.BytesIO(tiles[side])))))
        for side in (sides[-1], "a"):  # The second is too late.
            server.ask(f"/trials/{trial}/{side}", "POST", Cookie=cookie)
    return cookie, sides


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
    shown = np.asarray(Image.open(io.BytesIO(page.locator("#canvas").screenshot())).convert("L"))
    top = (864 - len(shown)) // 2 + 40
    truth = np.asarray(Image.fromarray(np.tile(painting(), (3, 3, 1))).convert("L"))[top:, 326 + 90 :]
    for left in (0, 506):
        assert np.corrcoef(shown[60:500, left : left + 500].ravel(), truth[60:500, :500].ravel())[0, 1] > 0.97

    for number in range(1, 7):
        expect(page.locator("#count")).to_have_text(f"Pair {number} of 6")
        expect(page.get_by_role("button", name="B looks better")).to_be_enabled()
        page.keyboard.press("b")
    expect(page.get_by_text("Thank you")).to_be_visible()
    seen = b"".join(answer.url.encode() + answer.body() for answer in answers if "/trial" in answer.url)
    assert [
        word
        for word in ("rival", "cmd<b>", "impasto", "irises", "harbour")
        if word.encode() in seen + page.content().encode()
    ] == []
    assert len(Votes.open(Path("votes.sqlite")).cast()) == 6


def test_several_people_vote_at_once_and_a_kill_loses_nothing(start, cli, here, folders):
    server = start("study", *folders)
    with ThreadPoolExecutor(6) as people:
        cookies, sides = zip(*people.map(vote_for_the_brighter, [server] * 6, [6] * 5 + [3]), strict=True)
    assert {side for each in sides for side in each} == {"a", "b"}
    waiting = server.ask("/trial", "POST", Cookie=cookies[-1]).json
    server.stop(signal.SIGKILL)
    assert start("study", *folders).ask("/trial", "POST", Cookie=cookies[-1]).json == waiting
    with closing(sqlite3.connect("votes.sqlite")) as database:
        firsts = database.execute(
            "SELECT picture, a, b FROM trials GROUP BY voter HAVING min(rowid)"
        ).fetchall()
    assert len(set(firsts)) > 1

    lines = cli("study", "report").out.splitlines()
    assert lines[0].startswith("33 votes from 6 voters")
    assert [line.split()[:2] for line in lines[2:5:2]] == [["impasto", "100%"], ["=cmd<b>", "0%"]]
    rows = list(csv.DictReader((here / "votes.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["method"] for row in rows[:3]] == ["impasto", "rival", "'=cmd<b>"]
    assert "=cmd&lt;b&gt;" in (here / "votes.html").read_text()
    (here / "votes.csv").write_text("my own notes")
    assert "--overwrite" in cli.refuses("study", "report")


def simulated(strengths, each, seed):
    random = np.random.default_rng(seed)
    return [
        Vote(
            "",
            *(
                pair
                if random.random() < 1 / (1 + np.exp(strengths[pair[1]] - strengths[pair[0]]))
                else pair[::-1]
            ),
        )
        for pair in combinations(strengths, 2)
        for _ in range(each)
    ]


def test_known_strengths_are_recovered():
    strengths = {"a": 1.2, "b": 0.3, "c": -0.4, "d": -1.1}
    found = tally(simulated(strengths, 3000, seed=0)).overall
    assert {each.method: each.score.value for each in found} == pytest.approx(strengths, abs=0.06)
    covered = [
        each.score.low < strengths[each.method] < each.score.high
        for seed in range(12)
        for each in tally(simulated(strengths, 40, seed)).overall
    ]
    assert 0.85 < np.mean(covered) < 1


def test_a_share_has_wilsons_interval():
    best = tally([Vote("", "a", "b")] * 81 + [Vote("", "b", "a")] * 182).overall[1]
    assert best.share == pytest.approx((81 / 263, 0.2553, 0.3662), abs=1e-4)  # Newcombe 1998, table I


def test_what_cannot_be_studied(cli, here, folders):
    job = "study", "--no-browser"
    assert "two or more" in cli.refuses(*job, "rival")
    assert "one name" in cli.refuses(*job, "rival", "rival=impasto")
    assert "no picture is in all" in cli.refuses(*job, "rival", save(here / "other/a.png").parent)
    assert "one size" in cli.refuses(*job, "rival", save(here / "small/irises.png").parent)
    assert "not a database" in cli.refuses(*job, *folders, "--votes", "rival/irises.tif")
    assert "no such file" in cli.refuses("study", "report")
    Votes.start(here / "votes.sqlite", {("irises", "rival"): "an earlier result"})
    assert "another irises by rival" in cli.refuses(*job, *folders)
    assert "no votes yet" in cli.refuses("study", "report")
