"""Learn from unlabelled documents: those with a clear guess take it as a pseudo-label.

Each class's labelled and pseudo-labelled documents are summed, and the sums are orthogonalized. That is textbook
Polar Orthogonalization, whose scores are then added to those of ridge regression.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from docman.arrays import Floats, unit_rows
from docman.polar.orthogonal import inverse_root
from docman.polar.scorers import AMBIGUOUS_MARGIN, leaders, typical_margin
from docman.polar.textbook import category_sums


@dataclass(frozen=True)
class SelfTrainingParameters:
    rounds: int = 2
    worth: float = 12  # a category's pseudo-labels together count as this many labels of it
    tag_worth: float = 5  # less, since a tag's pseudo-labels tend to swell it
    document_worth: float = 0.5  # and no unlabelled document counts for more than this share of a label
    max_weight: float = 2.0  # beside the real labels' 1
    overlap_ridge: float = 1e-3  # keeps two nearly equal sums from being torn apart

    def weight(self, labels: int, scores: Floats, *, tag: bool) -> float:
        """Of the pseudo-labels, given the unlabelled documents' scores.

        A large category leaks into the sums of small ones. So the more the categories differ in size, the fewer they
        count as: the geometric mean of their number and their effective number (the inverse Simpson index).
        """
        count = scores.shape[1]
        shares = np.bincount(scores.argmax(axis=1)) / len(scores)
        worth = self.tag_worth * count if tag else self.worth * math.sqrt(count / (shares @ shares))
        return min(self.max_weight, min(worth, self.document_worth * len(scores)) / max(1, labels))


def polar_weights(
    unlabelled: Floats,
    scores: Floats,
    labelled_sums: Floats,
    scales: Floats,
    weight: float,
    parameters: SelfTrainingParameters,
) -> Floats:
    """(d, classes) weights to add, given the (n, d) unlabelled vectors and their scores at a margin of about 1.

    `scales` weigh the d columns.
    """
    blend, added = scores, np.zeros(labelled_sums.T.shape, np.float32)
    for _ in range(parameters.rounds):
        best, _, margins = leaders(blend)
        confident = margins >= AMBIGUOUS_MARGIN * typical_margin(blend)
        pseudo_labels = np.where(confident, best, -1)
        sums = unit_rows(scales * (labelled_sums + category_sums(unlabelled, pseudo_labels, scores.shape[1])))
        rows = scales * (inverse_root(sums @ sums.T, parameters.overlap_ridge) @ sums).astype(np.float32)
        polar_scores = unlabelled @ rows.T
        scale = np.float32(weight / typical_margin(polar_scores))
        blend, added = scores + scale * polar_scores, scale * rows.T
    return added
