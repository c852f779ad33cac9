"""A fitted sorting model, and its guesses about documents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, Mask
from docman.polar.novelty import Novelty
from docman.polar.scorers import AMBIGUOUS_MARGIN, Scorer, leaders
from docman.polar.vectors import Labels, Vectors

_ROWS_AT_ONCE = 16_384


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
    """Scores the `classes` that have examples or a name. With fewer than two there is no scorer, and all is `far`."""

    classes: Integers
    none: int  # the column of "none of these"
    scorer: Scorer | None
    novelty: Novelty
    view_weights: Mapping[str, float] = field(default_factory=dict)
    supervised: Scorer | None = None  # the scorer before self-training, if there was any
    sample_scores: Floats | None = None  # the scorer's, for the sample that it was fitted beside

    def scores(self, vectors: Vectors) -> Floats:
        """(documents, categories + 1), with minus infinity for a class that it cannot score."""
        scores = np.full((len(vectors), self.none + 1), -np.inf, np.float32)
        if self.scorer:
            scores[:, self.classes] = self.scorer.scores(vectors)
        return scores

    def guess(self, vectors: Vectors, known: Labels | None = None, scored: Floats | None = None) -> Guesses:
        """`known` rules classes out for some rows of `vectors`. `scored` are their scores, if those are at hand."""
        size = len(vectors)
        best, runner_up = np.full((2, size), self.none, np.int32)
        guesses = Guesses(best, runner_up, np.zeros(size, np.float32), np.zeros(size, np.float32))
        if self.scorer is None:
            return guesses
        for start in range(0, size, _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            block = vectors[part] if size > _ROWS_AT_ONCE else vectors
            scores = self.scorer.scores(block) if scored is None else scored[part].copy()
            guesses.nearness[part] = self.novelty.nearness(block.context, scores)
            if known is not None:
                here = known[(known.rows >= start) & (known.rows < part.stop)]
                _rule_out(scores, here.rows - start, here.allowed[:, self.classes])
            first, second, guesses.margin[part] = leaders(scores)
            best[part], runner_up[part] = self.classes[first], self.classes[second]
        if known is not None:
            ruled_out = ~known.allowed[np.arange(len(known)), best[known.rows]]
            best[known.rows[ruled_out]] = self.none
        return guesses


def _rule_out(scores: Floats, rows: Integers, allowed: Mask) -> None:
    """Put the classes that are ruled out just under the worst, so that a winner by default does not look clear."""
    scores[rows] = np.where(allowed, scores[rows], scores[rows].min(axis=1, keepdims=True) - 1e-3)
