"""Find the topics of documents: flat by k-means, or as a tree by agglomerative clustering."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from docman.arrays import Floats, Integers, sample
from docman.clustering import refining
from docman.clustering.documents import Documents
from docman.clustering.hierarchy import Tree, cut, merge_tree, tree_above
from docman.clustering.kmeans import Partition, Seeding, converge, kmeans, nearest_centre, partition
from docman.threads import in_place_of_blas_threads

MOST_TOPICS = 200
SAMPLE = 20_000
"""Topics are found among this many documents. The others then join them by their words."""
MOST_LEAVES = 3000
"""Above this many documents, the leaves of the tree are k-means centres rather than documents."""

_CENTRES = 400  # the number of those leaves
_OVERCLUSTERING = 1.5  # k-means makes this many times the clusters asked for
# Steps of EM: on the extra clusters, after merging them, on the best restart, and on all beyond the sample.
_ROUNDS_BEFORE_MERGING = 4
_ROUNDS_AFTER_MERGING = 2
_ROUNDS_ON_BEST = 8
_ROUNDS_ON_ALL = 2
_SAMPLE_FOR_KMEANS = 6000
_DOCUMENTS_FOR_THREADS = 3000  # with fewer, threads cost more than they save

# Choosing the number of clusters.
_COUNTS_TRIED = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 25, 32, 40, 50)
_SAMPLE_FOR_COUNT = 1500
_SMALLEST_MEAN_SIZE = 3  # documents a cluster
_NEARLY_BEST = 0.97  # of the best modularity


@dataclass(frozen=True)
class KMeansParameters:
    """How k-means runs. The same parameters and documents give the same topics."""

    seeding: Seeding
    restarts: int
    iterations: int
    seed: int


def flat_topics(documents: Documents, k: int | None, parameters: KMeansParameters) -> Floats:
    """Each document's share in each topic: (documents, at most k), with rows that add up to one."""
    random = np.random.default_rng(parameters.seed)
    sampled = documents.select(sample(len(documents), SAMPLE, random))
    vectors = sampled.smoothed()
    k = k or choose_count(sampled, vectors, random)

    def refine_and_merge(start: Partition) -> tuple[float, Floats]:
        shares = refining.hard_shares(start.labels)
        shares = refining.refine(sampled, shares, _ROUNDS_BEFORE_MERGING)
        shares = refining.merge_down(sampled.terms, shares, k)
        shares = refining.refine(sampled, shares, _ROUNDS_AFTER_MERGING)
        return refining.mutual_information(sampled.terms, shares), shares

    # k-means often splits one subject and joins two others. Given more clusters than are wanted it only
    # splits, and merging mends that.
    extra_k = math.ceil(_OVERCLUSTERING * k)
    starts = [_sampled_kmeans(vectors, extra_k, parameters, random) for _ in range(parameters.restarts)]
    restarts = (
        in_place_of_blas_threads(refine_and_merge, starts)
        if len(sampled) >= _DOCUMENTS_FOR_THREADS
        else map(refine_and_merge, starts)
    )
    _, best = max(restarts, key=lambda restart: restart[0])
    if sampled is documents:
        return refining.refine(documents, best, _ROUNDS_ON_BEST)
    shares_of_all = refining.posterior_shares(documents, word_counts=sampled.terms.T @ best)
    return refining.refine(documents, shares_of_all, _ROUNDS_ON_ALL)


def topic_tree(documents: Documents, k: int | None, parameters: KMeansParameters) -> tuple[Integers, Tree]:
    """Each document's cluster once at most `k` are left, and how those clusters go on to merge."""
    random = np.random.default_rng(parameters.seed)
    vectors = documents.smoothed()
    k = k or choose_count(documents, vectors, random)
    leaves = vectors
    leaf_of_document: Integers = np.arange(len(vectors), dtype=np.int32)
    if len(vectors) > MOST_LEAVES:
        centres = _sampled_kmeans(vectors, _CENTRES, parameters, random)
        leaves, leaf_of_document = centres.centres, centres.labels
    merges = merge_tree(leaves)
    cluster_of_leaf = cut(merges, k)
    return cluster_of_leaf[leaf_of_document], tree_above(merges, cluster_of_leaf)


def choose_count(documents: Documents, vectors: Floats, random: np.random.Generator) -> int:
    """The fewest clusters that keep neighbours together nearly as well as any number does.

    The measure is modularity: the share of the graph's links that stay inside a cluster, less the share
    that would by chance. Unlike the cost of k-means, it gets worse again when there are too many clusters.
    """
    counts = [count for count in _COUNTS_TRIED if count * _SMALLEST_MEAN_SIZE <= len(vectors)]
    links = documents.graph.tocoo()
    if not counts or not links.data.any():
        return 1
    link_weights = links.data / links.data.sum()
    degrees = np.bincount(links.row, link_weights, minlength=len(vectors))
    sampled = vectors[sample(len(vectors), _SAMPLE_FOR_COUNT, random)]
    merges = merge_tree(sampled)  # one tree seeds k-means for every count

    def modularity(count: int) -> float:
        seeds = partition(sampled, cut(merges, count)).centres
        labels = nearest_centre(vectors, converge(sampled, seeds).centres)
        inside = link_weights @ (labels[links.row] == labels[links.col])
        by_chance = np.square(np.bincount(labels, degrees)).sum()
        return float(inside - by_chance)

    scores = {1: 0.0} | {count: modularity(count) for count in counts}
    good_enough = _NEARLY_BEST * max(scores.values())
    return next(count for count, score in scores.items() if score >= good_enough)


def _sampled_kmeans(
    vectors: Floats, k: int, parameters: KMeansParameters, random: np.random.Generator
) -> Partition:
    """One run of k-means on a sample. Every row then joins its nearest centre."""
    sampled = vectors[sample(len(vectors), _SAMPLE_FOR_KMEANS, random)]
    seed = int(random.integers(2**31))
    found = kmeans(
        sampled, k, seeding=parameters.seeding, restarts=1, iterations=parameters.iterations, seed=seed
    )
    if len(sampled) == len(vectors):
        return found
    return partition(vectors, nearest_centre(vectors, found.centres))
