"""Fit a sorting model to labels, and to the unlabelled documents around them."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from docman.clustering.arrays import unit_rows
from docman.polar.arrays import Floats, Integers, Mask, narrowed, stride, used_columns
from docman.polar.examplewise import balanced_importance, example_weights
from docman.polar.forest import grow_forest
from docman.polar.model import AMBIGUOUS_MARGIN, Linear, Model, NoveltyThreshold, Scorer, Votes, leaders
from docman.polar.orthogonal import inverse_root
from docman.polar.textbook import category_sums, polar_rows
from docman.polar.vectors import Labels, Vectors

Method: TypeAlias = Literal["default", "textbook", "forest"]

SAMPLE = 6000  # unlabelled documents that a fit looks at, however many there are
_FOR_STATISTICS = 2000  # of those, enough for a median or a variance
_LEAST_SAMPLE = 20
_ROUNDS = 2
_CLEAR_SHARE = 0.8
_WORTH_IN_LABELS = 8  # a category's clear documents count as much as this many labels of it
_TAG_WORTH_IN_LABELS = 20
_MOST_TRUST = 2.0
_OVERLAP_RIDGE = 1e-3  # keeps two nearly equal sums from being torn apart
_BACKGROUND = 200
_BACKGROUND_WEIGHT = 0.2
_BACKGROUND_FADES = 5  # counter-examples that halve that weight


class TrainingSet(NamedTuple):
    """Examples, with the class of each as a row of `members`, and `known` where that row can be trusted."""

    examples: Vectors
    members: Mask
    known: Mask
    weights: Floats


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
    context = (sample if len(sample) else examples).context
    novelty = (
        NoveltyThreshold.everywhere(centres)
        if tag
        else NoveltyThreshold.around(centres, context[stride(len(context), _FOR_STATISTICS)])
    )

    # "Is not A" is an example of none of these, unless a category that it may be in is near.
    members = labels.allowed & (labels.classes >= 0)[:, None]
    open_rows = np.flatnonzero(labels.classes < 0)
    near = (examples.context[open_rows] @ centres.T >= novelty.least) & labels.allowed[open_rows][:, named]
    members[open_rows, -1] = ~near.any(axis=1)
    training = TrainingSet(examples, members, members | ~labels.allowed, np.ones(len(labels), np.float32))
    if tag and len(named):
        training = _with_background(training, sample)

    classes = np.flatnonzero(training.members.any(axis=0))
    if len(classes) < 2:
        return Model(classes, labels.none, None, novelty)
    training = training._replace(members=training.members[:, classes], known=training.known[:, classes])
    worth = (_TAG_WORTH_IN_LABELS if tag else _WORTH_IN_LABELS) * len(classes)
    scorer = _scorer(training, sample, method, trust=min(_MOST_TRUST, worth / len(labels)))
    return Model(classes, labels.none, scorer, novelty)


def _with_background(training: TrainingSet, sample: Vectors) -> TrainingSet:
    """A random part of the collection shows what is usual, and fades as real counter-examples come."""
    positives, negatives = training.members.sum(axis=0).tolist()
    usual = sample[stride(len(sample), _BACKGROUND + positives)]
    weight = _BACKGROUND_WEIGHT / (1 + negatives / _BACKGROUND_FADES)
    members = np.vstack([training.members, np.tile([False, True], (len(usual), 1))])
    weights = np.concatenate([training.weights, np.full(len(usual), weight, np.float32)])
    return TrainingSet(training.examples.joined(usual), members, np.ones_like(members), weights)


def _scorer(training: TrainingSet, sample: Vectors, method: Method, trust: float) -> Scorer:
    examples, members, known, weights = training
    count = members.shape[1]
    classes = np.where(members.any(axis=1), members.argmax(axis=1), -1)
    if method == "forest":
        return Votes(grow_forest(examples.context[classes >= 0], classes[classes >= 0], count))

    places, width = used_columns(examples.terms)
    terms = narrowed(examples.terms, places, width)
    on_context: Floats
    if method == "textbook":
        on_terms = np.ascontiguousarray(polar_rows(terms, classes, count).T)
        on_context = np.zeros((examples.context.shape[1], count), np.float32)
    else:
        importance = balanced_importance(members, weights) * known
        on_terms, on_context = example_weights([terms, examples.context], members, importance)

    if len(sample) < _LEAST_SAMPLE:  # the scale of a handful of scores is mostly chance
        sample = sample.joined(examples)
    scores = Linear(places, on_terms, on_context).scores(sample)
    scale = 1 / _spread(scores)
    on_terms, on_context, scores = on_terms * scale, on_context * scale, scores * scale
    if method == "default":
        sums = category_sums(examples.context * weights[:, None], classes, count)
        taught = _from_clear_documents(sample.context, scores, sums, trust)
        scale = 1 / _spread(scores + sample.context @ taught)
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
    variance = scores[stride(len(scores), _FOR_STATISTICS)].var(axis=1).mean()
    return float(np.sqrt(variance / (count - 1)) * count + 1e-6)
