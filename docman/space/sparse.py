"""Making sparse matrices, and storing them as named arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Arrays, Integers


def entry_rows(matrix: sp.csr_array) -> NDArray[np.int32]:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def from_entries(
    rows: Integers, columns: Integers, values: NDArray[Any], shape: tuple[int, int]
) -> sp.csr_array:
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
