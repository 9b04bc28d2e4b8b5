"""Approximate nearest neighbours, by an inverted file over k-means clusters."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.floating[Any]]

SAMPLES_PER_CLUSTER = 64
ITERATIONS = 4
HOMES = 2  # Clusters that each point is listed in, so that a query near a border still finds it.
TAG_DEPTH = 8
STRANGENESS = 40


def _lift(points: Vectors) -> Vectors:
    """Columns (p, −|p|²/2): their product with (q, 1) is largest for the point nearest to q."""
    return np.vstack([points.T, -0.5 * np.einsum("nd,nd->n", points, points)])


def _extend(queries: Vectors) -> Vectors:
    return np.hstack([queries, np.ones((len(queries), 1), np.float32)])


def k_means(points: Vectors, centroids: Vectors, iterations: int) -> Vectors:
    """Lloyd's algorithm, from a first guess. A cluster that empties is dropped."""
    for _ in range(iterations):
        nearest = (_extend(points) @ _lift(centroids)).argmax(axis=1)
        members = (nearest == np.flatnonzero(np.bincount(nearest))[:, None]).astype(np.float32)
        centroids = members @ points / members.sum(axis=1, keepdims=True)
    return centroids


def _group(clusters: NDArray[np.intp], count: int) -> list[NDArray[np.intp]]:
    order = clusters.astype(np.uint16).argsort(kind="stable")
    bounds = clusters[order].searchsorted(np.arange(count + 1))
    return [order[start:stop] for start, stop in pairwise(bounds)]


@dataclass(frozen=True, eq=False)
class Index:
    """A query is compared with the members of its nearest cluster only.

    Each point also has a random tag, and each query may bring a random taste for tags. That varies the
    choice among points that are about as near, at the cost of a few more dimensions.
    """

    points: Vectors
    centroids: Vectors
    homes: NDArray[np.intp]
    """(`HOMES`, points): the clusters that each point is listed in, nearest first."""

    @classmethod
    def of(cls, points: Vectors) -> Self:
        # A quarter of the usual √n clusters: each one searched costs a call as well as arithmetic.
        count = math.isqrt(len(points)) // 4 + 1
        sample = points[np.random.default_rng(0).permutation(len(points))[: count * SAMPLES_PER_CLUSTER]]
        centroids = k_means(sample, sample[:count], ITERATIONS)
        closeness = _extend(points) @ _lift(centroids)
        used, clusters = np.unique(closeness.argmax(axis=1), return_inverse=True)
        closeness = closeness[:, used]
        homes = [clusters]
        for _ in range(min(HOMES, len(used)) - 1):
            closeness[np.arange(len(points)), homes[-1]] = -np.inf
            homes.append(closeness.argmax(axis=1))
        return cls(points, centroids[used], np.array(homes))

    @cached_property
    def _radius(self) -> float:
        distances = np.linalg.norm(self.points[::8] - self.centroids[self.homes[0, ::8]], axis=1)
        return float(np.quantile(distances, 0.9))

    @cached_property
    def _clusters(self) -> list[tuple[NDArray[np.intp], Vectors]]:
        """The members of each, and their lifted points with their tags."""
        tags = np.random.default_rng(0).standard_normal((TAG_DEPTH, len(self.points)), np.float32)
        tagged = np.vstack([_lift(self.points), tags / np.linalg.norm(tags, axis=0)])
        members = [places % len(self.points) for places in _group(self.homes.ravel(), len(self.centroids))]
        return [(each, tagged.take(each, axis=1)) for each in members]

    def nearest(self, queries: Vectors, tastes: Vectors) -> NDArray[np.intp]:
        """With `tastes` of zero, the nearest points. Longer ones give chance more say."""
        extended = _extend(queries)
        clusters = (extended @ _lift(self.centroids)).argmax(axis=1)
        # Queries unlike any point would all pick the same outlier, so chance grows with the distance.
        beyond = np.linalg.norm(queries - self.centroids[clusters], axis=1, keepdims=True) - self._radius
        beyond = beyond.clip(min=0)
        extended = np.hstack([extended, tastes * (1 + STRANGENESS * beyond * (1 + 2 * beyond))])
        found = np.empty(len(queries), np.intp)
        for group, (members, points) in zip(
            _group(clusters, len(self.centroids)), self._clusters, strict=True
        ):
            if len(group):
                found[group] = members[(extended[group] @ points).argmax(axis=1)]
        return found
