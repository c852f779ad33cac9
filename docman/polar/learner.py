"""Fit a sorting model to labels, and to the unlabelled documents around them."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np

from docman.polar.arrays import Floats, Integers, Mask, unit_rows
from docman.polar.examplewise import balanced_importance, example_weights
from docman.polar.forest import grow_forest
from docman.polar.model import AMBIGUOUS_MARGIN, Linear, Model, Reach, Scorer, Votes, leaders, narrowed
from docman.polar.orthogonal import inverse_root
from docman.polar.textbook import category_sums, polar_rows
from docman.polar.vectors import Labels, Vectors

Method: TypeAlias = Literal["default", "textbook", "forest"]

SAMPLE = 10_000  # unlabelled documents that a fit looks at, however many there are
_ROUNDS = 2
_CLEAR_SHARE = 0.8
_WORTH_IN_LABELS = 8  # a category's clear documents count as much as this many labels of it
_MOST_TRUST = 2.0
_BACKGROUND, _BACKGROUND_WEIGHT, _BACKGROUND_FADES = 200, 0.04, 10
_OVERLAP_RIDGE = 1e-3  # keeps two nearly equal sums from being torn apart


def sample_rows(unlabelled: Integers, seed: int) -> Integers:
    """The rows that a fit learns from and the queue chooses among: all, or a fresh random part."""
    if len(unlabelled) <= SAMPLE:
        return unlabelled
    return np.sort(np.random.default_rng(seed).choice(unlabelled, SAMPLE, replace=False, shuffle=False))


def fit(
    vectors: Vectors, labels: Labels, sample: Vectors, method: Method = "default", *, tag: bool = False
) -> Model:
    """A model of the `labels` on rows of `vectors`. `sample` holds unlabelled documents.

    A `tag` is one category against everything else, which is learned even from members alone.
    """
    examples = vectors[labels.rows]
    named = np.flatnonzero(labels.sizes[:-1])
    centres = unit_rows(category_sums(examples.context, labels.classes, labels.none + 1)[named])
    reach = Reach.around(centres, (sample if len(sample) else examples).context[:2000])

    # "Is not A" is an example of none of these, unless a category that it may be in is near.
    members = labels.allowed & (labels.classes >= 0)[:, None]
    open_rows = np.flatnonzero(labels.classes < 0)
    near = (examples.context[open_rows] @ centres.T >= reach.least) & labels.allowed[open_rows][:, named]
    members[open_rows, -1] = ~near.any(axis=1)

    known, weights = members | ~labels.allowed, np.ones(len(labels), np.float32)
    if tag and len(named):
        # A random part of the collection shows what is usual, and fades as real counter-examples come.
        positives, negatives = labels.sizes.tolist()
        usual = sample[:: 1 + len(sample) // (_BACKGROUND + positives)]
        weight = _BACKGROUND_WEIGHT / (1 + negatives / _BACKGROUND_FADES)
        weights = np.concatenate([weights, np.full(len(usual), weight, np.float32)])
        members = np.vstack([members, np.tile([False, True], (len(usual), 1))])
        examples, known, reach = examples.joined(usual), np.ones_like(members), Reach.everywhere(centres)

    classes = np.flatnonzero(members.any(axis=0))
    if len(classes) < 2:
        return Model(classes, labels.none, None, reach)
    importance = balanced_importance(members, weights) * known[:, classes]
    return Model(
        classes, labels.none, _scorer(examples, members[:, classes], importance, sample, method), reach
    )


def _scorer(examples: Vectors, members: Mask, importance: Floats, sample: Vectors, method: Method) -> Scorer:
    count = members.shape[1]
    classes = np.where(members.any(axis=1), members.argmax(axis=1), -1)
    if method == "forest":
        return Votes(grow_forest(examples.context[classes >= 0], classes[classes >= 0], count))

    places = np.zeros(examples.terms.shape[1], np.int32)
    places[examples.terms.indices] = 1
    used = np.flatnonzero(places)
    places[used] = np.arange(1, len(used) + 1)
    terms = narrowed(examples.terms, places, len(used) + 1)
    on_context: Floats
    if method == "textbook":
        on_terms = np.ascontiguousarray(polar_rows(terms, classes, count).T)
        on_context = np.zeros((examples.context.shape[1], count), np.float32)
    else:
        on_terms, on_context = example_weights([terms, examples.context], members, importance)

    # A handful of documents would give a scale that is mostly chance.
    context = sample.context if len(sample) >= 2 * count else np.vstack([sample.context, examples.context])
    scores = Linear(places, on_terms, on_context).scores(sample)
    if len(context) > len(sample):
        scores = np.vstack([scores, terms @ on_terms + examples.context @ on_context])
    scale = 1 / _spread(scores)
    on_terms, on_context, scores = on_terms * scale, on_context * scale, scores * scale
    if method == "default":
        trust = min(_MOST_TRUST, _WORTH_IN_LABELS * count / len(examples))
        taught = _from_clear_documents(
            context, scores, category_sums(examples.context, classes, count), trust
        )
        scale = 1 / _spread(scores + context @ taught)
        on_terms, on_context = on_terms * scale, (on_context + taught) * scale
    return Linear(places, on_terms, on_context)


def _from_clear_documents(context: Floats, scores: Floats, labelled_sums: Floats, trust: float) -> Floats:
    """Context weights to add: clear documents join their category's sum, and the sums are orthogonalized."""
    blend = scores
    for _ in range(_ROUNDS):
        best, _, margins = leaders(blend)
        clear = _clearest(best, margins) & (margins >= AMBIGUOUS_MARGIN * _spread(blend))
        sums = unit_rows(labelled_sums + category_sums(context, np.where(clear, best, -1), scores.shape[1]))
        rows = (inverse_root(sums @ sums.T, _OVERLAP_RIDGE) @ sums).astype(np.float32)
        taught = context @ rows.T
        scale = trust / _spread(taught)
        blend = scores + scale * taught
    return np.ascontiguousarray(scale * rows.T)


def _clearest(best: Integers, margins: Floats) -> Mask:
    """The larger margins within each class."""
    order = np.argsort(best + 1 / (2 + margins))
    sizes = np.bincount(best)
    ranks = np.empty(len(best), np.intp)
    ranks[order] = np.arange(len(best)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.asarray(ranks < _CLEAR_SHARE * sizes[best])


def _spread(scores: Floats) -> float:
    """The margin that scores of this variance would have if each row stood for just one class."""
    count = scores.shape[1]
    scores = scores[:: 1 + len(scores) // 2000]
    return float(np.sqrt(scores.var(axis=1).mean() / (count - 1)) * count + 1e-6)
