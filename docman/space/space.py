"""What the learners work on: a row of weighted vectors for each document, and a neighbour graph."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Floats
from docman.space.features import Features
from docman.space.graph import both_ways, normalised
from docman.space.pairs import PairWeighting, count_stems_and_pairs
from docman.space.sparse import unpack
from docman.space.topics import Projection
from docman.space.weights import Weighting
from docman.text import Tokens

Named = Mapping[str, NDArray[Any]]


class Space:
    """A view of the named arrays that `building` makes, whether in memory or mapped from the cache.

    Everything is float32: a float64 vector makes a product with these matrices ten times slower.
    A document without words, and a removed one, is a row of zeros.
    """

    def __init__(self, arrays: Named, load_part: Callable[[str], Named] = lambda name: {}) -> None:
        self.arrays = arrays
        self.part = cache(load_part)
        self.weighting = Weighting(arrays["terms.kept"], arrays["terms.idf"])
        self.projection = Projection(arrays["topics.columns"], arrays["topics.axes"])

    def __len__(self) -> int:
        return len(self.topics)

    @cached_property
    def terms(self) -> sp.csr_array:
        """Documents × terms, unit rows: tf-idf of stems without stop words."""
        return unpack("terms", self.arrays, self.weighting.width)

    @property
    def topics(self) -> Floats:
        """Documents × at most 128 dimensions, unit rows."""
        return self.arrays["topics"]

    @cached_property
    def pairs(self) -> sp.csr_array:
        """Documents × features, as the module `pairs` describes. Built on first use."""
        return unpack("pairs", self.part("pairs"), self._pair_weighting.width, rows=len(self))

    @property
    def context(self) -> Floats:
        """Like `topics`, but each blended with its neighbours'. Built on first use."""
        return self.part("context")["context"][: len(self)]

    @property
    def term_words(self) -> NDArray[np.int32]:
        """For each column of `terms`, the vocabulary id of its commonest word; 0 if it has none."""
        return self.arrays["terms.words"]

    @cached_property
    def graph(self) -> sp.csr_array:
        """Documents × documents, symmetric and normalised by degree."""
        size, degrees = len(self), self.arrays["graph.degrees"]
        graph = unpack("graph", self.arrays, size)
        if len(degrees) == size:
            return graph
        # Add the links of the documents that were folded in after the fit.
        graph.resize((size, size))
        later = both_ways((self.arrays["later.rows"], self.arrays["later.similarities"]), size)
        degrees = np.pad(degrees, (0, size - len(degrees))) + later.sum(axis=1)
        return graph + normalised(later, degrees)

    def smooth(self, scores: Floats, strength: float, hops: int = 5) -> Floats:
        """Label spreading: blend each document's scores, (documents,) or (documents, k), with its neighbours'."""
        result = np.asarray(scores, np.float32)
        own = np.float32(1 - strength) * result
        for _ in range(hops):
            result = self.graph @ result
            result *= np.float32(strength)
            result += own
        return result

    def embed(self, tokens: Tokens) -> tuple[sp.csr_array, Floats]:
        """Rows like those of `terms` and `topics`, for documents that the space was not fitted on."""
        terms = self.weighting.weigh(self.features.terms(tokens), spare_below=self.features.single)
        return terms, self.projection.project(terms)

    def embed_pairs(self, tokens: Tokens) -> sp.csr_array:
        """Rows like those of `pairs`."""
        counts = count_stems_and_pairs(self.features, tokens, self._pair_weighting.bits)
        return self._pair_weighting.weigh(counts, spare_below=self.features.single)

    @cached_property
    def features(self) -> Features:
        return Features(self.arrays)

    @cached_property
    def _pair_weighting(self) -> PairWeighting:
        return PairWeighting(self.part("pairs"))
