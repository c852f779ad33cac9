"""Score documents by their likeness to a few examples."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from docman.polar.arrays import Floats, Matrix, unit_rows
from docman.polar.orthogonal import orthogonalize

SMOOTHING = 0.8
HOPS = 10
UNLIKE_WEIGHT = 0.5


class View(NamedTuple):
    """The documents in one space, and vectors in that space."""

    vectors: Matrix  # (documents, d)
    like: Floats  # the sum of the examples
    unlike: Floats  # the sum of the counter-examples; zeros if there are none
    everything: Floats  # the sum of all documents


def own_row(view: View) -> Floats:
    """What the examples have that neither the counter-examples nor documents in general have."""
    rows = orthogonalize(unit_rows(np.array([view.like, view.unlike, view.everything], np.float32)))
    return np.asarray(rows[0] - np.float32(UNLIKE_WEIGHT) * rows[1])


def likeness(views: Sequence[View], smooth: Callable[[Floats, float, int], Floats]) -> Floats:
    scores = np.sum([standard(view.vectors @ own_row(view)) for view in views], axis=0)
    return smooth(scores, SMOOTHING, HOPS)


def standard(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / (scores.std() + np.float32(1e-9)))
