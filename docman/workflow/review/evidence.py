"""Gather the checks that filing rests on: answers that the model had not seen, and held-out labels."""

from functools import partial
from typing import NamedTuple

import numpy as np

from docman.polar import learner
from docman.stats import validation
from docman.stats.precision import Checks
from docman.store import runs
from docman.store.offers import SLOTS
from docman.workflow.review.state import GroupState, Problem

DOUBT = "doubt"  # the reason of an offer for a second look
_LEAST_COUNTER_EXAMPLES = 10


class Gathered(NamedTuple):
    checks: Checks
    slots: int  # the checks say nothing of documents from this slot on


def answered(state: GroupState) -> list[runs.Answered]:
    def read() -> list[runs.Answered]:
        with state.workspace.database.read() as db:
            return runs.answered(db, state.ledger.group.id)

    return state.workspace.memoize(("answered", state.ledger.group.id), state.ledger.stamp, read)


def learn(state: GroupState) -> validation.Learn:
    return partial(learner.fit, state.vectors, method=state.method, tag=not state.exclusive)


def gather(state: GroupState, problem: Problem) -> Gathered:
    (checks, slots), everything = _from_answers(state, problem), state.snapshot.revision.slots
    if (held_out := _from_held_out_labels(state, problem)) is not None:
        return Gathered(checks.joined(held_out), everything)
    return Gathered(checks, slots if _later_ones_differ(state, problem, slots) else everything)


def _from_answers(state: GroupState, problem: Problem) -> Gathered:
    """Each document's first answered offer, with the guess as it was then and the label as it is now."""
    known, survivors = problem.known, state.ledger.catalogue.survivors
    columns = {id: at for at, id in enumerate(problem.ids.tolist())}
    places = dict(zip(state.snapshot.keys[known.rows].tolist(), range(len(known)), strict=True))
    found: dict[int, tuple[int, float, bool, int]] = {}
    for key, _, best, margin, details in answered(state):
        column = columns.get(survivors.get(best or 0, 0))
        # Another method's margins mean something else.
        if column is None or margin is None or key not in places or details.get("method") != state.method:
            continue
        right = bool(known.classes[places[key]] == column)
        if right or not known.allowed[places[key], column]:
            found.setdefault(key, (column, margin, right, details.get(SLOTS, 0)))
    category, margins, rights, slots = np.array(list(found.values()), float).reshape(-1, 4).T
    checks = Checks(category.astype(np.intp), margins.astype(np.float32), rights > 0)
    return Gathered(checks, int(np.quantile(slots, 0.5, method="lower")) if found else 0)


def _later_ones_differ(state: GroupState, problem: Problem, slots: int) -> bool:
    """Whether the documents that came after most of the checks are of another kind than the checked ones."""
    fit, labels = state.fit(problem), problem.labels[problem.labels.classes >= 0]
    rows, classes = fit.sample, fit.guesses.best
    if len(rows) < learner.SAMPLE:  # that is every unlabelled document, so with the labelled it is all
        rows, classes = np.concatenate([rows, labels.rows]), np.concatenate([classes, labels.classes])
    later = state.snapshot.slots[rows] >= slots
    if later.all() or not later.any():
        return bool(later.any())  # with nothing to compare them to, they are unproven
    order = np.argsort(~later, kind="stable")
    return validation.differ(state.vectors.context[rows[order]], classes[order], int(later.sum()))


def _from_held_out_labels(state: GroupState, problem: Problem) -> Checks | None:
    """Labels that docman asked for are no sample of anything; only the others can be one."""
    labels, fit, offers = problem.labels, state.fit(problem), answered(state)
    # Leaving out those that were merely doubted would drop just the hardest.
    only_doubted = {one.key for one in offers} - {one.key for one in offers if one.reason != DOUBT}
    unasked = ~problem.offered | np.isin(state.snapshot.keys[labels.rows], list(only_doubted))
    chosen = np.flatnonzero(unasked & (labels.classes >= 0))
    if len(chosen) < validation.LEAST_LABELS or not len(fit.sample) or fit.model.scorer is None:
        return None
    if not state.exclusive and (labels.classes[chosen] == labels.none).sum() < _LEAST_COUNTER_EXAMPLES:
        return None  # members alone cannot show a wrong guess
    return validation.cross_validate(state.vectors, labels, chosen, state.vectors[fit.sample], learn(state))
