"""Choose the documents that a session asks about next, and record why."""

from collections.abc import Sequence

import numpy as np

from docman.arrays import Floats, Integers, largest
from docman.labels import asking
from docman.polar import regions
from docman.store import sessions
from docman.store.offers import Offer
from docman.types.sessions import OfferReason, SessionHit
from docman.workflow.sessions import draws, ranking
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import SessionState, session_state
from docman.workspace import rows
from docman.workspace.arguments import check_limit

DRY_AFTER = 25  # reads without a find
# Exploring costs reads, so it waits until the dry spell is half of the session, or this long.
EXPLORES_AFTER = 300
EXPLORES_EVERY = 10  # reads
SAMPLE = 1500  # documents that stand for the regions of the collection

Choice = tuple[int, float, OfferReason]


def next_hits(session: Handle, count: int) -> list[SessionHit]:
    check_limit(count, "count")
    state = session_state(session)
    count = min(count, int(np.count_nonzero(state.unread)))
    overdue = _overdue(state, count)
    usual = _chosen(state, count) if count > len(overdue) and state.offerable.any() else []
    overdue_rows = {row for row, _, _ in overdue}
    chosen = [*overdue, *(choice for choice in usual if choice[0] not in overdue_rows)][:count]
    chosen += [(row, 0.0, "skipped") for row in state.skipped[: count - len(chosen)].tolist()]
    return offered(state, chosen)


def prepare(session: Handle, id: str) -> None:
    """Retrain for either answer to a document. Nothing is drawn, so the evidence stays as it is."""
    state = session_state(session)
    (row,) = rows.rows_of(session.workspace, state.snapshot, [id])
    if not state.unread[state.snapshot.original[row]]:
        return
    has_newcomers = len(draws.draws_of(state).newcomers) > 0
    likelier = state.since_last_find == 0  # the same answer as last time
    for relevant in (likelier, not likelier):
        if session_state(session) is not state:  # the answer has come
            return
        answered = state.with_answer(row, relevant)
        if not ranking.has_evidence(answered) or not answered.offerable.any():
            continue
        if has_newcomers:
            ranking.scores(answered)  # as `_overdue` will
        else:
            ranking.prepare(answered)


def second_chances(session: Handle, count: int) -> list[SessionHit]:
    """Offer skipped documents again, but not those that were skipped the second time too."""
    state = session_state(session)
    with session.workspace.database.read() as db:
        given_up = sessions.skipped_again(db, session.category)
    keys = state.snapshot.keys[state.scope.shown_as[state.skipped]]
    waiting = state.skipped[~np.isin(keys, list(given_up))]
    return offered(state, [(row, 0.0, "skipped") for row in waiting[:count].tolist()])


def skipped_hits(session: Handle) -> list[SessionHit]:
    state = session_state(session)
    waiting = np.concatenate([state.skipped, draws.draws_of(state).passed_over])
    return as_hits(state, [(row, 0.0, "skipped") for row in waiting.tolist()])


def offered(state: SessionState, chosen: Sequence[Choice]) -> list[SessionHit]:
    """Record the offers, which tell the stopping rule and the border how each answer came about."""
    if not chosen:
        return []
    session, keys = state.session, state.snapshot.keys
    shown_as, details = state.scope.shown_as, {sessions.WITH_ACCEPTED: True}
    made = [
        Offer(keys.item(shown_as[row]), reason, session.category, None, score, details)
        for row, score, reason in chosen
    ]
    asker = asking.Asker(state.catalogue.group.id, session.category)
    with session.workspace.database.write(durable=False):  # one transaction for both
        asking.offer(session.workspace, state.snapshot, asker, made)
        return as_hits(state, chosen)


def as_hits(state: SessionState, chosen: Sequence[Choice]) -> list[SessionHit]:
    workspace = state.session.workspace
    places = state.scope.shown_as[np.array([row for row, _, _ in chosen], np.intp)]
    reasons = dict(
        zip(rows.ids_of(workspace, state.snapshot, places), (why for _, _, why in chosen), strict=True)
    )
    hits = rows.hits(workspace, state.snapshot, places, [score for _, score, _ in chosen])
    return [SessionHit(hit.id, hit.title, hit.score, hit.cut, reasons[hit.id]) for hit in hits]


def _overdue(state: SessionState, count: int) -> list[Choice]:
    """What goes before the ranking's best: draws that were passed over, then the newcomers' share."""
    drawn = draws.draws_of(state)
    if not (len(drawn.passed_over) or len(drawn.newcomers)) or not ranking.has_evidence(state):
        return []
    scores = ranking.scores(state)
    best_newcomers = drawn.newcomers[largest(scores[drawn.newcomers], min(count, drawn.owed))]
    overdue = np.concatenate([drawn.passed_over, best_newcomers])[:count]
    return [(row, float(scores[row]), "ranked") for row in overdue.tolist()]


def _chosen(state: SessionState, count: int) -> list[Choice]:
    if not ranking.has_evidence(state):
        return _typical(state, count)
    best, scores = ranking.best_unread(state, count)
    chosen: list[Choice] = [
        (row, score, "ranked") for row, score in zip(best.tolist(), scores.tolist(), strict=True)
    ]
    if state.since_last_find >= min(max(DRY_AFTER, len(state.read) / 2), EXPLORES_AFTER):
        places = [at for at in range(len(chosen)) if (len(state.read) + at) % EXPLORES_EVERY == 0]
        for at, choice in zip(places, _elsewhere(state, best, len(places)), strict=False):
            chosen.insert(at, choice)
    return chosen[:count]


def _elsewhere(state: SessionState, taken: Integers, count: int) -> list[Choice]:
    """The best of the documents that lie far from everything read."""
    candidates = np.setdiff1d(_sample(state), taken) if count else taken[:0]
    if not len(candidates):
        return []
    far = candidates[regions.remote(state.snapshot.space.topics[candidates], _seen(state))]
    scores = ranking.own_scores(state, far)
    return [(int(far[at]), float(scores[at]), "exploring") for at in largest(scores, count)]


def _typical(state: SessionState, count: int) -> list[Choice]:
    """With nothing to go by: typical documents of different regions, then any."""
    candidates = _sample(state)
    chosen = candidates[regions.typical(state.snapshot.space.topics[candidates], _seen(state), count)]
    rest = np.setdiff1d(np.flatnonzero(state.offerable), chosen) if len(chosen) < count else chosen[:0]
    return [(row, 0.0, "exploring") for row in np.concatenate([chosen, rest])[:count].tolist()]


def _sample(state: SessionState) -> Integers:
    pool = np.flatnonzero(state.offerable)
    return np.random.default_rng(len(state.read)).choice(pool, min(SAMPLE, len(pool)), replace=False)


def _seen(state: SessionState) -> Floats:
    return state.snapshot.space.topics.take(np.concatenate([state.read, state.skipped])[-SAMPLE:], axis=0)
