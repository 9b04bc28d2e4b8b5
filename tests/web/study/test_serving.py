"""The study's server, with simulated voters: what it counts, and how it goes on after a stop."""

import io
import shutil
import signal
import socket
import sqlite3
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, load, save
from PIL import Image

from impasto.errors import InputError
from impasto.study.continuing import continue_with
from impasto.study.entries import Entries
from impasto.study.votes import Votes

JOB = "study", "--no-browser"


def cast():
    return Votes.open(Path("votes.sqlite")).cast()


def new_voter(server):
    """Their cookie, and their first trial's address."""
    answer = server.ask("/trial", "POST")
    return answer.headers["set-cookie"].partition(";")[0], f"/trials/{answer.json['id']}"


def vote_for_the_brighter(server, count):
    """As one new voter. Returns their cookie, and the sides that they chose."""
    cookie, sides = new_voter(server)[0], []
    for _ in range(count):
        trial = server.ask("/trial", "POST", Cookie=cookie).json["id"]
        tiles = {side: server.ask(f"/trials/{trial}/{side}/1/1").body for side in "ab"}
        assert len(tiles["a"]) == len(tiles["b"])
        sides.append(max(tiles, key=lambda side: np.mean(Image.open(io.BytesIO(tiles[side])))))
        for side in (sides[-1], "a"):  # The second is too late.
            server.ask(f"/trials/{trial}/{side}", "POST", Cookie=cookie)
    return cookie, sides


def test_several_people_vote_at_once_and_a_kill_loses_nothing(start, cli, folders):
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


def test_a_vote_succeeds_only_if_it_is_stored(start, folders):
    server = start("study", *folders)
    (own, trial), (other, _) = new_voter(server), new_voter(server)
    assert server.ask(f"{trial}/a", "POST").status == 400
    assert server.ask(f"{trial}/a", "POST", Cookie=other).status == 409
    assert server.ask("/trials/unknown/a", "POST", Cookie=own).status == 404
    assert server.ask(f"{trial}/vote", "DELETE", Cookie=own).status == 409
    assert cast() == []
    assert [server.ask(f"{trial}/{side}", "POST", Cookie=own).status for side in "ab"] == [200, 409]
    assert server.ask(f"{trial}/vote", "DELETE", Cookie=other).status == 409
    assert len(cast()) == 1

    following = server.ask("/trial", "POST", Cookie=own).json
    assert server.ask(f"/trials/{following['last']}/vote", "DELETE", Cookie=own).status == 200
    assert cast() == []
    assert trial.endswith(server.ask("/trial", "POST", Cookie=own).json["id"])
    server.ask(f"{trial}/b", "POST", Cookie=own)
    assert server.ask("/trial", "POST", Cookie=own).json == following


def test_a_result_that_is_replaced_gets_no_votes_until_it_is_put_back(start, here):
    result = save(here / "ours/irises.png")
    original = result.read_bytes()
    server = start("study", "ours", save(here / "theirs/irises.png").parent)
    cookie, trial = new_voter(server)
    save(result, 255 - load(result))
    answers = [server.ask(path, "POST", Cookie=cookie) for path in (f"{trial}/a", "/trial")]
    result.unlink()
    answers.append(server.ask(f"{trial}/a", "POST", Cookie=cookie))
    assert [(answer.status, b"irises" in answer.body) for answer in answers] == [(400, False)] * 3
    assert cast() == []
    result.write_bytes(original)
    assert server.ask(f"{trial}/a", "POST", Cookie=cookie).status == 200
    assert server.stop().count("irises.png: it has changed") == 1


@pytest.mark.linux
def test_the_link_outlives_a_restart_but_not_the_study(start, cli, here, folders):
    command = "study", *folders, "--host=127.0.0.2"
    first = start(*command)
    assert "a running study uses it" in cli.refuses(*JOB, *folders)
    first.stop()
    token = first.address.query.removeprefix("token=")
    assert token.encode() not in (here / "votes.sqlite").read_bytes()
    assert (here / "votes.sqlite.link").stat().st_mode & 0o077 == 0

    second = start(*command)
    assert (second.link, first.ask(f"/?token={token}").status) == (first.link, 200)
    second.stop()
    with socket.create_server(("127.0.0.2", first.address.port)):
        assert "the link has changed" in start(*command).stop()
    (here / "votes.sqlite.link").write_text("port 99999\ntoken a")
    assert "delete it" in cli.refuses(*JOB, *folders)
    (here / "votes.sqlite").unlink()
    assert token not in start(*command).link


