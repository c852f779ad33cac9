"""Give documents their category and status."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, Mask
from docman.errors import StoreError
from docman.labels.draws import NO_CATEGORY
from docman.polar.model import Guesses
from docman.space import array_cache
from docman.types.review import STATUSES
from docman.workflow.review import arrivals, evidence
from docman.workflow.review.claims import Claims, claims
from docman.workflow.review.state import NONE, GroupState, Problem

LABELED, ACCEPTED, FILED, SUGGESTED, AMBIGUOUS, UNRELATED = range(len(STATUSES))
_NO_GUESS = 0.5  # a nearness at which even the nearest category is not worth naming
_CACHED_FROM = 30_000  # documents plus ten for each label; less is derived again as fast as it is saved

IsFiled = Callable[[Integers, Integers, Floats], Mask]  # of clear guesses: their rows, categories and margins


class Verdicts(NamedTuple):
    """By ascending row: one entry for each document or, among tags, for each of a document's tags.

    `best` and `runner_up` are category ids or NONE, and `status` indexes STATUSES.
    """

    rows: Integers
    best: Integers
    runner_up: Integers
    margin: Floats
    status: Integers
    new: Mask  # unlike every category of an exclusive group

    def take(self, chosen: Integers | Mask | slice) -> "Verdicts":
        return Verdicts._make(column[chosen] for column in self)


class Outcome(NamedTuple):
    verdicts: Verdicts  # of every document
    claims: Claims


def outcome(state: GroupState) -> Outcome:
    """The whole group, fully up to date."""
    name = ("outcome", state.ledger.group.id)
    return state.workspace.memoize(name, state.stamp, lambda: _cached(state) or _derived(state))


def of_rows(state: GroupState, rows: Integers) -> Verdicts:
    """The verdicts of a few rows, without scoring the others."""
    if done := _cached(state):
        return done.verdicts.take(np.isin(done.verdicts.rows, rows))
    _record_arrivals(state)
    return _verdicts(state, np.unique(rows))


def guessed(problem: Problem, rows: Integers, guesses: Guesses, is_filed: IsFiled) -> Verdicts:
    """Verdicts from the model's guesses alone, as if nobody had decided on these rows."""
    status = np.full(len(rows), UNRELATED, np.int8)
    status[guesses.ambiguous & ~guesses.far] = AMBIGUOUS
    clear = np.flatnonzero(guesses.clear(problem.none))
    if len(clear):
        filed = is_filed(rows[clear], problem.ids[guesses.best[clear]], guesses.margin[clear])
        status[clear] = np.where(filed, FILED, SUGGESTED)
    best = np.where(guesses.nearness < _NO_GUESS, problem.none, guesses.best)
    runner_up = np.where(best == guesses.best, guesses.runner_up, problem.none)
    new = guesses.far & (guesses.best != problem.none)
    return Verdicts(rows, problem.ids[best], problem.ids[runner_up], guesses.margin.copy(), status, new)


def combined(state: GroupState, rows: Integers, judge: Callable[[Problem], Verdicts]) -> Verdicts:
    """One group's verdicts from those of its problems. A document without any tag keeps one entry."""
    if state.exclusive:
        return judge(state.problems[0])
    best, runner_up = np.full((2, len(rows)), NONE)
    status = np.full(len(rows), LABELED if state.problems else UNRELATED, np.int8)
    entries, tagged = [], np.zeros(len(rows), bool)
    for part in map(judge, state.problems):
        entries.append(part.take(part.best != NONE))
        tagged |= part.best != NONE
        status[(status == LABELED) & (part.status != LABELED)] = UNRELATED
        close = part.status == AMBIGUOUS
        status[close], runner_up[close] = AMBIGUOUS, part.runner_up[close]
    untagged = Verdicts(rows, best, runner_up, np.zeros(len(rows), np.float32), status, tagged).take(~tagged)
    joined = Verdicts(*map(np.concatenate, zip(untagged, *entries, strict=True)))
    joined.new[:] = False
    return joined.take(np.lexsort((-joined.margin, joined.status, joined.rows)))


def _verdicts(state: GroupState, rows: Integers) -> Verdicts:
    return combined(state, rows, lambda problem: _judged(state, problem, rows))


def _judged(state: GroupState, problem: Problem, rows: Integers) -> Verdicts:
    verdicts = guessed(problem, rows, state.guess(problem, rows), partial(evidence.filed, state))
    accepted, settled = state.accepted(problem)[rows], state.settled(problem).within(rows)
    taken = np.flatnonzero(accepted >= 0)
    for at, columns, status in ((taken, accepted[taken], ACCEPTED), (settled.rows, settled.classes, LABELED)):
        verdicts.best[at], verdicts.status[at] = problem.ids[columns], status
        verdicts.runner_up[at], verdicts.margin[at], verdicts.new[at] = NONE, 0, False
    return verdicts


def _record_arrivals(state: GroupState) -> None:
    """The first guesses about new documents become evidence if a person goes on to answer them all."""

    def record() -> None:
        if len(rows := arrivals.unrecorded(state)):
            found = _verdicts(state, rows)
            categories = np.where(np.isin(found.status, (FILED, SUGGESTED)), found.best, NO_CATEGORY)
            with suppress(StoreError):  # a collection that cannot be written can still be read
                arrivals.record(state, found.rows, categories, found.margin.tolist(), found.status == FILED)

    state.workspace.memoize(("arrivals recorded", state.ledger.group.id), state.stamp, record)


def _derived(state: GroupState) -> Outcome:
    _record_arrivals(state)
    rows = np.flatnonzero(state.snapshot.alive)
    result = Outcome(_verdicts(state, rows), claims(state))
    if len(rows) + 10 * len(state.ledger.decisions) >= _CACHED_FROM:
        folder, facts = _folder(state), {"stamp": state.stamp, "claims": result.claims.as_facts()}
        with suppress(StoreError):  # a full disk must not withhold a result that is at hand
            array_cache.exclusively(
                folder, lambda: array_cache.save(folder, [result.verdicts._asdict()], facts)
            )
    return result


def _cached(state: GroupState) -> Outcome | None:
    cached = array_cache.load(_folder(state))
    if cached is None or cached.facts.get("stamp") != state.stamp:
        return None
    verdicts = Verdicts._make(cached.arrays[name].copy() for name in Verdicts._fields)
    return Outcome(verdicts, Claims.of_facts(cached.facts["claims"]))


def _folder(state: GroupState) -> Path:
    return state.workspace.cache / f"verdicts-{state.ledger.group.id}"
