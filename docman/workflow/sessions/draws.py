"""The evidence of a session: its draws in the order drawn, and the documents that they do not cover.

Draws say nothing about documents that could not have been drawn: those added since, those whose label was taken
off, and those that joined the scope. Such *newcomers* are drawn from by themselves until the same share of them
has been read as of the rest. Their draws are then spread among the earlier ones, as in a stratified sample.
"""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from docman.arrays import Integers, Mask
from docman.labels import session_offers
from docman.labels.session_offers import Times
from docman.store import labels, sessions
from docman.store.sessions import OfferKind
from docman.workflow.sessions.state import SessionState


class Offered(NamedTuple):
    """The offers of one kind that count, in the order drawn."""

    rows: Integers  # -1 for a document that has been removed since
    answered: Mask
    may_be_member: Mask  # it was answered yes, or not at all
    times: Times
    slots: Integers
    with_accepted: Mask

    def take(self, chosen: Integers | Mask) -> "Offered":
        return Offered._make(column[chosen] for column in self)


@dataclass(frozen=True)
class Draws:
    every: Offered
    covering: Offered  # the draws that cover all but the newcomers
    common_depth: Offered  # those that cover the newcomers too: the others only as deep as these are read
    newcomers: Integers  # unread rows
    owed: int  # draws until the newcomers have caught up
    passed_over: Integers  # unread rows that were drawn, and neither answered nor skipped


class Reading(NamedTuple):
    """Answers as the statistics take them. Draws without an answer are there as members."""

    relevant: Mask
    drawn: Mask
    unanswered: Mask
    pool: int  # the unread documents that the draws cover
    # So many more were in the pool at the average draw, until a person picked them as no members.
    ruled_out: int


def draws_of(state: SessionState) -> Draws:
    return state.session.workspace.memoize(("draws", state.session.category), state, lambda: _draws(state))


def counted_offers(state: SessionState, kind: OfferKind) -> Offered:
    snapshot, log = state.snapshot, state.log
    found_rows = snapshot.rows_of(log.keys)
    is_here = found_rows >= 0
    rows = np.where(is_here, snapshot.original[found_rows], -1) if len(snapshot) else found_rows
    answers = _answers(state)[rows]
    # A label outlives its document, and removing the finds must not make the reading look dry.
    for place in np.flatnonzero(~is_here).tolist():
        answers[place] = _answer_to_removed(state, int(log.keys[place]))
    answered = answers != _NO_ANSWER

    in_scope = np.append(state.scope.holds, True)[rows]
    is_usable = state.scope.covers & in_scope & (is_here | answered)
    documents = np.where(is_here, rows, len(snapshot) + log.keys)
    dealt_with = answered | np.isin(rows, state.ever_skipped)
    places = session_offers.counted(log, kind, np.where(is_usable, documents, -1), dealt_with)
    return Offered(rows, answered, answers != _NO, log.times, log.slots, log.with_accepted).take(places)


def passed_over(state: SessionState, offered: Offered) -> Integers:
    unanswered = offered.rows[~offered.answered]
    return unanswered[state.offerable[unanswered]]


def reading(state: SessionState, draws: Offered, uncovered: Integers) -> Reading:
    """The draws, and between them the other answers, which shrank the pool but prove nothing."""
    in_pool = state.offerable.copy()
    in_pool[uncovered] = in_pool[draws.rows[draws.rows >= 0]] = False
    answers = _answers(state)[:-1]
    is_pick = (answers != _NO_ANSWER) & state.scope.holds
    is_pick[draws.rows[draws.rows >= 0]] = False

    # Picked members go first, which is the cautious order. The others stay in the pool until they were picked.
    members = np.count_nonzero(is_pick & (answers == _YES))
    others = np.flatnonzero(is_pick & (answers == _NO))
    places = np.searchsorted(np.maximum.accumulate(draws.times), _times_decided(state, others))
    was_drawn = np.isin(others, draws_of(state).every.rows)  # and lies deeper than these draws go
    places[was_drawn] = len(draws.rows)
    # Nobody chose an exploring offer by its content, so its answer leaves the share of members as it was.
    exploring = state.snapshot.rows_of(state.log.keys[state.log.kinds == OfferKind.EXPLORING])
    ruled_out = places[~np.isin(others, exploring)].sum() / max(1, len(draws.rows))

    def with_picks(of_draws: Mask, of_members: bool) -> Mask:
        return np.concatenate([np.full(members, of_members), np.insert(of_draws, places, False)])

    return Reading(
        relevant=with_picks(draws.may_be_member, True),
        drawn=with_picks(np.ones(len(draws.rows), bool), False),
        unanswered=with_picks(~draws.answered, False),
        pool=int(np.count_nonzero(in_pool)),
        ruled_out=round(ruled_out),
    )


_NO_ANSWER, _NO, _YES = -1, 0, 1


def _answers(state: SessionState) -> Integers:
    """The answer for each row that stands for its copies, and a spare last entry that row -1 reads."""
    answers = np.full(len(state.snapshot) + 1, _NO_ANSWER)
    for members in state.rivals.values():
        answers[state.snapshot.original[members]] = _NO
    answers[state.snapshot.original[state.read]] = state.relevant
    return answers


