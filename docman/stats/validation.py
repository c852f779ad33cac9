"""Judge labels by models that have not seen them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from docman.arrays import Floats, Integers, stride
from docman.polar.model import Guesses, Model
from docman.polar.textbook import category_sums
from docman.polar.vectors import Labels, Vectors
from docman.stats.precision import Checks

Learn: TypeAlias = Callable[[Labels, Vectors], Model]  # from labels and unlabelled documents

LEAST_LABELS = 50  # fewer cannot be told from a hand-picked few
_FOLDS = 5
_ENOUGH_HELD_OUT = 2500
_UNLABELLED = 3000
_SHUFFLES = 40
_TOLERATED_SHIFT = 0.002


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


def cross_validate(
    vectors: Vectors, labels: Labels, chosen: Integers, sample: Vectors, learn: Learn
) -> Checks | None:
    """Checks from the chosen labels, or None if those are unlike the sample of unlabelled documents.

    Labels that cover only some of what a collection holds agree with each other far better than their
    model agrees with the rest, so they prove nothing about it.
    """
    sample = sample[stride(len(sample), _UNLABELLED)]
    positions: list[Integers] = []
    views: list[Guesses] = []
    sample_classes = np.zeros(len(sample), np.intp)
    for number, (fold, hidden, model) in enumerate(_held_out(vectors, labels, chosen, sample, learn, _FOLDS)):
        positions.append(fold)
        views.append(model.guess(hidden))
        part = slice(number, None, _FOLDS if number else 1)
        sample_classes[part] = model.guess(sample[part]).best
        if sum(map(len, positions)) >= _ENOUGH_HELD_OUT:
            break
    held, view = labels[np.concatenate(positions)], Guesses(*map(np.concatenate, zip(*views, strict=True)))
    context = np.vstack([vectors.context[held.rows], sample.context])
    if differ(context, np.concatenate([view.best, sample_classes]), len(held)):
        return None
    guessed = (view.best != labels.none) & ~view.far
    return Checks(view.best[guessed], view.margin[guessed], (view.best == held.classes)[guessed])


def differ(context: Floats, classes: Integers, first: int) -> bool:
    """A permutation test: whether the `first` rows differ from the rest, in or between their classes."""
    count, rest = int(classes.max()) + 1, len(context) - first
    total = category_sums(context, classes, count)

    def distance(in_first: Integers) -> float:
        sums = category_sums(context[in_first], classes[in_first], count)
        return float(np.square(sums / first - (total - sums) / rest).sum())

    random = np.random.default_rng(0)
    by_chance = [distance(random.choice(len(context), first, replace=False)) for _ in range(_SHUFFLES)]
    # Among many thousand labels, even a harmless shift is beyond chance.
    harmless = np.mean(by_chance) + _TOLERATED_SHIFT * np.square(total / len(context)).sum()
    return distance(np.arange(first)) > max(*by_chance, float(harmless))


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
