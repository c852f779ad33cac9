"""Predictions for stored documents and for loose texts, and taking suggestions in bulk."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Floats, Integers, Mask
from docman.errors import InputError
from docman.labels import acceptances
from docman.labels.labeling import catalogue_of, in_group
from docman.polar.vectors import Vectors
from docman.store import documents
from docman.types.review import STATUSES, Prediction, Predictions, Suggestions
from docman.workflow.review import claims, evidence, status, verdicts
from docman.workflow.review.state import GroupState, Problem, group_state
from docman.workflow.review.verdicts import SUGGESTED, UNRELATED, Verdicts
from docman.workspace import Workspace, rows
from docman.workspace.arguments import check_limit, id_list


def predictions(
    workspace: Workspace,
    ids: Iterable[str] | None,
    group: str | None,
    category: str | None = None,
    wanted_status: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Predictions:
    check_limit(limit)
    check_limit(offset, "offset")
    state = group_state(workspace, group)
    if ids is None:
        found = verdicts.outcome(state).verdicts
    else:
        asked = rows.rows_of(workspace, state.snapshot, ids)
        found = verdicts.of_rows(state, asked)
        by_row = np.argsort(asked)
        place_among_asked = by_row[np.searchsorted(asked[by_row], found.rows)]
        found = found.take(np.argsort(place_among_asked, kind="stable"))
    if category is not None:
        found = found.take(_in_category(found, state.ledger.catalogue.id_of(category)))
    if wanted_status is not None:
        found = found.take(found.status == _status_number(wanted_status))
    page = found.take(slice(offset, None if limit is None else offset + limit))
    return Predictions(
        _named(state, rows.ids_of(workspace, state.snapshot, page.rows), page), len(found.rows)
    )


def slots_in(workspace: Workspace, group: str, category: int) -> NDArray[np.int64]:
    state = group_state(workspace, group)
    found = verdicts.outcome(state).verdicts
    return np.asarray(state.snapshot.slots[found.rows[_in_category(found, category)]])


def slots_with(workspace: Workspace, group: str | None, wanted_status: str) -> NDArray[np.int64]:
    number, state = _status_number(wanted_status), group_state(workspace, group)
    found = verdicts.outcome(state).verdicts
    return np.asarray(state.snapshot.slots[found.rows[found.status == number]])


def _in_category(found: Verdicts, category: int) -> Mask:
    """An unrelated document may have a best guess, but is in no category."""
    return np.asarray((found.best == category) & (found.status != UNRELATED))


def _status_number(name: str) -> int:
    wanted = name.strip().lower().replace("labelled", "labeled")
    if wanted not in STATUSES:
        raise InputError(f"There is no status {name!r}. Use one of: {', '.join(STATUSES)}.")
    return STATUSES.index(wanted)


def predict(workspace: Workspace, title: str, text: str, group: str | None) -> list[Prediction]:
    state = group_state(workspace, group)
    status.require_labels(state)
    tokens = rows.tokens_of(workspace, [title], [text])
    vectors = Vectors.of_views(state.snapshot.space.embed_views(tokens, title, text))
    row = np.zeros(1, np.intp)

    def is_filed(_: Integers, categories: Integers, margins: Floats) -> Mask:
        return evidence.filed_alone(state, vectors.terms, categories, margins)

    def judge(problem: Problem) -> Verdicts:
        return verdicts.guessed(problem, row, state.fit(problem).model.guess(vectors), is_filed)

    found = verdicts.combined(state, row, judge)
    return _named(state, [""] * len(found.rows), found)


def _named(state: GroupState, ids: list[str], found: Verdicts) -> list[Prediction]:
    name = state.ledger.catalogue.names.get
    best, runner_up = map(name, found.best.tolist()), map(name, found.runner_up.tolist())
    statuses = map(STATUSES.__getitem__, found.status.tolist())
    margins = found.margin.astype(float).round(3).tolist()
    return list(map(Prediction, ids, best, statuses, runner_up, margins, found.new.tolist()))


def suggestions(workspace: Workspace, category: str, group: str | None, sample: int) -> Suggestions:
    check_limit(sample, "sample")
    state = group_state(workspace, group)
    id = state.ledger.catalogue.id_of(category)
    status.require_labels(state)
    outcome = verdicts.outcome(state)
    found = outcome.verdicts.take((outcome.verdicts.best == id) & (outcome.verdicts.status == SUGGESTED))
    shown = found.take(np.sort(np.random.default_rng(0).permutation(len(found.rows))[:sample]))
    return Suggestions(
        state.ledger.catalogue.names[id],
        tuple(rows.ids_of(workspace, state.snapshot, found.rows)),
        tuple(rows.hits(workspace, state.snapshot, shown.rows, shown.margin)),
        claims.of_suggestions(state, id),
    )


def accept(workspace: Workspace, category: str, ids: Iterable[str] | None, group: str | None) -> int:
    chosen = list(suggestions(workspace, category, group, 0).ids) if ids is None else id_list(ids)
    with workspace.database.write() as db:
        known = catalogue_of(db, group)
        id, keys = known.id_of(category), documents.keys_of(db, chosen)
        if keys:
            summary = f"{len(keys):,} accepted as {known.names[id]}{in_group(known)}"
            acceptances.accept(db, workspace.who, id, keys, summary)
    return len(keys)
