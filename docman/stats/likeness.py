"""Whether documents are like those that the evidence was drawn from.

A document's *typicality* is its mean cosine to its nearest neighbours in that source, as a percentile of the
source's own leave-one-out values (a conformal p-value). Documents like the source have a mean of one half.
"""

import math
from dataclasses import dataclass

import numpy as np

from docman.arrays import Floats, Integers, Matrix, dense


@dataclass(frozen=True)
class LikenessParameters:
    n_neighbors: int = 3
    source_sample: int = 3000  # documents among which the neighbours are sought
    reference_sample: int = 500  # of those, whose own values set the percentiles
    standard_errors: float = 2.0  # by which a cohort's mean must fall short of a half to be doubted
    least_shortfall: float = 0.03  # among thousands, even a harmless shift is beyond chance
    most_shortfall: float = 0.3  # among a few, even a gross one is not


PARAMETERS = LikenessParameters()


class Source:
    """A sample of the source documents, which are some rows of unit term vectors."""

    def __init__(self, terms: Matrix, rows: Integers) -> None:
        rows = np.random.default_rng(0).permutation(rows)[: PARAMETERS.source_sample]
        self._by_term = terms[rows].T.tocsr()
        cosines = dense(terms[rows[: PARAMETERS.reference_sample]] @ self._by_term)
        np.fill_diagonal(cosines, 0)
        self._reference = np.sort(_nearest(cosines))

    def typicality(self, terms: Matrix) -> Floats:
        nearest = _nearest(dense(terms @ self._by_term))
        return np.asarray(np.searchsorted(self._reference, nearest, side="right") / len(self._reference))

    def resembles(self, typicality: Floats) -> bool:
        """A one-sided Mann–Whitney test of a cohort: False if it is less typical than the source itself."""
        standard_error = math.sqrt((1 / len(typicality) + 1 / len(self._reference)) / 12)
        tolerated = np.clip(
            PARAMETERS.standard_errors * standard_error, PARAMETERS.least_shortfall, PARAMETERS.most_shortfall
        )
        return bool(0.5 - typicality.mean() <= tolerated)


def _nearest(cosines: Floats) -> Floats:
    count = min(PARAMETERS.n_neighbors, cosines.shape[1])
    return np.asarray(np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1))
