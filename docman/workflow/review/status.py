"""Where a group stands: its counts, the precision that the evidence shows, and what is still needed."""

import numpy as np

from docman.arrays import Floats, Integers
from docman.errors import NotEnoughLabelsError
from docman.polar.questions import spot_checked
from docman.stats.precision import tally
from docman.store import runs
from docman.types.review import STATUSES, CategoryStatus, Counts, GroupStatus, Precision
from docman.wording import command
from docman.workflow.review import queue, verdicts
from docman.workflow.review.state import GroupState, group_state
from docman.workflow.review.verdicts import FILED, SUGGESTED, UNRELATED, Outcome, Verdicts
from docman.workspace import Workspace


def classify(workspace: Workspace, group: str | None) -> GroupStatus:
    state = group_state(workspace, group)
    require_labels(state)
    summary, questions = _group_status(state), queue.stored_queue(state)
    with workspace.database.write(durable=False) as db:
        runs.save_queue(db, state.ledger.group.id, state.stamp, questions)
    return summary


def status(workspace: Workspace, group: str | None) -> GroupStatus:
    return _group_status(group_state(workspace, group))


def require_labels(state: GroupState) -> None:
    if problem := _missing(state):
        raise NotEnoughLabelsError(problem)


def _missing(state: GroupState) -> str | None:
    name = state.ledger.group.name
    review, label = f"`{command('review', name)}`", f"`{command('label', name, 'CATEGORY', 'ID...')}`"
    if not state.snapshot.alive.any():
        return "The collection has no documents. Add some with `docman add PATH`."
    taught = [id for problem in state.problems for id in problem.ids[:-1][problem.labels.sizes[:-1] > 0]]
    if not taught:
        return f"No category has an example yet. Name some as you go with {review}, or use {label}."
    if state.exclusive and len(taught) == 1 and state.fit(state.problems[0]).model.scorer is None:
        return (
            f'Only {state.name(int(taught[0]))!r} has examples. Give one of another category, or of "none of these", '
            f"with {review} or {label}."
        )
    return None


def _group_status(state: GroupState) -> GroupStatus:
    """Once there is a model, each state that somebody looks at becomes a round."""
    workspace, group, missing = state.workspace, state.ledger.group, _missing(state)
    outcome = verdicts.outcome(state)
    found, counts = outcome.verdicts, _counts(outcome.verdicts)
    judged = _judged_by(found)
    precision = precision_of(outcome, judged)
    with workspace.database.read() as db:
        recorded = runs.current(db, group.id, state.stamp)
    if not missing and not recorded:
        with workspace.database.write(durable=False) as db:
            runs.record(db, group.id, state.stamp, len(state.ledger.decisions), counts.filed, precision)
    with workspace.database.read() as db:
        rounds = runs.rounds(db, group.id)

    related = found.take(found.status != UNRELATED)
    related = related.take(np.argsort(related.best, kind="stable"))
    by_category = []
    for id, name in state.ledger.catalogue.names.items():
        own = related.take(slice(*np.searchsorted(related.best, [id, id + 1])))
        by_category.append(CategoryStatus(name, _counts(own), precision_of(outcome, _judged_by(own))))
    return GroupStatus(
        group=group.name,
        kind=group.kind,
        documents=int(state.snapshot.alive.sum()),
        counts=counts,
        categories=tuple(by_category),
        promised=workspace.config.filing.precision,
        precision=precision,
        answers_needed=0 if counts.filed else _answers_needed(state, outcome, judged),
        rounds=tuple(rounds),
        missing=missing,
    )


def _counts(found: Verdicts) -> Counts:
    return Counts(*np.bincount(found.status, minlength=len(STATUSES)).tolist())


def _judged_by(found: Verdicts) -> Verdicts:
    """The filed documents or, while there are none, the suggested ones."""
    return found.take(found.status == (FILED if (found.status == FILED).any() else SUGGESTED))


def _tallied(found: Verdicts, ids: Integers) -> Floats:
    own = np.isin(found.best, ids)
    return tally(np.searchsorted(ids, found.best[own]), found.margin[own], len(ids))


def precision_of(outcome: Outcome, found: Verdicts) -> Precision | None:
    """The precision of some guesses. Tags are judged one by one, and then weighed by their size."""
    sizes, intervals, checks = [], [], 0
    for ids, evidence in outcome.evidence:
        if (guesses := _tallied(found, ids)).any():
            if (interval := evidence.precision(guesses)) is None:
                return None
            sizes.append(guesses.sum())
            intervals.append(interval)
            checks += evidence.count
    if not sizes:
        return None
    value, low, high = np.average(intervals, axis=0, weights=sizes).round(3).tolist()
    return Precision(value, low, high, checks)


def _answers_needed(state: GroupState, outcome: Outcome, suggested: Verdicts) -> int | None:
    settings, needed = state.workspace.config, []
    for ids, evidence in outcome.evidence:
        own = suggested.take(np.isin(suggested.best, ids))
        checked = _tallied(own.take(spot_checked(own.margin)), ids)
        checks = evidence.checks_needed(_tallied(own, ids), checked, settings.filing.precision)
        needed += [checks] if checks is not None and checks <= len(own.rows) else []
    # Tags take turns in the queue.
    return min(needed) * settings.review.spot_check_every * len(outcome.evidence) if needed else None
