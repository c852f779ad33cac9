"""What a document's words mean, from pretrained vectors: "invoice" is near "bill" before any document says so.

The table of token vectors and its tokenizer are two data files of the `wordllama` package. They are read
directly, because the package's own loader goes to the network.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Arrays, Floats, Integers, stride, unit_rows
from docman.space.topics import Projection
from docman.text import words

DIMENSIONS = 128  # principal components of the collection, of the table's 256
SAMPLE = 4000  # documents, for those components and the mean

_TABLE = "wordllama/weights/l2_supercat_256.safetensors"
_TOKENIZER = "wordllama/tokenizers/l2_supercat_tokenizer_config.json"


def fit(terms: sp.csr_array, columns: Integers, column_words: Sequence[str]) -> Arrays:
    """The arrays of a `Meaning`, given the word for each of some columns of the term vectors."""
    vectors = word_vectors(column_words)
    sample = unit_rows(terms[stride(terms.shape[0], SAMPLE)][:, columns] @ vectors)
    _, ascending_axes = np.linalg.eigh(sample.T @ sample)
    axes = np.ascontiguousarray(ascending_axes[:, -DIMENSIONS:])
    return {
        "meaning.columns": columns,
        "meaning.words": vectors @ axes,
        "meaning.axes": axes,
        "meaning.mean": unit_rows(sample @ axes).sum(axis=0) / max(1, len(sample)),
    }


class Meaning:
    """Embeds documents and short texts by the arrays that `fit` made."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._projection = Projection(arrays["meaning.columns"], arrays["meaning.words"])
        self._axes, self._mean = arrays["meaning.axes"], arrays["meaning.mean"]

    def of_terms(self, terms: sp.csr_array) -> Floats:
        """The sum of each document's word vectors by tf-idf, less the collection's mean, at length one."""
        vectors = self._projection.project(terms)
        np.subtract(vectors, self._mean, out=vectors, where=vectors.any(axis=1, keepdims=True))
        return unit_rows(vectors)

    def of_texts(self, texts: Sequence[str]) -> Floats:
        """Unit directions for names, queries and descriptions. Their words need not be in the collection."""
        sums = np.array([word_vectors(words(text)).sum(axis=0) for text in texts], np.float32)
        return unit_rows(sums.reshape(len(texts), len(self._axes)) @ self._axes)


def word_vectors(spellings: Sequence[str]) -> Floats:
    """For each word, the sum of its tokens' vectors.

    docman folds case and the table does not, so a word counts both in lower case and with a capital.
    """
    tokenizer, table = _pretrained()
    both_cases = [spelling for word in spellings for spelling in (word, word.capitalize())]
    tokens = [encoding.ids for encoding in tokenizer.encode_batch(both_cases, add_special_tokens=False)]
    offsets = np.cumsum([0, *map(len, tokens)])[::2]
    used, columns = np.unique(np.array([id for ids in tokens for id in ids], np.int32), return_inverse=True)
    counts = sp.csr_array((np.ones(len(columns), np.float32), columns, offsets), (len(spellings), len(used)))
    return np.asarray(counts @ table[used].astype(np.float32))


@cache
def _pretrained() -> tuple[Any, Floats]:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    package = distribution("wordllama")
    (table,) = load_file(str(package.locate_file(_TABLE))).values()
    return Tokenizer.from_file(str(package.locate_file(_TOKENIZER))).compile(), table
