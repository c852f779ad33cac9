"""Decide when to go and prove a pile, and which one.

Answers to checks teach little. So while the model is still learning fast, the queue only scouts, with a check
now and then. Once a large pile looks clean, every question is a check until the pile is proven or has failed.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats
from docman.stats import precision
from docman.stats.precision import Checks
from docman.workflow.review import books, evidence
from docman.workflow.review.evidence import Population
from docman.workflow.review.state import GroupState


@dataclass(frozen=True)
class PlanParameters:
    first_after: int = 30  # answers, before which a check would test a model that is soon replaced
    scouts_after: int = 100  # answers, before which each is better spent on learning
    scouts_for_estimate: int = 6  # checks that are drawn from all guesses, before most go to the clearer ones
    # What a question that teaches is worth, in filed documents: `price` times the guesses that are still wrong,
    # over the cube of the answers so far, and at least `least_price` times all guesses.
    price: float = 70_000
    least_price: float = 0.0006
    large_share: float = 0.6  # of the collection; a pile of that size is worth proving at any price
    patience: float = 5  # times the price, once that share is filed: the scouts will prove more by and by
    least_gain: float = 1.5  # documents filed for each check; otherwise they might as well be labelled
    urgent_gain: float = 4  # the same, for checks that take the place of questions unasked
    most_errors: float = 0.55  # of those allowed, as forecast; a pile with more would take too long to prove
    least_checks: int = 5


PARAMETERS = PlanParameters()


class Plan(NamedTuple):
    """To check a population's guesses from a margin on."""

    population: Population
    threshold: float
    checked: Floats  # the margins of the checks that count towards it already
    needed: int  # more checks, if they are all right
    gain: int = 0  # about how many more guesses it would file
    urgent: bool = False  # it is worth more than learning is


def answers_given(state: GroupState) -> int:
    return len(books.of(state).answered) + len(state.skipped)


def experience(state: GroupState) -> int:
    """The answers given or, if more, the labels beyond two examples of each class, as in an imported archive."""
    first_examples = 2 * (len(state.ledger.catalogue.names) + 1)
    return max(answers_given(state), len(state.ledger.decisions) - first_examples)


def best_plan(state: GroupState) -> Plan | None:
    """The proof that is most worth attempting; None if no pile that is not filed yet looks clean."""
    return state.workspace.memoize(("plan", state.ledger.group.id), state.stamp, lambda: _best_plan(state))


def scouting_plan(state: GroupState, *, for_estimate: bool) -> Plan | None:
    """Checks without a proof in view. The population with the fewest for its size goes first."""
    candidates = [one for one in evidence.gather(state) if len(one.pile.row)]
    if not candidates:
        return None
    population = max(candidates, key=lambda one: one.scale * len(one.pile.row) / (1 + one.checks.size))
    checked, threshold = population.checks.margin, 0.0
    # An estimate needs checks of all guesses. Those of the clearer ones count towards a proof as well.
    has_estimate = len(checked) >= PARAMETERS.scouts_for_estimate and len(checked) % 4 > 0
    if has_estimate and not for_estimate:
        if plan := best_plan(state):
            return plan
        if population.threshold == precision.NOTHING_FILED:
            threshold = float(np.median(population.pile.margin))
    return Plan(population, threshold, checked[checked >= threshold], 0)


def _best_plan(state: GroupState) -> Plan | None:
    populations = [one for one in evidence.gather(state) if len(one.pile.row)]
    if not populations:
        return None
    promise = state.workspace.config.filing.precision
    price = _price(state, populations)
    options: list[tuple[Plan, float]] = []  # each with the number of checks that it is expected to take
    for population in populations:
        margins, windows = population.pile.margin, precision.windows(population.checks) or [population.checks]
        filed_from = int(np.searchsorted(margins, population.threshold))
        for threshold in precision.candidate_thresholds(margins)[::2].tolist():
            first = int(np.searchsorted(margins, threshold))
            gain = round(population.scale * (filed_from - first))
            if gain <= 0 or population.forecast[first:].mean() > PARAMETERS.most_errors * (1 - promise):
                continue
            attempts = (_attempt(population, window, threshold, promise) for window in windows)
            plan, expected = min(attempts, key=lambda attempt: attempt[1])
            if gain >= PARAMETERS.least_gain * plan.needed:
                options.append((plan._replace(gain=gain), expected))
    if not options:
        return None
    paying = [option for option in options if option[0].gain >= PARAMETERS.urgent_gain * option[0].needed]
    plan, expected = max(paying or options, key=lambda option: option[0].gain - price * option[1])
    is_worth_it = bool(paying) and plan.gain > price * expected
    if not is_worth_it:
        large_from = PARAMETERS.large_share * np.count_nonzero(state.distinct)
        large = [option for option in options if option[0].gain >= large_from]
        plan, _ = max(large or paying or options, key=lambda option: option[0].gain / option[1])
        is_worth_it = bool(large)
    return plan._replace(urgent=is_worth_it)


def _price(state: GroupState, populations: list[Population]) -> float:
    """How many documents a check must file to be worth as much as a question that teaches."""
    clear = sum(one.scale * len(one.pile.row) for one in populations)
    expected_errors = sum(one.scale * float(one.forecast.sum()) for one in populations)
    ambiguous = 0.0
    for problem in state.problems:
        guesses = state.fit(problem).guesses
        scale = np.count_nonzero(state.distinct) / max(1, len(guesses.best) + len(problem.labels))
        ambiguous += max(1, scale) * np.count_nonzero(guesses.ambiguous & ~guesses.far)
    wrong = expected_errors + ambiguous / 2
    price = max(PARAMETERS.price * wrong / max(1, experience(state)) ** 3, PARAMETERS.least_price * clear)
    filed = sum(one.scale * np.count_nonzero(one.pile.margin >= one.threshold) for one in populations)
    return price * (PARAMETERS.patience if filed >= PARAMETERS.large_share * clear else 1)


def _attempt(population: Population, checks: Checks, threshold: float, promise: float) -> tuple[Plan, float]:
    """The plan that builds on some checks, and how many more it is expected to take."""
    checks = checks.take(checks.margin >= threshold)
    wanted = precision.checks_needed(int(np.count_nonzero(~checks.right)), promise) / population.worth
    margins = population.margins[population.margins >= threshold]
    shares = precision.stratum_shares(margins)
    lacking = (wanted * shares - precision.stratum_counts(checks.margin, margins)).clip(0)
    needed = max(PARAMETERS.least_checks, math.ceil(lacking.sum() - 1e-6))
    plan = Plan(population, threshold, checks.margin, needed)

    if population.threshold != precision.NOTHING_FILED and not precision.reaches(checks.margin, margins):
        # Filing more takes a check among the least clear, which only chance can bring.
        needed = max(needed, round(1 / precision.PARAMETERS.reach))
    # The checks go where they are lacking, which after a lowered threshold is where the errors are.
    first = np.searchsorted(population.pile.margin, threshold)
    strata = np.searchsorted(precision.stratum_edges(margins), population.pile.margin[first:], side="right")
    chances = (lacking / shares.clip(1e-9))[strata] + 1e-9
    error_rate = float(np.average(population.forecast[first:], weights=chances))
    # Each error on the way asks for more checks, among which there may be errors again.
    checks_for_an_error = precision.checks_needed(1, promise) - precision.checks_needed(0, promise)
    return plan, needed * (1 + checks_for_an_error * error_rate) ** 2
