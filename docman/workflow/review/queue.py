"""The review queue: what to ask next, and the record of having asked."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from docman.arrays import Integers, Mask
from docman.labels import asking
from docman.polar.model import Guesses
from docman.polar.questions import questions as choose
from docman.store import hosts, runs
from docman.store.offers import Offer
from docman.store.runs import QueueEntry
from docman.types.review import QueueItem, QueueReason
from docman.workflow.review import verdicts
from docman.workflow.review.state import NONE, GroupState, Problem, group_state
from docman.workspace import Workspace, rows
from docman.workspace.arguments import check_limit

CANDIDATES = 4
_EVIDENCE = ("between", "spot check")  # the reasons whose margins say how sure a guess was
_FROM_SAMPLE = 1000  # questions; for more, every document is scored
_STORED_HEAD = 100
_RECORDED = 1000  # a longer list is for reading, and would only swell the record of offers


class _Pick(NamedTuple):
    row: int
    reason: QueueReason
    best: int
    runner_up: int
    margin: float
    problem: Problem


def queue(workspace: Workspace, limit: int | None, group: str | None) -> list[QueueItem]:
    check_limit(limit)
    state = group_state(workspace, group)
    with workspace.database.read() as db:
        run = runs.current(db, state.ledger.group.id, state.stamp)
        asked = runs.queue(db, run, limit) if run and limit else []
    # A sync changes the doubted filings without changing the stamp.
    had_doubts = any(question.reason == "doubted filing" for question in asked)
    if len(asked) != limit or had_doubts or _doubted_filings(state, state.snapshot.alive):
        asked = questions(state, limit)
    offer(state, asked[:_RECORDED])
    return items(state, asked)


def questions(state: GroupState, limit: int | None, among: Iterable[int] | None = None) -> list[QueueEntry]:
    """The head of the queue, optionally among some document keys. Nothing is recorded."""
    snapshot, sampled = state.snapshot, limit is not None and limit <= _FROM_SAMPLE
    wanted = snapshot.alive
    if among is not None:
        wanted = wanted & np.isin(snapshot.keys, list(among))

    return _as_questions(state, list(islice(_picks(state, wanted, sampled=sampled), limit)))


def stored_queue(state: GroupState) -> list[QueueEntry]:
    """The head of the queue, then every other ambiguous document that nobody has skipped, closest calls first."""
    head, found = questions(state, _STORED_HEAD), verdicts.outcome(state).verdicts
    waiting = state.distinct.copy()
    waiting[state.skipped] = False
    waiting[state.snapshot.rows_of(question.key for question in head)] = False
    found = found.take((found.status == verdicts.AMBIGUOUS) & waiting[found.rows])
    found = found.take(np.unique(found.rows, return_index=True)[1])
    found = found.take(np.argsort(found.margin, kind="stable"))
    columns = (state.snapshot.keys[found.rows], found.best, found.runner_up, found.margin)
    return head + [
        QueueEntry(
            key, "between", _id(best), _id(second), margin, [id for id in (best, second) if id != NONE]
        )
        for key, best, second, margin in zip(*(column.tolist() for column in columns), strict=True)
    ]


def _id(category: int) -> int | None:
    return None if category == NONE else category


def offer(state: GroupState, asked: Sequence[QueueEntry]) -> None:
    """Record what the model thinks before anyone answers, which makes the answers evidence."""
    details = {"method": state.method}
    made = [
        Offer(key, reason, best, runner_up, margin if reason in _EVIDENCE else None, details)
        for key, reason, best, runner_up, margin, _ in asked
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


def skip(workspace: Workspace, ids: Iterable[str], group: str | None) -> None:
    asking.skip(workspace, ids, group)


def _why(state: GroupState, question: QueueEntry, tag: str | None) -> str:
    best, runner_up = (state.name(id) or "none of these" for id in (question.best, question.runner_up))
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


def _picks(state: GroupState, wanted: Mask, *, sampled: bool) -> Iterator[_Pick]:
    """Each document once. Tags take turns, and the one with the fewest labels goes first."""

    def stream(problem: Problem) -> Iterator[_Pick]:  # fits nothing until its turn comes
        yield from _ProblemQueue(state, problem, wanted).picks(sampled=sampled)

    doubted, problems = _doubted_filings(state, wanted), state.problems or [Problem.without_categories()]
    yield from doubted
    streams, seen = [stream(problem) for problem in problems], {pick.row for pick in doubted}
    turns = sorted((len(problem.labels), at) for at, problem in enumerate(problems))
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
            state.vectors.context,
            pool,
            guesses,
            self._fit.model,
            problem.labels.rows,
            turn=int(problem.offered.sum() + self._open[self._skipped].sum()),
            spot_check_every=state.workspace.config.review.spot_check_every,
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
            if pick.reason == "doubted filing" and pick.best not in own:
                own[-1:] = [pick.best]
    else:
        candidates = [pick.problem.ids[:-1].tolist() for pick in picks]
    return [
        QueueEntry(key, reason, _id(best), _id(second), margin, own)
        for key, (_, reason, best, second, margin, _), own in zip(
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
    return [ids[:count] for ids, count in zip(problem.ids[order].tolist(), counts, strict=True)]
