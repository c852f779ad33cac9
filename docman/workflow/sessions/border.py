"""Finish a session at a cut through its ranked list."""

from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers
from docman.errors import InputError, NotEnoughLabelsError
from docman.labels import acceptances
from docman.stats.border import Cuts
from docman.store import sessions
from docman.types.sessions import Border, Estimate, OfferReason, SessionHit
from docman.workflow.sessions import offering, progress, ranking
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import SessionState, session_state
from docman.workspace.arguments import check_limit

SAMPLES_WANTED = 50
LATEST_DRAWS = 20  # these were at the head of the list a moment ago, and stand in for samples of it


class _Ranked(NamedTuple):
    rows: Integers  # the unread, best first
    scores: Floats
    cuts: Cuts
    sampled: int


def ranked_hits(session: Handle, limit: int | None, offset: int) -> list[SessionHit]:
    check_limit(limit)
    check_limit(offset, "offset")
    state = session_state(session)
    ranked = _ranked(state)
    return offering.as_hits(state, _choices(ranked, np.arange(len(ranked.rows))[offset:][:limit], "ranked"))


def sample(session: Handle, count: int, cut: int | None) -> list[SessionHit]:
    check_limit(count, "count")
    state = session_state(session)
    ranked = _ranked(state)
    _check_cut(cut, ranked)
    ranks = ranked.cuts.ranks_to_check(count + len(state.skipped), cut)
    return offering.offered(
        state, _choices(ranked, ranks[state.offerable[ranked.rows[ranks]]][:count], "sample")
    )


def border(session: Handle, cut: int | None) -> Border:
    state = session_state(session)
    return _border(state, _ranked(state), cut)


def accept(session: Handle, cut: int | None) -> Border:
    state = session_state(session)
    ranked = _ranked(state)
    drawn = _border(state, ranked, cut)
    if cut is None and not drawn.sampled:
        raise NotEnoughLabelsError("No cut can be proposed yet. Answer some samples first, or give the cut.")
    above = np.isin(state.snapshot.original, ranked.rows[: drawn.cut])
    keys = state.snapshot.keys[above].tolist()
    with session.workspace.database.write() as db:
        name = session.catalogue(db).names[session.category]
        summary = f"{len(keys):,} documents above the border: accepted as {name}"
        action = acceptances.accept(db, session.workspace.who, session.category, keys, summary)
        sessions.end(db, action, session.category, state.snapshot.revision.slots)
    return drawn


def _ranked(state: SessionState) -> _Ranked:
    """The samples are left out of the training: they could not test a ranking that had seen them."""
    read = progress.reading(state)
    is_sample = read.offered_as("sample")
    blind = state.trained_on(~np.isin(state.read, read.rows[is_sample]))
    if not ranking.has_evidence(blind):
        raise NotEnoughLabelsError(
            f"Nothing is known of {state.name!r} to rank by. Mark a member, or give the session a query."
        )

    def in_order() -> tuple[Integers, Floats]:
        scores, pool = ranking.scores(blind), np.flatnonzero(blind.unread)
        return pool[np.argsort(-scores[pool], kind="stable")], scores

    stamp = (ranking.stamp(blind), blind.read.tobytes(), blind.relevant.tobytes(), blind.unread.tobytes())
    order, scores = state.session.workspace.memoize(("ranked list", state.session.category), stamp, in_order)
    rows = order[state.unread[order]]
    ranks = np.searchsorted(-scores[rows], -scores[read.rows[is_sample]])
    latest = read.relevant[read.offered_as("ranked")][-LATEST_DRAWS:]
    cuts = Cuts(
        len(rows),
        np.concatenate([ranks, np.arange(len(latest))]),
        np.concatenate([read.relevant[is_sample], latest]),
        found=len(state.members) + len(state.accepted),
    )
    return _Ranked(rows, scores[rows], cuts, len(ranks))


def _border(state: SessionState, ranked: _Ranked, cut: int | None) -> Border:
    _check_cut(cut, ranked)
    proposed = ranked.cuts.best()
    cut = proposed if cut is None else cut
    quality = ranked.cuts.quality(cut, state.session.workspace.config.session.confidence)
    precision, recall = (Estimate(*values.tolist()) for values in quality)
    wanted = min(max(0, SAMPLES_WANTED - ranked.sampled), int(np.count_nonzero(state.offerable)))
    return Border(cut, proposed, len(ranked.rows), precision, recall, ranked.sampled, wanted)


def _check_cut(cut: int | None, ranked: _Ranked) -> None:
    if cut is not None and not 0 <= cut <= len(ranked.rows):
        raise InputError(
            f"The cut is {cut:,}, but must be from 0 to {len(ranked.rows):,}, the number unread."
        )


def _choices(ranked: _Ranked, ranks: Integers, reason: OfferReason) -> list[offering.Choice]:
    return [(int(ranked.rows[at]), float(ranked.scores[at]), reason) for at in ranks]
