"""k-means: docman chooses the seeds and the best restart, scikit-learn runs the iterations."""

import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from docman.clustering.arrays import Floats, Rows, membership, sample

Seeding = Literal["random", "k-means++", "hierarchical"]

_CANDIDATES = 1500
_CANDIDATES_PER_SEED = 3
_OUTLIER_SHARE = 0.1
_OUTLIER_NEIGHBOUR = 3


@dataclass(frozen=True)
class Partition:
    """Each row's cluster (rows,), the clusters' means (k, dimensions), and the sum of squared distances."""

    labels: Rows
    centres: Floats
    cost: float


def kmeans(
    vectors: Floats,
    k: int,
    *,
    seeding: Seeding = "k-means++",
    restarts: int = 3,
    iterations: int = 100,
    seed: int = 0,
) -> Partition:
    """Split dense rows, normally of unit length, into at most `k` clusters: the cheapest of `restarts` runs.

    There are fewer clusters when there are fewer different rows. Cluster 0 is the largest.
    """
    random = np.random.default_rng(seed)
    k = min(k, len(vectors))
    seed_sets = [choose_seeds(vectors, k, seeding, random) for _ in range(restarts)]
    return min((converge(vectors, seeds, iterations) for seeds in seed_sets), key=lambda run: run.cost)


def nearest_centre(vectors: Floats, centres: Floats) -> Rows:
    labels: Rows = (vectors @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1).astype(np.int32)
    return labels


def converge(vectors: Floats, seeds: Floats, iterations: int = 100) -> Partition:
    """Reassign and average from the given seeds, until the centres rest or `iterations` are done."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    # Several threads would add up the centres in no fixed order, and one seed could give two results.
    with _thread_pools().limit(limits=1, user_api="openmp"), warnings.catch_warnings():
        warnings.simplefilter(
            "ignore", ConvergenceWarning
        )  # duplicates leave clusters empty; those are dropped
        fitted = KMeans(len(seeds), init=seeds, n_init=1, max_iter=iterations).fit(vectors)
    return partition(vectors, fitted.labels_)


def partition(vectors: Floats, labels: Rows) -> Partition:
    """The means and cost of a given assignment, with its clusters renumbered from the largest down."""
    sizes = np.bincount(labels)
    order = np.argsort(-sizes, kind="stable")
    labels = np.argsort(order).astype(np.int32)[labels]
    sizes = sizes[order][: np.count_nonzero(sizes)]
    centres = membership(labels, len(sizes)) @ vectors / sizes[:, None]
    total = np.einsum("ij,ij->i", vectors, vectors).sum(dtype=np.float64)
    cost = total - sizes @ np.square(centres).sum(axis=1)
    return Partition(labels, centres.astype(np.float32), max(0.0, float(cost)))


def choose_seeds(vectors: Floats, k: int, seeding: Seeding, random: np.random.Generator) -> Floats:
    """Pick `k` starting centres from a sample of the rows, leaving out its outliers."""
    candidates = vectors[sample(len(vectors), max(_CANDIDATES, _CANDIDATES_PER_SEED * k), random)]
    candidates = _without_outliers(candidates, keep=k)
    if seeding == "random":
        return candidates[sample(len(candidates), k, random)]
    if seeding == "hierarchical":
        from docman.clustering.hierarchy import cut, merge_tree

        return partition(candidates, cut(merge_tree(candidates), k)).centres
    from sklearn.cluster import kmeans_plusplus

    seeds: Floats = kmeans_plusplus(candidates, k, random_state=random.integers(2**31))[0]
    return seeds


def _without_outliers(vectors: Floats, keep: int) -> Floats:
    """Drop the rows that lie farthest from their third neighbour, leaving at least `keep`."""
    from sklearn.metrics import euclidean_distances

    dropped = min(int(_OUTLIER_SHARE * len(vectors)), len(vectors) - keep)
    if dropped == 0:
        return vectors
    distances = euclidean_distances(vectors, vectors[:: -(-len(vectors) // _CANDIDATES)], squared=True)
    isolation = np.partition(distances, _OUTLIER_NEIGHBOUR, axis=1)[:, _OUTLIER_NEIGHBOUR]
    return vectors[np.sort(np.argsort(isolation, kind="stable")[:-dropped])]


@cache
def _thread_pools() -> Any:
    """Finding the pools takes longer than a small k-means. Call it once scikit-learn has loaded its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
