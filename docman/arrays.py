"""Array types and small operations that several packages share.

SciPy is imported only where it is used, so that a search does not wait for it to load.
"""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  # a dense array or a SciPy sparse matrix, which has no type stubs
Arrays: TypeAlias = dict[str, NDArray[Any]]  # by name, as the cache stores them

Float = TypeVar("Float", bound=np.floating[Any])


def dense(matrix: Matrix) -> Floats:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)


def unit_rows(rows: NDArray[Float]) -> NDArray[Float]:
    """Each row, or a lone vector, scaled to length one. Rows of zeros stay as they are."""
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., None]
    return np.asarray(rows / np.where(lengths > 0, lengths, 1))


def largest(values: Floats, count: int) -> Integers:
    """Positions of the `count` largest values, largest first, without sorting the rest."""
    if count >= len(values):
        return np.argsort(-values, kind="stable")
    chosen = np.sort(np.argpartition(-values, count)[:count])
    return chosen[np.argsort(-values[chosen], kind="stable")]


def stride(size: int, most: int) -> slice:
    """A slice that takes at most `most` of `size` positions, evenly spread."""
    return slice(None, None, 1 + size // most)


def sample(total: int, limit: int, random: np.random.Generator) -> NDArray[np.int32]:
    """Up to `limit` different random numbers below `total`, ascending."""
    chosen = np.arange(total) if total <= limit else np.sort(random.choice(total, limit, replace=False))
    return chosen.astype(np.int32)


def row_blocks(size: int, step: int) -> list[slice]:
    """Consecutive slices of at most `step` rows, which together cover `size` rows."""
    return [slice(start, min(size, start + step)) for start in range(0, size, step)]


def membership(labels: Integers, count: int) -> Matrix:
    """A sparse (count, rows) indicator matrix: multiplying by it sums rows by label. -1 joins no sum."""
    import scipy.sparse as sp

    rows = np.flatnonzero(labels >= 0).astype(np.int32)
    ones = np.ones(len(rows), np.float32)
    return sp.csr_array((ones, (labels[rows], rows)), shape=(count, len(labels)))


def normalised(graph: Matrix, degrees: Floats | None = None) -> Matrix:
    """Symmetric normalisation: divide each link by the roots of its ends' degrees, so that hubs do not dominate."""
    import scipy.sparse as sp

    scale = np.maximum(graph.sum(axis=1) if degrees is None else degrees, 1e-9) ** -0.5
    values = graph.data * scale[graph.indices] * np.repeat(scale, np.diff(graph.indptr))
    return sp.csr_array((values.astype(np.float32), graph.indices, graph.indptr), shape=graph.shape)


def used_columns(terms: Matrix) -> tuple[Integers, int]:
    """New numbers for a sparse matrix's columns, and the new width.

    Columns that hold a value are numbered from 1. All others share column 0.
    """
    new_numbers = np.zeros(terms.shape[1], np.int32)
    new_numbers[terms.indices] = 1
    used = np.flatnonzero(new_numbers)
    new_numbers[used] = np.arange(1, len(used) + 1)
    return new_numbers, len(used) + 1


def narrowed(terms: Matrix, new_numbers: Integers, width: int) -> Matrix:
    """A sparse matrix renumbered by `used_columns`, so that weights stay small under a large vocabulary."""
    import scipy.sparse as sp

    columns = new_numbers.take(terms.indices)
    return sp.csr_array((terms.data, columns, terms.indptr), (terms.shape[0], width))


def count_pairs(
    major: Integers, minor: Integers
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]]:
    """The distinct (major, minor) pairs in order, and how often each occurs."""
    keys = major.astype(np.int64)
    keys <<= 32
    keys |= minor
    keys.sort()  # far faster than an argsort, or than SciPy's sum_duplicates
    first = run_starts(keys)
    distinct = keys[first]
    return (distinct >> 32).astype(np.int32), distinct.astype(np.int32), np.diff(first, append=len(keys))


def run_starts(ordered: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of equal values starts."""
    starts = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return np.flatnonzero(starts)