@pytest.fixture
def stored(here):
    """The file that 0.1.0 wrote for these folders, when three people chose the lighter of each pair."""
    for method, level in {"dark": 40, "grey": 120, "light": 200}.items():
        header = b"BM" + struct.pack("<I4xIIiiHH24x", 58, 54, 40, 1, 1, 1, 24)  # No encoder's version shows.
        (here / method).mkdir()
        (here / method / "a.bmp").write_bytes(header + bytes([level, level, level, 0]))
    return Votes.open(Path(shutil.copy(ROOT / "tests/stored/votes-1.sqlite", "votes.sqlite")))


def test_votes_of_format_1_are_counted_and_continued(start, cli, stored):
    lines = cli("study", "report").out.splitlines()
    assert lines[0].startswith("7 votes from 3 voters")
    assert [line.split()[:2] for line in lines[2:5]] == [["light", "100%"], ["grey", "50%"], ["dark", "0%"]]
    server, cookie = start("study", "dark", "grey", "light"), "impasto-voter=9b4861041f4b9559ade9b23f"
    waiting = server.ask("/trial", "POST", Cookie=cookie).json
    assert (waiting["id"], waiting["done"]) == ("ab748ca35a9c764a45b7d8d0", 1)
    server.ask(f"/trials/{waiting['id']}/b", "POST", Cookie=cookie)
    assert server.stop() == "impasto: continuing votes.sqlite, which has 7 votes from 3 voters\n"
    assert cli("study", "report").out.startswith("8 votes from 3 voters")


def test_a_restart_that_would_mix_votes_is_refused(cli, here, stored):
    before = stored.path.read_bytes()
    assert "a by pale was named a by light" in cli.refuses(*JOB, "dark", "grey", "pale=light")
    assert "another a by dark, a by grey" in cli.refuses(*JOB, "dark=grey", "grey=dark", "light")
    others = [save(here / f"new/{method}/b.png").parent for method in ("dark", "grey")]
    assert "not on b by dark, b by grey" in cli.refuses(*JOB, *others)
    assert stored.path.read_bytes() == before


def test_a_restart_says_what_is_added_or_dropped(here, stored):
    fresh = save(here / "fresh/a.png", np.zeros((1, 1, 3), np.uint8)).parent
    _, added, dropped = continue_with(stored, Entries(["dark", "light", str(fresh)]).hashes)
    assert added == "new to the study: a by fresh"
    assert dropped.startswith("no longer shown: a by grey;")
    assert len(stored.cast()) == 7


def test_a_result_may_change_until_it_has_a_vote(here):
    votes, contests = Votes.open_or_create(here / "votes.sqlite"), [("irises", "ours", "theirs")]
    first, second = ({("irises", "ours"): sha256, ("irises", "theirs"): "0"} for sha256 in "12")
    continue_with(votes, first)
    stale = votes.progress("voter", contests).trial
    assert continue_with(votes, second) == []
    assert not votes.vote("voter", stale.id, "a")
    assert votes.vote("voter", votes.progress("voter", contests).trial.id, "a")
    with pytest.raises(InputError, match="another irises by ours"):
        continue_with(votes, first)


def test_what_cannot_be_studied(cli, here, folders):
    assert "two or more" in cli.refuses(*JOB, "rival")
    assert "one name" in cli.refuses(*JOB, "rival", "rival=impasto")
    assert "no picture is in all" in cli.refuses(*JOB, "rival", save(here / "other/a.png").parent)
    assert "one size" in cli.refuses(*JOB, "rival", save(here / "small/irises.png").parent)
    assert "not a database" in cli.refuses(*JOB, *folders, "--votes", "rival/irises.tif")
    assert "no such file" in cli.refuses("study", "report")
    assert "not text" in cli.refuses(*JOB, "rival", "a\udcff=impasto")
    Votes.open_or_create(here / "votes.sqlite")
    assert "no votes yet" in cli.refuses("study", "report")
