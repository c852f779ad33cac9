"""How good a clustering is: against true classes, and by its own similarities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from docman.arrays import Integers, membership


@dataclass(frozen=True)
class Agreement:
    """Each is 1 when the clusters are the classes."""

    purity: float
    nmi: float
    rand: float
    pairwise_f: float


def agreement(classes: ArrayLike, clusters: ArrayLike) -> Agreement:
    """Compare each document's cluster with its true class."""
    from sklearn.metrics import cluster

    table = cluster.contingency_matrix(classes, clusters, sparse=True)
    (_, joined_wrongly), (parted_wrongly, joined_rightly) = cluster.pair_confusion_matrix(classes, clusters)
    mistakes = joined_wrongly + parted_wrongly
    return Agreement(
        purity=float(table.max(axis=0).sum() / table.sum()),
        nmi=float(cluster.normalized_mutual_info_score(classes, clusters)),
        rand=float(cluster.rand_score(classes, clusters)),
        pairwise_f=float(2 * joined_rightly / (2 * joined_rightly + mistakes)) if mistakes else 1.0,
    )


def pair_similarities(vectors: Any, clusters: Integers) -> tuple[float, float]:
    """The mean inner product of two rows in one cluster, and of two in different ones; 0 without such pairs.

    The vectors may be dense or sparse. The products within a set add up to the squared length of its
    sum, so no pair is visited.
    """
    vectors = sparse.csr_array(vectors, dtype=np.float64)
    sums = membership(clusters, clusters.max() + 1) @ vectors
    own_products = np.square(vectors.data).sum()
    products_within = np.square(sums.data).sum()  # these two include each row's product with itself
    all_products = np.square(sums.sum(axis=0)).sum()
    pairs_within = np.square(np.bincount(clusters)).sum()
    within = (products_within - own_products) / max(1, pairs_within - len(clusters))
    between = (all_products - products_within) / max(1, len(clusters) ** 2 - pairs_within)
    return float(within), float(between)
