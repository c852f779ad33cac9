"""Array helpers that building a space and a search index share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Rows: TypeAlias = NDArray[np.integer[Any]]
Arrays: TypeAlias = dict[str, NDArray[Any]]


def row_blocks(size: int, step: int) -> list[slice]:
    return [slice(start, min(size, start + step)) for start in range(0, size, step)]


def count_pairs(major: Rows, minor: Rows) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]]:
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
