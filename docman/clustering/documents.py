"""The input of clustering: the documents' term vectors, topic vectors and neighbour graph."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from docman.arrays import Floats, Integers, normalised, unit_rows
from docman.clustering import pruning

_SMOOTHING_HOPS = 4
_SMOOTHING_STRENGTH = 0.9
_LINKS = 10  # a document should have about this many neighbours
_DOCUMENTS_PER_LINK = 10  # but fewer in a small selection, where all would otherwise link to all


@dataclass(frozen=True)
class Documents:
    """Unit rows of `terms` and of `topics`, and a symmetric neighbour `graph` normalised by degree."""

    terms: sparse.csr_array
    topics: Floats
    graph: sparse.csr_array

    def __len__(self) -> int:
        return len(self.topics)

    def select(self, rows: Integers) -> Documents:
        """The given rows, ascending. They get new neighbours if most of their old ones are left behind."""
        if len(rows) == len(self):
            return self
        topics, graph = self.topics[rows], self.graph[rows][:, rows]
        if graph.nnz < _LINKS * len(rows):
            links = min(_LINKS, max(1, len(rows) // _DOCUMENTS_PER_LINK))
            new_links = normalised(_neighbour_graph(topics, links))
            graph = normalised(graph + new_links)
        return Documents(self.terms[rows], topics, graph)

    def with_neighbours(self, values: Floats, strength: float) -> Floats:
        """Blend each document's row of `values` with those of its neighbours."""
        blended: Floats = self.graph @ values
        blended *= strength
        blended += (1 - strength) * values
        return blended

    def smoothed(self) -> Floats:
        """Unit topic vectors, averaged over the graph so that neighbours tend to stay together."""
        vectors = self.topics
        for _ in range(_SMOOTHING_HOPS):
            vectors = self.with_neighbours(vectors, _SMOOTHING_STRENGTH)
        return unit_rows(vectors)


def _neighbour_graph(topics: Floats, count: int) -> sparse.csr_array:
    """Link each document with its `count` nearest, both ways."""
    leaders = pruning.choose_leaders(topics, method="random")
    _, rows, similarities = pruning.neighbours(topics, leaders, count, b1=2, b2=3)
    starts = np.arange(0, rows.size + 1, count, dtype=np.int32)
    links = sparse.csr_array((similarities.ravel(), rows.ravel(), starts), shape=(len(rows), len(rows)))
    return links + links.T
