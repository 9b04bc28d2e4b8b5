"""From votes to shares and Bradley–Terry scores, each with a 95% interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import choix
import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from impasto.study.votes import Vote

RESAMPLES = 400
PSEUDO_WINS = 0.25  # For each side of each pair, so that a method that never lost has a finite score.


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Standing(NamedTuple):
    method: str
    against: str | None
    """None for all the others together."""
    wins: int
    votes: int
    share: Estimate
    score: Estimate | None


@dataclass(frozen=True)
class Tally:
    votes: int
    voters: int
    overall: list[Standing]
    """Best first."""
    pairs: list[Standing]


def _standing(
    method: str, against: str | None, wins: int, losses: int, score: Estimate | None = None
) -> Standing:
    votes = int(wins + losses)
    interval = binomtest(int(wins), votes).proportion_ci(method="wilson")
    return Standing(method, against, int(wins), votes, Estimate(wins / votes, *interval), score)


def _scores(wins: NDArray[np.int64]) -> NDArray[np.float64]:
    """Natural logs of the strengths, with a mean of 0."""
    return choix.ilsr_pairwise_dense(wins + PSEUDO_WINS * (1 - np.eye(len(wins))), max_iter=1000)


def tally(votes: Sequence[Vote]) -> Tally:
    methods = sorted({method for vote in votes for method in (vote.winner, vote.loser)})
    wins = np.zeros((len(methods), len(methods)), np.int64)
    for vote in votes:
        wins[methods.index(vote.winner), methods.index(vote.loser)] += 1

    # Each pair's votes are drawn again at its own share, which is smoothed so that a clean sweep can vary.
    met, random = np.triu(wins + wins.T), np.random.default_rng(0)
    drawn = random.binomial(met, (wins + 1) / (wins + wins.T + 2), (RESAMPLES, *wins.shape))
    scores = _scores(wins)
    lows, highs = np.quantile([_scores(each + (met - each).T) for each in drawn], (0.025, 0.975), axis=0)
    order = np.argsort(-scores).tolist()
    overall = [
        _standing(methods[i], None, wins[i].sum(), wins[:, i].sum(), Estimate(scores[i], lows[i], highs[i]))
        for i in order
    ]
    pairs = [
        _standing(methods[i], methods[j], wins[i, j], wins[j, i])
        for i, j in permutations(order, 2)
        if wins[i, j] + wins[j, i]
    ]
    return Tally(len(votes), len({vote.voter for vote in votes}), overall, pairs)
