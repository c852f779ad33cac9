"""Where a group stands: its counts, the precision that the evidence shows, and what is still needed."""

import numpy as np

from docman.errors import NotEnoughLabelsError
from docman.store import runs
from docman.types.review import STATUSES, CategoryStatus, Counts, GroupStatus
from docman.wording import command
from docman.workflow.review import verdicts
from docman.workflow.review.state import GroupState, group_state
from docman.workflow.review.verdicts import UNRELATED, Verdicts
from docman.workspace import Workspace


def classify(workspace: Workspace, group: str | None) -> GroupStatus:
    state = group_state(workspace, group)
    require_labels(state)
    return _group_status(state)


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
    if state.descriptions and any(state.fit(problem).model.scorer for problem in state.problems):
        return None
    if not taught:
        add = f"`{command('category add', name, 'NAME...')}`"
        return f"No category has an example yet. Name some with {add} or as you go with {review}, or use {label}."
    if state.exclusive and len(taught) == 1 and state.fit(state.problems[0]).model.scorer is None:
        return (
            f'Only {state.name(int(taught[0]))!r} has examples. Give one of another category, or of "none of these", '
            f"with {review} or {label}."
        )
    return None


def _group_status(state: GroupState) -> GroupStatus:
    """Once there is a model, each state that somebody looks at becomes a round."""
    workspace, group, missing = state.workspace, state.ledger.group, _missing(state)
    found, claims = verdicts.outcome(state)
    counts, precision = _counts(found), claims.precision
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
        by_category.append(CategoryStatus(name, _counts(own), claims.by_category[id]))
    return GroupStatus(
        group=group.name,
        kind=group.kind,
        documents=int(state.snapshot.alive.sum()),
        counts=counts,
        categories=tuple(by_category),
        promised=workspace.config.filing.precision,
        precision=precision,
        answers_needed=0 if counts.filed else claims.checks_needed,
        open_checks=claims.open_checks,
        unproven_newcomers=claims.unproven_newcomers,
        rounds=tuple(rounds),
        missing=missing,
    )


def _counts(found: Verdicts) -> Counts:
    return Counts(*np.bincount(found.status, minlength=len(STATUSES)).tolist())
