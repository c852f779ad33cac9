"""The polar factor P = (M Mᵀ)^(-1/2) M: the nearest matrix to M whose rows are orthonormal."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from docman.errors import InputError
from docman.polar.arrays import Floats, Matrix, dense

# A direction whose squared singular value is below this share of the largest is rounding noise.
_NOISE = 1e-12
# Each step multiplies a small singular value by 1.5, so the smallest that counts needs about 40.
_MOST_STEPS = 100
_TOLERANCE = 1e-10
_LANCZOS_BREAKDOWN = 1e-4


def orthogonalize(rows: Matrix) -> Floats:
    """The polar factor of a (k, d) matrix, as a dense (k, d) array of float32, or float64 if given that.

    Rows that are not independent cannot all become orthonormal. They give the nearest partial
    isometry: an empty row stays empty, and equal rows stay equal, sharing one unit direction.
    """
    matrix = dense(rows)
    precise = matrix.astype(np.float64)
    result = bjorck_bowie(precise @ precise.T) @ precise
    return result.astype(np.result_type(matrix.dtype, np.float32))


def bjorck_bowie(gram: Floats) -> Floats:
    """The (k, k) matrix T for which T M is the polar factor of M, given M Mᵀ.

    Runs N ← 1.5 N − 0.5 N Nᵀ N on N = T M. Only T is updated, so a step costs nothing per word.
    """
    if not np.isfinite(gram).all():
        raise InputError("Cannot orthogonalize rows that hold NaN or infinity; remove those values first.")
    gram = (gram.astype(np.float64) + gram.T) / 2  # a sparse product can be lopsided in its last bit
    values, basis = np.linalg.eigh(gram)
    if not len(values) or values[-1] <= 0:
        return np.zeros_like(gram)
    # Left in, the rounding noise of dependent rows would grow into directions of its own.
    span = basis[:, values > _NOISE * values[-1]]
    # The iteration converges only from a norm of at most one.
    transform = span.T / np.sqrt(values[-1])
    products = transform @ gram @ transform.T
    identity = np.eye(len(products))
    for _ in range(_MOST_STEPS):
        if np.abs(products - identity).max() < _TOLERANCE:
            return np.asarray(span @ transform)
        step = 1.5 * identity - 0.5 * products
        transform, products = step @ transform, step @ products @ step.T
    raise ArithmeticError("The Björck–Bowie iteration did not converge.")


def inverse_root(gram: Floats, ridge: float = 0.0, *, power: float = 0.5) -> Floats:
    """(K + ridge)^-power in float64, for a symmetric positive semi-definite K. Null directions stay zero."""
    values, basis = np.linalg.eigh(gram.astype(np.float64))
    values = values.clip(0) + ridge
    kept = values > _NOISE * values.max(initial=0)
    return np.asarray((basis[:, kept] / values[kept] ** power) @ basis[:, kept].T)


def inverse_root_times(
    multiply: Callable[[Floats], Floats],
    vectors: Floats,
    ridge: float,
    steps: int = 12,
    *,
    power: float = 0.5,
) -> Floats:
    """(K + ridge)^-power @ vectors in float32, by Lanczos, so that K is never formed.

    `vectors` is (n,) or (n, k), and `multiply` returns K @ x for a float32 x of that same shape.
    Columns are solved side by side, with one call of `multiply` a step.
    """
    columns = np.ascontiguousarray(np.atleast_2d(vectors.T), dtype=np.float32)
    count, size = columns.shape
    steps = min(steps, size)
    if not steps:
        return np.zeros(vectors.shape, np.float32)
    lengths = np.linalg.norm(columns, axis=1, keepdims=True)
    basis = np.zeros((count, steps, size), np.float32)
    projected = np.zeros((count, steps, steps))
    current = columns / np.where(lengths > 0, lengths, 1)
    for step in range(steps):
        basis[:, step] = current
        done = basis[:, : step + 1]
        image = multiply(np.ascontiguousarray(current.T).reshape(vectors.shape))
        rest = np.atleast_2d(image.T).astype(np.float32)[:, :, None]
        scale = np.linalg.norm(rest, axis=1)
        for _ in range(2):  # once is not enough to keep a float32 basis orthogonal
            overlap = done @ rest
            projected[:, step, : step + 1] += overlap[:, :, 0]
            rest = rest - done.transpose(0, 2, 1) @ overlap
        remaining = np.linalg.norm(rest, axis=1)
        alive = remaining > _LANCZOS_BREAKDOWN * scale
        if not alive.any():
            break
        current = np.where(alive, rest[:, :, 0] / np.where(alive, remaining, 1), 0)
    # eigh, inside inverse_root, reads only the lower triangle, which is the one filled above.
    mix = np.array([inverse_root(small, ridge, power=power)[0] for small in projected], dtype=np.float32)
    result = lengths * (mix[:, None, :] @ basis)[:, 0]
    return np.ascontiguousarray(result.T, dtype=np.float32).reshape(vectors.shape)
