"""Gather the checks that filing rests on, and decide from what margin on guesses may be filed.

The evidence of a group's tags is shared: the claim is about all of its filed guesses together, and the
checks are drawn from all of them.
"""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, Mask, Matrix
from docman.labels.draws import Recorded
from docman.stats import error_curves, precision, validation
from docman.stats.precision import NOTHING_FILED, Checks
from docman.workflow.review import arrivals, books, populations
from docman.workflow.review.state import GroupState

_ENOUGH_SAMPLED = 300  # guesses that stand for a population
_MOST_SAMPLED = 1000
_HARMLESS_PICKS = 0.05  # of the pile
_PICKS_THAT_MATTER = 5  # so many hand-picked labels can change the model for the worse
_OLDER_WEIGHT = 0.3  # in the forecast, of an answer to a model that knew under half as much
_CLEARER_FROM = 0.3  # a rank; errors among the least clear guesses are to be expected
_TYPICAL_ALONE = 0.5
_OWN_CHECKS = 5  # that a category needs if it is newer than most of the evidence


class Pile(NamedTuple):
    """Clear guesses about documents that nobody has decided on, by ascending margin. They may be a sample."""

    row: Integers
    category: Integers
    margin: Floats

    def take(self, chosen: Integers | Mask | slice) -> "Pile":
        return Pile(self.row[chosen], self.category[chosen], self.margin[chosen])

    def joined(self, *others: "Pile") -> "Pile":
        return Pile._make(np.concatenate(columns) for columns in zip(self, *others, strict=True))

    def each_once(self) -> "Pile":
        """The first guess about each document."""
        return self.take(np.sort(np.unique(self.row, return_index=True)[1]))


NO_GUESSES = Pile(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.float32))


@dataclass(frozen=True, eq=False)
class Population:
    """Documents that are alike, and the evidence about them."""

    rows: Mask
    source: Mask  # the rows that the evidence was drawn from
    pile: Pile
    scale: float  # how many guesses each one of the pile stands for
    forecast: Floats  # the error rate of each
    checks: Checks
    margins: Floats  # ascending: of the pile, and of the documents that were answered as they arrived
    worth: float  # of a check: under 1 once hand-picking has thinned out the pile
    proof: precision.Proof
    withheld: Integers  # categories that the evidence does not cover

    @property
    def threshold(self) -> float:
        return self.proof.threshold

    @property
    def filed_margins(self) -> Floats:
        return self.margins[self.margins >= self.threshold]

    def files(self, categories: Integers, margins: Floats) -> Mask:
        return np.asarray((margins >= self.threshold) & ~np.isin(categories, self.withheld))


def gather(state: GroupState) -> list[Population]:
    """Every document that can be learned from is in one population. Only the last can be without checks."""
    return state.workspace.memoize(("evidence", state.ledger.group.id), state.stamp, lambda: _gather(state))


def filed(state: GroupState, rows: Integers, categories: Integers, margins: Floats) -> Mask:
    """Which clear guesses about stored documents are filed. A skipped one is never drawn, so it is not."""
    originals, result = state.snapshot.original[rows], np.zeros(len(rows), bool)
    for population in gather(state):
        if population.threshold != NOTHING_FILED:
            result |= population.rows[originals] & population.files(categories, margins)
    return np.asarray(result & ~np.isin(originals, state.skipped))


def filed_alone(state: GroupState, terms: Matrix, categories: Integers, margins: Floats) -> Mask:
    """Whether a clear guess about a text that is not stored is filed.

    No cohort can show that one text is like the checked documents. So it must be more typical of them than
    most of their own are, and as clear as most of the filed.
    """
    for number, population in enumerate(gather(state)):
        if population.files(categories, margins).all() and margins[0] >= np.median(population.filed_margins):
            typicality = populations.sampled(state, population.source, number).typicality(terms)
            if typicality[0] >= _TYPICAL_ALONE:
                return np.ones(1, bool)
    return np.zeros(1, bool)


