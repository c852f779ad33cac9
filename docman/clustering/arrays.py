"""Small array operations that clustering shares with the learners."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]
Rows = NDArray[np.int32]
Float = TypeVar("Float", bound=np.floating[Any])


def unit_rows(rows: NDArray[Float]) -> NDArray[Float]:
    """Each row, or a lone vector, at length one. Rows of zeros stay as they are."""
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., None]
    return np.asarray(rows / np.where(lengths > 0, lengths, 1))


def membership(labels: NDArray[np.integer[Any]], count: int) -> sparse.csr_array:
    """A (count, rows) matrix that sums rows by label. A label of -1 joins no sum."""
    rows = np.flatnonzero(labels >= 0).astype(np.int32)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (labels[rows], rows)), shape=(count, len(labels)))


def sample(total: int, limit: int, random: np.random.Generator) -> Rows:
    """Up to `limit` different numbers below `total`, ascending."""
    chosen = np.arange(total) if total <= limit else np.sort(random.choice(total, limit, replace=False))
    return chosen.astype(np.int32)
