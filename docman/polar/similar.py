"""Score documents by their likeness to a few examples: by topic for their kind, by words for the close ones."""

from typing import NamedTuple

import numpy as np

from docman.clustering.arrays import unit_rows
from docman.polar.arrays import Floats, Matrix, largest
from docman.polar.orthogonal import orthogonalize

# How much of the other two orthogonal rows is taken off the examples' own.
UNLIKE_WEIGHT = 0.5
COMMONPLACE_WEIGHT = 0.2

FEEDBACK_PER_ROOT = 3  # the best 3√N documents make a steadier example than the few given
FEEDBACK_SHARE = 2 / 3
WORDS_IN_FEEDBACK = 0.5
SECOND_FEEDBACK = 0.5  # beside the first round's 1
WORDS = 0.08
# Topics blur a small category away. Only its words stand this many standard deviations out.
STRIKING = 3.0
STRIKING_WORDS = 0.6


class View(NamedTuple):
    """The documents in one space, and sums of vectors in that space."""

    vectors: Matrix  # (documents, d)
    like: Floats
    unlike: Floats  # zeros if there are no counter-examples
    everything: Floats


def own_row(view: View) -> Floats:
    """What the examples have that neither the counter-examples nor documents in general have."""
    rows = orthogonalize(unit_rows(np.array([view.like, view.unlike, view.everything], np.float32)))
    return np.asarray(np.array([1, -UNLIKE_WEIGHT, -COMMONPLACE_WEIGHT], np.float32) @ rows)


def likeness(terms: View, topics: View) -> Floats:
    """A score for each document, in about standard deviations."""
    by_words, by_topic = _standard_scores(terms), _standard_scores(topics)
    first = by_topic + WORDS_IN_FEEDBACK * by_words
    best = largest(first, 1 + min(len(first) // 5, int(FEEDBACK_PER_ROOT * len(first) ** 0.5)))
    fed_back = _standard_scores(topics._replace(like=(first[best] - first[best[-1]]) @ topics.vectors[best]))
    by_topic += FEEDBACK_SHARE * (fed_back - by_topic)
    second = by_topic + WORDS * by_words + STRIKING_WORDS * np.maximum(by_words - STRIKING, 0)
    settled = topics._replace(like=topics.vectors[largest(second, len(best))].sum(axis=0))
    return np.asarray((second + SECOND_FEEDBACK * _standard_scores(settled)) / (1 + SECOND_FEEDBACK))


def _standard_scores(view: View) -> Floats:
    if not view.like.any():
        return np.zeros(view.vectors.shape[0], np.float32)
    scores = view.vectors @ own_row(view)
    return np.asarray((scores - scores.mean()) / (scores.std() + 1e-6))
