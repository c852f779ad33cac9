"""Replay the review loop, with the true categories as the reviewer's answers."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np

from docman.arrays import Integers
from docman.evaluation import scoring
from docman.evaluation.methods import Dataset
from docman.polar import learner
from docman.polar.questions import labels_since_new_category, questions
from docman.polar.scorers import leaders
from docman.types.evaluation import LearningCurve
from docman.workspace import Workspace

_STEPS = 10  # points on a curve, after the first

Step = Callable[[Integers, Integers, Integers, int], tuple[Integers, Integers]]
"""From (labelled, pool, test, count) to the test's predicted classes and the next `count` questions."""


def learning_curves(
    workspace: Workspace, dataset: Dataset, answers: int, trials: int, random: np.random.Generator
) -> tuple[LearningCurve, ...]:
    """Each trial starts from one example a category, and is tested on a half that is never asked about."""
    classes = dataset.truth.classes
    steps: dict[str, Step] = {
        "docman's queue": partial(_queue, workspace, dataset),
        "docman, random questions": partial(_at_random, workspace, dataset),
        "SVM, smallest margins": partial(_svm, dataset),
    }
    halves = [scoring.split(classes, len(classes), random) for _ in range(trials)]
    askable, _ = halves[0]
    answers = min(answers, len(askable) - dataset.n_classes)
    answers_at_points = np.unique(np.linspace(0, answers, _STEPS + 1).round().astype(int))
    sizes = dataset.n_classes + answers_at_points  # the number of labels at each point of a curve
    batch_sizes = np.diff(sizes, append=sizes[-1]).tolist()
    outcomes: dict[str, list[list[scoring.Outcome]]] = {name: [[] for _ in sizes] for name in steps}
    for trial, (askable, test) in enumerate(halves):
        workspace.progress("Replaying the review", trial, trials)
        askable = random.permutation(askable)
        _, first_of_each_class = np.unique(classes[askable], return_index=True)
        for name, step in steps.items():
            labelled = askable[first_of_each_class]
            for point, count in enumerate(batch_sizes):
                pool = askable[~np.isin(askable, labelled)][: max(count, learner.SAMPLE)]
                predicted, asked = step(labelled, pool, test, count)
                outcomes[name][point].append((classes[test], predicted))
                labelled = np.concatenate([labelled, asked])
    workspace.progress("Replaying the review", trials, trials)
    return tuple(
        LearningCurve(
            name,
            tuple(sizes.tolist()),
            tuple(map(scoring.accuracy, points)),
            tuple(map(scoring.macro_f1, points)),
        )
        for name, points in outcomes.items()
    )


def _queue(
    workspace: Workspace, dataset: Dataset, labelled: Integers, pool: Integers, test: Integers, count: int
) -> tuple[Integers, Integers]:
    model, rows = dataset.model(labelled, workspace.config.learner.method), dataset.truth.rows
    asked = questions(
        dataset.all_vectors,
        rows[pool],
        model.guess(dataset.vectors(pool)),
        model,
        rows[labelled],
        turn=len(labelled),
        since_new_category=labels_since_new_category(dataset.truth.classes[labelled]),
    )
    return model.guess(dataset.vectors(test)).best, pool[[at for at, _ in islice(asked, count)]]


def _at_random(
    workspace: Workspace, dataset: Dataset, labelled: Integers, pool: Integers, test: Integers, count: int
) -> tuple[Integers, Integers]:
    predicted = dataset.classify(workspace.config.learner.method, labelled, test)
    return predicted, pool[:count]  # the pool is shuffled


def _svm(
    dataset: Dataset, labelled: Integers, pool: Integers, test: Integers, count: int
) -> tuple[Integers, Integers]:
    svm = dataset.baseline("svm", labelled)
    if count:
        scores = svm.decision_function(dataset.terms[pool])
        margins = np.abs(scores) if scores.ndim == 1 else leaders(scores)[2]
        pool = pool[np.argsort(margins, kind="stable")]
    return svm.predict(dataset.terms[test]), pool[:count]
