"""Fit a sorting model. The default method takes these steps, each in a module of its own:

1. `view_weights`: learn how much each view of a document counts for this group;
2. `names`: start from the categories' names, as far as the labels bear them out;
3. `ridge`: orthogonalize the examples and sum them by category, which is ridge regression;
4. `self_training`: orthogonalize the categories' sums, with clearly guessed documents in them;
5. `novelty`: find the threshold under which a document is unlike every category.

Among many small categories, step 5 goes by the score and is tried before step 4, which it then replaces. Otherwise
it goes by the distance to the categories' centres in the topic view.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from docman.arrays import Floats, Integers, largest, stride, unit_rows
from docman.polar import novelty
from docman.polar.default_method import DefaultMethod
from docman.polar.forest import grow_forest
from docman.polar.model import Model
from docman.polar.names import Names
from docman.polar.novelty import CentroidNovelty, ScoreNovelty
from docman.polar.parameters import DEFAULTS, SortingParameters
from docman.polar.scorers import FOR_STATISTICS, Columns, Linear, Votes, typical_margin
from docman.polar.textbook import category_sums, polar_rows
from docman.polar.training import TrainingSet, training_set, with_background
from docman.polar.vectors import Labels, Vectors

Method: TypeAlias = Literal["default", "textbook", "forest"]

SAMPLE = 6000  # unlabelled documents that a fit looks at, however many there are
_STAND_INS = 5  # a category without examples is centred on so many of its best documents
# Topic's threshold holds in full once topic has two thirds of the heaviest view's weight.
_FULL_NOVELTY_GAIN = 1.5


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
    names: Names | None = None,
    parameters: SortingParameters = DEFAULTS,
) -> Model:
    """A model of the `labels` on rows of `vectors`. `sample` holds unlabelled documents.

    A `tag` is one category against everything else, which is learned even from members alone.
    Only the default method uses `names`.
    """
    examples = vectors[labels.rows]
    # The scale of scores is taken from labelled and unlabelled documents alike, so that it is steady.
    step = stride(len(sample) + len(examples), FOR_STATISTICS)
    typical = sample[step].joined(examples[step])
    names = names if method == "default" and len(typical) > 1 else None
    described = names and names.only(names.described)

    def topic_novelty(centres: Floats) -> CentroidNovelty:
        if tag:
            return CentroidNovelty.everywhere(centres)
        return CentroidNovelty.around(centres, typical.context, parameters.novelty)

    with_examples = np.flatnonzero(labels.sizes[:-1])
    centres = unit_rows(category_sums(examples.context, labels.classes, labels.none + 1)[with_examples])
    by_topic = topic_novelty(centres)
    near, centre_columns = by_topic, with_examples
    if described:  # a category also lies where its name points, which its few examples may not
        by_name = _stand_in_centres(typical.others["meaning"] @ described.meaning.T, typical)
        near = topic_novelty(np.vstack([centres, by_name]))
        centre_columns = np.concatenate([with_examples, described.columns])
    training = training_set(examples, labels, near, centre_columns)
    if tag and len(with_examples):
        training = with_background(training, sample, parameters)

    present = np.asarray(training.members.any(axis=0))
    if described:
        present[described.columns] = True
        present[-1] |= present.sum() == 1  # a lone name is set against "none of these"
    classes = np.flatnonzero(present)
    if len(classes) < 2:
        return Model(classes, labels.none, None, by_topic)
    training = training._replace(members=training.members[:, classes], known=training.known[:, classes])

    if method != "default":
        simple = _textbook(training, typical) if method == "textbook" else _forest(training)
        return Model(classes, labels.none, simple, by_topic)

    sizes = np.delete(labels.sizes[:-1], described.columns if described else [])  # those are no surprise
    new_share = 0.0 if tag else novelty.expected_new_share(sizes, len(sample), parameters.novelty)
    if names:  # the threshold among many small categories is found from their examples alone
        names = described if new_share else names.only(present[names.columns])
    steps = DefaultMethod(training, classes, names, parameters)
    supervised, scale = steps.supervised(typical)
    if new_share and (threshold := steps.stranger_threshold(new_share)) is not None:
        by_score = ScoreNovelty(scale * threshold)
        passing = by_score.nearness(typical.context, supervised.scores(typical)).mean()
        if passing >= parameters.novelty.min_passing:
            # No self-training: pseudo-labels would teach each category the strangers nearest to it.
            return Model(classes, labels.none, supervised, by_score, steps.view_weights)

    scorer, sample_scores = supervised, supervised.scores(sample)
    if len(sample):
        added = steps.self_trained(sample, sample_scores, tag=tag)
        scorer, sample_scores = supervised.plus(added), sample_scores + added.scores(sample)
    scores = np.vstack([sample_scores[step], scorer.scores(examples[step])])  # those of `typical`
    only_named = np.flatnonzero((labels.sizes[classes] == 0) & (classes != labels.none))
    if len(only_named):
        by_topic = topic_novelty(np.vstack([centres, _stand_in_centres(scores[:, only_named], typical)]))
    # The less topic counts in a group, the less an unusual topic says that a document is new.
    topic_weight = steps.view_weights.get("topic", 0) / max(steps.view_weights.values())
    by_topic = replace(
        by_topic, threshold=by_topic.threshold * np.clip(_FULL_NOVELTY_GAIN * topic_weight, 0.01, 1)
    )
    scale = 1 / typical_margin(scores)
    return Model(
        classes,
        labels.none,
        scorer.times(scale),
        by_topic,
        steps.view_weights,
        supervised,
        scale * sample_scores,
    )


def _stand_in_centres(scores: Floats, documents: Vectors) -> Floats:
    return unit_rows(np.array([documents.context[largest(own, _STAND_INS)].sum(axis=0) for own in scores.T]))


def _textbook(training: TrainingSet, typical: Vectors) -> Linear:
    columns, count = Columns.used_by(training.examples.terms), training.members.shape[1]
    rows = polar_rows(columns.of(training.examples.terms), training.classes, count)
    model = Linear({"words": columns}, {"words": np.ascontiguousarray(rows.T)}, np.zeros(count, np.float32))
    return model.times(1 / typical_margin(model.scores(typical)))


def _forest(training: TrainingSet) -> Votes:
    classes = training.classes
    decided = classes >= 0
    return Votes(grow_forest(training.examples.context[decided], classes[decided], training.members.shape[1]))
