"""Learn one category against everything else: orthogonalise the examples, then sum them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from docman.clustering.arrays import unit_rows
from docman.polar.arrays import Floats, Integers, Mask, Matrix, dense
from docman.polar.orthogonal import bjorck_bowie, inverse_root_times
from docman.polar.vectors import Vectors

# What each kind of counter-example weighs in all, as a share of what the members weigh.
# Rejected documents were offered for looking like members, so they must not cancel them.
REJECTED_WEIGHT = 0.25
BACKGROUND_WEIGHT = 0.1
RIVALS_WEIGHT = 0.1
RECENCY = 1.0  # the latest find weighs e times the first: what is left resembles the late finds
# Topics help with a broad category and blur a narrow one, so their weight beside the words falls
# from this with the square of the share of answers that were yes.
CONTEXT_WEIGHT = 0.06
INTERCEPT = 2.0
RIDGE = 3.0
POWER = 1.0  # a half for the examples and a half for their answers: both are orthogonalised
LANCZOS_STEPS = 8

SMOOTHING = 0.15
HOPS = 2
NEIGHBOUR_VOTE = 0.5  # in standard deviations of the scores
REJECTED_VOTE = 0.3

Smooth = Callable[[Floats, float, int], Floats]  # scores, strength and hops


class Examples(NamedTuple):
    """Rows of one matrix, by the part that they play."""

    members: Integers  # in the order found
    hints: Integers  # made-up members, which fade as real ones come
    rejected: Integers
    background: Integers  # unread documents at random, most of which are no members
    rivals: Integers  # one for each other category: the sum of its members


class Row(NamedTuple):
    """A category's float32 weights."""

    terms: Floats
    context: Floats

    def scores(self, vectors: Vectors) -> Floats:
        return np.asarray(vectors.terms @ self.terms + vectors.context @ self.context)


def learn(vectors: Vectors, examples: Examples) -> Row:
    """There must be a member or a hint."""
    found = len(examples.members)
    recency = np.exp(RECENCY * np.linspace(0, 1, found))
    pro = np.concatenate(
        [recency * found / max(1, recency.sum()), np.full(len(examples.hints), fading(found))]
    )
    shares = (REJECTED_WEIGHT, BACKGROUND_WEIGHT, RIVALS_WEIGHT)
    against = [
        np.full(len(rows), share * pro.sum() / max(1, len(rows)))
        for rows, share in zip(examples[2:], shares, strict=True)
    ]
    weights = np.concatenate([pro, *against])
    roots = np.sqrt(weights / weights.mean()).astype(np.float32)
    targets = np.where(np.arange(len(roots)) < len(pro), roots, -roots)
    chosen = vectors[np.concatenate(examples)]
    transposed = chosen.terms.T
    context_weight = CONTEXT_WEIGHT * (len(pro) / (len(pro) + len(examples.rejected))) ** 2

    def summed(mix: Floats) -> Row:
        return Row(transposed @ mix, context_weight * (mix @ chosen.context))

    def gram_times(mix: Floats) -> Floats:
        mix = roots * mix
        return np.asarray(roots * (summed(mix).scores(chosen) + INTERCEPT * mix.sum()))

    return summed(roots * inverse_root_times(gram_times, targets, RIDGE, LANCZOS_STEPS, power=POWER))


def learn_by_textbook(vectors: Vectors, examples: Examples) -> Row:
    """Sum first, then orthogonalise: a row for the members, one for the rest, and one for each rival."""
    sides = (np.r_[examples.members, examples.hints], np.r_[examples.rejected, examples.background])
    sums = unit_sums(vectors, [*(side.tolist() for side in sides), *examples.rivals[:, None].tolist()]).terms
    precise = sums.astype(np.float64)
    mix = bjorck_bowie(dense(precise @ precise.T))[0].astype(np.float32)
    return Row(mix @ sums, np.zeros(vectors.context.shape[1], np.float32))


def fading(answers: float) -> float:
    """What a query or a description still counts for."""
    return float((1 + answers) ** -2)


def spread(scores: Floats) -> float:
    return float(scores.std()) if len(scores) else 0.0


def neighbours_share(
    scores: Floats, read: Integers, relevant: Mask, unit: float, graph: Matrix, smooth: Smooth
) -> Floats:
    """What to add to each document's own score for those of its neighbours, and for their answers.

    `unit` is the spread of the unread documents' scores.
    """
    votes = np.zeros(len(scores), np.float32)
    votes[read] = NEIGHBOUR_VOTE * unit * np.where(relevant, 1, -REJECTED_VOTE)
    centred = scores - scores.mean()
    smoothed = smooth(centred, SMOOTHING, HOPS) + graph @ votes
    return np.asarray(smoothed / np.float32(1 - SMOOTHING) - centred)


def unit_sums(vectors: Vectors, groups: Sequence[Sequence[int]]) -> Vectors:
    """One row of length one for each group of rows: the direction of their sum."""
    rows = np.array([row for group in groups for row in group], np.intp)
    offsets = np.cumsum([0, *map(len, groups)], dtype=np.int32)
    places = np.arange(len(rows), dtype=np.int32)
    membership = sp.csr_array((np.ones(len(rows), np.float32), places, offsets), (len(groups), len(rows)))
    sums = membership @ vectors.terms[rows]
    sums.data /= np.repeat(np.sqrt(sums.multiply(sums).sum(axis=1)), np.diff(sums.indptr))
    return Vectors(sums, unit_rows(membership @ vectors.context[rows]))
