"""The polar factor P = (M Mᵀ)^(-1/2) M: the nearest matrix to M whose rows are orthonormal."""

from __future__ import annotations

import numpy as np

from docman.arrays import Floats, Matrix, dense
from docman.errors import InputError

# A direction whose squared singular value is below this share of the largest is rounding noise.
_NOISE = 1e-12
# Each step multiplies a small singular value by 1.5, so the smallest that counts needs about 40.
_MOST_STEPS = 100
_TOLERANCE = 1e-10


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


def inverse_root(gram: Floats, ridge: float = 0.0) -> Floats:
    """(K + ridge)^(-1/2) in float64, for a symmetric positive semi-definite K. Null directions stay zero."""
    values, basis = np.linalg.eigh(gram.astype(np.float64))
    values = values.clip(0) + ridge
    kept = values > _NOISE * values.max(initial=0)
    return np.asarray((basis[:, kept] / np.sqrt(values[kept])) @ basis[:, kept].T)
