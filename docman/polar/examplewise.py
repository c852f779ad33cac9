"""Orthogonalize the examples first, then sum them by category.

With K the examples' Gram matrix, T = (K + λ)^(-1/2) turns the examples X into nearly orthonormal rows T X.
The same T applied to their labels Y says how much of each row a category takes: weights = (T X)ᵀ (T Y).
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from docman.polar.arrays import Floats, Mask, Matrix
from docman.polar.orthogonal import inverse_root_times

RIDGE = 0.3
_STEPS = 24
_COLUMNS_AT_ONCE = 32  # bounds the memory of the Lanczos bases


def example_weights(blocks: Sequence[Matrix], members: Mask, importance: Floats) -> list[Floats]:
    """For each block of the examples' features, (n, d) and dense or sparse, its (d, k) weights.

    `members` is (n, k). `importance` is (n, k) too, and zero where nobody knows whether a row is a member.
    """
    mean = (importance * members).sum(axis=0) / importance.sum(axis=0).clip(1e-9)
    roots = np.sqrt(importance, dtype=np.float32)
    targets = roots * (members - mean)
    transposed = [block.T for block in blocks]

    def mix(columns: slice) -> Floats:
        scale = roots[:, columns]

        def gram_times(vectors: Floats) -> Floats:
            scaled = scale * vectors
            products = (block @ (other @ scaled) for block, other in zip(blocks, transposed, strict=True))
            return np.asarray(scale * sum(products))

        return scale * inverse_root_times(gram_times, targets[:, columns], RIDGE, _STEPS, power=1)

    starts = range(0, members.shape[1], _COLUMNS_AT_ONCE)
    mixes = np.hstack([mix(slice(start, start + _COLUMNS_AT_ONCE)) for start in starts])
    return [block @ mixes for block in transposed]


def balanced_importance(members: Mask, weights: Floats | float = 1.0) -> Floats:
    """(n, 1) importances that keep the total of the rows' weights, and go halfway to equal classes."""
    weights = np.broadcast_to(weights, len(members))
    kinds = np.where(members.any(axis=1), members.argmax(axis=1), members.shape[1])
    balanced = weights * np.bincount(kinds, weights)[kinds] ** -0.5
    return np.asarray(balanced * weights.sum() / balanced.sum(), np.float32)[:, None]
