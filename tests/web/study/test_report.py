"""Scores, their intervals, and the files that state them."""

import csv
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, logit
from scipy.stats import binom

from impasto.study.bradley_terry import estimate_scores
from impasto.study.tally import tally
from impasto.study.votes import Vote, Votes

METHODS = "=cmd<b>", "impasto", "rival"


def simulated(strengths, each, random):
    """Wins, when each pair meets that many times."""
    wins = np.triu(random.binomial(each, expit(np.subtract.outer(strengths, strengths))), 1)
    return wins + np.triu(each - wins, 1).T


def test_known_strengths_are_recovered():
    strengths = [1.2, 0.3, -0.4, -1.1]
    found = estimate_scores(simulated(strengths, 3000, np.random.default_rng(0)))
    assert [score.value for score in found] == pytest.approx(strengths, abs=0.06)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strengths", "each"),
    [([1.2, 0.3, -0.4, -1.1], 40), ([4.5, 1.5, -1.5, -4.5], 10), ([2, 1.5, 1, 0, 0, -1, -1.5, -2], 3)],
    ids=["close", "nearly unanimous", "many methods and few votes"],
)
def test_intervals_hold_the_truth_about_95_times_in_100(strengths, each):
    random = np.random.default_rng(0)
    covered = [
        score.low < truth < score.high
        for _ in range(400 // len(strengths))
        for score, truth in zip(estimate_scores(simulated(strengths, each, random)), strengths, strict=True)
    ]
    assert 0.92 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize("each", [1, 10, 10_000])
def test_unanimous_scores_lie_inside_their_intervals(each):
    scores = estimate_scores(np.triu(np.full((4, 4), each), 1))
    assert all(low < value < high for value, low, high in scores)
    assert scores == sorted(scores, reverse=True)


@given(st.integers(2, 4).flatmap(lambda count: arrays(int, (count, count), elements=st.integers(0, 300))))
def test_any_scores_lie_inside_their_intervals_and_have_a_mean_of_0(wins):
    np.fill_diagonal(wins, 0)
    values, lows, highs = np.transpose(estimate_scores(wins))
    assert ((lows < values) & (values < highs)).all()
    assert values.mean() == pytest.approx(0, abs=1e-9)


def test_two_methods_have_the_binomial_likelihoods_interval():
    shares = np.linspace(0, 1, 100_001)[1:-1]
    likelihood = binom.logpmf(9, 10, shares) + np.log(shares * (1 - shares)) / 2
    accepted = shares[2 * (likelihood.max() - likelihood) < 1.96**2]
    expected = logit([9.5 / 11, accepted[0], accepted[-1]]) / 2
    assert estimate_scores(np.array([[0, 9], [1, 0]]))[0] == pytest.approx(expected, abs=1e-3)


def test_a_share_has_wilsons_interval():
    best = tally([Vote("", "", "a", "b")] * 81 + [Vote("", "", "b", "a")] * 182).overall[1]
    assert best.share == pytest.approx((81 / 263, 0.2553, 0.3662), abs=1e-4)  # Newcombe 1998, table I


def add_voter(path, voter):
    """They prefer the names that sort first."""
    votes, contests = Votes.open_or_create(path), [("irises", *pair) for pair in combinations(METHODS, 2)]
    while trial := votes.progress(voter, contests).trial:
        votes.vote(voter, trial.id, "a" if trial.a < trial.b else "b")


def test_names_stay_text(cli, here):
    add_voter(here / "votes.sqlite", "first")
    cli("study", "report")
    rows = list(csv.DictReader((here / "votes.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["method"] for row in rows[:3]] == ["'=cmd<b>", "impasto", "rival"]
    assert "=cmd&lt;b&gt;" in (here / "votes.html").read_text(encoding="utf-8")


def test_a_report_is_brought_up_to_date(cli, here):
    for voter in ("first", "second"):
        add_voter(here / "votes.sqlite", voter)
        cli("study", "report")
    assert "6 votes from 2 voters" in (here / "votes.html").read_text(encoding="utf-8")
    assert "rival,,0,4," in (here / "votes.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["votes.html", "votes.csv"])
def test_an_edited_report_is_kept(cli, here, name):
    add_voter(here / "votes.sqlite", "first")
    cli("study", "report")
    (here / name).write_bytes(edited := b"My notes" + (here / name).read_bytes())
    assert f"{name}: it was edited" in cli.refuses("study", "report")
    assert (here / name).read_bytes() == edited
    cli("study", "report", "--overwrite")


def test_another_studys_report_is_kept(cli, here):
    for name, voter in [("old", "first"), ("new", "first"), ("new", "second")]:
        add_voter(here / name, voter)
    cli("study", "report", "old", "-o", "report.html")
    assert "not this study's report" in cli.refuses("study", "report", "new", "-o", "report.html")
