"""Tell the documents that belong to none of the known categories.

A few broad categories are told by topic (`CentroidNovelty`). Among many small ones, such as senders, a stranger's
topic is like everyone's, but no category scores it highly (`ScoreNovelty`).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from docman.arrays import Floats, Integers


@dataclass(frozen=True)
class NoveltyParameters:
    max_cosine: float = 0.55  # a cosine that is near, however alike all the documents are
    cosine_margin: float = 0.12  # a share of the way from the cosine of unrelated documents to 1

    # Categories are "many" from this number on. If most documents are labelled, a few singletons suffice.
    many_categories: int = 30
    min_singletons: int = 5
    min_new_share: float = 0.05  # of coming documents, that are expected from new categories
    stranger_cost: float = 2.0  # of naming a stranger, beside 1 for calling a familiar document new
    # A threshold is used only if it works: it must be right about this share of the held-out familiar examples
    # and of the held-out strangers, and must not call nearly the whole collection new.
    min_accuracy: float = 0.6
    min_passing: float = 0.15


class Novelty(Protocol):
    def nearness(self, context: Floats, scores: Floats) -> Floats:
        """For each document, a number that is under 1 if it is unlike every category."""


@dataclass(frozen=True)
class CentroidNovelty:
    centres: Floats  # the unit centroid of each category's examples
    threshold: float  # of the cosine to the nearest

    @classmethod
    def around(cls, centres: Floats, context: Floats, parameters: NoveltyParameters) -> CentroidNovelty:
        """The threshold is the median cosine of sampled documents to other categories' centres, plus a margin."""
        cosines = context @ centres.T
        if len(centres) > 1:  # leave out the nearest centre, which is probably the document's own
            cosines = (cosines.sum(axis=1) - cosines.max(axis=1)) / (len(centres) - 1)
        unrelated = max(0.0, float(np.median(cosines))) if cosines.size else 0.0
        return cls(
            centres, min(parameters.max_cosine, unrelated + parameters.cosine_margin * (1 - unrelated))
        )

    @classmethod
    def everywhere(cls, centres: Floats) -> CentroidNovelty:
        """A threshold that only documents with nothing in common with any centre fall under."""
        return cls(centres, 1e-3)

    def nearness(self, context: Floats, scores: Floats) -> Floats:
        return np.asarray((self.centres @ context.T).max(axis=0, initial=0) / self.threshold)


@dataclass(frozen=True)
class ScoreNovelty:
    threshold: float  # of the best score

    def nearness(self, context: Floats, scores: Floats) -> Floats:
        """Zero for a stranger, so that it is given no other sender's name."""
        return np.asarray(scores.max(axis=1) >= self.threshold, np.float32)


def expected_new_share(sizes: Integers, unlabelled: int, parameters: NoveltyParameters) -> float:
    """The Good–Turing estimate of the chance that a document is of a new category; 0 among a few broad ones.

    One picked example of each of a few categories says nothing about how often new ones come.
    """
    singletons, examples = np.count_nonzero(sizes == 1), int(sizes.sum())
    mostly_labelled = 2 * examples >= unlabelled and singletons >= parameters.min_singletons
    if np.count_nonzero(sizes) < parameters.many_categories and not mostly_labelled:
        return 0.0
    return max(parameters.min_new_share, singletons / (examples + 1))


def stranger_threshold(
    inverse: Floats, targets: Floats, classes: Integers, new_share: float, parameters: NoveltyParameters
) -> float | None:
    """The best score under which a document is likely a stranger; None if scores do not tell.

    `inverse` is (K + λ)⁻¹ of the examples, from which held-out scores follow without refitting. Leaving one
    example out shows how a familiar document scores. Leaving its whole class out shows how a stranger does.
    """
    dual = inverse @ targets
    left_out = targets - dual / np.diag(inverse)[:, None]
    familiar = left_out.max(axis=1)[np.bincount(classes)[classes] > 1]
    strangers = np.empty(len(classes))
    for held_out in np.unique(classes):
        rows = np.flatnonzero(classes == held_out)
        scores = targets[rows] - np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
        strangers[rows] = scores.max(axis=1)

    # Each candidate lies just above one stranger. Choose the one with the least expected cost.
    candidates = np.sort(strangers)
    missed = 1 - np.arange(1, len(candidates) + 1) / len(candidates)
    called_new = np.searchsorted(np.sort(familiar), candidates) / max(1, len(familiar))
    best = np.argmin(parameters.stranger_cost * new_share * missed + (1 - new_share) * called_new)
    loses_familiar = (
        len(familiar) >= parameters.min_singletons and 1 - called_new[best] < parameters.min_accuracy
    )
    if loses_familiar or 1 - missed[best] < parameters.min_accuracy:
        return None
    # Move into the gap before the next familiar example, since later strangers will score a little higher.
    highest_stranger = float(candidates[best])
    next_familiar = familiar[familiar > highest_stranger].min(initial=2 * highest_stranger)
    return (highest_stranger + float(next_familiar)) / 2
