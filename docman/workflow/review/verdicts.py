"""Give documents their category and status."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docman.arrays import Arrays, Floats, Integers, Mask
from docman.errors import StoreError
from docman.polar.model import Guesses
from docman.space import array_cache
from docman.stats.precision import Checks, Evidence, passes, tally
from docman.types.review import STATUSES
from docman.workflow.review import evidence
from docman.workflow.review.state import NONE, GroupState, Problem

LABELED, ACCEPTED, FILED, SUGGESTED, AMBIGUOUS, UNRELATED = range(len(STATUSES))
_NO_GUESS = 0.5  # a nearness at which even the nearest category is not worth naming
_SHELVED_FROM = 30_000  # documents plus ten for each label; less is derived again as fast as it is saved


class Verdicts(NamedTuple):
    """By ascending row: one entry for each document or, among tags, for each of a document's tags.

    `best` and `runner_up` are category ids or NONE, and `status` indexes STATUSES.
    """

    rows: Integers
    best: Integers
    runner_up: Integers
    margin: Floats
    status: Integers

    def take(self, chosen: Integers | Mask | slice) -> "Verdicts":
        rows, best, runner_up, margin, status = self
        return Verdicts(rows[chosen], best[chosen], runner_up[chosen], margin[chosen], status[chosen])


@dataclass(frozen=True, eq=False)
class Outcome:
    """Every document's verdicts, and the checks behind them with their categories as ids."""

    verdicts: Verdicts
    checks: Checks
    ids: Integers  # of the categories, ascending
    exclusive: bool

    @cached_property
    def evidence(self) -> list[tuple[Integers, Evidence]]:
        """For each problem, its categories and what is known of their precision."""
        found = []
        for ids in [self.ids] if self.exclusive else self.ids[:, None]:
            own = np.isin(self.checks.category, ids)
            columns = np.searchsorted(ids, self.checks.category[own])
            found.append(
                (ids, Evidence.of(Checks(columns, self.checks.margin[own], self.checks.right[own]), len(ids)))
            )
        return found


def outcome(state: GroupState) -> Outcome:
    """The whole group, fully up to date."""
    name = ("outcome", state.ledger.group.id)
    return state.workspace.memoize(name, state.stamp, lambda: _cached(state) or _derived(state))


def of_rows(state: GroupState, rows: Integers) -> Verdicts:
    """The verdicts of a few rows, without scoring the others."""
    if done := _cached(state):
        return done.verdicts.take(np.isin(done.verdicts.rows, rows))
    rows = np.unique(rows)
    return combined(state, rows, lambda problem: _judged(state, problem, rows))


def guessed(state: GroupState, problem: Problem, rows: Integers, guesses: Guesses) -> Verdicts:
    """Verdicts from the model's guesses alone, as if nobody had decided on these rows."""
    status = np.full(len(rows), UNRELATED, np.int8)
    status[guesses.ambiguous & ~guesses.far] = AMBIGUOUS
    clear = np.flatnonzero(guesses.clear(problem.none))
    if len(clear):
        filed = passes(guesses.best[clear], guesses.margin[clear], _filing(state, problem).thresholds)
        status[clear] = np.where(filed, FILED, SUGGESTED)
    best = np.where(guesses.nearness < _NO_GUESS, problem.none, guesses.best)
    runner_up = np.where(best == guesses.best, guesses.runner_up, problem.none)
    return Verdicts(rows, problem.ids[best], problem.ids[runner_up], guesses.margin.copy(), status)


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
    untagged = Verdicts(rows, best, runner_up, np.zeros(len(rows), np.float32), status).take(~tagged)
    joined = Verdicts(*map(np.concatenate, zip(untagged, *entries, strict=True)))
    return joined.take(np.lexsort((-joined.margin, joined.status, joined.rows)))


class _Filing(NamedTuple):
    checks: Checks
    thresholds: Integers
    slots: int


def _filing(state: GroupState, problem: Problem) -> _Filing:
    def decide() -> _Filing:
        (checks, slots), fit = evidence.gather(state, problem), state.fit(problem)
        guesses = fit.guesses.take(
            fit.guesses.clear(problem.none) & (state.accepted(problem)[fit.sample] < 0)
        )
        counts = tally(guesses.best, guesses.margin, problem.none)
        thresholds = Evidence.of(checks, problem.none).filing_thresholds(
            counts, state.workspace.config.filing.precision
        )
        return _Filing(checks, thresholds, slots)

    return state.workspace.memoize(("filing", int(problem.ids[0])), state.stamp, decide)


def _judged(state: GroupState, problem: Problem, rows: Integers) -> Verdicts:
    verdicts = guessed(state, problem, rows, state.guess(problem, rows))
    if (filed := verdicts.status == FILED).any():
        verdicts.status[filed & (state.snapshot.slots[rows] >= _filing(state, problem).slots)] = SUGGESTED
    accepted, settled = state.accepted(problem)[rows], state.settled(problem).within(rows)
    taken = np.flatnonzero(accepted >= 0)
    for at, columns, status in ((taken, accepted[taken], ACCEPTED), (settled.rows, settled.classes, LABELED)):
        verdicts.best[at], verdicts.status[at] = problem.ids[columns], status
        verdicts.runner_up[at], verdicts.margin[at] = NONE, 0
    return verdicts


def _derived(state: GroupState) -> Outcome:
    rows = np.flatnonzero(state.snapshot.alive)
    verdicts = combined(state, rows, lambda problem: _judged(state, problem, rows))
    checks = Checks(np.zeros(0, np.intp), np.zeros(0, np.float32), np.zeros(0, bool))
    for problem in state.problems:
        if problem.none:
            own = _filing(state, problem).checks
            checks = checks.joined(own._replace(category=problem.ids[own.category]))
    arrays = verdicts._asdict() | {f"checks_{name}": column for name, column in checks._asdict().items()}
    if len(rows) + 10 * len(state.ledger.decisions) >= _SHELVED_FROM:
        folder = _folder(state)
        with suppress(StoreError):  # a full disk must not withhold a result that is at hand
            array_cache.exclusively(
                folder, lambda: array_cache.save(folder, [arrays], {"stamp": state.stamp})
            )
    return _outcome(state, arrays)


def _cached(state: GroupState) -> Outcome | None:
    cached = array_cache.load(_folder(state))
    if cached is None or cached.facts.get("stamp") != state.stamp:
        return None
    return _outcome(state, {name: array.copy() for name, array in cached.arrays.items()})


def _outcome(state: GroupState, arrays: Arrays) -> Outcome:
    verdicts = Verdicts(*(arrays[name] for name in Verdicts._fields))
    checks = Checks(*(arrays[f"checks_{name}"] for name in Checks._fields))
    return Outcome(verdicts, checks, np.array(list(state.ledger.catalogue.names), np.intp), state.exclusive)


def _folder(state: GroupState) -> Path:
    return state.workspace.cache / f"verdicts-{state.ledger.group.id}"
