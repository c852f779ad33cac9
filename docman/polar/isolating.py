"""The learner of sessions: weighted ridge regression of one category against everything else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from docman.arrays import Floats, Integers, Matrix, dense, unit_rows
from docman.polar.orthogonal import bjorck_bowie
from docman.polar.ridge import conjugate_gradients
from docman.polar.vectors import Vectors


@dataclass(frozen=True)
class IsolatingParameters:
    # What each kind of counter-example weighs in all, as a share of what the members weigh.
    # Rejected documents were offered for looking like members, so they must not cancel them.
    rejected_weight: float = 0.25
    background_weight: float = 0.1
    rivals_weight: float = 0.1
    # The latest find weighs exp(this) times the first, since what is left resembles the late finds.
    recency: float = 1.0

    # The weights of the other views in the kernel, beside the words' 1. See `_view_weights`.
    topic_weight: float = 0.06
    meaning_weight: float = 0.03
    form_weight: float = 0.5
    form_prior: float = 0.2  # the cosine of two members' forms, until members show it

    # See `length_weights`.
    long_from: float = 3.0  # times the usual length
    length_power: float = 4.0
    length_matters_until: int = 400  # rejections

    intercept: float = 2.0  # a constant added to the kernel
    penalty: float = 3.0  # of ridge regression
    solver_steps: int = 8

    # Scores are smoothed over the neighbour graph, and answers vote for their neighbours.
    smoothing: float = 0.15
    hops: int = 2
    neighbour_vote: float = 0.5  # of a member, in standard deviations of the scores
    rejected_vote: float = 0.3  # against, as a share of a member's vote


DEFAULTS = IsolatingParameters()
Smooth = Callable[[Floats, float, int], Floats]  # scores, strength and hops


class Examples(NamedTuple):
    """Rows of one matrix, by the part that they play."""

    members: Integers  # in the order found
    hints: Integers  # pseudo-examples from a query or description, which fade as real members come
    rejected: Integers
    background: Integers  # unread documents at random, most of which are no members
    rivals: Integers  # one for each other category: the sum of its members


class Row(NamedTuple):
    """A category's float32 weights, for each view that counts."""

    weights: Mapping[str, Floats]

    def scores(self, vectors: Vectors) -> Floats:
        views = vectors.views
        return np.asarray(sum(views[name] @ weights for name, weights in self.weights.items()))


def learn(
    vectors: Vectors, examples: Examples, member_weights: Floats, parameters: IsolatingParameters = DEFAULTS
) -> Row:
    """Ridge regression in its dual form, with targets of ±1. There must be a member or a hint.

    `vectors` has the views "words", "topic", "meaning" and "form".
    """
    positives = len(examples.members) + len(examples.hints)
    weights = _sample_weights(examples, member_weights, parameters)
    root_weights = np.sqrt(weights / weights.mean()).astype(np.float32)
    targets = np.where(np.arange(len(weights)) < positives, root_weights, -root_weights)
    training = vectors[np.concatenate(examples)]
    transposed = {name: view.T for name, view in training.views.items()}
    view_weights = _view_weights(vectors, examples, parameters)

    def primal(coefficients: Floats) -> Row:
        return Row(
            {name: transposed[name] @ (weight * coefficients) for name, weight in view_weights.items()}
        )

    def multiply(coefficients: Floats) -> Floats:
        """(W K W + λ) @ coefficients, where K is the kernel and W holds the roots of the weights."""
        weighted = root_weights * coefficients
        by_kernel = primal(weighted).scores(training) + parameters.intercept * weighted.sum()
        return np.asarray(root_weights * by_kernel + parameters.penalty * coefficients)

    solution = conjugate_gradients(
        multiply, targets, tolerance=1e-5, max_steps=parameters.solver_steps, reorthogonalize=True
    )
    return primal(root_weights * solution)


def length_weights(
    lengths: Integers, typical_length: float, rejected: int, parameters: IsolatingParameters = DEFAULTS
) -> Floats:
    """A weight for each member, given its length: 1, or less for one far longer than is usual.

    A yes to a digest is a yes to one of its items. Learning from the rest of it would bring up other digests.
    Usual is the longer of a typical document and a typical member, so a category of long documents loses
    nothing. The weights return to 1 as rejections add up: the model can then tell the items apart, and other
    long members must be found too.
    """
    if not len(lengths):
        return np.ones(0)
    typical_member = np.quantile(lengths, 0.5, method="lower")
    long_from = parameters.long_from * max(typical_length, typical_member, 1)
    weights = (long_from / np.maximum(lengths, long_from)) ** parameters.length_power
    floor = min(1, rejected / parameters.length_matters_until) ** 2
    return np.asarray(np.maximum(weights, floor))


