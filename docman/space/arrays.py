"""Array helpers that building a space and a search index share."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeAlias, TypeVar

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Rows: TypeAlias = NDArray[np.integer[Any]]
Arrays: TypeAlias = dict[str, NDArray[Any]]
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map in order on all cores, holding only a few items at once. NumPy and SciPy release the GIL."""
    workers, pending = min(8, os.cpu_count() or 1), iter(items)
    with ThreadPoolExecutor(workers) as pool:
        running = [pool.submit(work, item) for item in islice(pending, workers + 1)]
        while running:
            result = running.pop(0).result()
            running += [pool.submit(work, item) for item in islice(pending, 1)]
            yield result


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


def entry_rows(matrix: sp.csr_array) -> NDArray[np.int32]:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def from_entries(rows: Rows, columns: Rows, values: NDArray[Any], shape: tuple[int, int]) -> sp.csr_array:
    """A float32 matrix from entries that are in row order already."""
    offsets = np.searchsorted(rows, np.arange(shape[0] + 1, dtype=rows.dtype)).astype(np.int32)
    return sp.csr_array((np.asarray(values, np.float32), np.asarray(columns, np.int32), offsets), shape=shape)


def pack(name: str, matrix: sp.csr_array) -> Arrays:
    """A matrix as named arrays, to which another matrix's can be appended."""
    return {
        f"{name}.values": np.asarray(matrix.data, np.float32),
        f"{name}.columns": np.asarray(matrix.indices, np.int32),
        f"{name}.lengths": np.diff(matrix.indptr).astype(np.int32),
    }


def unpack(
    name: str, arrays: Mapping[str, NDArray[Any]], width: int, rows: int | None = None
) -> sp.csr_array:
    """The matrix that `pack` made, or its first rows, without copying it."""
    values, lengths = arrays[f"{name}.values"], arrays[f"{name}.lengths"][:rows]
    offsets = np.zeros(len(lengths) + 1, np.int32 if len(values) < 2**31 else np.int64)
    np.cumsum(lengths, out=offsets[1:])
    entries = values[: offsets[-1]], arrays[f"{name}.columns"][: offsets[-1]]
    return sp.csr_array((*entries, offsets), shape=(len(lengths), width))
