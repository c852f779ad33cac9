"""Run the steps of the default method on one training set. `learner` lists them, and puts them in order."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from docman.arrays import Floats, Integers, Matrix, dense
from docman.polar import novelty, ridge, self_training, view_weights
from docman.polar.names import Names, name_model, trust
from docman.polar.parameters import SortingParameters
from docman.polar.scorers import Columns, Linear, typical_margin
from docman.polar.textbook import category_sums
from docman.polar.training import TrainingSet
from docman.polar.vectors import Vectors


class DefaultMethod:
    """Learns the views' weights when it is made. The other steps share those, and the examples' features."""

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
        name_dual, dual = solve(name_scores), solve(targets)
        has_examples = np.asarray(members.any(axis=0))
        trusted = trust(
            self._names, self._classes, name_scores, name_dual, targets, has_examples, parameters.names
        )
        return primal(dual - trusted * name_dual).plus(by_names.times(trusted))

    def self_trained(self, sample: Vectors, scores: Floats, *, tag: bool) -> Linear:
        """What self-training adds to a model that gives the sample these scores.

        It uses the dense views, in which a sum of many documents stays cheap.
        """
        training, count = self._training, len(self._classes)
        views = [name for name, block in self._blocks.items() if not sp.issparse(block)]
        widths = [self._columns[name].width for name in views]
        roots = np.repeat([self.view_weights[name] ** 0.5 for name in views], widths).astype(np.float32)

        examples = np.hstack([self._blocks[name] for name in views]) * training.weights[:, None]
        sums = category_sums(examples, training.classes, count)
        labels = int(np.count_nonzero(training.weights == 1))
        weight = self._parameters.self_training.weight(labels, scores, tag=tag)
        unlabelled = np.hstack([sample.views[name] for name in views])
        added = self_training.polar_weights(
            unlabelled, scores, sums, roots, weight, self._parameters.self_training
        )
        by_view = np.split(added, np.cumsum(widths)[:-1])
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
