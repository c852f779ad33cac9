"""Sublinear tf-idf."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Floats

TINY_COLLECTION = 50  # below this, a word of one document is too large a share of the evidence to drop
FOLDS_FROM = 2000  # documents; a smaller space is fitted anew after any change, which is as quick
SPARE_COLUMNS = 8192  # shared by the words that the fit dropped or never saw, in documents added later


def sublinear(counts: Floats, repeat_weight: float = 1.0) -> Floats:
    """The term frequency 1 + log(count). A count below one, as a word of boilerplate has, is taken as it is."""
    return np.asarray(np.minimum(counts, 1) + repeat_weight * np.log(np.maximum(counts, 1)))


@dataclass(frozen=True)
class Weighting:
    """Keeps the features that several documents have, as columns, and weighs them by rarity."""

    kept: NDArray[np.int32]  # the feature of each column, ascending
    idf: Floats  # for each column, the spare ones too
    repeat_weight: float = 1.0  # of the logarithm of a count
    dropped_weight: float = 0.0  # of a feature without a column, in a row's length

    @property
    def width(self) -> int:
        return len(self.idf)

    @cached_property
    def _columns(self) -> NDArray[np.int32]:
        """Each feature's column plus one; the last entry, 0, stands for all later features."""
        columns = np.zeros(self.kept[-1] + 2 if len(self.kept) else 1, np.int32)
        columns[self.kept] = np.arange(1, len(self.kept) + 1, dtype=np.int32)
        return columns

    def weigh(self, counts: sp.csr_array, *, spare_below: int = 0) -> sp.csr_array:
        """Tf-idf rows of length one, or less where dropped features count towards the length.

        Features that have no column, and are numbered under `spare_below`, are hashed into the spare columns.
        """
        columns = self._columns.take(counts.indices, mode="clip") - 1
        spares = self.width - len(self.kept)
        uses_spares = spare_below > 0 and spares > 1
        if uses_spares:
            dropped = (columns < 0) & (counts.indices < spare_below)
            columns[dropped] = len(self.kept) + counts.indices[dropped] % spares
        present = np.flatnonzero(columns >= 0)
        columns = columns.take(present)
        occurrences = counts.data.take(present).astype(np.float32, copy=False)
        values = sublinear(occurrences, self.repeat_weight) * self.idf.take(columns)
        offsets = present.searchsorted(counts.indptr).astype(np.int32)
        vectors = sp.csr_array((values, columns, offsets), shape=(counts.shape[0], self.width))
        if uses_spares:
            vectors.sum_duplicates()

        squares = sp.csr_array((vectors.data**2, vectors.indices, vectors.indptr), shape=vectors.shape)
        dropped_squares = self.dropped_weight**2 * (np.diff(counts.indptr) - np.diff(vectors.indptr))
        lengths = np.sqrt(squares.sum(axis=1) + dropped_squares, dtype=np.float32)
        vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
        return vectors


class DocumentFrequencies:
    """Counts how many documents have each feature, a batch at a time."""

    def __init__(self, features: int) -> None:
        self._frequencies, self._documents = np.zeros(features, np.int32), 0

    def add(self, counts: sp.csr_array) -> None:
        np.add.at(self._frequencies, counts.indices, np.int32(1))
        self._documents += counts.shape[0]

    def weighting(self) -> Weighting:
        min_frequency = 1 if self._documents < TINY_COLLECTION else 2
        kept = np.flatnonzero(self._frequencies >= min_frequency).astype(np.int32)
        spare_count = SPARE_COLUMNS if self._documents >= FOLDS_FROM else 1  # no matrix may be 0 wide
        spares = np.full(spare_count, 2)  # weighed as the rarest kept features are
        frequencies = np.concatenate([self._frequencies[kept], spares]).clip(max=self._documents)
        idf = 1 + np.log((1 + self._documents) / (1 + frequencies))
        return Weighting(kept, idf.astype(np.float32))