def _view_weights(vectors: Vectors, examples: Examples, parameters: IsolatingParameters) -> dict[str, float]:
    """How much each view counts for this category."""
    # Topics help with a broad category and blur a narrow one. The share of yes answers tells which it is.
    positives = len(examples.members) + len(examples.hints)
    share_of_yes = positives / (positives + len(examples.rejected))

    # Form counts as far as the members look alike, as memos do and papers on one subject do not.
    forms = vectors.views["form"][examples.members]
    cosines_between_members = np.square(forms.sum(axis=0)).sum() - np.square(forms).sum()
    ordered_pairs = len(forms) * (len(forms) - 1)
    mean_cosine = float(cosines_between_members + 2 * parameters.form_prior) / (ordered_pairs + 2)
    return {
        "words": 1.0,
        "topic": parameters.topic_weight * share_of_yes**2,
        "meaning": parameters.meaning_weight,
        "form": parameters.form_weight * max(0, mean_cosine) ** 2,
    }


def _sample_weights(examples: Examples, member_weights: Floats, parameters: IsolatingParameters) -> Floats:
    """A weight for each example, in the order of the fields of `Examples`."""
    found = len(examples.members)
    recency = np.exp(parameters.recency * np.linspace(0, 1, found))
    members = member_weights * recency * found / max(1, recency.sum())
    hints = np.full(len(examples.hints), fading(found))
    total = members.sum() + hints.sum()

    def shared_by(rows: Integers, share: float) -> Floats:
        return np.full(len(rows), share * total / max(1, len(rows)))

    rejected = shared_by(examples.rejected, parameters.rejected_weight)
    background = shared_by(examples.background, parameters.background_weight)
    rivals = shared_by(examples.rivals, parameters.rivals_weight)
    return np.concatenate([members, hints, rejected, background, rivals])


def learn_by_textbook(vectors: Vectors, examples: Examples) -> Row:
    """Sum first, then orthogonalise: a row for the members, one for the rest, and one for each rival."""
    positives = [*examples.members, *examples.hints]
    negatives = [*examples.rejected, *examples.background]
    sums = unit_sums(vectors, [positives, negatives, *([rival] for rival in examples.rivals)]).terms
    precise = sums.astype(np.float64)
    first_row = bjorck_bowie(dense(precise @ precise.T))[0].astype(np.float32)
    return Row({"words": first_row @ sums})


def fading(answers: float) -> float:
    """The weight of a query or a description after so many answers, beside a member's 1."""
    return float((1 + answers) ** -2)


def spread(scores: Floats) -> float:
    return float(scores.std()) if len(scores) else 0.0


def neighbours_share(
    scores: Floats,
    members: Integers,
    member_weights: Floats,
    rejected: Integers,
    unit: float,
    graph: Matrix,
    smooth: Smooth,
    parameters: IsolatingParameters = DEFAULTS,
) -> Floats:
    """What to add to each document's own score for those of its neighbours, and for their answers.

    `unit` is the standard deviation of the unread documents' scores.
    """
    votes = np.zeros(len(scores), np.float32)
    votes[members] = member_weights
    votes[rejected] = -parameters.rejected_vote
    votes *= parameters.neighbour_vote * unit
    centred = scores - scores.mean()
    smoothed = smooth(centred, parameters.smoothing, parameters.hops) + graph @ votes
    # Smoothing scaled the document's own score down. Dividing restores it, and subtracting leaves the neighbours'.
    return np.asarray(smoothed / np.float32(1 - parameters.smoothing) - centred)


def unit_sums(vectors: Vectors, groups: Sequence[Sequence[int]]) -> Vectors:
    """One row of length one for each group of rows: the direction of their sum."""
    rows = np.array([row for group in groups for row in group], np.intp)
    offsets = np.cumsum([0, *map(len, groups)], dtype=np.int32)
    places = np.arange(len(rows), dtype=np.int32)
    membership = sp.csr_array((np.ones(len(rows), np.float32), places, offsets), (len(groups), len(rows)))
    sums = membership @ vectors.terms[rows]
    sums.data /= np.repeat(np.sqrt(sums.multiply(sums).sum(axis=1)), np.diff(sums.indptr))
    others = {name: unit_rows(membership @ view[rows]) for name, view in vectors.others.items()}
    return Vectors(sums, unit_rows(membership @ vectors.context[rows]), others)
