"""A random forest whose nodes split by two orthogonalised vectors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from docman.arrays import Floats, Integers, Matrix
from docman.polar.textbook import polar_rows

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class ForestParameters:
    trees: int = 50
    column_share: float = 0.5  # of the features that each tree sees
    max_examples: int = 2000  # in a tree's bootstrap sample
    max_depth: int = 16


DEFAULTS = ForestParameters()


@dataclass(frozen=True)
class Leaf:
    shares: Floats  # of each class among the examples that came here


@dataclass(frozen=True)
class Fork:
    """Sends a vector left when its projection on `direction` exceeds `threshold`."""

    direction: Floats  # the left row less the right one, over the tree's columns
    threshold: float
    left: Fork | Leaf
    right: Fork | Leaf


@dataclass(frozen=True)
class Forest:
    trees: list[tuple[Integers, Fork | Leaf]]  # the columns that a tree sees, and its root
    count: int  # of classes

    def votes(self, vectors: Matrix) -> Floats:
        """Each class's share of the trees' votes for dense or sparse (n, d) vectors: (n, count)."""
        votes = np.zeros((vectors.shape[0], self.count))
        for start in range(0, len(votes), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            block = vectors[part]
            for columns, root in self.trees:
                _descend(root, block[:, columns], np.arange(block.shape[0]), votes[part])
        return votes / len(self.trees)


def grow_forest(
    examples: Matrix, classes: Integers, count: int, parameters: ForestParameters = DEFAULTS, *, seed: int = 0
) -> Forest:
    """Grow each tree on its own bootstrap sample of the (n, d) examples and its own share of the columns."""
    random = np.random.default_rng(seed)
    used = np.flatnonzero(np.asarray(abs(examples).sum(axis=0)).ravel())
    width = max(2, round(parameters.column_share * len(used)))
    grown = []
    for _ in range(parameters.trees):
        columns = np.sort(random.permutation(used)[:width])
        rows = _bootstrap(classes, parameters.max_examples, random)
        root = _grow(examples[rows][:, columns], classes[rows], count, random, parameters.max_depth)
        grown.append((columns, root))
    return Forest(grown, count)


def _bootstrap(classes: Integers, most: int, random: np.random.Generator) -> Integers:
    """A stratified bootstrap: it draws within each class, so that every tree knows even a class of one example."""
    share = min(1, most / len(classes))
    members = (np.flatnonzero(classes == name) for name in np.unique(classes))
    return np.concatenate([random.choice(rows, max(1, round(share * len(rows)))) for rows in members])


def _grow(
    examples: Matrix, classes: Integers, count: int, random: np.random.Generator, depth: int
) -> Fork | Leaf:
    leaf = Leaf(np.bincount(classes, minlength=count) / len(classes))
    present = np.flatnonzero(leaf.shares)
    if len(present) == 1 or depth == 0:
        return leaf
    # Split the classes into two random halves, and separate those by textbook PO.
    on_right = np.isin(classes, random.permutation(present)[: len(present) // 2])
    left_row, right_row = polar_rows(examples, on_right.astype(np.intp), 2)
    direction = left_row - right_row
    projections = examples @ direction
    threshold = float(projections[on_right].mean() + projections[~on_right].mean()) / 2
    left = projections > threshold
    if left.all() or not left.any():
        return leaf
    branches = (_grow(examples[side], classes[side], count, random, depth - 1) for side in (left, ~left))
    return Fork(direction, threshold, *branches)


def _descend(node: Fork | Leaf, vectors: Matrix, rows: Integers, votes: Floats) -> None:
    if isinstance(node, Leaf):
        votes[rows] += node.shares
    elif len(rows):
        left = vectors[rows] @ node.direction > node.threshold
        _descend(node.left, vectors, rows[left], votes)
        _descend(node.right, vectors, rows[~left], votes)
