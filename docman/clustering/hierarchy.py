"""Hierarchical agglomerative clustering."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Floats, Integers

Merges = NDArray[np.float64]
Tree: TypeAlias = "int | tuple[Tree, Tree]"  # a cluster, or two trees that merge


def merge_tree(vectors: Floats) -> Merges:
    """SciPy's linkage matrix (rows - 1, 4) under Ward's criterion, which is the cost of k-means."""
    from scipy.cluster.hierarchy import ward
    from scipy.spatial.distance import squareform
    from sklearn.metrics import euclidean_distances

    if len(vectors) < 2:
        return np.empty((0, 4))
    merges: Merges = ward(squareform(euclidean_distances(vectors), checks=False))
    return merges


def cut(merges: Merges, k: int) -> Integers:
    """Each leaf's cluster when at most `k` remain. Equal rows are never parted."""
    from scipy.cluster.hierarchy import fcluster

    if len(merges) == 0:
        return np.zeros(1, np.int32)
    labels: Integers = fcluster(merges, k, criterion="maxclust") - 1
    return labels


def tree_above(merges: Merges, clusters: Integers) -> Tree:
    """The merges that come after a `cut`, as nested pairs of its clusters."""
    trees: list[Tree] = clusters.tolist()  # as in the linkage matrix: the leaves, then one for each merge
    for left, right in merges[:, :2].astype(int).tolist():
        is_below_cut = trees[left] == trees[right]
        trees.append(trees[left] if is_below_cut else (trees[left], trees[right]))
    return trees[-1]
