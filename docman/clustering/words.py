"""Refine clusters by their words.

k-means sees only the topic dimensions, which blur the rarer words that tell near subjects apart.
Here each cluster gets a distribution over all words, and each document a share in every cluster.
`shares` is always (documents, clusters), with rows that add up to one.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from docman.clustering.arrays import Floats, Rows, membership
from docman.clustering.documents import Documents

_BACKGROUND = 0.5  # of a cluster's word distribution is that of all the documents
_SHARPNESS = 4
_NEIGHBOURS_SAY = 0.7
_SETTLED = 0.001  # share of the documents that may still change cluster
_WORDS_FOR_MERGING = 8000


def hard_shares(labels: Rows) -> Floats:
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]


def refine(documents: Documents, shares: Floats, rounds: int) -> Floats:
    """Alternate between counting each cluster's words and sharing out the documents by them."""
    before = shares.argmax(axis=1)
    for _ in range(rounds):
        revised = share_out(documents, documents.terms.T @ shares)
        after = revised.argmax(axis=1)
        if not np.bincount(after, minlength=shares.shape[1]).all():
            break  # the caller asked for this many clusters
        shares, changed, before = revised, np.mean(after != before), after
        if changed <= _SETTLED:
            break
    return shares


def share_out(documents: Documents, counts: Floats) -> Floats:
    """Shares from the clusters' word counts (terms, clusters), blended with those of the neighbours."""
    totals, overall = counts.sum(axis=0), counts.sum(axis=1, keepdims=True)
    lift = counts * (totals.sum() / np.maximum(totals, 1e-9)) / np.maximum(overall, 1e-9)
    evidence = documents.terms @ np.log((1 - _BACKGROUND) * lift + _BACKGROUND)
    shares = documents.with_neighbours(special.softmax(_SHARPNESS * evidence, axis=1), _NEIGHBOURS_SAY)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def information(terms: sparse.csr_array, shares: Floats) -> float:
    """The mutual information of a word and its document's cluster: the more, the better the clusters."""
    counts = _word_counts(terms, shares)
    return float((_surprise(counts.sum(axis=0)) - _surprise(counts).sum()) / counts.sum())


def merge_down(terms: sparse.csr_array, shares: Floats, k: int) -> Floats:
    """Join clusters until `k` are left, each time the pair whose words lose the least information by it."""
    counts, shares = _word_counts(terms, shares), shares.copy()
    counts = counts[:, np.argsort(-counts.sum(axis=0), kind="stable")[:_WORDS_FOR_MERGING]].copy(order="C")
    left = np.ones(len(counts), bool)

    def losses_with(cluster: int) -> NDArray[np.float64]:
        losses: NDArray[np.float64] = _surprise(counts + counts[cluster]) - own - own[cluster]
        losses[~left] = losses[cluster] = np.inf
        return losses

    own = _surprise(counts)
    losses = np.array([losses_with(cluster) for cluster in range(len(counts))])
    for _ in range(len(counts) - k):
        kept, gone = divmod(int(losses.argmin()), len(counts))
        counts[kept] += counts[gone]
        shares[:, kept] += shares[:, gone]
        own[kept], left[gone] = _surprise(counts[kept]), False
        losses[gone] = losses[:, gone] = np.inf
        losses[kept] = losses[:, kept] = losses_with(kept)
    return shares[:, left]


def _word_counts(terms: sparse.csr_array, shares: Floats) -> Floats:
    counts: Floats = (membership(shares.argmax(axis=1), shares.shape[1]) @ terms).toarray()
    return counts


def _surprise(counts: Floats) -> NDArray[np.float64]:
    """The entropy of each row of counts, times its total."""
    totals = counts.sum(axis=-1, dtype=np.float64)
    parts = (counts * np.log(counts + 1e-30)).sum(axis=-1, dtype=np.float64)
    return np.asarray(special.xlogy(totals, totals) - parts)
