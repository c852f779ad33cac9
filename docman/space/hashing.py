"""Tf-idf over hashed features. It needs no vocabulary, so a word counts from its first document on."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Floats
from docman.space.weights import sublinear

WIDTH = 1 << 18
_EVERYWHERE = 0.98  # a feature of this share of the documents tells none from another


def columns_of(features: Iterable[str]) -> NDArray[np.int32]:
    """Each feature's column. Unlike `hash`, CRC-32 is the same in every process."""
    return np.fromiter((crc32(feature.encode(errors="replace")) % WIDTH for feature in features), np.int32)


def inverse_frequencies(counts: sp.csr_array) -> Floats:
    """The idf of each column, from a sample of the documents."""
    documents = counts.shape[0]
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    idf = 1 + np.log((1 + documents) / (1 + frequencies.clip(1)).astype(np.float32))
    idf[frequencies > max(1, _EVERYWHERE * documents)] = 0
    return np.asarray(idf, np.float32)


def weighted(counts: sp.csr_array, idf: Floats) -> sp.csr_array:
    """Sublinear tf-idf rows of length one, or zero."""
    values = sublinear(counts.data) * idf.take(counts.indices)
    vectors = sp.csr_array((values, counts.indices.copy(), counts.indptr.copy()), counts.shape)
    vectors.eliminate_zeros()
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors
