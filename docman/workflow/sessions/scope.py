"""The documents that a session is about: the hits of its `within` query and of its starting query's filters.

A scope that names labels or guesses would shift with every answer. Its hits are therefore recorded when it is given,
and only documents that arrive later are matched anew.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from docman.arrays import Integers, Mask
from docman.errors import NotFoundError, QueryError
from docman.labels.session_offers import OfferLog, Times
from docman.store.sessions import OfferKind
from docman.types.sessions import SessionQuery
from docman.workspace import Workspace

if TYPE_CHECKING:
    from docman.space.snapshot import Snapshot

EVERYTHING = "*"


class Scope(NamedTuple):
    query: str | None  # None is the whole collection
    holds: Mask  # for each row: it, or an exact copy of it, is a hit
    shown_as: Integers  # for each row, the copy to show: the oldest that is a hit
    entered: Times  # for each row that joined the scope after it was first given, when; else 0
    covers: Mask  # for each offer in the log: it was drawn from this scope, or from the whole collection


def query_of(workspace: Workspace, within: str | None, starting_query: str | None) -> str | None:
    """The scope as one query."""
    parts = [within, _filters_of(workspace, starting_query)]
    given = [part for part in parts if part and part != EVERYTHING]
    if len(given) > 1:
        return " AND ".join(f"({part})" for part in given)
    return given[0] if given else None


def scope_of(
    workspace: Workspace, snapshot: "Snapshot", queries: Sequence[SessionQuery], log: OfferLog, read: Integers
) -> Scope:
    """The scope as it stands. `read` are the rows that have been answered."""
    changed_at, scopes = _history(workspace, queries)
    query = scopes[-1]
    is_superset = np.array([scope in (None, query) for scope in scopes])
    covers = is_superset[np.searchsorted(changed_at, log.times, side="right") - 1]
    entered, own_rows = np.zeros(len(snapshot)), np.arange(len(snapshot))
    if query is None:
        return Scope(None, snapshot.alive, own_rows, entered, covers)

    recorded = np.flatnonzero((log.kinds == OfferKind.IN_SCOPE) & (log.times >= changed_at[-1]))[::-1]
    if len(recorded):
        is_newer = snapshot.slots >= log.slots[recorded].max()
        hits = is_newer.copy()
        if is_newer.any():
            hits &= _hits(workspace, snapshot, query, on_error=True)
            hits[read] |= is_newer[read]  # an answer must not take its document out of the scope
        rows, times = snapshot.rows_of(log.keys[recorded]), log.times[recorded]
        later_times = np.where(times > times.min(), times, 0)
        hits[rows[rows >= 0]] = True
        entered[rows[rows >= 0]] = later_times[rows >= 0]  # latest first, so that the earliest stays
    else:
        hits = _hits(workspace, snapshot, query, on_error=False)

    newest_first = np.flatnonzero(hits & snapshot.alive)[::-1]
    oldest_hit = np.full(len(snapshot), -1)
    oldest_hit[snapshot.original[newest_first]] = newest_first
    holds = oldest_hit[snapshot.original] >= 0
    shown_as = np.where(holds, oldest_hit[snapshot.original], own_rows)
    return Scope(query, holds, shown_as, entered[shown_as], covers)


def _history(workspace: Workspace, queries: Sequence[SessionQuery]) -> tuple[list[float], list[str | None]]:
    """Each scope that the session has had, and since when."""
    changed_at: list[float] = [0.0]
    scopes: list[str | None] = [None]
    latest: dict[str, str] = {}
    for query in queries:
        if query.kind in ("query", "within"):
            latest[query.kind] = query.text
            scope = query_of(workspace, latest.get("within"), latest.get("query"))
            if scope != scopes[-1]:
                changed_at.append(query.at.timestamp())
                scopes.append(scope)
    return changed_at, scopes


def _filters_of(workspace: Workspace, query: str | None) -> str | None:
    if query is None or ":" not in query:
        return None
    from docman.workflow.finding import searching  # Whoosh loads only for a query

    try:
        return searching.filter_part(workspace, query)
    except QueryError:  # no document has that field any more
        return None


def _hits(workspace: Workspace, snapshot: "Snapshot", query: str, *, on_error: bool) -> Mask:
    from docman.workflow.finding import searching

    try:
        return searching.matching_rows(workspace, snapshot, query)[0]
    except (NotFoundError, QueryError):  # it names a category or a field that has gone since
        return np.full(len(snapshot), on_error)
