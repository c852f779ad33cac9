"""Fit a sorting model. The default method takes these steps, each in a module of its own:

1. `view_weights`: learn how much each view of a document counts for this group;
2. `names`: start from the categories' names, as far as the labels bear them out;
3. `ridge`: orthogonalize the examples and sum them by category, which is ridge regression;
4. `self_training`: orthogonalize the categories' sums, with clearly guessed documents in them;
5. `novelty`: find the threshold under which a document is unlike every category.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp

from docman.arrays import Floats, Integers, Mask, Matrix, dense, largest, stride, unit_rows
from docman.polar import novelty, ridge, self_training, view_weights
from docman.polar.forest import grow_forest
from docman.polar.model import Model
from docman.polar.names import NameParameters, Names, name_model, trust
from docman.polar.novelty import CentroidNovelty, NoveltyParameters, ScoreNovelty
from docman.polar.ridge import RidgeParameters
from docman.polar.scorers import FOR_STATISTICS, Columns, Linear, Votes, typical_margin
from docman.polar.self_training import SelfTrainingParameters
from docman.polar.textbook import category_sums, polar_rows
from docman.polar.vectors import Labels, Vectors
from docman.polar.view_weights import ViewParameters

Method: TypeAlias = Literal["default", "textbook", "forest"]

SAMPLE = 6000  # unlabelled documents that a fit looks at, however many there are
_STAND_INS = 5  # a category without examples is centred on so many of its best documents


@dataclass(frozen=True)
class SortingParameters:
    views: ViewParameters = field(default_factory=ViewParameters)
    names: NameParameters = field(default_factory=NameParameters)
    ridge: RidgeParameters = field(default_factory=RidgeParameters)
    self_training: SelfTrainingParameters = field(default_factory=SelfTrainingParameters)
    novelty: NoveltyParameters = field(default_factory=NoveltyParameters)

    # A tag is learned against random documents, taken as non-members.
    background_size: int = 200
    background_weight: float = 0.2  # of each, beside a label's 1
    background_half_at: int = 5  # real counter-examples that halve that weight


DEFAULTS = SortingParameters()


class TrainingSet(NamedTuple):
    examples: Vectors
    members: Mask  # (examples, classes): whether the example is in the class
    known: Mask  # (examples, classes): False where nobody has said
    weights: Floats  # of each example; under 1 for a tag's background

    @property
    def classes(self) -> Integers:
        """Each example's class, or -1."""
        return np.where(self.members.any(axis=1), self.members.argmax(axis=1), -1)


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

    def topic_novelty(centres: Floats) -> CentroidNovelty:
        if tag:
            return CentroidNovelty.everywhere(centres)
        return CentroidNovelty.around(centres, typical.context, parameters.novelty)

    with_examples = np.flatnonzero(labels.sizes[:-1])
    centres = unit_rows(category_sums(examples.context, labels.classes, labels.none + 1)[with_examples])
    by_topic = topic_novelty(centres)
    training = _training_set(examples, labels, by_topic)
    if tag and len(with_examples):
        training = _with_background(training, sample, parameters)

    present = np.asarray(training.members.any(axis=0))
    if names is not None:
        present[names.columns] = True
        present[-1] |= present.sum() == 1  # a lone name is set against "none of these"
    classes = np.flatnonzero(present)
    if len(classes) < 2:
        return Model(classes, labels.none, None, by_topic)
    training = training._replace(members=training.members[:, classes], known=training.known[:, classes])

    if method != "default":
        simple = _textbook(training, typical) if method == "textbook" else _forest(training)
        return Model(classes, labels.none, simple, by_topic)

    steps = _DefaultFit(training, classes, names, parameters)
    supervised, scale = steps.supervised(typical)
    sizes = np.delete(labels.sizes[:-1], [] if names is None else names.columns)  # a named one is no surprise
    new_share = 0.0 if tag else novelty.expected_new_share(sizes, len(sample), parameters.novelty)
    if new_share and (threshold := steps.stranger_threshold(new_share)) is not None:
        by_score = ScoreNovelty(scale * threshold)
        if (
            by_score.nearness(typical.context, supervised.scores(typical)).mean()
            >= parameters.novelty.min_passing
        ):
            # No self-training: pseudo-labels would teach each category the strangers nearest to it.
            return Model(classes, labels.none, supervised, by_score, steps.view_weights)

    scorer = supervised.plus(steps.self_trained(supervised, sample, tag=tag)) if len(sample) else supervised
    scores = scorer.scores(typical)
    only_named = np.flatnonzero((labels.sizes[classes] == 0) & (classes != labels.none))
    if len(only_named):
        by_topic = topic_novelty(np.vstack([centres, _stand_in_centres(scores[:, only_named], typical)]))
    # The less topic counts in a group, the less an unusual topic says that a document is new.
    topic_weight = steps.view_weights.get("topic", 0) / max(steps.view_weights.values())
    by_topic = replace(by_topic, threshold=by_topic.threshold * np.clip(1.5 * topic_weight, 0.01, 1))
    scorer = scorer.times(1 / typical_margin(scores))
    return Model(classes, labels.none, scorer, by_topic, steps.view_weights, supervised)


def _training_set(examples: Vectors, labels: Labels, near: CentroidNovelty) -> TrainingSet:
    """A document of which we know only "is not A" is "none of these", unless it is near a possible category."""
    members = labels.allowed & (labels.classes >= 0)[:, None]
    undecided = np.flatnonzero(labels.classes < 0)
    is_near = examples.context[undecided] @ near.centres.T >= near.threshold
    still_possible = labels.allowed[undecided][:, np.flatnonzero(labels.sizes[:-1])]
    members[undecided, -1] = ~(is_near & still_possible).any(axis=1)
    return TrainingSet(examples, members, members | ~labels.allowed, np.ones(len(labels), np.float32))


