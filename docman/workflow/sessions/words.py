"""The words that a session has learned to go by."""

import numpy as np

from docman.clustering.arrays import unit_rows
from docman.polar.arrays import Floats, Integers, largest
from docman.polar.orthogonal import orthogonalize
from docman.polar.textbook import defining_terms
from docman.types.sorting import TellingPassage
from docman.workflow import rows
from docman.workflow.arguments import check_limit
from docman.workflow.sessions import ranking
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.standing import Standing, standing
from docman.workflow.telling import TellingWords, whole_passage

_LATEST = 500  # members, and rejected documents, that the words are taken from


def _term_weights(now: Standing) -> Floats:
    """How much each term speaks for the category, for highlighting. The query's words count until a find."""
    if now.relevant.any():
        return np.asarray(_polar_rows(now)[0])
    given = " ".join(query.text for query in now.queries if query.kind != "search")
    return np.asarray(rows.embed(now.session.workspace, now.snapshot, "", given)[0].toarray()[0])


def defining_words(session: Handle, limit: int) -> list[str]:
    check_limit(limit)
    now = standing(session)
    return _names(now, defining_terms(_polar_rows(now), 2 * limit)[0])[:limit] if now.relevant.any() else []


def keywords(session: Handle, limit: int) -> list[str]:
    """Words worth a search: they speak for the category, were not tried, and unread documents have them."""
    check_limit(limit)
    now = standing(session)
    if not now.relevant.any():
        return []
    terms, weights = now.snapshot.space.terms, _polar_rows(now)[0]
    tried = " ".join(query.text for query in now.queries)
    weights[rows.embed(session.workspace, now.snapshot, "", tried)[0].indices] = 0
    in_unread = now.unread.astype(np.float32) @ terms
    members = terms[now.members[-_LATEST:]]
    in_members, holders = members.sum(axis=0), np.bincount(members.indices, minlength=len(weights))
    # A word of one member is that member's own, and one that fills the unread documents finds too much.
    merit = weights * np.log(0.1 + holders.clip(1)) * np.sqrt(in_members / (in_members + in_unread + 1e-9))
    best = largest(np.where(in_unread > 0, merit, 0), 2 * limit)
    return _names(now, best[(merit[best] > 0) & (in_unread[best] > 0)])[:limit]


def passage(session: Handle, id: str) -> TellingPassage:
    now, workspace = standing(session), session.workspace
    (row,) = rows.rows_of(workspace, now.snapshot, [id])
    telling = TellingWords(workspace, now.snapshot, _term_weights(now))
    return whole_passage(workspace, int(now.snapshot.keys[row]), telling.forms(telling.of(row)))


def _polar_rows(now: Standing) -> Floats:
    """Textbook PO's two rows: the members' sum and that of the rest, made orthogonal."""
    terms = now.snapshot.space.terms

    def direction(chosen: Integers) -> Floats:
        return unit_rows(np.ones(len(chosen), np.float32) @ terms[chosen])

    rest = direction(now.read[~now.relevant][-_LATEST:]) + direction(ranking.background(now))
    return orthogonalize(np.array([direction(now.members[-_LATEST:]), unit_rows(rest)]))


def _names(now: Standing, columns: Integers) -> list[str]:
    """The words of some terms, without the numbers, which tell a reader little."""
    names = rows.term_names(now.session.workspace, now.snapshot, columns)
    return [name for name in names if name and not name[0].isdigit()]
