"""The topic space: latent semantic analysis (a truncated SVD of the term vectors), fitted on a sample."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Floats, row_blocks, unit_rows
from docman.threads import in_threads

DIMENSIONS = 128
SAMPLE_DOCUMENTS = 24_000
SAMPLE_ENTRIES = 4_000_000  # non-zero values; long documents make for a smaller sample
MOST_TERMS = 50_000
POWER_STEPS = 4
OVERSAMPLING = 16


@dataclass(frozen=True)
class Projection:
    columns: NDArray[np.int32]  # the term columns that take part
    axes: Floats  # columns × dimensions

    @classmethod
    def fit(cls, terms: sp.csr_array, dimensions: int = DIMENSIONS) -> "Projection":
        """Randomized SVD by subspace iteration. Importing scikit-learn's takes longer than a small fit."""
        random, documents = np.random.default_rng(0), terms.shape[0]
        size = min(documents, SAMPLE_DOCUMENTS, 1 + SAMPLE_ENTRIES * documents // max(1, terms.nnz))
        sample = terms[np.sort(random.choice(documents, size, replace=False))]
        frequencies = np.bincount(sample.indices, minlength=terms.shape[1])
        commonest = np.argsort(-frequencies, kind="stable")[:MOST_TERMS]
        min_frequency = 1 if size == documents else 2
        columns = commonest[frequencies[commonest] >= min_frequency].astype(np.int32)
        if not len(columns):
            return cls(columns, np.zeros((0, 1), np.float32))
        sample = sample[:, columns]
        transposed = sample.T.tocsr()
        basis = random.standard_normal((size, dimensions + OVERSAMPLING), np.float32)
        for _ in range(POWER_STEPS + 1):
            basis = _principal_axes(_times(sample, _times(transposed, basis)), floor=1e-12)
        axes = _principal_axes(_times(transposed, basis))
        return cls(columns, np.ascontiguousarray(axes[:, :dimensions]))

    def project(self, terms: sp.csr_array) -> Floats:
        """Documents × dimensions, with unit rows."""

        def project_block(rows: slice) -> Floats:
            return unit_rows(terms[rows][:, self.columns] @ self.axes)

        topics = np.empty((terms.shape[0], self.axes.shape[1]), np.float32)
        blocks = row_blocks(len(topics), 8192)
        for rows, block in zip(blocks, in_threads(project_block, blocks), strict=True):
            topics[rows] = block
        return topics


def _times(matrix: sp.csr_array, dense: Floats) -> Floats:
    """matrix @ dense, in two threads."""
    halves = np.array_split(dense, min(2, dense.shape[1]), axis=1)
    return np.hstack(list(in_threads(matrix.__matmul__, halves)))


def _principal_axes(vectors: Floats, floor: float = 1e-6) -> Floats:
    """An orthonormal basis of the columns, strongest direction first, less those too weak to trust."""
    precise = vectors.astype(np.float64)
    values, basis = np.linalg.eigh(precise.T @ precise)
    strong = np.flatnonzero(values > floor * values[-1])[::-1]
    axes: Floats = vectors @ (basis[:, strong] / np.sqrt(values[strong])).astype(np.float32)
    return axes
