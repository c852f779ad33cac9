"""Choose the documents that a session asks about next, and record why."""

from collections.abc import Sequence

import numpy as np

from docman.polar.arrays import Floats, Integers, largest
from docman.store import offers
from docman.types.sessions import OfferReason, SessionHit
from docman.workflow import rows
from docman.workflow.sessions import ranking
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.standing import Standing, standing
from docman.workflow.workspace import check_limit

DRY_AFTER = 25  # reads without a find
EXPLORES_EVERY = 5  # reads, while dry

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
    if made:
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
    if now.since_last_find >= DRY_AFTER:
        places = [at for at in range(len(chosen)) if (len(now.read) + at) % EXPLORES_EVERY == 0]
        for at, choice in zip(places, _elsewhere(now, best, len(places)), strict=False):
            chosen.insert(at, choice)
    return chosen[:count]


def _regions(now: Standing) -> Integers:
    """The cluster of each row; -1 for a document without words."""
    return now.snapshot.space.arrays["attached"][:, 0]


def _elsewhere(now: Standing, taken: Integers, count: int) -> list[Choice]:
    """The best document of each cluster in which nothing has been read."""
    if not count:
        return []
    regions = _regions(now)
    visited = regions[np.concatenate([now.read, now.skipped, taken])]
    candidates = np.flatnonzero(now.offerable & ~np.isin(regions, visited, kind="table"))
    if not len(candidates):
        return []
    scores = ranking.scores(now)[candidates]
    best = _best_of_each(regions[candidates], scores)
    best = best[largest(scores[best], count)]
    return [(int(candidates[at]), float(scores[at]), "exploring") for at in best]


def _typical(now: Standing, count: int) -> list[Choice]:
    """With nothing to go by: the most typical document of each cluster in turn, the least read ones first."""
    space, regions = now.snapshot.space, _regions(now)
    candidates = np.flatnonzero(now.offerable)
    candidates = candidates[:: max(1, len(candidates) // max(10_000, count))]
    own = regions[candidates]
    leaders = np.pad(space.arrays["leaders"], ((0, 1), (0, 0)))
    closeness = np.einsum("ij,ij->i", space.topics[candidates], leaders[own])
    order = np.lexsort((-closeness, own))
    turns = np.arange(len(order)) - np.searchsorted(own[order], own[order])
    seen = np.bincount(regions[np.concatenate([now.read, now.skipped])] + 1, minlength=len(leaders))
    best = order[np.lexsort((-closeness[order], turns + seen[own[order] + 1], own[order] < 0))[:count]]
    return [(int(candidates[at]), float(closeness[at]), "exploring") for at in best]


def _best_of_each(groups: Integers, scores: Floats) -> Integers:
    """The place of each group's highest score."""
    highest = np.full(groups.max() + 2, -np.inf, scores.dtype)
    np.maximum.at(highest, groups, scores)
    best = np.flatnonzero(scores == highest[groups])
    return best[np.unique(groups[best], return_index=True)[1]]
