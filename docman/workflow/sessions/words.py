"""The words that a session has learned to go by."""

import numpy as np

from docman.arrays import Floats, Integers, largest, unit_rows
from docman.errors import NotFoundError, QueryError
from docman.polar.orthogonal import orthogonalize
from docman.polar.textbook import defining_terms
from docman.types.review import TellingPassage
from docman.workflow.highlights import Highlighter, whole_passage
from docman.workflow.sessions import ranking
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import SessionState, session_state
from docman.workspace import rows
from docman.workspace.arguments import check_limit

_LATEST = 500  # the words are taken from this many of the latest members, and as many rejected documents


def _term_weights(state: SessionState) -> Floats:
    """How much each term speaks for the category, for highlighting. The query's words count until a find."""
    if state.relevant.any():
        return np.asarray(_polar_rows(state)[0])
    latest = {query.kind: query.text for query in state.queries}
    given = " ".join([latest.get("description", ""), *_wanted_words(state, latest.get("query"))])
    return np.asarray(rows.embed(state.session.workspace, state.snapshot, "", given)[0].toarray()[0])


def _wanted_words(state: SessionState, query: str | None) -> list[str]:
    """A query's words, without those that it excludes and the values of its filters."""
    if query is None:
        return []
    from docman.workflow.finding import searching  # Whoosh loads only for a query

    try:
        return sorted(searching.wanted_words(state.session.workspace, query))
    except (NotFoundError, QueryError):  # it names a category that has gone since
        return []


def defining_words(session: Handle, limit: int) -> list[str]:
    check_limit(limit)
    state = session_state(session)
    if not state.relevant.any():
        return []
    columns = defining_terms(_polar_rows(state), 2 * limit)[0]  # twice as many, since `_names` drops some
    return _names(state, columns)[:limit]


def keywords(session: Handle, limit: int) -> list[str]:
    """Words worth a search: they speak for the category, were not tried, and unread documents have them."""
    check_limit(limit)
    state = session_state(session)
    if not state.relevant.any():
        return []
    terms, weights = state.snapshot.space.terms, _polar_rows(state)[0]
    tried = " ".join(query.text for query in state.queries)
    weights[rows.embed(session.workspace, state.snapshot, "", tried)[0].indices] = 0
    members = terms[state.members[-_LATEST:]]
    in_members = members.sum(axis=0)
    in_unread = state.unread.astype(np.float32) @ terms
    members_with_term = np.bincount(members.indices, minlength=len(weights))
    # A word of a single member says little about the category, and one that many unread documents have
    # would find too much.
    support = np.log(0.1 + members_with_term.clip(1))
    specificity = np.sqrt(in_members / (in_members + in_unread + 1e-9))
    scores = np.where(in_unread > 0, weights * support * specificity, 0)
    best = largest(scores, 2 * limit)
    return _names(state, best[scores[best] > 0])[:limit]


def passage(session: Handle, id: str) -> TellingPassage:
    state, workspace = session_state(session), session.workspace
    (row,) = rows.rows_of(workspace, state.snapshot, [id])
    highlighter = Highlighter(workspace, state.snapshot, _term_weights(state), only_row=row)
    forms = highlighter.forms(highlighter.words_of(row))
    return whole_passage(workspace, int(state.snapshot.keys[row]), forms)


def _polar_rows(state: SessionState) -> Floats:
    """Textbook PO's two rows: the members' sum and that of the rest, made orthogonal."""
    terms = state.snapshot.space.terms

    def direction(chosen: Integers) -> Floats:
        return unit_rows(np.ones(len(chosen), np.float32) @ terms[chosen])

    members = direction(state.members[-_LATEST:])
    rejected = direction(state.read[~state.relevant][-_LATEST:])
    rest = unit_rows(rejected + direction(ranking.background(state)))
    return orthogonalize(np.array([members, rest]))


def _names(state: SessionState, columns: Integers) -> list[str]:
    """The words of some terms, without the numbers, which tell a reader little."""
    names = rows.term_names(state.session.workspace, state.snapshot, columns)
    return [name for name in names if name and not name[0].isdigit()]
