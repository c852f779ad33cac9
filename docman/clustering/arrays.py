"""Small array operations that the clustering modules share."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]
Rows = NDArray[np.int32]
Job = TypeVar("Job")
Result = TypeVar("Result")


def unit(vectors: Floats) -> Floats:
    """Scale each row to length one. Rows of zeros stay as they are."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    lengths[lengths == 0] = 1
    scaled: Floats = vectors / lengths[:, None]
    return scaled


def membership(labels: Rows, count: int) -> sparse.csr_array:
    """A (count, rows) matrix that sums rows by label. A label of -1 joins no sum."""
    rows = np.flatnonzero(labels >= 0).astype(np.int32)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (labels[rows], rows)), shape=(count, len(labels)))


def sample(total: int, limit: int, random: np.random.Generator) -> Rows:
    """Up to `limit` different numbers below `total`, ascending."""
    chosen = np.arange(total) if total <= limit else np.sort(random.choice(total, limit, replace=False))
    return chosen.astype(np.int32)


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Share jobs among the threads that BLAS would use, so that work between products is parallel too."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, user_api="blas") as limits:
        workers = limits.get_original_num_threads()["blas"] or 1
        with ThreadPoolExecutor(workers) as pool:
            return list(pool.map(work, jobs))
