"""Fit a sorting model: ridge regression on the labels, then self-training on unlabelled documents."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from docman.arrays import Floats, Integers, Mask, narrowed, stride, unit_rows, used_columns
from docman.polar.forest import grow_forest
from docman.polar.model import AMBIGUOUS_MARGIN, Linear, Model, NoveltyThreshold, Scorer, Votes, leaders
from docman.polar.orthogonal import inverse_root
from docman.polar.ridge import RidgeParameters, balanced_weights, ridge_weights
from docman.polar.textbook import category_sums, polar_rows
from docman.polar.vectors import Labels, Vectors

Method: TypeAlias = Literal["default", "textbook", "forest"]

SAMPLE = 6000  # unlabelled documents that a fit looks at, however many there are
_FOR_STATISTICS = 2000  # of those, enough for a median or a variance
_LEAST_SAMPLE = 20  # the variance of fewer documents' scores is mostly chance


@dataclass(frozen=True)
class SortingParameters:
    ridge: RidgeParameters = field(default_factory=RidgeParameters)

    # Self-training: unlabelled documents with a clear guess take it as a pseudo-label.
    rounds: int = 2
    pseudo_labelled_share: float = 0.8  # of each class's guesses, those with the largest margins
    pseudo_labels_worth: float = 8  # a category's pseudo-labels together count as this many labels of it
    tag_pseudo_labels_worth: float = 20
    max_pseudo_label_weight: float = 2.0  # beside the real labels' 1
    overlap_ridge: float = 1e-3  # keeps two nearly equal sums from being torn apart

    # A tag is learned against random documents, taken as non-members.
    background_size: int = 200
    background_weight: float = 0.2  # of each, beside a label's 1
    background_half_at: int = 5  # real counter-examples that halve that weight


DEFAULTS = SortingParameters()


class TrainingSet(NamedTuple):
    examples: Vectors
    members: Mask  # (examples, classes): whether the example is in the class
    known: Mask  # (examples, classes): False where nobody has said
    weights: Floats  # of each example


def sample_rows(unlabelled: Integers, seed: int) -> Integers:
    """The rows that a fit learns from and the queue chooses among: all, or a fresh random part."""
    if len(unlabelled) <= SAMPLE:
        return unlabelled
    return np.sort(np.random.default_rng(seed).choice(unlabelled, SAMPLE, replace=False, shuffle=False))


def fit(
    vectors: Vectors,
    labels: Labels,
    sample: Vectors,
    method: Method = "default",
    *,
    tag: bool = False,
    parameters: SortingParameters = DEFAULTS,
) -> Model:
    """A model of the `labels` on rows of `vectors`. `sample` holds unlabelled documents.

    A `tag` is one category against everything else, which is learned even from members alone.
    """
    examples = vectors[labels.rows]
    with_examples = np.flatnonzero(labels.sizes[:-1])
    centres = unit_rows(category_sums(examples.context, labels.classes, labels.none + 1)[with_examples])
    if tag:
        novelty = NoveltyThreshold.everywhere(centres)
    else:
        context = (sample if len(sample) else examples).context
        novelty = NoveltyThreshold.around(centres, context[stride(len(context), _FOR_STATISTICS)])

    # A document of which we know only "is not A" serves as an example of "none of these",
    # unless it is near a category that it may still be in.
    members = labels.allowed & (labels.classes >= 0)[:, None]
    undecided = np.flatnonzero(labels.classes < 0)
    near = examples.context[undecided] @ centres.T >= novelty.least
    still_possible = labels.allowed[undecided][:, with_examples]
    members[undecided, -1] = ~(near & still_possible).any(axis=1)
    training = TrainingSet(examples, members, members | ~labels.allowed, np.ones(len(labels), np.float32))
    if tag and len(with_examples):
        training = _with_background(training, sample, parameters)

    classes = np.flatnonzero(training.members.any(axis=0))
    if len(classes) < 2:
        return Model(classes, labels.none, None, novelty)
    training = training._replace(members=training.members[:, classes], known=training.known[:, classes])
    worth = parameters.tag_pseudo_labels_worth if tag else parameters.pseudo_labels_worth
    pseudo_label_weight = min(parameters.max_pseudo_label_weight, worth * len(classes) / len(labels))
    scorer = _fit_scorer(training, sample, method, pseudo_label_weight, parameters)
    return Model(classes, labels.none, scorer, novelty)


def _with_background(training: TrainingSet, sample: Vectors, parameters: SortingParameters) -> TrainingSet:
    """Add random documents as weak counter-examples of a tag. They fade as real ones come."""
    positives, negatives = training.members.sum(axis=0).tolist()
    background = sample[stride(len(sample), parameters.background_size + positives)]
    weight = parameters.background_weight / (1 + negatives / parameters.background_half_at)
    members = np.vstack([training.members, np.tile([False, True], (len(background), 1))])
    weights = np.concatenate([training.weights, np.full(len(background), weight, np.float32)])
    return TrainingSet(training.examples.joined(background), members, np.ones_like(members), weights)


def _fit_scorer(
    training: TrainingSet,
    sample: Vectors,
    method: Method,
    pseudo_label_weight: float,
    parameters: SortingParameters,
) -> Scorer:
    examples, members, known, weights = training
    count = members.shape[1]
    classes = np.where(members.any(axis=1), members.argmax(axis=1), -1)
    if method == "forest":
        return Votes(grow_forest(examples.context[classes >= 0], classes[classes >= 0], count))

    term_rows, width = used_columns(examples.terms)
    terms = narrowed(examples.terms, term_rows, width)
    on_context: Floats
    if method == "textbook":
        on_terms = np.ascontiguousarray(polar_rows(terms, classes, count).T)
        on_context = np.zeros((examples.context.shape[1], count), np.float32)
    else:
        sample_weight = balanced_weights(members, weights, parameters.ridge) * known
        blocks = [terms, examples.context]
        on_terms, on_context = ridge_weights(blocks, members, sample_weight, parameters.ridge)

    # Scale the scores so that a typical document's margin is about 1.
    if len(sample) < _LEAST_SAMPLE:
        sample = sample.joined(examples)
    scores = Linear(term_rows, on_terms, on_context).scores(sample)
    scale = 1 / _typical_margin(scores)
    on_terms, on_context, scores = on_terms * scale, on_context * scale, scores * scale

    if method == "default":
        sums = category_sums(examples.context * weights[:, None], classes, count)
        added = _self_train(sample.context, scores, sums, pseudo_label_weight, parameters)
        scale = 1 / _typical_margin(scores + sample.context @ added)
        on_terms, on_context = on_terms * scale, (on_context + added) * scale
    return Linear(term_rows, on_terms, on_context)


def _self_train(
    context: Floats, scores: Floats, labelled_sums: Floats, weight: float, parameters: SortingParameters
) -> Floats:
    """Context weights to add: textbook PO on the labelled and the pseudo-labelled documents together."""
    blend = scores
    for _ in range(parameters.rounds):
        best, _, margins = leaders(blend)
        confident = _largest_in_each_class(best, margins, parameters.pseudo_labelled_share)
        confident &= margins >= AMBIGUOUS_MARGIN * _typical_margin(blend)
        pseudo_labels = np.where(confident, best, -1)
        sums = unit_rows(labelled_sums + category_sums(context, pseudo_labels, scores.shape[1]))
        rows = (inverse_root(sums @ sums.T, parameters.overlap_ridge) @ sums).astype(np.float32)
        polar_scores = context @ rows.T
        scale = weight / _typical_margin(polar_scores)
        blend = scores + scale * polar_scores
    return np.ascontiguousarray(scale * rows.T)


def _largest_in_each_class(classes: Integers, margins: Floats, share: float) -> Mask:
    """Marks the given share of each class's documents: those with the largest margins."""
    order = np.lexsort((-margins, classes))
    sizes = np.bincount(classes)
    class_starts = np.cumsum(sizes) - sizes
    ranks = np.empty(len(classes), np.intp)
    ranks[order] = np.arange(len(classes)) - np.repeat(class_starts, sizes)
    return np.asarray(ranks < share * sizes[classes])


def _typical_margin(scores: Floats) -> float:
    """The margin m for which rows (m, 0, ..., 0) would have the variance that these scores have."""
    count = scores.shape[1]
    variance = scores[stride(len(scores), _FOR_STATISTICS)].var(axis=1).mean()
    return float(np.sqrt(variance / (count - 1)) * count + 1e-6)
