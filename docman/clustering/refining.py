"""Refine clusters by their words, with a multinomial mixture fitted by expectation-maximisation (EM).

k-means sees only the topic dimensions, which blur the rarer words that tell near subjects apart.
Here each cluster gets a distribution over all words, and each document a share in every cluster.
`shares` is always (documents, clusters), with rows that add up to one.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from docman.arrays import Floats, Integers, membership
from docman.clustering.documents import Documents

_SMOOTHING = 0.5  # Jelinek–Mercer: this share of a cluster's word distribution is the whole collection's
_INVERSE_TEMPERATURE = 4  # of the softmax; term vectors have length one, so raw scores differ too little
_NEIGHBOUR_WEIGHT = 0.7  # how much of a document's shares comes from its neighbours
_TOLERANCE = 0.001  # EM stops once no more than this share of the documents changes cluster
_WORDS_FOR_MERGING = 8000  # the commonest words are enough to compare clusters


def hard_shares(labels: Integers) -> Floats:
    """One-hot shares: each document wholly in its own cluster."""
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]


def refine(documents: Documents, shares: Floats, rounds: int) -> Floats:
    """Run up to `rounds` steps of EM: count each cluster's words, then reassign the documents by them."""
    labels = shares.argmax(axis=1)
    for _ in range(rounds):
        new_shares = posterior_shares(documents, word_counts=documents.terms.T @ shares)
        new_labels = new_shares.argmax(axis=1)
        sizes = np.bincount(new_labels, minlength=shares.shape[1])
        if not sizes.all():
            break  # this step would empty a cluster, and the caller asked for this many
        changed = np.mean(new_labels != labels)
        shares, labels = new_shares, new_labels
        if changed <= _TOLERANCE:
            break
    return shares


def posterior_shares(documents: Documents, word_counts: Floats) -> Floats:
    """The E step: shares from the clusters' word counts (terms, clusters), blended with the neighbours'."""
    cluster_totals = word_counts.sum(axis=0)
    word_totals = word_counts.sum(axis=1, keepdims=True)
    # Lift: a word's probability in a cluster, over its probability in the whole collection.
    inverse_cluster_shares = cluster_totals.sum() / np.maximum(cluster_totals, 1e-9)
    lift = word_counts * inverse_cluster_shares / np.maximum(word_totals, 1e-9)
    log_likelihoods = documents.terms @ np.log((1 - _SMOOTHING) * lift + _SMOOTHING)
    own_shares = special.softmax(_INVERSE_TEMPERATURE * log_likelihoods, axis=1)
    shares = documents.with_neighbours(own_shares, _NEIGHBOUR_WEIGHT)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def mutual_information(terms: sparse.csr_array, shares: Floats) -> float:
    """The mutual information of a word and its document's cluster: the more, the better the clusters."""
    counts = _word_counts(terms, shares)
    overall = _total_entropy(counts.sum(axis=0))
    within_clusters = _total_entropy(counts).sum()
    return float((overall - within_clusters) / counts.sum())


def merge_down(terms: sparse.csr_array, shares: Floats, k: int) -> Floats:
    """Merge clusters until `k` are left, by the agglomerative information bottleneck.

    Each step merges the pair whose merging loses the least mutual information.
    """
    counts = _word_counts(terms, shares)
    commonest = np.argsort(-counts.sum(axis=0), kind="stable")[:_WORDS_FOR_MERGING]
    counts = counts[:, commonest].copy(order="C")
    shares = shares.copy()
    entropies = _total_entropy(counts)
    remains = np.ones(len(counts), bool)

    def losses_with(cluster: int) -> NDArray[np.float64]:
        merged = _total_entropy(counts + counts[cluster])
        losses: NDArray[np.float64] = merged - entropies - entropies[cluster]
        losses[~remains] = losses[cluster] = np.inf
        return losses

    losses = np.array([losses_with(cluster) for cluster in range(len(counts))])
    for _ in range(len(counts) - k):
        kept, absorbed = divmod(int(losses.argmin()), len(counts))
        counts[kept] += counts[absorbed]
        shares[:, kept] += shares[:, absorbed]
        entropies[kept] = _total_entropy(counts[kept])
        remains[absorbed] = False
        losses[absorbed] = losses[:, absorbed] = np.inf
        losses[kept] = losses[:, kept] = losses_with(kept)
    return shares[:, remains]


def _word_counts(terms: sparse.csr_array, shares: Floats) -> Floats:
    """(clusters, terms), with each document counted in its best cluster alone."""
    counts: Floats = (membership(shares.argmax(axis=1), shares.shape[1]) @ terms).toarray()
    return counts


def _total_entropy(counts: Floats) -> NDArray[np.float64]:
    """The entropy of each row of counts, times the row's total: n log n - sum(c log c)."""
    totals = counts.sum(axis=-1, dtype=np.float64)
    parts = (counts * np.log(counts + 1e-30)).sum(axis=-1, dtype=np.float64)
    return np.asarray(special.xlogy(totals, totals) - parts)
