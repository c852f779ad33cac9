"""What turns documents into a score for each class, and the margins between those scores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import scipy.sparse as sp

from docman.arrays import Floats, Integers, Matrix, narrowed, stride, used_columns
from docman.polar.forest import Forest
from docman.polar.vectors import Vectors

AMBIGUOUS_MARGIN = 0.15  # scores are scaled so that a typical document's best class leads by about 1
FOR_STATISTICS = 1500  # documents; enough for a median or a variance


class Scorer(Protocol):
    def scores(self, vectors: Vectors) -> Floats:
        """(documents, classes); the largest wins."""


class Columns(NamedTuple):
    """The columns of a view that a model has weights for. Of a sparse view, those that its examples use."""

    new_numbers: Integers | None  # None for a dense view
    width: int

    @classmethod
    def used_by(cls, view: Matrix) -> Columns:
        return cls(*used_columns(view)) if sp.issparse(view) else cls(None, view.shape[1])

    def of(self, view: Matrix) -> Matrix:
        return view if self.new_numbers is None else narrowed(view, self.new_numbers, self.width)


@dataclass(frozen=True)
class Linear:
    """A score is a sum over views, each times its (columns, classes) weights, plus a bias."""

    columns: Mapping[str, Columns]
    weights: Mapping[str, Floats]
    bias: Floats

    def scores(self, vectors: Vectors) -> Floats:
        scores = np.tile(self.bias, (len(vectors), 1))
        for name in self.weights:
            scores += self.of_view(name, vectors)
        return scores

    def of_view(self, name: str, vectors: Vectors) -> Floats:
        """One view's part of the scores."""
        return np.asarray(self.columns[name].of(vectors.views[name]) @ self.weights[name])

    def of_terms(self, terms: Integers) -> Floats:
        """The weights of some columns of the view "words"."""
        new_numbers = self.columns["words"].new_numbers
        return self.weights["words"][terms if new_numbers is None else new_numbers[terms]]

    def times(self, factor: float | Floats) -> Linear:
        """Scaled by one factor, or by one for each class."""
        by_class = np.asarray(factor, np.float32)
        weights = {name: own * by_class for name, own in self.weights.items()}
        return Linear(self.columns, weights, self.bias * by_class)

    def plus(self, other: Linear) -> Linear:
        """The sum with a model that has the same columns, in some or all of the views."""
        weights = {name: own + other.weights.get(name, 0) for name, own in self.weights.items()}
        return Linear(self.columns, weights, self.bias + other.bias)


@dataclass(frozen=True)
class Votes:
    """Scores a class by its share of a forest's votes."""

    forest: Forest

    def scores(self, vectors: Vectors) -> Floats:
        return self.forest.votes(vectors.context).astype(np.float32)


def leaders(scores: Floats) -> tuple[Integers, Integers, Floats]:
    """Each row's best column, its second best, and the lead of one over the other."""
    rows, first = np.arange(len(scores)), scores.argmax(axis=1)
    rest = scores.copy()
    rest[rows, first] = -np.inf
    second = rest.argmax(axis=1)
    return first, second, scores[rows, first] - scores[rows, second]


def typical_margin(scores: Floats) -> float:
    """The margin m for which rows (m, 0, ..., 0) would have the variance that these scores have."""
    count = scores.shape[1]
    variance = scores[stride(len(scores), FOR_STATISTICS)].var(axis=1).mean()
    return float(np.sqrt(variance / (count - 1)) * count + 1e-6)
