"""From votes to shares and Bradley–Terry scores, each with a 95% interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from impasto.study.bradley_terry import Estimate, estimate_scores
from impasto.study.votes import Vote, turnout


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
    turnout: str
    overall: list[Standing]
    """Best first."""
    pairs: list[Standing]


def _standing(
    method: str, against: str | None, wins: int, losses: int, score: Estimate | None = None
) -> Standing:
    votes = int(wins + losses)
    interval = binomtest(int(wins), votes).proportion_ci(method="wilson")
    return Standing(method, against, int(wins), votes, Estimate(wins / votes, *interval), score)


def tally(votes: Sequence[Vote]) -> Tally:
    methods = sorted({method for vote in votes for method in (vote.winner, vote.loser)})
    wins = np.zeros((len(methods), len(methods)), np.int64)
    for vote in votes:
        wins[methods.index(vote.winner), methods.index(vote.loser)] += 1

    scores = estimate_scores(wins)
    order = sorted(range(len(methods)), key=lambda i: -scores[i].value)
    overall = [_standing(methods[i], None, wins[i].sum(), wins[:, i].sum(), scores[i]) for i in order]
    pairs = [
        _standing(methods[i], methods[j], wins[i, j], wins[j, i])
        for i, j in permutations(order, 2)
        if wins[i, j] + wins[j, i]
    ]
    return Tally(turnout(votes), overall, pairs)
