"""Ridge regression, which is what orthogonalizing the examples before summing them comes to.

With K the Gram matrix of the examples X, T = (K + λ)^(-1/2) turns them into nearly orthonormal rows T X.
The same T applied to their labels Y says how much of each row a category takes:

    weights = (T X)ᵀ (T Y) = Xᵀ (K + λ)⁻¹ Y

The dual coefficients (K + λ)⁻¹ Y are found by conjugate gradients, which never form K.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from docman.arrays import Floats, Mask, Matrix

Operator = Callable[[Floats], Floats]  # multiplies by a matrix that is never formed

_WIDEST_PRECONDITIONER = 512  # columns; inverting a wider block costs more than the steps that it saves


@dataclass(frozen=True)
class RidgeParameters:
    penalty: float = 0.3  # λ
    penalty_doubles_at: int = 5000  # examples; among so many, some contradict each other
    # How often a category occurs among few labels says more about the questions than about the collection.
    # Its frequency is half believed at this many examples a category.
    prior_half_at: int = 25
    balanced_up_to: int = 100  # examples; a larger class is not weighed down any further
    tolerance: float = 0.02  # of the residual; a closer solution changes no guess that matters
    max_steps: int = 60


DEFAULTS = RidgeParameters()


def conjugate_gradients(
    multiply: Operator,
    targets: Floats,
    *,
    tolerance: float,
    max_steps: int,
    precondition: Operator = lambda residuals: residuals,
    reorthogonalize: bool = False,
) -> Floats:
    """Solve A x = targets for a symmetric positive definite A, by preconditioned conjugate gradients.

    `targets` is a vector, or a matrix whose columns are all solved at once (SciPy takes one at a time).
    Without a good preconditioner, float32 rounding undoes earlier steps; `reorthogonalize` prevents that.
    """

    def dot(left: Floats, right: Floats) -> Floats:
        return np.asarray(np.einsum("i...,i...->...", left, right))

    solution, residuals = np.zeros_like(targets), targets
    direction = precondition(residuals)
    error = dot(residuals, direction)  # the squared residual, in the preconditioner's norm
    small_enough = tolerance**2 * error
    earlier: list[tuple[Floats, Floats, Floats]] = []
    for _ in range(max_steps):
        if (error <= small_enough).all():
            break
        for old_direction, old_image, old_curvature in earlier:
            direction = direction - dot(direction, old_image) / old_curvature * old_direction
        image = multiply(direction)
        curvature = dot(direction, image).clip(1e-30)
        if reorthogonalize:
            earlier.append((direction, image, curvature))
        step = error / curvature
        solution = solution + step * direction
        residuals = residuals - step * image
        preconditioned = precondition(residuals)
        previous_error, error = error, dot(residuals, preconditioned)
        direction = preconditioned + error / previous_error.clip(1e-30) * direction
    return solution


def solver(
    blocks: Sequence[Matrix],
    sample_weight: Floats,
    parameters: RidgeParameters = DEFAULTS,
    kernel: Floats | None = None,
) -> Operator:
    """A function from (n, k) targets to their dual coefficients.

    `blocks` hold the examples' features, each (n, d) and dense or sparse. `sample_weight` is (n, k), and zero
    where nobody knows whether an example is in a class. `kernel` is K, if it happens to be at hand.
    """
    known = (sample_weight > 0).astype(np.float32)
    # In the dual form, weighing an example more is the same as giving it a smaller penalty.
    penalty = parameters.penalty * (1 + len(known) / parameters.penalty_doubles_at)
    penalties = (penalty / sample_weight.max(axis=1, keepdims=True).clip(1e-9)).astype(np.float32)

    if kernel is None:
        factors = [(block, block.T) for block in blocks]
        approximate_inverse = _woodbury_preconditioner(blocks, penalties)
    else:
        approximate_inverse = np.linalg.inv(kernel + np.diagflat(penalties)).__matmul__

    def multiply(coefficients: Floats) -> Floats:
        if kernel is None:
            by_kernel = sum(block @ (transposed @ coefficients) for block, transposed in factors)
        else:
            by_kernel = kernel @ coefficients
        return np.asarray(known * (by_kernel + penalties * coefficients))

    def solve(targets: Floats) -> Floats:
        return conjugate_gradients(
            multiply,
            known * targets,
            tolerance=parameters.tolerance,
            max_steps=parameters.max_steps,
            precondition=lambda residuals: known * approximate_inverse(residuals),
        )

    return solve


def ridge_weights(
    blocks: Sequence[Matrix], members: Mask, sample_weight: Floats, parameters: RidgeParameters = DEFAULTS
) -> list[Floats]:
    """For each block, its (d, k) weights. `members` is (n, k): whether each example is in each class."""
    dual = solver(blocks, sample_weight, parameters)(centred_targets(members, sample_weight, parameters))
    return [block.T @ dual for block in blocks]


def balanced_weights(
    members: Mask, weights: Floats | float = 1.0, parameters: RidgeParameters = DEFAULTS
) -> Floats:
    """(n, 1) sample weights that go halfway to equal classes, and keep the total of `weights`."""
    weights = np.broadcast_to(weights, len(members))
    classes = np.where(members.any(axis=1), members.argmax(axis=1), members.shape[1])
    class_sizes = np.bincount(classes, weights).clip(max=parameters.balanced_up_to)
    balanced = weights * class_sizes[classes] ** -0.5
    return np.asarray(balanced * weights.sum() / max(1e-9, balanced.sum()), np.float32)[:, None]


def centred_targets(members: Mask, sample_weight: Floats, parameters: RidgeParameters = DEFAULTS) -> Floats:
    """1 for a member and 0 for others, less the class's share of the examples. Less is subtracted as they grow many.

    There is no intercept, so what is not subtracted is learned as a preference for the common classes.
    """
    totals = sample_weight.sum(axis=0).clip(1e-9)
    shares = (sample_weight * members).sum(axis=0) / totals
    return np.asarray(members - shares / (1 + totals / (parameters.prior_half_at * len(totals))), np.float32)


def _woodbury_preconditioner(blocks: Sequence[Matrix], penalties: Floats) -> Operator:
    """Inverts K + λ by the Woodbury identity, as if the rows of the sparse blocks were orthonormal.

    What examples share lies mostly in the narrow dense blocks, so the number of steps hardly grows with theirs.
    """
    diagonal = 1 / (penalties + 1)
    narrow = [
        block for block in blocks if not sp.issparse(block) and block.shape[1] <= _WIDEST_PRECONDITIONER
    ]
    if not narrow:
        return lambda residuals: diagonal * residuals
    block = np.hstack(narrow)
    scaled = diagonal * block
    core = np.linalg.inv((scaled.T @ block) + np.eye(block.shape[1])).astype(scaled.dtype)
    return lambda residuals: diagonal * residuals - scaled @ (core @ (scaled.T @ residuals))
