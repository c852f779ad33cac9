"""Whether documents are like those that the evidence was drawn from.

A document's *typicality* is its mean cosine to its nearest neighbours in that source, as a percentile of the
source's own leave-one-out values (a conformal p-value). Documents like the source have a mean of one half.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from docman.arrays import Floats, Integers, Matrix, dense


@dataclass(frozen=True)
class LikenessParameters:
    n_neighbors: int = 3
    source_sample: int = 3000  # documents among which the neighbours are sought
    reference_sample: int = 1000  # of those, whose own values set the percentiles
    # How far a mean typicality may fall short of a half, in standard errors:
    cohort_z: float = 2.0
    together_z: float = 1.5  # of all cohorts together
    after_doubt_z: float = 0.3  # of the earlier ones, once all together have failed
    # And in percentiles:
    least_shortfall: float = 0.02  # among thousands, even a harmless shift is beyond chance
    gross_shortfall: float = 0.15  # a cohort beyond this is of another kind, and casts no doubt on the others
    most_shortfall: float = 0.3  # among a few documents, even this is not beyond chance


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

    def alike(self, cohorts: Sequence[Floats]) -> list[bool]:
        """Which cohorts resemble the source, by one-sided Mann–Whitney tests on their documents' typicality.

        The cohorts are in order of arrival. A trickle of strangers shows in no one of them, but in all together,
        and then only an early run that shows no sign of it is kept.
        """
        passes = [self._resembles(cohort, PARAMETERS.cohort_z) for cohort in cohorts]
        compared = [
            at
            for at, cohort in enumerate(cohorts)
            if passes[at] or 0.5 - cohort.mean() < PARAMETERS.gross_shortfall
        ]
        tolerance = PARAMETERS.together_z if len(compared) > 1 else PARAMETERS.cohort_z
        while compared and not self._resembles(np.concatenate([cohorts[at] for at in compared]), tolerance):
            passes[compared.pop()] = False
            tolerance = PARAMETERS.after_doubt_z
        return passes

    def _resembles(self, typicality: Floats, standard_errors: float) -> bool:
        # A uniform percentile has a variance of 1/12.
        standard_error = math.sqrt((1 / len(typicality) + 1 / len(self._reference)) / 12)
        tolerated = np.clip(
            standard_errors * standard_error, PARAMETERS.least_shortfall, PARAMETERS.most_shortfall
        )
        return bool(0.5 - typicality.mean() <= tolerated)


def _nearest(cosines: Floats) -> Floats:
    count = min(PARAMETERS.n_neighbors, cosines.shape[1])
    return np.asarray(np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1))
