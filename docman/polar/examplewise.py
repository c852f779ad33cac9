"""Orthogonalize the examples first, then sum them by category.

With K the examples' Gram matrix, T = (K + λ)^(-1/2) turns the examples X into nearly orthonormal rows T X.
The same T applied to their labels Y says how much of each row a category takes: weights = (T X)ᵀ (T Y).
As that needs only T², conjugate gradients find it without forming K.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import scipy.sparse as sp

from docman.polar.arrays import Floats, Mask, Matrix

RIDGE = 0.3
_RIDGE_DOUBLES_AT = 5000  # examples; among so many, some contradict each other
_SHARES_COUNT_FROM = 25  # examples a category
_ENOUGH = 100  # examples, from which a class needs no more help
_TOLERANCE = 0.02  # of the residual; a closer solution changes no guess that matters
_MOST_STEPS = 60
_WIDEST_EXACT_BLOCK = 512


def example_weights(blocks: Sequence[Matrix], members: Mask, importance: Floats) -> list[Floats]:
    """For each block of the examples' features, (n, d) and dense or sparse, its (d, k) weights.

    `members` is (n, k). `importance` is (n, k) too, and zero where nobody knows whether a row is a member.
    """
    totals = importance.sum(axis=0).clip(1e-9)
    # How often a category occurs among few labels says more about the questions than about the collection.
    discounted = (
        (importance * members).sum(axis=0) / totals / (1 + totals / (_SHARES_COUNT_FROM * len(totals)))
    )
    known = (importance > 0).astype(np.float32)
    ridge = RIDGE * (1 + len(members) / _RIDGE_DOUBLES_AT)
    ridges = (ridge / importance.max(axis=1, keepdims=True).clip(1e-9)).astype(np.float32)
    transposed = [block.T for block in blocks]
    rough_inverse = _rough_inverse(blocks[-1], ridges)

    def multiply(mixes: Floats) -> Floats:
        result = ridges * mixes
        for block, other in zip(blocks, transposed, strict=True):
            result += block @ (other @ mixes)
        return np.asarray(known * result)

    targets = (known * (members - discounted)).astype(np.float32)
    mixes = _solve(multiply, lambda residuals: known * rough_inverse(residuals), targets)
    return [block @ mixes for block in transposed]


def balanced_importance(members: Mask, weights: Floats | float = 1.0) -> Floats:
    """(n, 1) importances that keep the total of the rows' weights, and go halfway to equal classes."""
    weights = np.broadcast_to(weights, len(members))
    kinds = np.where(members.any(axis=1), members.argmax(axis=1), members.shape[1])
    balanced = weights * np.bincount(kinds, weights).clip(max=_ENOUGH)[kinds] ** -0.5
    return np.asarray(balanced * weights.sum() / balanced.sum(), np.float32)[:, None]


def _rough_inverse(block: Matrix, ridges: Floats) -> Callable[[Floats], Floats]:
    """Inverts K + λ as if all but a narrow dense block were orthonormal already.

    What examples share lies mostly in that block, so the number of steps hardly grows with theirs.
    """
    diagonal = 1 / (ridges + 1)
    if sp.issparse(block) or block.shape[1] > _WIDEST_EXACT_BLOCK:
        return lambda residuals: diagonal * residuals
    scaled = diagonal * block
    core = np.linalg.inv((scaled.T @ block) + np.eye(block.shape[1])).astype(scaled.dtype)
    return lambda residuals: diagonal * residuals - scaled @ (core @ (scaled.T @ residuals))


def _solve(
    multiply: Callable[[Floats], Floats], precondition: Callable[[Floats], Floats], targets: Floats
) -> Floats:
    """Preconditioned conjugate gradients on all columns at once; SciPy's take one at a time."""
    solution, residuals = np.zeros_like(targets), targets
    direction = precondition(residuals)
    start = energy = np.einsum("ij,ij->j", residuals, direction)
    for _ in range(_MOST_STEPS):
        if (energy <= _TOLERANCE**2 * start).all():
            break
        image = multiply(direction)
        step = energy / np.einsum("ij,ij->j", direction, image).clip(1e-30)
        solution, residuals = solution + step * direction, residuals - step * image
        corrected, before = precondition(residuals), energy
        energy = np.einsum("ij,ij->j", residuals, corrected)
        direction = corrected + energy / before.clip(1e-30) * direction
    return solution
