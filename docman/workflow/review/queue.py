"""The review queue: what to ask next, and the record of having asked."""

import heapq
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from docman.arrays import Integers, Mask
from docman.labels import asking
from docman.polar.model import Guesses
from docman.polar.questions import questions as choose
from docman.store import hosts
from docman.store.offers import DRAWN, Offer
from docman.threads import single_threaded_blas
from docman.types.review import QueueItem, QueueReason
from docman.workflow.review import books, plans, spot_checks
from docman.workflow.review.state import NONE, GroupState, Problem, group_state
from docman.workspace import Workspace, rows
from docman.workspace.arguments import check_limit

CANDIDATES = 4
_FROM_SAMPLE = 1000  # questions; for more, every document is scored
_MOST_SCOUTS = 5  # draws for one list, which would else be answered long after the model that made them
_RECORDED = 200  # a longer list is for reading, and would only swell the record of offers


class QueueEntry(NamedTuple):
    """A question. Categories are ids, and None is "none of these"."""

    key: int
    reason: QueueReason
    best: int | None
    runner_up: int | None
    margin: float
    candidates: list[int]
    drawn_at: float | None = None  # its rank, if it is a draw that is not on record yet


class _Pick(NamedTuple):
    row: int
    reason: QueueReason
    best: int
    runner_up: int
    margin: float
    problem: Problem
    drawn_at: float | None = None  # its rank, if it is a draw that is not on record yet


def queue(workspace: Workspace, limit: int | None, group: str | None) -> list[QueueItem]:
    check_limit(limit)
    state = group_state(workspace, group)
    asked = questions(state, limit)
    offer(
        state, [entry for place, entry in enumerate(asked) if place < _RECORDED or entry.drawn_at is not None]
    )
    return items(state, asked)


@single_threaded_blas()  # the matrices are too small to share
def questions(
    state: GroupState, limit: int | None, among: Iterable[int] | None = None, without: Container[int] = ()
) -> list[QueueEntry]:
    """The head of the queue, optionally among some document keys and `without` some tags. Nothing is recorded."""
    snapshot, sampled = state.snapshot, limit is not None and limit <= _FROM_SAMPLE
    wanted = snapshot.alive
    if among is not None:
        wanted = wanted & np.isin(snapshot.keys, list(among))
    doubted = _doubted_filings(state, wanted)
    checks = _spot_checks(state, wanted)
    taken = {pick.row for pick in [*doubted, *checks.values()]}
    teaching = _teaching(state, wanted, taken, without, sampled=sampled)

    def in_order() -> Iterator[_Pick]:
        yield from doubted
        for place in count():
            if pick := checks.pop(place, None) or next(teaching, None):
                yield pick
            elif not checks:
                return

    return _as_questions(state, list(islice(in_order(), limit)))


def _spot_checks(state: GroupState, wanted: Mask) -> dict[int, _Pick]:
    """The next checks, by their place in the queue. They do not depend on a list's length, so that pages add up."""
    answers, every = plans.answers_given(state), state.workspace.config.review.spot_check_every
    may_prove = answers >= plans.PARAMETERS.first_after
    may_scout = plans.experience(state) >= plans.PARAMETERS.scouts_after
    plan = plans.best_plan(state) if may_prove else None
    if plan and plan.urgent:
        places = range(plan.needed)
    elif may_scout:
        places = range(-(answers + 1) % every, _MOST_SCOUTS * every, every)
        plan = plans.scouting_plan(state, for_estimate=False)
    else:
        return {}
    askable = wanted.copy()
    askable[state.skipped] = False
    earlier, new, ranks, elsewhere = spot_checks.due(state, plan, len(places), askable)
    columns = [column.tolist() for column in earlier.joined(new)]
    picks = [
        _Pick(row, "spot check", category, NONE, margin, state.problem_of(category), rank)
        for row, category, margin, rank in zip(
            *columns, [None] * len(earlier.row) + ranks.tolist(), strict=True
        )
    ]
    return dict(zip(places[elsewhere:], picks, strict=False))


def _id(category: int) -> int | None:
    return None if category == NONE else category


def offer(state: GroupState, asked: Sequence[QueueEntry]) -> None:
    """Record what the model thinks before anyone answers. Only so can an answer to a draw be evidence."""
    details = books.details(state)
    made = [
        Offer(key, reason, best, runner_up, margin, details)
        if drawn_at is None
        else Offer(key, DRAWN, best, None, drawn_at, details)
        for key, reason, best, runner_up, margin, _, drawn_at in asked
    ]
    asking.offer(state.workspace, state.snapshot, asking.Asker(state.ledger.group.id), made)


def items(state: GroupState, asked: Sequence[QueueEntry]) -> list[QueueItem]:
    workspace, names = state.workspace, state.ledger.catalogue.names
    keys = [question.key for question in asked]
    margins = [round(question.margin, 3) for question in asked]
    hits = {
        hit.id: hit for hit in rows.hits(workspace, state.snapshot, state.snapshot.rows_of(keys), margins)
    }
    found = []
    for id, question in zip(workspace.ids(keys), asked, strict=True):
        if hit := hits.get(id):
            candidates = tuple(names[category] for category in question.candidates)
            tag = candidates[0] if candidates and not state.exclusive else None
            why = _why(state, question, tag)
            found.append(QueueItem(id, hit.title, hit.score, hit.cut, candidates, question.reason, why, tag))
    return found


def _why(state: GroupState, question: QueueEntry, tag: str | None) -> str:
    best, runner_up = (state.name(id) or "none of these" for id in (question.best, question.runner_up))
    if question.reason == "near nothing" and state.descriptions and not state.ledger.decisions:
        return "fits none of the names"
    if question.reason == "near nothing":
        return "near nothing that is labelled" if state.ledger.decisions else "typical of its cluster"
    if question.reason == "between":
        return f"between {tag} and not {tag}" if tag else f"between {best} and {runner_up}"
    return f"spot check of {best}" if question.reason == "spot check" else f"filed as {best}, now doubted"


