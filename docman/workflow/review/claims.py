"""What the evidence allows to be said of a group: how much of it is right, and what filing still needs."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from docman.arrays import Mask
from docman.stats import precision
from docman.stats.precision import Checks
from docman.store import offers
from docman.types.review import Precision
from docman.workflow.review import books, evidence, plans, spot_checks
from docman.workflow.review.evidence import Population
from docman.workflow.review.state import GroupState


@dataclass(frozen=True)
class Claims:
    """Each precision is that of the filed guesses or, where there are none, of the suggested ones."""

    precision: Precision | None
    by_category: dict[int, Precision | None]
    checks_needed: int | None  # to prove the next pile; None if none looks clean
    open_checks: int
    unproven_newcomers: int

    def as_facts(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def of_facts(cls, facts: dict[str, Any]) -> "Claims":
        by_category = {int(id): one and Precision(**one) for id, one in facts["by_category"].items()}
        overall = facts["precision"] and Precision(**facts["precision"])
        return replace(cls(**facts), precision=overall, by_category=by_category)


def claims(state: GroupState) -> Claims:
    populations, plan = evidence.gather(state), plans.best_plan(state)
    filing = [one for one in populations if one.threshold != precision.NOTHING_FILED]
    unproven = [one for one in populations if one not in filing] if filing else []
    return Claims(
        precision=_filed_or_suggested(state, None),
        by_category={id: _filed_or_suggested(state, id) for id in state.ledger.catalogue.names},
        checks_needed=plan.needed if plan else None,
        open_checks=len(spot_checks.open_checks(state, books.drawn(state)).row),
        unproven_newcomers=round(sum(one.scale * len(one.pile.row) for one in unproven)),
    )


def of_suggestions(state: GroupState, category: int) -> Precision | None:
    """The precision of a category's suggestions, going also by the checks that were drawn from them alone."""
    drawn = books.drawn(state, offers.DRAWN_IN_CATEGORY)
    drawn = drawn.take(drawn.checks.category == category)
    return _precision(state, category, filed=False, more=drawn.checks.take(drawn.counting(state.skipped)))


def _filed_or_suggested(state: GroupState, category: int | None) -> Precision | None:
    is_filed = any(_chosen(one, one.pile, category, filed=True).any() for one in evidence.gather(state))
    return _precision(state, category, filed=is_filed, more=Checks.none())


def _chosen(
    population: Population, guesses: evidence.Pile | Checks, category: int | None, filed: bool
) -> Mask:
    chosen = population.files(guesses.category, guesses.margin) == filed
    return np.asarray(chosen if category is None else chosen & (guesses.category == category))


def _precision(state: GroupState, category: int | None, *, filed: bool, more: Checks) -> Precision | None:
    """Each population is judged by its own checks, and weighed by its size."""
    sizes, intervals = [], []
    for population in evidence.gather(state):
        margins = population.pile.margin[_chosen(population, population.pile, category, filed)]
        if not len(margins):
            continue
        checks = population.checks.take(_chosen(population, population.checks, category, filed))
        own = more.take(population.rows[more.row])
        checks = checks.joined(own._replace(margin=precision.at_rank(own.margin, margins)))
        if filed and category is None:
            interval = population.proof.precision
        else:
            interval = precision.interval(_with_old_errors_open(state, checks), margins, population.worth)
        if interval is None:
            return None
        sizes.append(population.scale * len(margins))
        intervals.append(interval)
    if not sizes:
        return None
    value, low, high, _ = np.average(intervals, axis=0, weights=sizes).round(3).tolist()
    return Precision(value, low, high, sum(one.checks for one in intervals))


def _with_old_errors_open(state: GroupState, checks: Checks) -> Checks:
    """An error of a model that knew much less may not be made again, so it cannot lower the upper bound."""
    taught_now = books.details(state)[offers.TAUGHT]
    return checks._replace(wrong=checks.wrong & (3 * checks.taught >= 2 * taught_now))
