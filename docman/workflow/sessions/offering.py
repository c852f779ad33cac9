"""Choose the documents that a session asks about next, and record why."""

from collections.abc import Sequence

import numpy as np

from docman.polar import regions
from docman.polar.arrays import Floats, Integers, largest
from docman.store import offers
from docman.types.sessions import OfferReason, SessionHit
from docman.workflow import rows
from docman.workflow.arguments import check_limit
from docman.workflow.sessions import ranking
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.standing import Standing, standing

DRY_AFTER = 25  # reads without a find
# Exploring costs reads, so it waits until the dry spell is half of the session, or this long.
EXPLORES_AFTER = 300
EXPLORES_EVERY = 10  # reads
SAMPLE = 1500  # documents that stand for the regions of the collection

Choice = tuple[int, float, OfferReason]


def next_hits(session: Handle, count: int) -> list[SessionHit]:
    check_limit(count, "count")
    now = standing(session)
    count = min(count, int(np.count_nonzero(now.unread)))
    chosen = _chosen(now, count) if count and now.offerable.any() else []
    chosen += [(row, 0.0, "skipped") for row in now.skipped[: count - len(chosen)].tolist()]
    return offered(now, chosen)


def skipped_hits(session: Handle) -> list[SessionHit]:
    now = standing(session)
    return as_hits(now, [(row, 0.0, "skipped") for row in now.skipped.tolist()])


def offered(now: Standing, chosen: Sequence[Choice]) -> list[SessionHit]:
    """Record the offers, which tell the stopping rule and the border how each answer came about."""
    session, details = now.session, {"slots": now.snapshot.revision.slots}
    made = [
        offers.Offer(int(now.snapshot.keys[row]), reason, session.category, None, score, details)
        for row, score, reason in chosen
    ]
    if not made:
        return []
    with session.workspace.database.write(durable=False) as db:
        offers.record(db, now.catalogue.group.id, session.category, made)
        return as_hits(now, chosen)


def as_hits(now: Standing, chosen: Sequence[Choice]) -> list[SessionHit]:
    workspace, places = now.session.workspace, np.array([row for row, _, _ in chosen], np.intp)
    reasons = dict(
        zip(rows.ids_of(workspace, now.snapshot, places), (why for _, _, why in chosen), strict=True)
    )
    hits = rows.hits(workspace, now.snapshot, places, [score for _, score, _ in chosen])
    return [SessionHit(hit.id, hit.title, hit.score, hit.cut, reasons[hit.id]) for hit in hits]


def _chosen(now: Standing, count: int) -> list[Choice]:
    if not ranking.has_evidence(now):
        return _typical(now, count)
    best, scores = ranking.best_unread(now, count)
    chosen: list[Choice] = [
        (row, score, "ranked") for row, score in zip(best.tolist(), scores.tolist(), strict=True)
    ]
    if now.since_last_find >= min(max(DRY_AFTER, len(now.read) / 2), EXPLORES_AFTER):
        places = [at for at in range(len(chosen)) if (len(now.read) + at) % EXPLORES_EVERY == 0]
        for at, choice in zip(places, _elsewhere(now, best, len(places)), strict=False):
            chosen.insert(at, choice)
    return chosen[:count]


def _elsewhere(now: Standing, taken: Integers, count: int) -> list[Choice]:
    """The best of the documents that lie far from everything read."""
    candidates = np.setdiff1d(_sample(now), taken) if count else taken[:0]
    if not len(candidates):
        return []
    far = candidates[regions.remote(now.snapshot.space.topics[candidates], _seen(now))]
    scores = ranking.own_scores(now, far)
    return [(int(far[at]), float(scores[at]), "exploring") for at in largest(scores, count)]


def _typical(now: Standing, count: int) -> list[Choice]:
    """With nothing to go by: typical documents of different regions, then any."""
    candidates = _sample(now)
    chosen = candidates[regions.typical(now.snapshot.space.topics[candidates], _seen(now), count)]
    rest = np.setdiff1d(np.flatnonzero(now.offerable), chosen) if len(chosen) < count else chosen[:0]
    return [(row, 0.0, "exploring") for row in np.concatenate([chosen, rest])[:count].tolist()]


def _sample(now: Standing) -> Integers:
    pool = np.flatnonzero(now.offerable)
    return np.random.default_rng(len(now.read)).choice(pool, min(SAMPLE, len(pool)), replace=False)


def _seen(now: Standing) -> Floats:
    return now.snapshot.space.topics.take(np.concatenate([now.read, now.skipped])[-SAMPLE:], axis=0)