def _answer_to_removed(state: SessionState, key: int) -> int:
    decision, category = state.ledger.decisions.get(key), state.session.category
    if decision is None or category not in decision.members | decision.rejected:
        return _NO_ANSWER
    return _YES if category in decision.members else _NO


def _times_decided(state: SessionState, rows: Integers) -> Times:
    """When each row got its label. For one that only shares a copy's label, the cautious guess: just now."""
    decisions = [state.ledger.decisions.get(key) for key in state.snapshot.keys[rows].tolist()]
    with state.session.workspace.database.read() as db:
        authors = labels.authors(db, (decision.action for decision in decisions if decision))
    times = {action: datetime.fromisoformat(at).timestamp() for action, (_, at) in authors.items()}
    return np.array([times[decision.action] if decision else np.inf for decision in decisions])


def _draws(state: SessionState) -> Draws:
    every = counted_offers(state, OfferKind.RANKED)
    passed = passed_over(state, every)
    undrawn = state.offerable.copy()
    undrawn[passed] = False
    undrawn_rows = np.flatnonzero(undrawn)

    arrivals = np.append(_arrivals(state, every), 0)
    of_undrawn, of_drawn = arrivals[undrawn_rows], arrivals[every.rows]
    of_drawn[of_drawn > np.arange(len(of_drawn))] = 0  # it was edited or relabelled after its draw
    if not of_undrawn.any() and not of_drawn.any():
        return Draws(every, every, every, undrawn_rows[:0], 0, passed)

    # present[i] counts the documents that had arrived by draw i.
    present = np.cumsum(np.bincount(np.r_[of_undrawn, of_drawn], minlength=len(of_drawn) + 1)).tolist()
    covered = 0  # `covering` covers the documents that had arrived by this draw
    covering: list[int] = []
    catching_up: list[int] = []
    for draw, arrival in enumerate(of_drawn.tolist()):
        if arrival <= covered:
            covering.append(draw)
            continue
        catching_up.append(draw)
        if len(catching_up) / (present[draw] - present[covered]) >= len(covering) / present[covered]:
            covering, catching_up, covered = _interleaved(covering, catching_up), [], draw

    n_newcomers = present[-1] - present[covered]
    owed = math.ceil(n_newcomers * len(covering) / present[covered]) - len(catching_up)
    as_deep = covering[: len(catching_up) * present[covered] // n_newcomers] if n_newcomers else covering
    return Draws(
        every=every,
        covering=every.take(np.array(covering, np.intp)),
        common_depth=every.take(np.array(_interleaved(as_deep, catching_up), np.intp)),
        newcomers=undrawn_rows[of_undrawn > covered],
        owed=max(1, owed) if n_newcomers else 0,
        passed_over=passed,
    )


def _interleaved(first: list[int], second: list[int]) -> list[int]:
    """Both in their own order, each spread evenly over the whole."""
    depths = [(np.arange(len(part)) + 0.5) / max(1, len(part)) for part in (first, second)]
    both = first + second
    return [both[place] for place in np.argsort(np.concatenate(depths), kind="stable").tolist()]


def _arrivals(state: SessionState, draws: Offered) -> Integers:
    """For each row, how many of the draws were made before it could be drawn."""
    snapshot, times = state.snapshot, np.maximum.accumulate(draws.times)
    shown_slots = snapshot.slots[state.scope.shown_as]
    arrivals = np.searchsorted(np.maximum.accumulate(draws.slots), shown_slots, side="right")
    if state.scope.query is not None:
        arrivals = np.maximum(arrivals, np.searchsorted(times, state.scope.entered))
    left_out = np.count_nonzero(~draws.with_accepted)
    arrivals[state.accepted_elsewhere] = np.maximum(arrivals[state.accepted_elsewhere], left_out)

    rows, left, returned = _absences(state, draws)
    missed_a_draw = np.searchsorted(times, left) < np.searchsorted(times, returned)
    np.maximum.at(arrivals, rows[missed_a_draw], np.searchsorted(times, returned[missed_a_draw]))
    return arrivals


def _absences(state: SessionState, draws: Offered) -> tuple[Integers, Times, Times]:
    """The rows that a label or an acceptance once kept out of the pool, when they left it and when they returned."""
    workspace, snapshot, group = state.session.workspace, state.snapshot, state.catalogue.group
    category = state.session.category
    with workspace.database.read() as db:
        keys = session_offers.ever_decided(workspace, group.id, category, group.exclusive)
        rows = snapshot.rows_of(keys)
        keys, rows = keys[rows >= 0], snapshot.original[rows[rows >= 0]]
        # A drawn document has the label that answered its draw. A second one may be from before the draw.
        is_drawn = np.zeros(len(snapshot) + 1, bool)
        is_drawn[draws.rows] = True
        was_relabelled = np.bincount(rows, minlength=len(snapshot))[rows] > 1
        suspects = keys[state.unread[rows] | (is_drawn[rows] & was_relabelled)]
        spells = sessions.undone_acceptances(db, category)
        if len(suspects):
            spells += sessions.labelled_spells(db, group.id, np.unique(suspects).tolist())
    spell_keys, left, returned = np.array(spells, np.float64).reshape(-1, 3).T
    rows = snapshot.rows_of(spell_keys.astype(np.intp))
    return snapshot.original[rows[rows >= 0]], left[rows >= 0], returned[rows >= 0]
