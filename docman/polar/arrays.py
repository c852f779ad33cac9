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


def stride(size: int, most: int) -> slice:
    """At most so many positions, evenly spread."""
    return slice(None, None, 1 + size // most)


def largest(values: Floats, count: int) -> Integers:
    """Positions of the `count` largest values, largest first, without sorting the rest."""
    if count >= len(values):
        return np.argsort(-values, kind="stable")
    chosen = np.sort(np.argpartition(-values, count)[:count])
    return chosen[np.argsort(-values[chosen], kind="stable")]


def used_columns(terms: Matrix) -> tuple[Integers, int]:
    """New numbers from 1 up for the columns that hold anything, 0 for the others, and the new width."""
    places = np.zeros(terms.shape[1], np.int32)
    places[terms.indices] = 1
    used = np.flatnonzero(places)
    places[used] = np.arange(1, len(used) + 1)
    return places, len(used) + 1


def narrowed(terms: Matrix, places: Integers, width: int) -> Matrix:
    """Term vectors with their columns renumbered, so that weights stay small under a large vocabulary."""
    return sp.csr_array((terms.data, places.take(terms.indices), terms.indptr), (terms.shape[0], width))
