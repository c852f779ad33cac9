"""Gather the checks that filing rests on: answers that the model had not seen, and held-out labels."""

import json
from functools import partial

import numpy as np

from docman.polar import learner, validation
from docman.polar.confidence import Checks
from docman.store import runs
from docman.workflow.sorting.state import Problem, Sorter

_LEAST_COUNTER_EXAMPLES = 10


def answered(sorter: Sorter) -> list[runs.Answered]:
    def read() -> list[runs.Answered]:
        with sorter.workspace.database.read() as db:
            return runs.answered(db, sorter.ledger.group.id)

    return sorter.workspace.keep(("answered", sorter.ledger.group.id), sorter.ledger.stamp, read)


def learn(sorter: Sorter) -> validation.Learn:
    return partial(learner.fit, sorter.vectors, method=sorter.method, tag=not sorter.exclusive)


def checks(sorter: Sorter, problem: Problem) -> Checks:
    from_answers, from_labels = _from_answers(sorter, problem), _from_held_out_labels(sorter, problem)
    return from_answers if from_labels is None else from_answers.joined(from_labels)


def _from_answers(sorter: Sorter, problem: Problem) -> Checks:
    """Each document's first answered offer, with the guess as it was then and the label as it is now."""
    known, survivors = problem.known, sorter.ledger.catalogue.survivors
    columns = {id: at for at, id in enumerate(problem.ids.tolist())}
    places = dict(zip(sorter.snapshot.keys[known.rows].tolist(), range(len(known)), strict=True))
    found: dict[int, tuple[int, float, bool]] = {}
    for key, _, best, _, margin, details in answered(sorter):
        column = columns.get(survivors.get(best or 0, 0))
        if column is None or margin is None or key not in places:
            continue
        right = known.classes[places[key]] == column
        wrong = not known.allowed[places[key], column]
        # Another method's margins mean something else.
        if (right or wrong) and json.loads(details).get("method") == sorter.method:
            found.setdefault(key, (column, margin, bool(right)))
    category, margins, rights = np.array(list(found.values()), np.float32).reshape(-1, 3).T
    return Checks(category.astype(np.intp), margins, rights > 0)


def _from_held_out_labels(sorter: Sorter, problem: Problem) -> Checks | None:
    """Labels that docman asked for are no sample of anything; only the others can be one."""
    labels, fit = problem.labels, sorter.fit(problem)
    chosen = np.flatnonzero(~problem.offered & (labels.classes >= 0))
    if len(chosen) < validation.LEAST_LABELS or not len(fit.sample) or fit.model.scorer is None:
        return None
    if not sorter.exclusive and (labels.classes[chosen] == labels.none).sum() < _LEAST_COUNTER_EXAMPLES:
        return None  # members alone cannot show a wrong guess
    return validation.cross_validate(
        sorter.vectors, labels, chosen, sorter.vectors[fit.sample], learn(sorter)
    )
