"""k-means: docman chooses the seeds and the best restart, scikit-learn runs the iterations."""

import math
import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np

from docman.arrays import Floats, Integers, membership, sample
from docman.threads import thread_pools

Seeding = Literal["random", "k-means++", "hierarchical"]

_CANDIDATES = 1500  # seeds are chosen from a sample of this many rows,
_CANDIDATES_PER_SEED = 3  # or of this many for each seed if that is more
_OUTLIER_SHARE = 0.1  # of the sample is dropped, since an outlier as a seed makes a cluster of one
_OUTLIER_NEIGHBOUR = 3


@dataclass(frozen=True)
class Partition:
    """Each row's cluster (rows,), the clusters' means (k, dimensions), and the sum of squared distances."""

    labels: Integers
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


def nearest_centre(vectors: Floats, centres: Floats) -> Integers:
    """By Euclidean distance: the least |v - c|² is the greatest v·c - |c|²/2."""
    closeness = vectors @ centres.T - np.square(centres).sum(axis=1) / 2
    labels: Integers = closeness.argmax(axis=1).astype(np.int32)
    return labels


def converge(vectors: Floats, seeds: Floats, iterations: int = 100) -> Partition:
    """Lloyd's algorithm from the given seeds, until the centres stop moving or `iterations` are done."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    # Several threads would add up the centres in no fixed order, and one seed could give two results.
    with thread_pools().limit(limits=1, user_api="openmp"), warnings.catch_warnings():
        # Duplicate rows leave clusters empty, and `partition` drops those.
        warnings.simplefilter("ignore", ConvergenceWarning)
        fitted = KMeans(len(seeds), init=seeds, n_init=1, max_iter=iterations).fit(vectors)
    return partition(vectors, fitted.labels_)


def partition(vectors: Floats, labels: Integers) -> Partition:
    """The means and cost of a given assignment, with its clusters renumbered from the largest down."""
    sizes = np.bincount(labels)
    largest_first = np.argsort(-sizes, kind="stable")
    new_numbers = np.argsort(largest_first).astype(np.int32)
    labels = new_numbers[labels]
    sizes = sizes[largest_first][: np.count_nonzero(sizes)]
    centres = membership(labels, len(sizes)) @ vectors / sizes[:, None]
    squared_lengths = np.einsum("ij,ij->i", vectors, vectors).sum(dtype=np.float64)
    cost = squared_lengths - sizes @ np.square(centres).sum(axis=1)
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
    references = vectors[:: math.ceil(len(vectors) / _CANDIDATES)]
    distances = euclidean_distances(vectors, references, squared=True)
    to_neighbour = np.partition(distances, _OUTLIER_NEIGHBOUR, axis=1)[:, _OUTLIER_NEIGHBOUR]
    kept = np.argsort(to_neighbour, kind="stable")[:-dropped]
    return vectors[np.sort(kept)]
