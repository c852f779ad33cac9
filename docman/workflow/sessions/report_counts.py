"""The counts of a session's report: where the documents came from, and what became of each."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docman.arrays import Integers
from docman.errors import NotFoundError, QueryError
from docman.labels import asking
from docman.store import documents, joins
from docman.types.sessions import SessionQuery
from docman.workflow.finding import searching
from docman.workflow.sessions.state import SessionState

MOST_SOURCES = 30


class Flow(NamedTuple):
    """The boxes of a PRISMA flow diagram. The last five add up to `distinct`."""

    records: int
    outside_scope: int
    duplicates: int
    distinct: int
    in_other_categories: int
    excluded: int
    included: int
    accepted: int
    unread: int


class QueryHits(NamedTuple):
    """The distinct hits within the scope."""

    total: int
    included: int
    excluded: int  # by an answer, or by the label of another category
    accepted: int
    unread: Integers  # rows, best first


def flow(state: SessionState) -> Flow:
    snapshot = state.snapshot
    in_scope = snapshot.alive & state.scope.holds
    distinct = int(np.count_nonzero(in_scope & asking.askable_rows(snapshot)))
    read, _ = state.distinct_answers
    with state.session.workspace.database.read() as db:
        joined_into = snapshot.rows_of(joins.targets(db).values())
    records = np.concatenate([np.flatnonzero(snapshot.alive), joined_into[joined_into >= 0]])
    records_in_scope = int(np.count_nonzero(in_scope[records]))
    rivals = snapshot.original[[row for members in state.rivals.values() for row in members]]
    return Flow(
        records=len(records),
        outside_scope=len(records) - records_in_scope,
        duplicates=records_in_scope - distinct,
        distinct=distinct,
        in_other_categories=int(np.count_nonzero(in_scope[np.setdiff1d(rivals, read)])),
        excluded=len(read) - state.found,
        included=state.found,
        accepted=len(state.accepted),
        unread=int(np.count_nonzero(state.unread)),
    )


def sources(state: SessionState) -> list[tuple[str, int]]:
    """The largest sources with their numbers of records. Files of one document count under their folder."""
    with state.session.workspace.database.read() as db:
        slots_by_source = documents.column_values(db, "source")  # joined records are among them
    by_source = Counter(source for source, slots in slots_by_source for slot in slots if slot is not None)
    counts: Counter[str] = Counter()
    for source, count in by_source.items():
        is_whole_file = count == 1 and Path(source).is_absolute()
        counts[str(Path(source).parent) if is_whole_file else source or "Added by a program"] += count
    largest, rest = counts.most_common(MOST_SOURCES), counts.most_common()[MOST_SOURCES:]
    return largest + ([(f"{len(rest):,} other sources", sum(count for _, count in rest))] if rest else [])


def query_hits(state: SessionState, query: SessionQuery) -> QueryHits | None:
    """None for what is no search, or can no longer be run."""
    if query.kind not in ("query", "search"):
        return None
    try:
        matching, scores = searching.matching_rows(state.session.workspace, state.snapshot, query.text)
    except (NotFoundError, QueryError):  # it names a category that has gone since
        return None
    hits = np.flatnonzero(matching & state.snapshot.alive & state.scope.holds)
    best_first = state.snapshot.original[hits[np.argsort(-scores[hits], kind="stable")]]
    distinct = np.fromiter(dict.fromkeys(best_first.tolist()), np.intp)
    read, relevant = state.distinct_answers
    included = int(np.count_nonzero(np.isin(distinct, read[relevant])))
    accepted = int(np.count_nonzero(np.isin(distinct, state.accepted)))
    unread = distinct[state.unread[distinct]]
    return QueryHits(
        len(distinct), included, len(distinct) - included - accepted - len(unread), accepted, unread
    )
