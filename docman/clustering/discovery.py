"""Find the topics of documents: flat by k-means, or as a tree by agglomerative clustering."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from docman.clustering import words
from docman.clustering.arrays import Floats, Rows, sample
from docman.clustering.documents import Documents
from docman.clustering.hierarchy import Tree, cut, merge_tree, top_of
from docman.clustering.kmeans import Partition, Seeding, converge, kmeans, nearest_centre, partition
from docman.threads import in_place_of_blas_threads

MOST_TOPICS = 200
SAMPLE = 20_000
"""Topics are found among this many documents. The others then join them by their words."""
AGGLOMERATED = 3000
"""Above this many documents, agglomerative clustering runs over k-means centres."""

_CENTRES = 400
_SPARE_CLUSTERS = 1.5
_ROUNDS_BEFORE_MERGING, _ROUNDS_AFTER_MERGING, _LAST_ROUNDS, _ROUNDS_OVER_ALL = 4, 2, 8, 2
_COUNTS_TRIED = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 25, 32, 40, 50)
_SAMPLE_FOR_KMEANS, _SAMPLE_FOR_COUNT = 6000, 1500
_DOCUMENTS_FOR_THREADS = 3000
_SMALLEST_MEAN_SIZE = 3
_NEARLY_BEST = 0.97


@dataclass(frozen=True)
class Effort:
    """How k-means runs. The same values and documents give the same topics."""

    seeding: Seeding
    restarts: int
    iterations: int
    seed: int


def flat_topics(documents: Documents, k: int | None, effort: Effort) -> Floats:
    """Each document's share in each topic: (documents, at most k), with rows that add up to one."""
    random = np.random.default_rng(effort.seed)
    drawn = documents.select(sample(len(documents), SAMPLE, random))
    vectors = drawn.smoothed()
    k = k or choose_count(drawn, vectors, random)

    def finish(start: Partition) -> tuple[float, Floats]:
        shares = words.refine(drawn, words.hard_shares(start.labels), _ROUNDS_BEFORE_MERGING)
        shares = words.refine(drawn, words.merge_down(drawn.terms, shares, k), _ROUNDS_AFTER_MERGING)
        return words.information(drawn.terms, shares), shares

    # k-means often splits one subject and joins two others. With clusters to spare it only splits,
    # and merging mends that.
    starts = [
        _one_run(vectors, math.ceil(_SPARE_CLUSTERS * k), effort, random) for _ in range(effort.restarts)
    ]
    finished = (
        in_place_of_blas_threads(finish, starts)
        if len(drawn) >= _DOCUMENTS_FOR_THREADS
        else map(finish, starts)
    )
    _, best = max(finished, key=lambda run: run[0])
    if drawn is documents:
        return words.refine(drawn, best, _LAST_ROUNDS)
    return words.refine(documents, words.share_out(documents, drawn.terms.T @ best), _ROUNDS_OVER_ALL)


def topic_tree(documents: Documents, k: int | None, effort: Effort) -> tuple[Rows, Tree]:
    """Each document's cluster once at most `k` are left, and how those go on to merge."""
    random = np.random.default_rng(effort.seed)
    vectors = documents.smoothed()
    k = k or choose_count(documents, vectors, random)
    leaves = vectors
    leaf_of: Rows = np.arange(len(vectors), dtype=np.int32)
    if len(vectors) > AGGLOMERATED:
        joined = _one_run(vectors, _CENTRES, effort, random)
        leaves, leaf_of = joined.centres, joined.labels
    merges = merge_tree(leaves)
    clusters = cut(merges, k)
    return clusters[leaf_of], top_of(merges, clusters)


def choose_count(documents: Documents, vectors: Floats, random: np.random.Generator) -> int:
    """The fewest clusters that keep neighbours together nearly as well as any number does.

    The measure is modularity: the share of the graph's links that stay inside a cluster, less the share
    that would by chance. Unlike the cost of k-means, it falls again when there are too many clusters.
    """
    counts = [count for count in _COUNTS_TRIED if count * _SMALLEST_MEAN_SIZE <= len(vectors)]
    links = documents.graph.tocoo()
    if not counts or not links.data.any():
        return 1
    weights = links.data / links.data.sum()
    degrees = np.bincount(links.row, weights, minlength=len(vectors))
    drawn = vectors[sample(len(vectors), _SAMPLE_FOR_COUNT, random)]
    merges = merge_tree(drawn)

    def modularity(count: int) -> float:
        labels = nearest_centre(
            vectors, converge(drawn, partition(drawn, cut(merges, count)).centres).centres
        )
        inside = weights @ (labels[links.row] == labels[links.col])
        return float(inside - np.square(np.bincount(labels, degrees)).sum())

    scores = {1: 0.0} | {count: modularity(count) for count in counts}
    return next(count for count, score in scores.items() if score >= _NEARLY_BEST * max(scores.values()))


def _one_run(vectors: Floats, k: int, effort: Effort, random: np.random.Generator) -> Partition:
    """k-means on a sample, whose centres then take all rows."""
    drawn = vectors[sample(len(vectors), _SAMPLE_FOR_KMEANS, random)]
    seed = int(random.integers(2**31))
    found = kmeans(drawn, k, seeding=effort.seeding, restarts=1, iterations=effort.iterations, seed=seed)
    return found if len(drawn) == len(vectors) else partition(vectors, nearest_centre(vectors, found.centres))