def _gather(state: GroupState) -> list[Population]:
    found: list[Population] = []
    left, drawn = state.distinct.copy(), books.drawn(state)
    drawn = drawn.take(drawn.counting(state.skipped))
    arrived = arrivals.gather(state)
    while left.any():
        if not found and arrived.checks.size:
            source, others = arrived.answered, left & ~arrived.answered & ~arrived.passed_over
            rows = populations.covered(state, source, others, 0)
            own_arrivals = arrived
        else:
            source = left & _present_for_the_draws(state, drawn)
            source = source if source.any() else left
            rows = populations.covered(state, source, left & ~source, len(found))
            own_arrivals = arrived._replace(checks=Checks.none(), categories=[])
        if _refuted(state, drawn.checks, rows & ~source):
            rows = source
        # A draw that has been removed counts for the first population: removing it must not erase an error.
        is_own = rows[drawn.checks.row] | (drawn.checks.row < 0)
        found.append(_population(state, rows, source, drawn.take(is_own), own_arrivals))
        left, drawn = left & ~rows, drawn.take(~is_own)
    return found


def _refuted(state: GroupState, drawn: Checks, lookalikes: Mask) -> bool:
    """Whether documents that only look like the source fail their own checks, which its many would drown."""
    own = drawn.take(lookalikes[drawn.row] & (drawn.row >= 0) & (drawn.margin >= _CLEARER_FROM))
    as_one_category = own._replace(category=np.zeros(own.size, np.intp))
    return len(precision.poor_categories(as_one_category, state.workspace.config.filing.precision)) > 0


def _present_for_the_draws(state: GroupState, drawn: Recorded) -> Mask:
    """The rows that were there for most of the draws that a proof needs; all, if there are none."""
    if not drawn.checks.size:
        return state.distinct
    fewest = precision.checks_needed(0, state.workspace.config.filing.precision)
    return np.asarray(state.snapshot.slots < np.quantile(drawn.slots[:fewest], 0.5, method="lower"))


def _population(
    state: GroupState, rows: Mask, source: Mask, drawn: Recorded, arrived: arrivals.Arrivals
) -> Population:
    promise = state.workspace.config.filing.precision
    pile, scale = _pile(state, rows)
    drawn = drawn.take(~np.isin(drawn.checks.row, arrived.checks.row))  # no document is a check twice
    margins = np.sort(np.concatenate([pile.margin, arrived.checks.margin]))
    checks = drawn.checks._replace(margin=precision.at_rank(drawn.checks.margin, margins))
    picks = _picked_since(state, checks.joined(arrived.checks), rows & ~arrived.answered)
    if len(picks) >= _PICKS_THAT_MATTER:
        checks = _judged_again(state, checks, picks)
    checks = checks.joined(arrived.checks)

    error_rates = _forecast(state, rows, checks, margins)
    lowest = error_curves.lowest_plausible(margins, error_rates, promise)
    proof, worth = precision.find_proof(checks, margins, promise, lowest=lowest), 1.0
    if len(picks):
        # Confirming guesses by hand takes right ones out of the filed pile, and leaves its errors in.
        thinned = pile.margin >= (0 if proof.threshold == NOTHING_FILED else proof.threshold)
        size = max(1, scale * np.count_nonzero(thinned) + arrived.checks.size)
        worth = min(1.0, (1 + _HARMLESS_PICKS) * size / (size + len(picks)))
        proof = precision.find_proof(checks, margins, promise, worth, lowest)
    withheld = np.zeros(0, np.intp)
    if proof.threshold != NOTHING_FILED:
        unchecked = _unchecked_categories(state, proof.checks, drawn, arrived)
        withheld = np.union1d(precision.poor_categories(proof.checks, promise), unchecked)
    forecast = error_rates[np.searchsorted(margins, pile.margin)]
    return Population(rows, source, pile, scale, forecast, checks, margins, worth, proof, withheld)


def _forecast(state: GroupState, rows: Mask, checks: Checks, margins: Floats) -> Floats:
    """The error rate at each margin, going by the checks and by the other questions."""
    questions = books.of(state).questions
    questions = questions.take(questions.answered & rows[questions.checks.row])
    answers = checks.joined(questions.checks)
    is_recent = 2 * answers.taught >= answers.taught.max(initial=0)
    return error_curves.forecast(
        answers.margin, answers.right, np.where(is_recent, 1, _OLDER_WEIGHT), margins
    )


