"""Hierarchical agglomerative clustering."""

import numpy as np
from numpy.typing import NDArray

from docman.clustering.arrays import Floats, Rows

Merges = NDArray[np.float64]


def merge_tree(vectors: Floats) -> Merges:
    """SciPy's linkage matrix (rows - 1, 4) under Ward's criterion, which is the cost of k-means."""
    from scipy.cluster.hierarchy import ward
    from scipy.spatial.distance import squareform
    from sklearn.metrics import euclidean_distances

    if len(vectors) < 2:
        return np.empty((0, 4))
    merges: Merges = ward(squareform(euclidean_distances(vectors), checks=False))
    return merges


def cut(merges: Merges, k: int) -> Rows:
    """Each leaf's cluster when at most `k` remain. Equal rows are never parted."""
    from scipy.cluster.hierarchy import fcluster

    if len(merges) == 0:
        return np.zeros(1, np.int32)
    labels: Rows = fcluster(merges, k, criterion="maxclust") - 1
    return labels
