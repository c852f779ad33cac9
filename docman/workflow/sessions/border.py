"""Finish a session at a cut through its ranked list."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from docman.arrays import Floats, Integers, Mask
from docman.errors import InputError, NotEnoughLabelsError
from docman.labels import acceptances
from docman.stats.border import Cuts, Quality
from docman.store import sessions
from docman.store.sessions import OfferKind
from docman.types.sessions import Border, Estimate, OfferReason, SessionHit
from docman.workflow.sessions import draws, offering, ranking
from docman.workflow.sessions.draws import Offered
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import SessionState, session_state
from docman.workspace.arguments import check_limit

SAMPLES_WANTED = 50
LATEST_DRAWS = 20  # these were at the head of the list a moment ago, and stand in for samples of it
MOST_NEW = 0.1  # a sample stops counting once a larger share of the list's sampled part has arrived after it


@dataclass(frozen=True)
class _List:
    """The unread and the accepted documents, best first, and the checks that say how many are members."""

    rows: Integers
    scores: Floats  # for every row of the collection
    accepted: Mask
    found: int
    check_ranks: Integers
    checks: Offered
    sampled: int
    passed_over: Integers  # samples, as rows

    @property
    def unread(self) -> Integers:
        return self.rows[~self.accepted]

    @cached_property
    def cuts(self) -> Cuts:
        answered = self.checks.answered
        return self._cuts(self.check_ranks[answered], self.checks.may_be_member[answered])

    def quality(self, cut: int | None, confidence: float) -> Quality:
        """A check without an answer widens the intervals, until they hold whichever way it may turn out."""
        quality, answered = self.cuts.quality(cut, confidence), self.checks.answered
        if answered.all():
            return quality
        first_below = np.append(np.flatnonzero(~self.accepted), len(self.rows))[cut or 0]
        is_above = self.check_ranks < first_below
        extremes = [
            self._cuts(self.check_ranks, np.where(answered, self.checks.may_be_member, assumed))
            for assumed in (is_above, ~is_above)
        ]
        every = np.array([quality, *(cuts.quality(cut, confidence) for cuts in extremes)])
        medians, lows, highs = every[0, :, 0], every[:, :, 1].min(axis=0), every[:, :, 2].max(axis=0)
        return Quality(*np.column_stack([medians, lows, highs]))

    def _cuts(self, ranks: Integers, relevant: Mask) -> Cuts:
        return Cuts(len(self.rows), ranks, relevant, self.found, self.accepted)


def ranked_hits(session: Handle, limit: int | None, offset: int) -> list[SessionHit]:
    check_limit(limit)
    check_limit(offset, "offset")
    state = session_state(session)
    ranked = _whole_list(state)
    return offering.as_hits(state, _choices(ranked, ranked.unread[offset:][:limit], "ranked"))


def sample(session: Handle, count: int, cut: int | None) -> list[SessionHit]:
    """Samples that were passed over come first."""
    check_limit(count, "count")
    state = session_state(session)
    ranked = _whole_list(state)
    _check_cut(cut, ranked)
    rows = ranked.rows[ranked.cuts.ranks_to_check(count + len(state.skipped), cut)]
    is_fresh = state.offerable[rows] & ~np.isin(rows, ranked.passed_over)
    chosen = np.concatenate([ranked.passed_over, rows[is_fresh]])[:count]
    return offering.offered(state, _choices(ranked, chosen, "sample"))


def border(session: Handle, cut: int | None) -> Border:
    return _border(session_state(session), cut)


def accept(session: Handle, cut: int | None) -> Border:
    state = session_state(session)
    drawn = _border(state, cut)
    if cut is None and not drawn.sampled:
        raise NotEnoughLabelsError("No cut can be proposed yet. Answer some samples first, or give the cut.")
    above = np.isin(state.snapshot.original, _whole_list(state).unread[: drawn.cut])
    keys = state.snapshot.keys[above].tolist()
    with session.workspace.database.write() as db:
        name = session.catalogue(db).names[session.category]
        summary = f"{len(keys):,} documents above the border: accepted as {name}"
        action = acceptances.accept(db, session.workspace.who, session.category, keys, summary)
        sessions.end(db, action, session.category, state.snapshot.revision.slots)
    return drawn


def accepted_border(
    state: SessionState, added_since: Integers, confidence: float
) -> tuple[Border, Estimate] | None:
    """What the accepted documents are worth, and how many members they left out, among all but `added_since`."""
    if not len(state.accepted) or not ranking.has_evidence(state):
        return None
    try:
        ranked = _list(state, added_since) if len(added_since) else _whole_list(state)
    except NotEnoughLabelsError:  # the only members known are samples
        return None
    precision, recall, missed = (Estimate(*values.tolist()) for values in ranked.quality(None, confidence))
    cut = len(state.accepted)
    return Border(cut, cut, len(ranked.rows), precision, recall, ranked.sampled, 0), missed


def _border(state: SessionState, cut: int | None) -> Border:
    ranked = _whole_list(state)
    _check_cut(cut, ranked)
    proposed = ranked.cuts.best()
    cut = proposed if cut is None else cut
    quality = ranked.quality(cut, state.session.workspace.config.session.confidence)
    precision, recall = Estimate(*quality.precision.tolist()), Estimate(*quality.recall.tolist())
    wanted = min(max(0, SAMPLES_WANTED - ranked.sampled), int(np.count_nonzero(state.offerable)))
    return Border(cut, proposed, len(ranked.unread), precision, recall, ranked.sampled, wanted)


def _whole_list(state: SessionState) -> _List:
    name = "border list", state.session.category
    return state.session.workspace.memoize(name, state, lambda: _list(state, state.accepted[:0]))


def _list(state: SessionState, left_out: Integers) -> _List:
    is_listed = state.unread.copy()
    is_listed[state.accepted], is_listed[left_out] = True, False
    samples = draws.counted_offers(state, OfferKind.SAMPLE)
    samples = samples.take(samples.rows >= 0)
    order, scores = _blind_ranking(state, samples.rows)
    rows = order[is_listed[order]]
    is_accepted = np.isin(rows, state.accepted)

    sample_ranks = np.searchsorted(-scores[rows], -scores[samples.rows])
    sampled_part = rows[: 1 + int(np.quantile(sample_ranks, 0.75))] if len(sample_ranks) else rows[:0]
    slots = np.sort(state.snapshot.slots[sampled_part])
    is_current = len(slots) - np.searchsorted(slots, samples.slots) <= MOST_NEW * len(slots)
    current = samples.take(is_current)

    latest, latest_ranks = _latest_draws(state, is_accepted)
    return _List(
        rows=rows,
        scores=scores,
        accepted=is_accepted,
        found=state.found,
        check_ranks=np.concatenate([sample_ranks[is_current], latest_ranks]),
        checks=Offered._make(map(np.concatenate, zip(current, latest, strict=True))),
        sampled=int(np.count_nonzero(current.answered)),
        passed_over=draws.passed_over(state, current),
    )


def _blind_ranking(state: SessionState, samples: Integers) -> tuple[Integers, Floats]:
    """Every row, best first, and the scores. Samples could not test a ranking that was trained on them."""
    blind = state.trained_on(~np.isin(state.snapshot.original[state.read], samples))
    if not ranking.has_evidence(blind):
        raise NotEnoughLabelsError(
            f"Nothing is known of {state.name!r} to rank by. Mark a member, or give the session a query."
        )
    unread = blind.unread.copy()
    unread[state.accepted] = True  # so that accepting leaves the list as it was
    blind = replace(blind, unread=unread)

    def in_order() -> tuple[Integers, Floats]:
        scores = ranking.scores(blind)
        return np.argsort(-scores, kind="stable"), scores

    name = "ranked list", state.session.category
    return state.session.workspace.memoize(name, ranking.stamp(blind), in_order)


def _latest_draws(state: SessionState, is_accepted: Mask) -> tuple[Offered, Integers]:
    """The last draws before the acceptance, for the head of the list, and after it, for the head of the rest."""
    drawn = draws.draws_of(state).covering
    with state.session.workspace.database.read() as db:
        accepted_at = sessions.last_accepted_at(db, state.session.category) if is_accepted.any() else np.inf
    before = np.flatnonzero(drawn.times < accepted_at)[-LATEST_DRAWS:]
    after = np.flatnonzero(drawn.times >= accepted_at)[-LATEST_DRAWS:]
    ranks_after = np.flatnonzero(~is_accepted)[: len(after)]
    chosen = np.concatenate([before, after[len(after) - len(ranks_after) :]])
    return drawn.take(chosen), np.concatenate([np.arange(len(before)), ranks_after])


def _check_cut(cut: int | None, ranked: _List) -> None:
    if cut is not None and not 0 <= cut <= len(ranked.unread):
        raise InputError(
            f"The cut is {cut:,}, but must be from 0 to {len(ranked.unread):,}, the number unread."
        )


def _choices(ranked: _List, rows: Integers, reason: OfferReason) -> list[offering.Choice]:
    return [(row, float(ranked.scores[row]), reason) for row in rows.tolist()]
