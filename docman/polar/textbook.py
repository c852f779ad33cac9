"""Textbook Polar Orthogonalization: sum each category's examples, then orthogonalize the sums."""

from __future__ import annotations

import numpy as np

from docman.arrays import Floats, Integers, Matrix, dense, largest, membership, unit_rows
from docman.polar.orthogonal import orthogonalize


def category_sums(vectors: Matrix, classes: Integers, count: int) -> Floats:
    """The (count, d) sums of the (n, d) vectors of each class. A negative class joins no sum."""
    return dense(membership(classes, count) @ vectors)


def polar_rows(vectors: Matrix, classes: Integers, count: int, *, balanced: bool = True) -> Floats:
    """One orthonormal row for each class, (count, d). Scores are `vectors @ rows.T`.

    `balanced` scales the sums to one length first, so that a large category does not outweigh a small one.
    """
    sums = category_sums(vectors, classes, count)
    return orthogonalize(unit_rows(sums) if balanced else sums)


def defining_terms(rows: Floats, limit: int) -> list[Integers]:
    """For each orthogonal row, the columns that define it, strongest first.

    These are its positive coefficients, less the generic terms that are positive in other rows too.
    Among many rows nearly every word is faintly positive in a second one, so a rival's coefficient
    counts only from a third of this row's.
    """
    second_largest = np.partition(rows, -2, axis=0)[-2] if len(rows) > 1 else np.zeros(rows.shape[1])
    distinctive = np.where(rows > 3 * second_largest.clip(0), rows, 0)
    found = []
    for row in distinctive:
        strongest = largest(row, limit)
        found.append(strongest[row[strongest] > 0])
    return found
