"""A fitted sorting model, and its guesses about documents."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from docman.arrays import Floats, Integers, Mask, narrowed
from docman.polar.forest import Forest
from docman.polar.vectors import Labels, Vectors

AMBIGUOUS_MARGIN = 0.15  # scores are scaled so that a typical member leads by about 1
_MAX_NOVELTY_THRESHOLD = 0.55  # a cosine that is near, however alike all the documents are
_NOVELTY_MARGIN = 0.12  # a share of the way from the cosine of unrelated documents to 1
_ROWS_AT_ONCE = 16_384


class Scorer(Protocol):
    def scores(self, vectors: Vectors) -> Floats:
        """(documents, classes); the largest wins."""


@dataclass(frozen=True)
class Linear:
    """Weights on the context, and on the few terms that occur in the examples."""

    term_rows: Integers  # each term's row of `term_weights`; row 0 is all zeros
    term_weights: Floats
    context_weights: Floats

    def scores(self, vectors: Vectors) -> Floats:
        by_terms = narrowed(vectors.terms, self.term_rows, len(self.term_weights)) @ self.term_weights
        return np.asarray(by_terms + vectors.context @ self.context_weights)

    def of_terms(self, columns: Integers) -> Floats:
        return self.term_weights[self.term_rows[columns]]


@dataclass(frozen=True)
class Votes:
    """Scores a class by its share of a forest's votes."""

    forest: Forest

    def scores(self, vectors: Vectors) -> Floats:
        return self.forest.votes(vectors.context).astype(np.float32)


@dataclass(frozen=True)
class NoveltyThreshold:
    """Tells documents of unknown kinds by their low cosine to every category's centroid."""

    centres: Floats  # the unit centroid of each category's examples
    least: float  # the threshold

    @classmethod
    def around(cls, centres: Floats, context: Floats) -> NoveltyThreshold:
        """The threshold is the median cosine of sampled documents to other categories' centres, plus a margin."""
        cosines = context @ centres.T
        if len(centres) > 1:  # leave out the nearest centre, which is probably the document's own
            cosines = (cosines.sum(axis=1) - cosines.max(axis=1)) / (len(centres) - 1)
        unrelated = max(0.0, float(np.median(cosines))) if cosines.size else 0.0
        return cls(centres, min(_MAX_NOVELTY_THRESHOLD, unrelated + _NOVELTY_MARGIN * (1 - unrelated)))

    @classmethod
    def everywhere(cls, centres: Floats) -> NoveltyThreshold:
        """A threshold that only documents with nothing in common with any centre fall under."""
        return cls(centres, 1e-3)

    def nearness(self, context: Floats) -> Floats:
        """The cosine to the nearest centre, divided by the threshold."""
        return np.asarray((self.centres @ context.T).max(axis=0, initial=0) / self.least)


class Guesses(NamedTuple):
    """What a model makes of each of some documents. Classes are columns of the labels."""

    best: Integers
    runner_up: Integers
    margin: Floats  # the lead of the best over the runner-up
    nearness: Floats  # under 1, the document is `far`: unlike every category

    def take(self, chosen: Integers | Mask | slice) -> Guesses:
        return Guesses(self.best[chosen], self.runner_up[chosen], self.margin[chosen], self.nearness[chosen])

    @property
    def far(self) -> Mask:
        return self.nearness < 1

    @property
    def ambiguous(self) -> Mask:
        return self.margin < AMBIGUOUS_MARGIN

    def clear(self, none: int) -> Mask:
        """Where a category wins clearly."""
        return np.asarray((self.best != none) & ~self.far & ~self.ambiguous)


@dataclass(frozen=True)
class Model:
    """Scores the `classes` that have examples. With fewer than two there is no scorer, and all is `far`."""

    classes: Integers
    none: int  # the column of "none of these"
    scorer: Scorer | None
    novelty: NoveltyThreshold

    def scores(self, vectors: Vectors) -> Floats:
        """(documents, categories + 1), with minus infinity for a class without examples."""
        scores = np.full((len(vectors), self.none + 1), -np.inf, np.float32)
        if self.scorer:
            scores[:, self.classes] = self.scorer.scores(vectors)
        return scores

    def guess(self, vectors: Vectors, known: Labels | None = None) -> Guesses:
        """`known` rules classes out for some rows of `vectors`."""
        size = len(vectors)
        best, runner_up = np.full((2, size), self.none, np.int32)
        guesses = Guesses(best, runner_up, np.zeros(size, np.float32), np.zeros(size, np.float32))
        if self.scorer is None:
            return guesses
        for start in range(0, size, _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            block = vectors[part] if size > _ROWS_AT_ONCE else vectors
            scores = self.scorer.scores(block)
            if known is not None:
                here = known[(known.rows >= start) & (known.rows < part.stop)]
                _rule_out(scores, here.rows - start, here.allowed[:, self.classes])
            first, second, guesses.margin[part] = leaders(scores)
            best[part], runner_up[part] = self.classes[first], self.classes[second]
            guesses.nearness[part] = self.novelty.nearness(block.context)
        if known is not None:
            ruled_out = ~known.allowed[np.arange(len(known)), best[known.rows]]
            best[known.rows[ruled_out]] = self.none
        return guesses


def leaders(scores: Floats) -> tuple[Integers, Integers, Floats]:
    """Each row's best column, its second best, and the lead of one over the other."""
    rows, first = np.arange(len(scores)), scores.argmax(axis=1)
    rest = scores.copy()
    rest[rows, first] = -np.inf
    second = rest.argmax(axis=1)
    return first, second, scores[rows, first] - scores[rows, second]


def _rule_out(scores: Floats, rows: Integers, allowed: Mask) -> None:
    """Put the classes that are ruled out just under the worst, so that a winner by default does not look clear."""
    scores[rows] = np.where(allowed, scores[rows], scores[rows].min(axis=1, keepdims=True) - 1e-3)
