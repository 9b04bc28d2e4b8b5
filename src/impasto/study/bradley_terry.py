"""Bradley–Terry scores: method i is preferred to method j with odds of exp(score i − score j).

A score's interval holds every value that a likelihood-ratio test accepts, with the other scores fitted
afresh (its profile likelihood). So it always holds the score itself and, unlike a bootstrap or a standard
error, still means something when the votes are unanimous.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space
from scipy.optimize import brentq, minimize
from scipy.special import chdtri, expit, log_expit

# Each method starts with this many wins, so that one that never lost has a finite score. They are shared
# among its opponents: the same number against each would pull the scores of many methods too far towards 0.
PSEUDO_WINS = 0.5
MAX_RISE = chdtri(1, 0.05) / 2  # Of the negative log likelihood, within a 95% interval.

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def _fit(wins: Floats, start: Floats, directions: Floats) -> tuple[Floats, float]:
    """The likeliest scores that `directions` lead to from `start`, and their negative log likelihood."""

    def cost_and_slope(steps: Floats) -> tuple[float, Floats]:
        scores = start + directions @ steps
        leads = scores[:, None] - scores
        surprises = wins * expit(-leads)
        return -np.sum(wins * log_expit(leads)), (surprises.sum(axis=0) - surprises.sum(axis=1)) @ directions

    steps = np.zeros(directions.shape[1])
    if steps.size:  # With two methods, one score settles the other.
        steps = minimize(cost_and_slope, steps, jac=True).x
    return start + directions @ steps, cost_and_slope(steps)[0]


def estimate_scores(wins: NDArray[np.int64]) -> list[Estimate]:
    """Scores with a mean of 0, where `wins[i, j]` counts the votes for method i over method j."""
    count = len(wins)
    ones, identity = np.ones(count), np.eye(count)
    smoothed = wins + PSEUDO_WINS * (1 - identity) / (count - 1)
    best, least = _fit(smoothed, np.zeros(count), null_space([ones]))

    def bound(method: int, sign: int) -> float:
        shift = sign * (count * identity[method] - 1) / (count - 1)  # One score by 1, and the mean by 0.
        others = null_space([ones, identity[method]])

        def excess(distance: float) -> float:
            return _fit(smoothed, best + distance * shift, others)[1] - least - MAX_RISE

        reach = 1.0
        while excess(reach) < 0:
            reach *= 2
        return best[method] + sign * brentq(excess, 0, reach, xtol=1e-5)

    return [Estimate(best[method], bound(method, -1), bound(method, 1)) for method in range(count)]