def _with_background(training: TrainingSet, sample: Vectors, parameters: SortingParameters) -> TrainingSet:
    """Add random documents as weak counter-examples of a tag. They fade as real ones come."""
    positives, negatives = training.members.sum(axis=0).tolist()
    background = sample[stride(len(sample), parameters.background_size + positives)]
    weight = parameters.background_weight / (1 + negatives / parameters.background_half_at)
    members = np.vstack([training.members, np.tile([False, True], (len(background), 1))])
    weights = np.concatenate([training.weights, np.full(len(background), weight, np.float32)])
    return TrainingSet(training.examples.joined(background), members, np.ones_like(members), weights)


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


class _DefaultFit:
    """The steps of the default method, and what they share."""

    def __init__(
        self, training: TrainingSet, classes: Integers, names: Names | None, parameters: SortingParameters
    ) -> None:
        self._training, self._classes, self._names, self._parameters = training, classes, names, parameters
        views = {
            name: view
            for name, view in training.examples.views.items()
            if parameters.views.usual_weights.get(name) and (name == "words" or _has_values(view))
        }
        self._columns = {name: Columns.used_by(view) for name, view in views.items()}
        if names is not None:
            self._columns["words"] = Columns.used_by(sp.vstack([views["words"], names.terms], "csr"))
        self._blocks = {name: self._columns[name].of(view) for name, view in views.items()}

        # What needs a Gram matrix is learned from some of the real, decided examples.
        decided = np.flatnonzero((training.weights == 1) & (training.classes >= 0))
        random = np.random.default_rng(0)
        self._subset = np.sort(random.permutation(decided)[: parameters.views.max_examples])
        parts = {name: block[self._subset] for name, block in self._blocks.items()}
        grams = {name: dense(part @ part.T) for name, part in parts.items()}
        self.view_weights = view_weights.learn_weights(
            grams, training.members[self._subset], parameters.ridge.penalty, parameters.views
        )
        self._subset_kernel = np.sum([self.view_weights[name] * gram for name, gram in grams.items()], axis=0)

    def supervised(self, typical: Vectors) -> tuple[Linear, float]:
        """Ridge regression, scaled to a typical margin of 1, and the factor that it was scaled by."""
        model = self._ridge(typical)
        scale = 1 / typical_margin(model.scores(typical))
        return model.times(scale), scale

    def _ridge(self, typical: Vectors) -> Linear:
        examples, members, known, weights = self._training
        parameters, count = self._parameters, members.shape[1]
        sample_weight = ridge.balanced_weights(members, weights, parameters.ridge) * known
        targets = ridge.centred_targets(members, sample_weight, parameters.ridge)
        roots = {name: np.float32(weight**0.5) for name, weight in self.view_weights.items()}
        blocks = [roots[name] * block for name, block in self._blocks.items()]
        kernel = self._subset_kernel if len(self._subset) == len(members) else None
        solve = ridge.solver(blocks, sample_weight, parameters.ridge, kernel)

        def primal(dual: Floats) -> Linear:
            found = {name: roots[name] ** 2 * (block.T @ dual) for name, block in self._blocks.items()}
            return Linear(self._columns, found, np.zeros(count, np.float32))

        if self._names is None:
            return primal(solve(targets))
        by_names = name_model(self._names, self._classes, typical, self._columns, parameters.names)
        name_scores = by_names.scores(examples)
        name_dual = solve(name_scores)
        trusted = trust(name_scores, name_dual, targets, np.asarray(members.any(axis=0)), parameters.names)
        return primal(solve(targets) - trusted * name_dual).plus(by_names.times(trusted))

    def self_trained(self, model: Linear, sample: Vectors, *, tag: bool) -> Linear:
        """What self-training adds. It uses the dense views, in which a sum of many documents stays cheap."""
        training, count = self._training, len(self._classes)
        views = [name for name, block in self._blocks.items() if not sp.issparse(block)]
        widths = [self._columns[name].width for name in views]
        roots = np.repeat([self.view_weights[name] ** 0.5 for name in views], widths).astype(np.float32)

        def side_by_side(matrices: Mapping[str, Matrix]) -> Floats:
            return np.asarray(np.hstack([matrices[name] for name in views]) * roots)

        sums = category_sums(side_by_side(self._blocks) * training.weights[:, None], training.classes, count)
        labels = int(np.count_nonzero(training.weights == 1))
        weight = self._parameters.self_training.weight(labels, len(sample), count, tag=tag)
        added = self_training.polar_weights(
            side_by_side(sample.views), model.scores(sample), sums, weight, self._parameters.self_training
        )
        by_view = np.split(roots[:, None] * added, np.cumsum(widths)[:-1])
        return Linear(self._columns, dict(zip(views, by_view, strict=True)), np.zeros(count, np.float32))

    def stranger_threshold(self, new_share: float) -> float | None:
        """On the scores before scaling."""
        members, parameters = self._training.members[self._subset], self._parameters
        sample_weight = ridge.balanced_weights(members, 1.0, parameters.ridge)
        targets = ridge.centred_targets(members, sample_weight * np.ones_like(members), parameters.ridge)
        inverse = np.linalg.inv(self._subset_kernel + np.diagflat(parameters.ridge.penalty / sample_weight))
        classes = members.argmax(axis=1)
        return novelty.stranger_threshold(inverse, targets, classes, new_share, parameters.novelty)


def _has_values(view: Matrix) -> bool:
    """A sparse view that is empty for every example, as metadata often is, has nothing to teach."""
    return not sp.issparse(view) or view.nnz > 0
