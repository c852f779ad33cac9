"""Judge labels by models that have not seen them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from docman.arrays import Floats, Integers, Mask, stride
from docman.polar.model import Guesses, Model
from docman.polar.vectors import Labels, Vectors

Learn: TypeAlias = Callable[[Labels, Vectors], Model]  # from labels and unlabelled documents

_FOLDS = 5
_ENOUGH_HELD_OUT = 2500
_UNLABELLED = 3000
_FORWARD_FOLDS = 8
_FOLD_SHARE = 0.08


def _held_out(
    vectors: Vectors, labels: Labels, chosen: Integers, sample: Vectors, learn: Learn, folds: int
) -> Iterator[tuple[Integers, Vectors, Model]]:
    """For each fold of the chosen labels: its positions and vectors, and a model to which it was unlabelled."""
    shuffled = np.random.default_rng(0).permutation(chosen)
    by_class = shuffled[np.argsort(labels.classes[shuffled], kind="stable")]
    for first in range(min(folds, len(chosen))):
        fold = by_class[first::folds]
        hidden = vectors[labels.rows[fold]]
        yield fold, hidden, learn(labels[np.delete(np.arange(len(labels)), fold)], sample.joined(hidden))


def guess_held_out(
    vectors: Vectors, labels: Labels, hidden: Integers, sample: Vectors, learn: Learn
) -> Guesses:
    """The guesses for some rows, by a model of `labels` to which those rows are unlabelled."""
    unlabelled = vectors[hidden]
    return learn(labels, sample[stride(len(sample), _UNLABELLED)].joined(unlabelled)).guess(unlabelled)


def as_they_arose(
    vectors: Vectors, labels: Labels, judged: Mask, sample: Vectors, learn: Learn
) -> Iterator[tuple[Integers, Guesses, int]]:
    """Forward-chaining validation of labels that are in order of arrival: each is guessed from earlier ones alone.

    For each fold of the `judged` labels, gives its positions, its guesses, and how many labels made those.
    The first third only teaches.
    """
    positions = np.flatnonzero(judged)
    positions = positions[positions >= len(labels) // 3][-_ENOUGH_HELD_OUT:]
    if not len(positions):
        return
    # A fold is small beside what came before it, so that its model knows nearly all that it could have.
    folds = min(_FORWARD_FOLDS, len(positions), math.ceil(len(positions) / (_FOLD_SHARE * len(labels))))
    for fold in np.array_split(positions, folds):
        earlier = labels[np.arange(fold[0])]
        yield fold, guess_held_out(vectors, earlier, labels.rows[fold], sample, learn), len(earlier)


def is_sorted_by_class(classes: Integers) -> bool:
    """Whether neighbours share their class far more often than by chance, as in files read folder by folder."""
    by_chance = np.square(np.bincount(classes) / len(classes)).sum()
    return bool((classes[1:] == classes[:-1]).mean() > (1 + by_chance) / 2)


def contradictions(
    vectors: Vectors, labels: Labels, sample: Vectors, learn: Learn
) -> tuple[Integers, Floats]:
    """For each label, the class that the others favour, and its lead over the labelled one (0 if the same)."""
    likely, leads = labels.classes.copy(), np.zeros(len(labels), np.float32)
    # The only example of a class has nothing to be compared with.
    chosen = np.flatnonzero((labels.classes >= 0) & (labels.sizes[labels.classes] > 1))
    sample = sample[stride(len(sample), _UNLABELLED)]
    folds = 2 * _FOLDS if len(labels) < _ENOUGH_HELD_OUT else _FOLDS
    for fold, hidden, model in _held_out(vectors, labels, chosen, sample, learn, folds):
        if model.scorer:
            scores = model.scores(hidden)
            likely[fold] = scores.argmax(axis=1)
            leads[fold] = scores.max(axis=1) - scores[np.arange(len(fold)), labels.classes[fold]]
    return likely, leads
