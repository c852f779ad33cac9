"""Replay the review loop, with the true categories as the reviewer's answers."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np

from docman.evaluation import scoring
from docman.evaluation.methods import Bench
from docman.polar import learner
from docman.polar.arrays import Integers
from docman.polar.model import leaders
from docman.polar.questions import questions
from docman.types.evaluation import LearningCurve
from docman.workspace import Workspace

_STEPS = 10

Step = Callable[[Integers, Integers, Integers, int], tuple[Integers, Integers]]
"""From (labelled, pool, test, count) to the test's predicted classes and the next `count` questions."""


def learning_curves(
    workspace: Workspace, bench: Bench, answers: int, trials: int, random: np.random.Generator
) -> tuple[LearningCurve, ...]:
    """Each trial starts from one example a category, and is tested on a half that is never asked about."""
    classes = bench.truth.classes
    steps: dict[str, Step] = {
        "docman's queue": partial(_queue, workspace, bench),
        "docman, random questions": partial(_at_random, workspace, bench),
        "SVM, smallest margins": partial(_svm, bench),
    }
    halves = [scoring.split(classes, len(classes), random) for _ in range(trials)]
    most = min(answers, len(halves[0][0]) - bench.count)
    sizes = np.unique(np.linspace(0, most, _STEPS + 1).round().astype(int)) + bench.count
    counts = np.diff(sizes, append=sizes[-1]).tolist()
    outcomes: dict[str, list[list[scoring.Outcome]]] = {name: [[] for _ in sizes] for name in steps}
    for trial, (askable, test) in enumerate(halves):
        workspace.progress("Replaying the review", trial, trials)
        askable = random.permutation(askable)
        first = askable[np.unique(classes[askable], return_index=True)[1]]
        for name, step in steps.items():
            labelled = first
            for at, count in enumerate(counts):
                pool = askable[~np.isin(askable, labelled)][: max(count, learner.SAMPLE)]
                predicted, asked = step(labelled, pool, test, count)
                outcomes[name][at].append((classes[test], predicted))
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
    workspace: Workspace, bench: Bench, labelled: Integers, pool: Integers, test: Integers, count: int
) -> tuple[Integers, Integers]:
    model, rows = bench.model(labelled, workspace.config.learner.method), bench.truth.rows
    asked = questions(
        bench.everything.context,
        rows[pool],
        model.guess(bench.vectors(pool)),
        model,
        rows[labelled],
        turn=len(labelled),
        spot_check_every=workspace.config.review.spot_check_every,
    )
    return model.guess(bench.vectors(test)).best, pool[[at for at, _ in islice(asked, count)]]


def _at_random(
    workspace: Workspace, bench: Bench, labelled: Integers, pool: Integers, test: Integers, count: int
) -> tuple[Integers, Integers]:
    return bench.classify(workspace.config.learner.method, labelled, test), pool[
        :count
    ]  # the pool is shuffled


def _svm(
    bench: Bench, labelled: Integers, pool: Integers, test: Integers, count: int
) -> tuple[Integers, Integers]:
    svm = bench.peer("svm", labelled)
    if count:
        scores = svm.decision_function(bench.terms[pool])
        pool = pool[np.argsort(np.abs(scores) if scores.ndim == 1 else leaders(scores)[2], kind="stable")]
    return svm.predict(bench.terms[test]), pool[:count]
