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
    multiply: Callable[[Floats], Floats], vector: Floats, ridge: float, steps: int = 12, *, power: float = 0.5
) -> Floats:
    """(K + ridge)^-power @ vector in float32, by Lanczos. `multiply` gives K @ x, so K is never formed."""
    length = float(np.linalg.norm(vector))
    if not length:
        return np.zeros(len(vector), np.float32)
    steps = min(steps, len(vector))
    basis, projected = np.zeros((steps, len(vector)), np.float32), np.zeros((steps, steps))
    current = vector / length
    for step in range(steps):
        basis[step] = current
        done, rest = basis[: step + 1], multiply(basis[step])
        scale = np.linalg.norm(rest)
        for _ in range(2):  # once is not enough to keep a float32 basis orthogonal
            overlap = done @ rest
            projected[step, : step + 1] += overlap
            rest = rest - overlap @ done
        if (remaining := np.linalg.norm(rest)) <= _LANCZOS_BREAKDOWN * scale:
            break
        current = rest / remaining
    # eigh, inside inverse_root, reads only the lower triangle, which is the one filled above.
    return np.asarray(length * inverse_root(projected, ridge, power=power)[0] @ basis, np.float32)
