"""Array types and the small operations that every learner needs."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  # a dense array or a SciPy sparse matrix, which has no type stubs


def dense(matrix: Matrix) -> Floats:
    return np.asarray(matrix.toarray() if sp.issparse(matrix) else matrix)


def unit_rows(rows: Floats) -> Floats:
    """Each row at length one; an empty row stays empty."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 0, lengths, 1))


def stride(size: int, most: int) -> slice:
    """At most so many positions, evenly spread."""
    return slice(None, None, 1 + size // most)


def largest(values: Floats, count: int) -> Integers:
    """Positions of the `count` largest values, largest first, without sorting the rest."""
    if count >= len(values):
        return np.argsort(-values, kind="stable")
    chosen = np.sort(np.argpartition(-values, count)[:count])
    return chosen[np.argsort(-values[chosen], kind="stable")]