def _pile(state: GroupState, rows: Mask) -> tuple[Pile, float]:
    parts, scales = [], []
    for problem in state.problems:
        undecided, fit = rows & (state.accepted(problem) < 0), state.fit(problem)
        undecided[problem.known.rows[problem.known.classes >= 0]] = False
        undecided[state.skipped] = False
        count, inside = int(np.count_nonzero(undecided)), undecided[fit.sample]
        sample, guesses = fit.sample[inside], fit.guesses.take(inside)
        if len(sample) < min(count, _ENOUGH_SAMPLED):  # a small part of a large collection
            sample = books.sample_of(np.flatnonzero(undecided), _MOST_SAMPLED)
            guesses = state.guess(problem, sample)
        clear = guesses.clear(problem.none)
        parts.append(Pile(sample[clear], problem.ids[guesses.best[clear]], guesses.margin[clear]))
        scales.append(count / max(1, len(sample)))
    pile = NO_GUESSES.joined(*parts)
    return pile.take(np.argsort(pile.margin, kind="stable")), float(np.mean(scales or [1]))


def _picked_since(state: GroupState, checks: Checks, among: Mask) -> Integers:
    """The rows that a person chose to label after most of the checks, and that may have been in the pile."""
    on_record = books.of(state)
    own = state.decided.own
    answers = [own[row].label_id for row in checks.row.tolist() if row in own]
    if not answers:
        return np.zeros(0, np.intp)
    since, clear_from = np.median(answers), np.quantile(checks.margin, 0.1)
    later = np.array([row for row, one in own.items() if one.label_id > since and one.members], np.intp)
    # A long queue lists clear guesses too, and those can be picked from it like any others.
    questions = [
        one.key
        for one in on_record.answered
        if one.reason in books.CHECK_REASONS or (one.margin or 0) < clear_from
    ]
    unfiled = on_record.arrivals.checks.row[~on_record.arrivals.filed]
    asked = np.concatenate([state.snapshot.rows_of(questions), unfiled, checks.row])
    return later[among[later] & ~np.isin(later, asked)]


def _judged_again(state: GroupState, checks: Checks, picks: Integers) -> Checks:
    """Later labels may have misled the model. A check that it now gets clearly wrong, unseen, is open again."""

    def contradicted() -> Mask:
        found = np.zeros(checks.size, bool)
        for problem in state.problems:
            own = np.flatnonzero(checks.right & (checks.row >= 0) & np.isin(checks.category, problem.ids))
            if len(own):
                others = problem.labels[~np.isin(problem.labels.rows, checks.row[own])]
                sample = state.vectors[state.fit(problem).sample]
                guesses = validation.guess_held_out(
                    state.vectors, others, checks.row[own], sample, state.learn(problem)
                )
                found[own] = guesses.clear(problem.none) & (problem.ids[guesses.best] != checks.category[own])
        return found

    own = state.decided.own
    labels = np.array([own[row].label_id for row in picks.tolist()])
    digest = hashlib.blake2b(b"".join(part.tobytes() for part in (labels, checks.row, checks.right))).digest()
    name = "judged again", state.ledger.group.id, int(checks.row[:1].sum())
    return checks._replace(
        right=checks.right & ~state.workspace.memoize(name, (state.snapshot.stamp, digest), contradicted)
    )


def _unchecked_categories(
    state: GroupState, checks: Checks, drawn: Recorded, arrived: arrivals.Arrivals
) -> Integers:
    """The categories that most checks could not have been of, and that have too few right ones of their own."""
    first_example: dict[int, int] = {}
    for decision in state.ledger.decisions.values():
        for category in decision.members:
            first_example[category] = min(decision.label_id, first_example.get(category, decision.label_id))
    answers = drawn.label[drawn.answered]
    unchecked = []
    for category in state.ledger.catalogue.names:
        could = np.count_nonzero(answers >= first_example.get(category, np.inf))
        could += arrived.checks.size if category in arrived.categories else 0
        own = np.count_nonzero(checks.right & (checks.category == category))
        if 2 * could < len(answers) + arrived.checks.size and own < _OWN_CHECKS:
            unchecked.append(category)
    return np.array(unchecked, np.intp)