def _doubted_filings(state: GroupState, wanted: Mask) -> list[_Pick]:
    """What was filed in a host and would not be filed now, until someone decides on it or skips it."""
    with state.workspace.database.read() as db:
        doubted = hosts.doubts(db, state.ledger.group.id)
    picks: dict[int, _Pick] = {}
    for key, category in doubted:
        row = state.snapshot.rows_of([key]).item()
        if row >= 0 and wanted[row] and row not in state.skipped and state.name(category):
            problem = state.problem_of(category)
            said = problem.known[problem.known.rows == row]
            if (said.classes < 0).all() and said.allowed[:, problem.column(category)].all():
                picks[row] = _Pick(row, "doubted filing", category, NONE, 0.0, problem)
    return list(picks.values())


def _teaching(
    state: GroupState, wanted: Mask, taken: set[int], without: Container[int], *, sampled: bool
) -> Iterator[_Pick]:
    """The questions that teach most, each document once. Tags take turns: the one with the fewest labels first."""

    def stream(problem: Problem) -> Iterator[_Pick]:  # plans nothing until its turn comes
        yield from _ProblemQueue(state, problem, wanted).picks(sampled=sampled)

    problems = state.problems or [Problem.without_categories()]
    streams, seen = [stream(problem) for problem in problems], set(taken)
    turns = sorted(
        (len(problem.labels), at) for at, problem in enumerate(problems) if problem.ids.item(0) not in without
    )
    while turns:
        turn, at = heapq.heappop(turns)
        if pick := next((pick for pick in streams[at] if pick.row not in seen), None):
            seen.add(pick.row)
            heapq.heappush(turns, (turn + 1, at))
            yield pick


class _ProblemQueue:
    """The questions of one problem, among the rows that are `wanted`."""

    def __init__(self, state: GroupState, problem: Problem, wanted: Mask) -> None:
        self._state, self._problem, self._fit = state, problem, state.fit(problem)
        self._open = wanted & (state.accepted(problem) < 0)
        self._open[state.settled(problem).rows] = False
        self._skipped = state.skipped
        self._fresh = self._open & state.distinct
        self._fresh[self._skipped] = False

    def picks(self, *, sampled: bool) -> Iterator[_Pick]:
        """`sampled` starts with the rows that the fit has scored already. Skipped documents come last."""
        rest, usable = self._fresh.copy(), self._fresh[self._fit.sample]
        if sampled and 2 * usable.sum() >= len(usable):
            rest[self._fit.sample] = False
            yield from self._chosen(self._fit.sample[usable], self._fit.guesses.take(usable))
        pool = np.flatnonzero(rest)
        yield from self._chosen(pool, self._state.guess(self._problem, pool))

        left = self._open & ~self._fresh & (self._state.snapshot.original == np.arange(len(rest)))
        skipped = self._skipped[left[self._skipped]]
        left[skipped] = False
        pool = np.concatenate([np.flatnonzero(left), skipped])
        guesses = self._state.guess(self._problem, pool)
        for at, far in enumerate(guesses.far.tolist()):
            yield self._pick(pool, guesses, at, "near nothing" if far else "between")

    def _chosen(self, pool: Integers, guesses: Guesses) -> Iterator[_Pick]:
        state, problem = self._state, self._problem
        chosen = choose(
            state.vectors,
            pool,
            guesses,
            self._fit.model,
            problem.labels.rows,
            turn=int(problem.offered.sum() + self._open[self._skipped].sum()),
            since_new_category=problem.since_new_category,
        )
        return (self._pick(pool, guesses, at, reason) for at, reason in chosen)

    def _pick(self, pool: Integers, guesses: Guesses, at: int, reason: QueueReason) -> _Pick:
        ids = self._problem.ids
        best, runner_up = ids.item(guesses.best.item(at)), ids.item(guesses.runner_up.item(at))
        return _Pick(pool.item(at), reason, best, runner_up, guesses.margin.item(at), self._problem)


def _as_questions(state: GroupState, picks: list[_Pick]) -> list[QueueEntry]:
    chosen = np.array([pick.row for pick in picks], np.intp)
    if state.exclusive and picks:
        candidates = _candidates(state, chosen)
        for pick, own in zip(picks, candidates, strict=True):
            if pick.reason in ("doubted filing", "spot check") and pick.best not in own:
                own[-1:] = [pick.best]
    else:
        candidates = [pick.problem.ids[:-1].tolist() for pick in picks]
    return [
        QueueEntry(key, reason, _id(best), _id(second), margin, own, drawn_at)
        for key, (_, reason, best, second, margin, _, drawn_at), own in zip(
            state.snapshot.keys[chosen].tolist(), picks, candidates, strict=True
        )
    ]


def _candidates(state: GroupState, chosen: Integers) -> list[list[int]]:
    """For each row of an exclusive group, the likeliest categories that nobody has ruled out."""
    problem, rising = state.problems[0], np.sort(chosen)
    scores = state.fit(problem).model.scores(state.vectors[rising])[:, :-1].clip(-1e9)
    known = problem.known.within(rising)
    scores[known.rows] = np.where(known.allowed[:, :-1], scores[known.rows], -np.inf)
    scores = scores[np.searchsorted(rising, chosen)]
    order = np.argsort(-scores, axis=1, kind="stable")[:, :CANDIDATES]
    counts = np.isfinite(scores).sum(axis=1).tolist()
    return [ids[:size] for ids, size in zip(problem.ids[order].tolist(), counts, strict=True)]
