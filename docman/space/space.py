"""What the learners work on: a row of weighted vectors for each document, and a neighbour graph."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from docman.arrays import Floats, Matrix, largest, normalised, unit_rows
from docman.space import form, hashing, metadata
from docman.space.features import Features
from docman.space.graph import BY_WORDS, both_ways, neighbour_count
from docman.space.meaning import Meaning
from docman.space.pairs import PairWeighting, count_stems_and_pairs
from docman.space.sparse import unpack
from docman.space.topics import Projection
from docman.space.weights import Weighting
from docman.store.beginnings import Beginning, Provenance
from docman.text import Tokens

Named = Mapping[str, NDArray[Any]]


class Smoothing(NamedTuple):
    strength: float  # the neighbours' share in each hop
    hops: int

    def blend(self, own: Floats, neighbours: Floats) -> Floats:
        """For documents that come after the fit: one hop, from neighbours that are smoothed already."""
        return unit_rows(np.float32(1 - self.strength) * own + np.float32(self.strength) * neighbours)


CONTEXT_SMOOTHING = Smoothing(0.8, 6)
MEANING_SMOOTHING = Smoothing(0.5, 2)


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
    def meaning(self) -> Floats:
        """Documents × 128, centred unit rows, blended with the neighbours'. Built on first use."""
        return self.part("meaning")["meaning"][: len(self)]

    @property
    def form(self) -> Floats:
        """Documents × at most 64, centred unit rows: how each looks. Built on first use."""
        return self.part("form")["form"][: len(self)]

    @cached_property
    def views(self) -> dict[str, Matrix]:
        """Every view that sorting uses, by name. The modules `form` and `metadata` describe theirs."""
        of_form, of_metadata, size = self.part("form"), self.part("metadata"), len(self)
        return {
            "words": self.terms,
            "topic": self.context,
            "meaning": self.meaning,
            "opening": unpack("opening", of_form, hashing.WIDTH, size),
            "form": self.form,
            "proportions": of_form["proportions"][:size],
            "sender": unpack("sender", of_metadata, hashing.WIDTH, size),
            "place": unpack("place", of_metadata, hashing.WIDTH, size),
        }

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

    def embed_meaning(self, texts: Sequence[str]) -> Floats:
        """Unit directions among the rows of `meaning`, for names, queries and descriptions."""
        return Meaning(self.part("meaning")).of_texts(texts)

    def embed_views(self, tokens: Tokens, title: str, text: str) -> dict[str, Matrix]:
        """One row of each view for a text that is not stored, as if it had been added."""
        terms, topics = self.embed(tokens)
        cosines = self.terms @ terms.toarray()[0]
        nearest = largest(cosines, neighbour_count(len(cosines), BY_WORDS))
        shares = cosines[nearest] / (cosines[nearest].sum() + 1e-9)
        own_meaning = Meaning(self.part("meaning")).of_terms(terms)
        return {
            "words": terms,
            "topic": CONTEXT_SMOOTHING.blend(topics, shares @ self.context[nearest]),
            "meaning": MEANING_SMOOTHING.blend(own_meaning, shares @ self.meaning[nearest]),
            **form.views(form.count([Beginning(title, text, len(text))]), self.part("form")),
            **metadata.views(metadata.count([Provenance()]), self.part("metadata")),
        }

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
